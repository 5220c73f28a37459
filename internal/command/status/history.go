package status

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// A Target is what one step of one revision asks for.
type Target struct {
	Revision string `json:"revision,omitempty"` // Empty if Crossplane has not made the revision yet.
	Version  string `json:"target"`
	Edition  string `json:"targetEdition,omitempty"`
}

func (t Target) String() string { return cmp.Or(t.Edition, t.Version, none) }

// A history is a Composition's revisions, oldest first, with what each asks for.
type history struct {
	revisions []*fleet.Composition
	targets   map[*fleet.Composition]map[string]Target // By the name of the step.
}

func newHistory(runner *pipeline.Runner, name string) *history {
	h := &history{revisions: runner.Fleet.History(name), targets: map[*fleet.Composition]map[string]Target{}}
	for _, revision := range h.revisions {
		h.targets[revision] = map[string]Target{}
		for _, step := range runner.Steps(revision, steps.Ours) {
			h.targets[revision][step.Name] = Target{Version: runner.Choice(revision, step).Target.Version}
		}
	}
	return h
}

func (h *history) target(revision *fleet.Composition, step string) Target {
	target, found := h.targets[revision][step]
	if !found && len(h.targets[revision]) == 1 {
		for _, renamed := range h.targets[revision] {
			target = renamed
		}
	}
	if revision.IsRevision() {
		target.Revision = revision.Name
	}
	return target
}

// goalOf returns what the newest revision asks of a row's XR. If the XR is behind that revision, it returns the same as latest.
func (h *history) goalOf(row Row) (goal Target, latest *Target) {
	later := row.xr.Later(h.revisions)
	if len(later) == 0 {
		return Target{Revision: row.Revision, Version: row.Target, Edition: row.TargetEdition}, nil
	}
	goal = h.target(later[len(later)-1], row.Step)
	// Without editions we cannot tell whether a later revision changes the input, so any counts.
	if goal.Edition != "" && goal.Edition == row.TargetEdition {
		return goal, nil
	}
	return goal, &goal
}

// behindSince returns when the Composition last stopped asking for what the XR runs. It is zero if no revision tells.
func (h *history) behindSince(row Row) time.Time {
	own := slices.Index(h.revisions, row.xr.Composition)
	if own < 0 {
		return time.Time{}
	}
	runs := func(revision *fleet.Composition) bool {
		target := h.target(revision, row.Step)
		return target.Version == row.Version && (target.Edition == row.Edition || target.Edition == "" || row.Edition == "")
	}
	first := row.xr.Composition
	if later := row.xr.Later(h.revisions); runs(first) && len(later) > 0 {
		first = later[max(0, slices.IndexFunc(later, func(revision *fleet.Composition) bool { return row.Edition == "" || !runs(revision) }))]
	} else {
		for i := own; i >= 0 && !runs(h.revisions[i]); i-- {
			first = h.revisions[i]
		}
	}
	since := first.PublishedAt()
	if created := fleet.TimeOf(row.xr.At("metadata", "creationTimestamp")); !since.IsZero() && created.After(since) {
		return created
	}
	return since
}
