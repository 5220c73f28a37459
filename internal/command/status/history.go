package status

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// A Target is what one step of one revision asks for.
type Target struct {
	Revision string `json:"revision,omitempty"` // Empty if Crossplane has not made the revision yet.
	Version  string `json:"target"`
	Edition  string `json:"targetEdition,omitempty"` // Empty without a rollout.

	plan *rollout.Plan // Nil if the step has no rollout, or a mistake in it.
	// isDefault is whether nothing names the version. An XR on an older one has then missed no edit.
	isDefault bool
}

func (t Target) String() string { return cmp.Or(t.Edition, t.Version, none) }

// A history is a Composition's revisions, oldest first, with what each asks for.
type history struct {
	revisions []*fleet.Composition
	targets   map[*fleet.Composition]map[string]Target // By the name of the step.
	// hasPauseLabel is read here, because the dispatcher looks for the label only when an XR is about to move.
	hasPauseLabel bool
}

func newHistory(runner *pipeline.Runner, name string) *history {
	h := &history{revisions: runner.Fleet.History(name), targets: map[*fleet.Composition]map[string]Target{}}
	for _, revision := range h.revisions {
		h.add(runner, revision)
		h.hasPauseLabel = h.hasPauseLabel || revision.HasPauseLabel()
	}
	return h
}

func (h *history) add(runner *pipeline.Runner, revision *fleet.Composition) {
	if h.targets[revision] != nil {
		return
	}
	h.targets[revision] = map[string]Target{}
	for _, step := range runner.Steps(revision, steps.Ours) {
		choice := runner.Choice(revision, step)
		target := Target{Version: choice.Target.Version, isDefault: choice.Target.Rule == decision.ByDefault}
		if len(choice.Problems) == 0 {
			target.plan = choice.Directives.Rollout
		}
		if target.plan != nil {
			target.Edition = string(choice.Edition())
		}
		h.targets[revision][step.Name] = target
	}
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
	own, later := h.target(row.xr.Composition, row.Step), row.xr.Later(h.revisions)
	if len(later) == 0 {
		return own, nil
	}
	goal = h.target(later[len(later)-1], row.Step)
	// Without editions we cannot tell whether a later revision changes the input, so any counts.
	if goal.Edition != "" && goal.Edition == own.Edition {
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
	isOther := func(revision *fleet.Composition) bool {
		target := h.target(revision, row.Step)
		return target.Version != row.Version && !target.isDefault ||
			target.Edition != "" && edition.Name(target.Edition).Digest() != edition.Name(row.Edition).Digest()
	}
	first := row.xr.Composition
	if later := row.xr.Later(h.revisions); !isOther(first) && len(later) > 0 {
		first = later[0]
		if row.Edition != "" {
			first = later[max(0, slices.IndexFunc(later, isOther))]
		}
	} else {
		for i := own; i >= 0 && isOther(h.revisions[i]); i-- {
			first = h.revisions[i]
		}
	}
	since := first.PublishedAt()
	if created := fleet.TimeOf(row.xr.At("metadata", "creationTimestamp")); !since.IsZero() && created.After(since) {
		return created
	}
	return since
}
