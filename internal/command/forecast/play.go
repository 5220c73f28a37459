package forecast

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
)

const (
	// maxReconciles bounds the play of one XR. A move takes fewer than ten, unless the XR waits for many canaries in turn.
	maxReconciles = 500
	// maxPasses bounds how many gates may follow one another.
	maxPasses = 50
)

// A future is what will happen to one XR.
type future struct {
	moves map[string]time.Time           // When each step takes its target.
	last  map[string]pipeline.StepReport // Each step's decision once nothing more will change.
	err   error

	// changes are the XR as others will see it, whenever its conditions change. They are in order of time.
	changes []change
	// watched are the canaries that its decisions looked at.
	watched map[name]bool
}

type change struct {
	at time.Time
	xr *manifest.Document
}

// A name identifies an XR as a gate sees it.
type name struct{ group, kind, namespace, name string }

func nameOf(d *manifest.Document) name { return name{d.Group(), d.Kind, d.Namespace, d.Name} }

// A player plays XRs against what is known so far of the others' futures.
type player struct {
	*pipeline.Runner
	known map[name]*future
}

// playAll plays each XR by itself, and then again if the future of one of its canaries has changed since. A gate watches only
// an earlier wave, so each pass settles at least one more wave.
func playAll(ctx context.Context, runner *pipeline.Runner, xrs []*fleet.XR) (map[*fleet.XR]*future, error) {
	p, futures := player{Runner: runner, known: map[name]*future{}}, map[*fleet.XR]*future{}
	for pass, due := 0, xrs; len(due) > 0; pass++ {
		if pass == maxPasses {
			return nil, errors.New("the forecast does not settle, because gates wait for one another")
		}
		played, err := pipeline.Each(ctx, runner, due, func(xr *fleet.XR) *future { return p.play(ctx, xr) })
		if err != nil {
			return nil, err
		}
		changed := map[name]bool{}
		for i, xr := range due {
			changed[nameOf(xr.Document)] = !played[i].changesLike(futures[xr])
			futures[xr], p.known[nameOf(xr.Document)] = played[i], played[i]
		}
		due = slices.DeleteFunc(slices.Clone(xrs), func(xr *fleet.XR) bool { return !futures[xr].watchesAny(changed) })
	}
	return futures, nil
}

func (f *future) changesLike(earlier *future) bool {
	if earlier == nil {
		return len(f.changes) == 0
	}
	return slices.EqualFunc(f.changes, earlier.changes, func(a, b change) bool { return a.at.Equal(b.at) })
}

func (f *future) watchesAny(changed map[name]bool) bool {
	for canary := range f.watched {
		if changed[canary] {
			return true
		}
	}
	return false
}

func (p player) play(ctx context.Context, xr *fleet.XR) *future {
	f := &future{moves: map[string]time.Time{}, last: map[string]pipeline.StepReport{}, watched: map[name]bool{}}
	now, applied := p.At, ""
	for range maxReconciles {
		outcome := p.Run(ctx, xr, pipeline.Options{At: now, Current: p.asOf(now)})
		moved := f.note(xr, outcome, now)
		// Applying an answer that says nothing new would change nothing that a decision reads.
		if state := stateOf(outcome); f.err == nil && state != applied {
			next, conditionsChanged, err := apply(xr, outcome, now, moved)
			if f.err = err; err != nil {
				return f
			}
			if xr, applied = next, state; conditionsChanged {
				f.changes = append(f.changes, change{now, xr.Document})
			}
			continue
		}
		if now = p.nextVisit(xr, outcome, now); now.IsZero() {
			return f
		}
	}
	f.err = fmt.Errorf("it has not settled after %d reconciles", maxReconciles)
	return f
}

// note takes down one reconcile, and reports whether the XR moved in it.
func (f *future) note(xr *fleet.XR, outcome *pipeline.Outcome, now time.Time) (moved bool) {
	f.err = outcome.Err
	for _, report := range outcome.Reports {
		before, isLater := f.last[report.Step.Name]
		f.last[report.Step.Name] = report
		if f.err == nil && (report.Moved() || isLater && !isOnTarget(before) && isOnTarget(report)) {
			f.moves[report.Step.Name], moved = now, true
		}
		for _, canary := range canariesOf(report) {
			f.watched[name{xr.Group(), xr.Kind, canary.Namespace, canary.Name}] = true
		}
	}
	return moved
}

func isOnTarget(r pipeline.StepReport) bool { return r.Ran == r.Target }

func canariesOf(r pipeline.StepReport) []rollout.Canary {
	if r.Wait.Gate == nil {
		return nil
	}
	return r.Wait.Gate.Canaries
}

// stateOf sums up what an answer would store: the records and the health.
func stateOf(outcome *pipeline.Outcome) string {
	state := []any{len(outcome.Desired.GetResources())}
	for _, r := range outcome.Reports {
		state = append(state, r.Record.Encode(), r.Health.Reason)
	}
	return fmt.Sprintln(state...)
}

// asOf returns a function that gives each XR as it will be at a time.
func (p player) asOf(now time.Time) func(*manifest.Document) *manifest.Document {
	return func(d *manifest.Document) *manifest.Document {
		if f := p.known[nameOf(d)]; f != nil {
			for _, c := range slices.Backward(f.changes) {
				if !c.at.After(now) {
					return c.xr
				}
			}
		}
		return d
	}
}

// nextVisit returns the first time after now at which a decision may differ, or zero if there is none.
func (p player) nextVisit(xr *fleet.XR, outcome *pipeline.Outcome, now time.Time) time.Time {
	var times []time.Time
	for _, r := range outcome.Reports {
		times = append(times, r.Wait.Next)
		if gate := r.Wait.Gate; r.Wait.Reason == rollout.AwaitingHealth && gate != nil {
			times = append(times, gate.Opens, p.whenCanariesChange(xr, gate, now))
		}
	}
	if times = slices.DeleteFunc(times, func(t time.Time) bool { return !t.After(now) }); len(times) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(times, time.Time.Compare)
}

// whenCanariesChange returns when so many of a gate's canaries will have changed that it is worth asking again, or zero.
func (p player) whenCanariesChange(xr *fleet.XR, gate *rollout.GateStatus, now time.Time) time.Time {
	var times []time.Time
	for _, canary := range gate.Canaries {
		if f := p.known[name{xr.Group(), xr.Kind, canary.Namespace, canary.Name}]; f != nil && canary.Holds != "" {
			if i := slices.IndexFunc(f.changes, func(c change) bool { return c.at.After(now) }); i >= 0 {
				times = append(times, f.changes[i].at)
			}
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
