package diff

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A pair is an XR as it is today, and as its parent would leave it under the proposal. If the parent would add or delete it,
// one of the two is nil.
type pair struct{ today, next *fleet.XR }

func unchanged(xr *fleet.XR) pair { return pair{xr, xr} }

// A side is one of the two runs of an XR. Its outcome is nil if the XR was not run.
type side struct {
	xr      *fleet.XR
	outcome *pipeline.Outcome
}

// compareAll compares the XRs, and those that they compose at any depth.
func (c *comparer) compareAll(ctx context.Context, xrs []*fleet.XR) ([]Entry, error) {
	entries, err := pipeline.Walk[pair, Entry]{
		Start: c.start,
		XR:    func(p pair) *fleet.XR { return cmp.Or(p.next, p.today) },
		Visit: func(p pair) (Entry, []pair) { return c.visit(ctx, p) },
		Fail:  func(xr *fleet.XR, err error) Entry { return Entry{XR: xr, Err: err} },
	}.Each(ctx, c.runner, xrs)
	// A new version does not concern a nested XR that calls no step of ours, unless its parent changes it.
	return slices.DeleteFunc(entries, func(e Entry) bool {
		return c.Edit == nil && e.Err == nil && len(e.Changes) == 0 && !c.runner.IsOurs(e.XR)
	}), err
}

func (c *comparer) start(xr *fleet.XR) pair {
	switch {
	case c.Edit != nil && c.Edit.Creates(xr):
		return pair{next: xr}
	case c.Edit != nil && c.Edit.Deletes(xr):
		return pair{today: xr}
	}
	return unchanged(xr)
}

func (c *comparer) visit(ctx context.Context, p pair) (Entry, []pair) {
	switch {
	case p.next == nil:
		return c.deleted(ctx, p.today)
	case p.today == nil:
		return c.added(ctx, p.next)
	}
	entry, before, after := c.compare(ctx, p)
	// The proposal does not reach this XR, but it may reach a nested one that only a run shows.
	if before.outcome == nil && entry.Err == nil && p.today.IsNew() && !p.today.IsBeingDeleted() &&
		c.runner.CheckRunnable(p.today.Composition) == nil {
		before.outcome = c.today(ctx, p.today)
		after = before
		if err := before.outcome.Err; err != nil && c.Edit != nil && c.Edit.MayReachNested(p.today) {
			entry.Err = fmt.Errorf("its nested XRs cannot be compared, as it fails today: %w", err)
		}
	}
	return entry, c.nestedPairs(before, after)
}

// nestedPairs matches the nested XRs of two runs by their keys.
func (c *comparer) nestedPairs(before, after side) []pair {
	old := c.runner.Nested(before.xr, before.outcome, pipeline.Change{})
	proposed := c.runner.Nested(after.xr, after.outcome, pipeline.Change{Earlier: before.outcome, Edit: c.Edit})
	var pairs []pair
	for _, key := range slices.Sorted(maps.Keys(old.Desired)) {
		today, next := old.Desired[key], proposed.Desired[key]
		switch {
		case after.outcome.Desired.GetResources()[key] == nil:
			pairs = append(pairs, pair{today: today})
		case next == nil || !isSameKind(today, next) || isSame(today, next):
			// Crossplane leaves an XR running when another kind takes its key.
			pairs = append(pairs, unchanged(today))
		default:
			pairs = append(pairs, pair{today, next})
		}
	}
	isPaired := map[*fleet.XR]bool{}
	for _, key := range slices.Sorted(maps.Keys(proposed.Desired)) {
		switch today, next := old.Desired[key], proposed.Desired[key]; {
		case today != nil && isSameKind(today, next):
		case next.Original != nil:
			pairs, isPaired[next.Original] = append(pairs, pair{next.Original, next}), true
		case today != nil || kindAt(before.outcome, key) != kindAt(after.outcome, key):
			pairs = append(pairs, pair{next: next})
		}
	}
	for _, other := range old.Others {
		if !isPaired[other] {
			pairs = append(pairs, unchanged(other))
		}
	}
	return pairs
}

func isSameKind(a, b *fleet.XR) bool { return a.Kind == b.Kind && a.Group() == b.Group() }

// isSame reports whether a parent leaves a nested XR as it is. Our record on it, which changes at each move, does not count.
func isSame(a, b *fleet.XR) bool {
	withoutRecord := func(xr *fleet.XR) map[string]any {
		object := wire.Read(xr.Stored).DecodeObject()
		compare.RemoveOurAnnotations(object)
		return object
	}
	return a.Err == nil && b.Err == nil && a.Composition.Document == b.Composition.Document &&
		reflect.DeepEqual(withoutRecord(a), withoutRecord(b))
}

func kindAt(outcome *pipeline.Outcome, key string) string {
	return wire.Read(outcome.Desired.GetResources()[key].GetResource()).At("kind").Text()
}

// deleted lists the resources of an XR that the edit or its parent would delete. Kubernetes deletes them with it.
func (c *comparer) deleted(ctx context.Context, xr *fleet.XR) (Entry, []pair) {
	entry, outcome := Entry{XR: xr}, c.today(ctx, xr)
	kinds := map[string]string{}
	for key, resource := range xr.Resources {
		kinds[key] = resource.Kind
	}
	if len(kinds) == 0 {
		if err := outcome.Err; err != nil {
			entry.Err = fmt.Errorf("would be deleted, but its resources are not known, as it fails today: %w", err)
		} else if entry.Err = c.runner.CheckRunnable(xr.Composition); entry.Err == nil {
			for key := range outcome.Desired.GetResources() {
				kinds[key] = kindAt(outcome, key)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(kinds)) {
		change := compare.Change{Type: compare.ResourceDeleted, Resource: key, Kind: kinds[key]}
		if outcome.Secrets != nil {
			change.Resource = mask.TextWithoutDigests(outcome.Secrets.Key(key))
		}
		entry.Changes = append(entry.Changes, change)
	}
	var pairs []pair
	for _, nested := range c.runner.Nested(xr, outcome, pipeline.Change{}).All() {
		if nested.Original != nil || len(xr.Resources) == 0 {
			pairs = append(pairs, pair{today: nested})
		}
	}
	return entry, pairs
}

// added lists the resources of an XR that the edit or its parent would create.
func (c *comparer) added(ctx context.Context, xr *fleet.XR) (Entry, []pair) {
	entry := Entry{XR: xr}
	if xr = c.edit(xr, &entry); xr.Err == nil {
		if entry.Err = c.runner.CheckRunnable(xr.Composition); entry.Err != nil {
			return entry, nil
		}
	}
	nothing, outcome := &pipeline.Outcome{}, c.runner.Run(ctx, xr, pipeline.Options{Version: c.Version})
	if entry.Err = failure(nothing, outcome); entry.Err != nil {
		return entry, nil
	}
	answer := compare.Of(outcome)[0]
	entry.Changes = compare.Compare(&compare.Answer{}, &compare.Answer{Resources: answer.Resources}, c.Ignore)
	entry.Details, entry.Notes = details(entry.Changes, outcome, answer), append(entry.Notes, notes(nothing, outcome)...)
	if xr.Parent == nil {
		entry.addMisfits(nil, xr.Misfits(), false)
	}
	entry.addRefusals(nil, outcome.Refusals(xr, func(string) bool { return true }))
	var pairs []pair
	for _, nested := range c.runner.Nested(xr, outcome, pipeline.Change{Edit: c.Edit}).All() {
		pairs = append(pairs, pair{next: nested})
	}
	return entry, pairs
}
