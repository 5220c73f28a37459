// Package diff finds what a new version or an edit would change across a fleet.
package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Proposal is the change to preview. It has a Version, an Edit or both.
type Proposal struct {
	Version string
	Edit    *fleet.Edit
	Ignore  []compare.Ignore
	// From, unless it is empty, is the version that XRs are taken to run today.
	From string
}

// Fleet compares what each XR composes today with what it would under a proposal.
func Fleet(ctx context.Context, runner *pipeline.Runner, xrs []*fleet.XR, proposal Proposal) (*Report, error) {
	entries, err := (&comparer{Proposal: proposal, runner: runner}).compareAll(ctx, xrs)
	if err != nil {
		return nil, err
	}
	report := NewReport(entries)
	if proposal.Edit != nil {
		report.NotCompared = proposal.Edit.NotCompared()
	}
	return report, nil
}

// Compare is like Fleet, for one XR. It does not follow nested XRs.
func (p Proposal) Compare(ctx context.Context, runner *pipeline.Runner, xr *fleet.XR) Entry {
	entry, _, _ := (&comparer{Proposal: p, runner: runner}).compare(ctx, unchanged(xr))
	return entry
}

// A comparer previews one proposal. It is safe for concurrent use.
type comparer struct {
	Proposal
	runner   *pipeline.Runner
	variants sync.Map // The Compositions that withInputField has made, and the outlines of steps.
}

// compare returns what it found, and the two runs. They have no outcomes if the proposal does not reach the XR, or if one fails.
func (c *comparer) compare(ctx context.Context, p pair) (_ Entry, first, second side) {
	entry, xr, notRun := Entry{XR: p.today}, p.today, side{xr: p.today}
	if xr.IsBeingDeleted() {
		return entry, notRun, notRun
	}
	edited := c.edit(p.next, &entry)
	if entry.Err = xr.Err; entry.Err == nil {
		entry.Err = failure(&pipeline.Outcome{}, &pipeline.Outcome{Err: edited.Err})
	}
	if entry.Err != nil {
		return entry, notRun, notRun
	}
	if edited == xr && (c.Version == "" || len(c.runner.Steps(xr.Composition, steps.Ours)) == 0) {
		return entry, notRun, notRun
	}
	if entry.Err = cmp.Or(c.runner.CheckRunnable(xr.Composition), c.runner.CheckRunnable(edited.Composition)); entry.Err != nil {
		return entry, notRun, notRun
	}
	before := c.today(ctx, xr)
	existing := *xr
	if len(xr.Resources) == 0 && before.Err == nil {
		before, edited, entry.IsAssumed = c.assumeResources(ctx, before, xr, edited)
		existing.Resources = edited.Resources
	}
	options := pipeline.Options{Version: c.Version}
	if edited.Composition.Document != xr.Composition.Document {
		options.Editions = pipeline.TakeEdition
	}
	after := c.runner.Run(ctx, edited, options)
	if entry.Err = failure(before, after); entry.Err != nil {
		return entry, notRun, notRun
	}

	answers := compare.Of(before, after)
	old, proposed := answers[0].Applied(), answers[1].Applied()
	entry.Changes = compare.Compare(old, proposed, c.Ignore)
	entry.Live = c.live(xr, old, proposed)
	entry.Notes = slices.Concat(entry.Notes, notes(before, after), after.DuplicateObjects(edited))
	entry.Details = details(slices.Concat(entry.Changes, entry.Live), after, proposed)
	for _, r := range likelyRenames(entry.Changes, old, proposed) {
		entry.Details[r.deleted] = Details{Moved: c.moveFor(ctx, r, before, edited, options)}
	}
	if options.Editions == pipeline.TakeEdition {
		c.addEditions(ctx, &entry, editPreview{xr, edited, before, after})
	}
	first, second = side{&existing, before}, side{edited, after}
	c.addLaterChanges(ctx, &entry, first, second, options)
	c.addUnknownChanges(&entry, first, second)
	c.addSecretMoves(&entry, xr, edited)
	c.addDoubts(&entry, first, second)
	return entry, first, second
}

// addSecretMoves adds a change of the Secret in which Crossplane publishes the connection details of an XR or its claim.
func (c *comparer) addSecretMoves(entry *Entry, xr, edited *fleet.XR) {
	if c.Edit == nil || xr.Parent != nil {
		return // A parent's change shows as such.
	}
	add := func(field string, before, after *structpb.Struct) {
		answerOf := func(object *structpb.Struct) *compare.Answer {
			fields := map[string]any{}
			if ref := wire.Read(object).At("spec", "writeConnectionSecretToRef"); ref.IsSet() {
				fields[field] = ref.Decode()
			}
			return &compare.Answer{Composite: compare.Resource{Object: fields}}
		}
		entry.Changes = append(entry.Changes, compare.Compare(answerOf(before), answerOf(after), c.Ignore)...)
	}
	add("connectionSecret", xr.Stored, edited.Stored)
	if before, after := c.Edit.ClaimOf(xr); before != nil {
		add("claimConnectionSecret", before.Object, after.Object)
	}
}

