package forecast

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/command/status"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
)

const (
	// maxReconciles bounds the play of one XR. A move takes fewer than ten, unless the XR waits for many canaries in turn.
	maxReconciles = 2000
	// maxPasses bounds how many XRs may wait for one another, in a chain.
	maxPasses = 50
)

// A future is what will happen to one XR.
type future struct {
	moves map[string][]status.Move       // By step.
	last  map[string]pipeline.StepReport // Each step's decision once nothing more will change.
	err   error

	// changes are the XR as others will see it, whenever that changes. They are in order of time.
	changes []change
	// watched are the other XRs that its decisions looked at.
	watched map[*fleet.XR]bool
}

type change struct {
	at time.Time
	xr *fleet.XR
	// shown sums up what others can see of the XR.
	shown string
}

// playAll plays each of the wanted XRs by itself, and the XRs that those watch. It plays an XR again if the future of one that
// it watches has changed since. No XR depends on another's later moves, so each pass gets more of the future right.
func playAll(ctx context.Context, runner *pipeline.Runner, all, wanted []*fleet.XR) (map[*fleet.XR]*future, error) {
	w := newWorld(runner, all)
	for pass, due := 0, wanted; len(due) > 0; pass++ {
		if pass == maxPasses {
			return nil, errors.New("the forecast does not settle, because XRs wait for one another")
		}
		played, err := pipeline.Each(ctx, runner, due, func(xr *fleet.XR) *future { return w.play(ctx, xr) })
		if err != nil {
			return nil, err
		}
		changed, watched := map[*fleet.XR]bool{}, map[*fleet.XR]bool{}
		for i, xr := range due {
			changed[xr], w.futures[xr] = !played[i].changesLike(w.futures[xr]), played[i]
			maps.Copy(watched, played[i].watched)
		}
		due = slices.DeleteFunc(slices.Clone(all), func(xr *fleet.XR) bool {
			if f := w.futures[xr]; f != nil {
				return !f.watchesAny(changed)
			}
			return !watched[xr]
		})
	}
	return w.futures, nil
}

func (f *future) changesLike(earlier *future) bool {
	if earlier == nil {
		return len(f.changes) == 0
	}
	return slices.EqualFunc(f.changes, earlier.changes, func(a, b change) bool { return a.at.Equal(b.at) && a.shown == b.shown })
}

func (f *future) watchesAny(changed map[*fleet.XR]bool) bool {
	for other := range f.watched {
		if changed[other] {
			return true
		}
	}
	return false
}

func (w *world) play(ctx context.Context, start *fleet.XR) *future {
	f := &future{moves: map[string][]status.Move{}, last: map[string]pipeline.StepReport{}, watched: map[*fleet.XR]bool{}}
	xr, applied, shown, options := start, "", shownOf(start), pipeline.Options{At: w.At}
	options.Current = func(want fleet.RequiredResource, found []*manifest.Document) []*manifest.Document {
		return w.asOf(options.At, want, found, f.watched)
	}
	defer delete(f.watched, start)
	for range maxReconciles {
		outcome := w.Run(ctx, xr, options)
		moved := f.note(outcome, options.At)
		options.Outlook = slices.ContainsFunc(outcome.Reports, isUnsettled)
		// Applying an answer that says nothing new would change nothing that a decision reads.
		if state := stateOf(outcome); f.err == nil && state != applied {
			options.AssumeHealthy = options.AssumeHealthy || moved || !isInTrouble(xr, outcome, options.At)
			if xr, f.err = apply(xr, outcome, options.At, moved, options.AssumeHealthy); f.err != nil {
				return f
			}
			if applied = state; shownOf(xr) != shown {
				shown = shownOf(xr)
				f.changes = append(f.changes, change{options.At, xr, shown})
			}
			continue
		}
		if options.At = w.nextVisit(start, outcome, options.At); options.At.IsZero() {
			return f
		}
	}
	f.err = fmt.Errorf("it has not settled after %d reconciles", maxReconciles)
	return f
}

// note takes down one reconcile, and reports whether the XR moved in it.
func (f *future) note(outcome *pipeline.Outcome, now time.Time) (moved bool) {
	f.err = outcome.Err
	for _, report := range outcome.Reports {
		step := report.Step.Name
		before, isLater := f.last[step]
		f.last[step] = report
		if f.err == nil && (report.Moved() || isLater && before.Ran != report.Ran) {
			f.moves[step], moved = append(f.moves[step], status.Move{Edition: string(report.Ran), At: now.UTC().Truncate(time.Second)}), true
		}
	}
	return moved
}

func isOnTarget(r pipeline.StepReport) bool { return r.Ran == r.Target }

func isUnsettled(r pipeline.StepReport) bool {
	return !isOnTarget(r) || len(r.Record.Regressions()) > 0
}

// stateOf sums up what an answer would store: the records and the health.
func stateOf(outcome *pipeline.Outcome) string {
	state := []any{len(outcome.Desired.GetResources())}
	for _, r := range outcome.Reports {
		state = append(state, r.Record.Encode(), r.Health.Reason)
	}
	return fmt.Sprintln(state...)
}

// nextVisit returns the first time after now at which a decision may differ, or zero if there is none.
func (w *world) nextVisit(xr *fleet.XR, outcome *pipeline.Outcome, now time.Time) time.Time {
	var times []time.Time
	for _, r := range outcome.Reports {
		times = append(times, r.Wait.Next, r.Outlook.RollsBackAt)
		// An XR that waits for its window or its wave looks at nothing else until then.
		if r.Wait.Gate == nil && !r.Wait.Next.IsZero() && len(r.Record.Regressions()) == 0 {
			continue
		}
		for _, gate := range r.Outlook.Gates {
			times = append(times, gate.Opens, w.whenCanariesChange(xr, gate, now))
		}
		for _, regression := range r.Wait.Regressions {
			times = append(times, w.nextChange(w.byID[regression.XR], now))
		}
		if r.Wait.Reason == rollout.FinishingSoak && r.Wait.Next.IsZero() {
			// It waits for another XR's soak, or for a deadline, and the answer does not say how long.
			times = append(times, now.Add(max(r.Wait.Revisit, now.Sub(w.At)/10)))
		}
	}
	if times = slices.DeleteFunc(times, func(t time.Time) bool { return !t.After(now) }); len(times) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(times, time.Time.Compare)
}

// whenCanariesChange returns when so many of a gate's canaries will have changed that it is worth asking again, or zero.
func (w *world) whenCanariesChange(xr *fleet.XR, gate rollout.GateStatus, now time.Time) time.Time {
	var times []time.Time
	for _, canary := range gate.Canaries {
		if next := w.nextChange(w.byID[xr.Kind+"/"+canary.Namespace+"/"+canary.Name], now); !next.IsZero() && canary.Holds != "" {
			times = append(times, next)
		}
	}
	if len(times) == 0 {
		return time.Time{}
	}
	// Even if all the other canaries count, the gate needs this many of those that are still to change.
	missing := gate.Needed - (len(gate.Canaries) - len(times))
	slices.SortFunc(times, time.Time.Compare)
	return times[min(max(missing, 1), len(times))-1]
}
