package diff

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// laterRuns is how far diff looks ahead, which is as far as the trial of a rollout.
const laterRuns = 3

// addLaterChanges adds what changes only in the next reconciles, once the pipeline reads the status that it has written to the XR.
func (c *comparer) addLaterChanges(ctx context.Context, entry *Entry, before, after side, options pipeline.Options) {
	if !readsStatus(after.xr.Composition) && len(c.runner.Steps(after.xr.Composition, steps.Remote)) == 0 {
		return
	}
	type place struct {
		resource, path string
		changeType     compare.ChangeType // Only of a whole resource, which may be both deleted and added.
	}
	placeOf := func(change compare.Change) place {
		if change.Path == "" {
			return place{resource: change.Resource, changeType: change.Type}
		}
		return place{resource: change.Resource, path: change.Path}
	}
	indexes := map[place]int{}
	for i, change := range entry.Changes {
		indexes[placeOf(change)] = i
	}
	earlier := statusOf(before.outcome)
	for range laterRuns {
		old, oldMoves := before.next(statusOf(before.outcome), func(xr *fleet.XR) *pipeline.Outcome { return c.today(ctx, xr) })
		proposed, moves := after.next(earlier, func(xr *fleet.XR) *pipeline.Outcome { return c.runner.Run(ctx, xr, options) })
		if (!oldMoves && !moves) || old.outcome.Err != nil {
			return
		}
		if err := proposed.outcome.Err; err != nil {
			entry.Err = fmt.Errorf("would fail in a later reconcile: %w", err)
			return
		}
		answers := compare.Of(old.outcome, proposed.outcome)
		for _, change := range compare.Compare(answers[0].Applied(), answers[1].Applied(), c.Ignore) {
			if i, isKnown := indexes[placeOf(change)]; isKnown {
				entry.Changes[i] = change
			} else {
				indexes[placeOf(change)], entry.Changes = len(entry.Changes), append(entry.Changes, change)
				maps.Copy(entry.Details, details([]compare.Change{change}, proposed.outcome, answers[1]))
			}
		}
		before, after, earlier = old, proposed, statusOf(after.outcome)
	}
}

// readsStatus is a quick first test, which spares most pipelines the later runs.
func readsStatus(composition *fleet.Composition) bool {
	return slices.ContainsFunc(composition.Steps, func(step *fleet.Step) bool { return wire.Mentions(step.Input, "status") })
}

func statusOf(outcome *pipeline.Outcome) map[string]any {
	return wire.Read(outcome.Desired.GetComposite().GetResource()).At("status").DecodeObject()
}

// next returns the run of the next reconcile, or false if the XR's status has settled. Earlier is the status that was applied before.
func (s side) next(earlier map[string]any, run func(*fleet.XR) *pipeline.Outcome) (side, bool) {
	xr := s.xr.WithStatus(statusOf(s.outcome), earlier)
	status := func(xr *fleet.XR) []byte { return wire.Read(xr.Stored).At("status").AppendCanonical(nil) }
	if bytes.Equal(status(xr), status(s.xr)) {
		return s, false
	}
	outcome := run(xr)
	outcome.Evidence.Add(s.outcome.Evidence)
	return side{xr, outcome}, true
}
