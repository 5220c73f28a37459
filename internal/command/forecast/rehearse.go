package forecast

import (
	"context"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Rehearsal is a fleet just after an edit has been applied.
type Rehearsal struct {
	// XRs are those whose pipelines then call this function.
	XRs []*fleet.XR
	// Assumed names the XRs that have no resources in the files. They are taken to be Healthy on today's Composition.
	Assumed []string
	// Notes say, for example, why the edit does not reach an XR.
	Notes map[*fleet.XR]string

	missed map[*fleet.XR]bool
}

// Rehearse applies an edit to each XR of the runner's fleet.
func Rehearse(ctx context.Context, runner *pipeline.Runner, edit *fleet.Edit) (*Rehearsal, error) {
	type result struct {
		xr                  *fleet.XR
		note                string
		isAssumed, isMissed bool
	}
	results, err := pipeline.Each(ctx, runner, runner.Fleet.XRs, func(xr *fleet.XR) result {
		edited, note := edit.Apply(xr)
		r := result{xr: edited, note: note, isMissed: note != "" && edited.Composition == xr.Composition}
		if r.isAssumed = xr.Err == nil && len(xr.Resources) == 0 && !xr.IsFromCluster(); r.isAssumed {
			r.xr = withPast(edited, settle(ctx, runner, xr))
		}
		return r
	})
	if err != nil {
		return nil, err
	}
	for _, xr := range edit.NewXRs {
		results = append(results, result{xr: xr})
	}
	r := &Rehearsal{Notes: map[*fleet.XR]string{}, missed: map[*fleet.XR]bool{}}
	for _, result := range slices.DeleteFunc(results, func(r result) bool {
		return r.xr.Composition != nil && len(runner.Steps(r.xr.Composition, steps.Ours)) == 0
	}) {
		r.XRs, r.Notes[result.xr], r.missed[result.xr] = append(r.XRs, result.xr), result.note, result.isMissed
		if result.isAssumed {
			r.Assumed = append(r.Assumed, result.xr.Title)
		}
	}
	return r, nil
}

// settle returns an XR from a repository as it is in a cluster that has long run today's Composition.
func settle(ctx context.Context, runner *pipeline.Runner, xr *fleet.XR) *fleet.XR {
	const longAgo, maxRounds = 365 * day, 50 // Each round creates what waited for the round before.
	options := pipeline.Options{At: runner.At.Add(-longAgo).Truncate(time.Second), Editions: pipeline.TakeEdition, AssumeHealthy: true}
	xr, applied := xr.OnImpliedRevision(), ""
	for range maxRounds {
		outcome := runner.Run(ctx, xr, options)
		if outcome.Err != nil || stateOf(outcome) == applied {
			break
		}
		next, err := apply(xr, outcome, options.At, true, true)
		if err != nil {
			break
		}
		xr, applied = next, stateOf(outcome)
	}
	return xr
}

// withPast returns an edited XR that has the resources and the conditions of a settled one.
func withPast(edited, settled *fleet.XR) *fleet.XR {
	xr := *edited
	if conditions := settled.At("status", "conditions"); xr.Err == nil && conditions.Exists() {
		xr.Resources = settled.Resources
		xr.Stored, xr.Err = wire.With(xr.Stored, conditions.Decode(), "status", "conditions")
	}
	return &xr
}
