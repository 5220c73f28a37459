package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
)

// The limits on the XRs that one XR composes, directly or through others.
const (
	maxNestingDepth = 100
	maxNestedXRs    = 10_000
)

// NestedXRs are the XRs that one XR composes.
type NestedXRs struct {
	// Desired are those in the XR's desired state, by key, as they would be once Crossplane had applied it.
	Desired map[string]*fleet.XR
	// Others exist, but are not in the desired state. They are as the documents have them.
	Others []*fleet.XR
}

// All returns the desired XRs, sorted by key, and then the others.
func (n NestedXRs) All() []*fleet.XR {
	var all []*fleet.XR
	for _, key := range slices.Sorted(maps.Keys(n.Desired)) {
		all = append(all, n.Desired[key])
	}
	return append(all, n.Others...)
}

// A Change is what leads from one outcome of an XR to another.
type Change struct {
	Earlier *Outcome
	Edit    *fleet.Edit // It may be nil.
}

// Nested returns the XRs that an XR composes in an outcome. If the outcome is nil or has failed, they stay as they are.
func (r *Runner) Nested(xr *fleet.XR, outcome *Outcome, since Change) NestedXRs {
	nested, updated := NestedXRs{Desired: map[string]*fleet.XR{}}, map[*fleet.XR]bool{}
	if outcome != nil && outcome.Err == nil {
		for key := range outcome.Desired.GetResources() {
			if child := r.nestedAt(key, xr, outcome, since); child != nil {
				nested.Desired[key], updated[child.Original] = child, true
			}
		}
	}
	for key := range xr.Resources {
		if existing := r.Fleet.ExistingNested(xr, key); existing != nil && !updated[existing] {
			nested.Others = append(nested.Others, existing)
		}
	}
	slices.SortFunc(nested.Others, byTitle)
	return nested
}

func byTitle(a, b *fleet.XR) int { return cmp.Compare(a.Title, b.Title) }

func (r *Runner) nestedAt(key string, xr *fleet.XR, outcome *Outcome, since Change) *fleet.XR {
	nesting := fleet.Nesting{Parent: xr, Key: key, Desired: outcome.Desired.GetResources()[key].GetResource(), Edit: since.Edit}
	if since.Earlier != nil {
		nesting.Earlier = since.Earlier.Desired.GetResources()[key].GetResource()
	}
	child, err := r.Fleet.Nested(nesting)
	if child == nil && err == nil {
		return nil
	}
	shownKey := mask.TextWithoutDigests(outcome.Secrets.Key(key))
	if err != nil {
		r.log.note(xr, outcome.Secrets.Message(fmt.Sprintf("the nested XR %q is not run, as %v", shownKey, err)))
		return nil
	}
	child.FromParent = outcome.Secrets.PassedTo(key, nesting.Desired)
	if child.Err != nil {
		child.Err = errors.New(outcome.Secrets.Message(child.Err.Error()))
	}
	if child.Original == nil {
		child.Title = xr.Title + " > " + shownKey
		r.log.addNested(child)
	}
	return child
}

// A Walk visits XRs, and the XRs that they compose at any depth. N is what the visitor keeps for an XR, and T is its result.
type Walk[N, T any] struct {
	// Start returns the N of an XR that is not nested.
	Start func(*fleet.XR) N
	// XR returns the XR of an N.
	XR func(N) *fleet.XR
	// Visit returns the result for one XR, and the nested XRs to visit next.
	Visit func(N) (T, []N)
	// Fail returns the only result for an XR whose nested XRs have no end.
	Fail func(*fleet.XR, error) T
}

// Each walks from the given XRs on all cores. The results are in the order of xrs, and that of an XR which is not among them
// follows its parent's. An XR is visited only once, through its parent if it has one. Each fails only if ctx ends.
func (w Walk[N, T]) Each(ctx context.Context, r *Runner, xrs []*fleet.XR) ([]T, error) {
	positions := make(map[*fleet.XR]int, len(xrs))
	for i, xr := range xrs {
		positions[xr] = i
	}
	roots := slices.DeleteFunc(slices.Clone(xrs), func(xr *fleet.XR) bool {
		for above := xr.Parent; above != nil; above = above.Parent {
			if _, isListed := positions[above]; isListed {
				return true
			}
		}
		return false
	})
	trees, err := Each(ctx, r, roots, func(root *fleet.XR) []placed[T] {
		t := tree[N, T]{Walk: w, positions: positions}
		if err := t.visit(ctx, w.Start(root), positions[root], 0); err != nil {
			return []placed[T]{{positions[root], w.Fail(root, err)}}
		}
		return t.results
	})
	all := slices.Concat(trees...)
	slices.SortStableFunc(all, func(a, b placed[T]) int { return cmp.Compare(a.position, b.position) })
	results := make([]T, len(all))
	for i, p := range all {
		results[i] = p.result
	}
	return results, err
}

type placed[T any] struct {
	position int
	result   T
}

// A tree is the walk from one XR.
type tree[N, T any] struct {
	Walk[N, T]
	positions map[*fleet.XR]int
	results   []placed[T]
	unlisted  int
}

func (t *tree[N, T]) visit(ctx context.Context, node N, position, depth int) error {
	xr := t.XR(node)
	if own, isListed := t.positions[xr.Original]; isListed {
		position = own
	} else if t.unlisted++; t.unlisted > maxNestedXRs {
		return limitError(xr, fmt.Sprintf("it composes more than %d nested XRs", maxNestedXRs))
	}
	if depth > maxNestingDepth {
		return limitError(xr, fmt.Sprintf("its XRs are nested more than %d deep", maxNestingDepth))
	}
	result, nested := t.Visit(node)
	t.results = append(t.results, placed[T]{position, result})
	for _, child := range nested {
		if err := t.visit(ctx, child, position, depth+1); err != nil || ctx.Err() != nil {
			return err
		}
	}
	return nil
}

// limitError names the cycle of kinds that leads to an XR, if there is one. A cycle by itself is no error, because a condition
// may end it.
func limitError(xr *fleet.XR, limit string) error {
	var kinds []string
	for ; xr != nil; xr = xr.Parent {
		kinds = append(kinds, xr.Kind)
	}
	slices.Reverse(kinds)
	for i, kind := range kinds {
		if first := slices.Index(kinds, kind); first < i {
			return fmt.Errorf("%s, in a cycle: %s", limit, strings.Join(kinds[first:i+1], " composes "))
		}
	}
	return errors.New(limit)
}