// edit returns the XR with the proposal's edit applied, and adds the edit's note to the entry.
func (c *comparer) edit(xr *fleet.XR, entry *Entry) *fleet.XR {
	if c.Edit == nil {
		return xr
	}
	edited, note := c.Edit.Apply(xr)
	if note != "" {
		entry.Notes = append(entry.Notes, note)
	}
	return edited
}

func failure(before, after *pipeline.Outcome) error {
	switch {
	case before.Err != nil && after.Err == nil:
		return fmt.Errorf("fails today, though it would not afterwards: %w", before.Err)
	case before.Err != nil && before.Err.Error() != after.Err.Error():
		return fmt.Errorf("fails today, and would fail in another way: %w", after.Err)
	case before.Err != nil:
		return fmt.Errorf("fails today: %w", before.Err)
	case after.Err != nil:
		return fmt.Errorf("would fail: %w", after.Err)
	}
	return nil
}

// live returns what the second run would change on the cluster, although it does not differ from the first in that.
func (c *comparer) live(xr *fleet.XR, before, after *compare.Answer) []compare.Change {
	if len(xr.Resources) == 0 {
		return nil
	}
	changes := compare.Live(xr, before, after, c.Ignore)
	if len(c.runner.Skip) > 0 {
		// A step that was left out may be the one that composes a resource.
		changes = slices.DeleteFunc(changes, func(change compare.Change) bool { return change.Type == compare.ResourceDeleted })
	}
	return changes
}

// details returns the bodies of the added resources, and the loops that the changed ones are items of.
func details(changes []compare.Change, outcome *pipeline.Outcome, answer *compare.Answer) map[string]Details {
	byKey := map[string]Details{}
	for _, change := range changes {
		d := Details{Loop: wire.Read(outcome.Desired.GetResources()[change.Resource].GetResource()).Annotation(annotation.Loop)}
		if change.Type == compare.ResourceAdded {
			d.Body, _ = mask.WithoutDigests(answer.Resources[change.Resource].Object).(map[string]any)
		}
		if d.Loop != "" || len(d.Body) > 0 {
			byKey[change.Resource] = d
		}
	}
	return byKey
}

// today runs the versions that composed the XR's resources. An ordinary run would hide a move that is due at this moment.
func (c *comparer) today(ctx context.Context, xr *fleet.XR) *pipeline.Outcome {
	from := c.From
	if len(xr.Resources) == 0 && xr.Err == nil {
		from = cmp.Or(from, c.runner.VersionBeforeUs(xr.Composition))
	}
	if from != "" {
		return c.runner.Run(ctx, xr, pipeline.Options{Version: from})
	}
	outcome := c.runner.Run(ctx, xr, pipeline.Options{Stay: !xr.IsNew()})
	isBehindInRollout := func(r pipeline.StepReport) bool {
		return r.Record.InRollout && r.Ran != r.Target
	}
	if outcome.Err != nil && !slices.ContainsFunc(outcome.Reports, isBehindInRollout) {
		// Only a rollout promises that the old version can still read the input.
		return c.runner.Run(ctx, xr, pipeline.Options{})
	}
	return outcome
}

// notes returns what is not a difference, but should be known before the move.
func notes(before, after *pipeline.Outcome) []string {
	var notes []string
	for _, d := range after.Reports {
		if version, target := d.Ran.Version(), d.Target.Version(); version != target && !d.Record.InRollout {
			notes = append(notes, fmt.Sprintf("it keeps %s for now (%s); add --to %s to see the move", version, d.Reason, target))
		}
	}
	notes = append(notes, without(after.Notes, before.Notes)...)
	for _, result := range without(after.Results, before.Results) {
		// The report lists Blocked XRs by themselves.
		saysBlocked := slices.ContainsFunc(editionReports(after), func(r pipeline.StepReport) bool {
			return blockage(r) != "" && strings.Contains(result.Message, blockage(r))
		})
		if result.Severity == pipeline.Warning && !saysBlocked {
			notes = append(notes, fmt.Sprintf("step %q would warn: %s", result.Step, result.Message))
		}
	}
	return notes
}

// without returns the items that are not among the old ones.
func without[T comparable](items, old []T) []T {
	isOld := make(map[T]bool, len(old))
	for _, item := range old {
		isOld[item] = true
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return isOld[item] })
}
