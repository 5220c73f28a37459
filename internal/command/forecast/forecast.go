// Package forecast tells when each XR will move, if all stays healthy.
//
// It knows none of a rollout's rules. It asks the dispatcher about an XR, applies the answer as Crossplane and a provider
// would, and asks again at the time that the answer names.
package forecast

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/internal/command/status"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
)

// A Report is a forecast for a fleet.
type Report struct {
	At           time.Time  `json:"at"`
	Compositions []*Summary `json:"compositions"`
	XRs          []*Row     `json:"xrs"`
}

// A Summary is the forecast for one of a status report's summaries.
type Summary struct {
	Context     string `json:"context,omitempty"`
	Composition string `json:"composition"`
	Step        string `json:"step"`
	status.Target
	Waves []*Wave `json:"waves"`

	headline string
}

// A Wave is the forecast for the XRs of one wave.
type Wave struct {
	Name     string    `json:"name"`
	Moved    int       `json:"moved"`
	WillMove int       `json:"willMove"`
	Never    int       `json:"never"`
	First    time.Time `json:"first,omitzero"` // Of the moves to come.
	Last     time.Time `json:"last,omitzero"`

	rows []*Row
}

// An Outcome is what becomes of an XR.
type Outcome string

// The outcomes.
const (
	Moved    Outcome = "Moved" // It is on the target already.
	WillMove Outcome = "WillMove"
	Never    Outcome = "Never" // It stays behind until someone changes something.
)

// A Row is the forecast for one of our steps of one XR.
type Row struct {
	Context string `json:"context,omitempty"`
	fleet.Ref
	Composition string    `json:"composition,omitempty"`
	Step        string    `json:"step,omitempty"`
	Wave        string    `json:"wave,omitempty"`
	Outcome     Outcome   `json:"outcome"`
	MovesAt     time.Time `json:"movesAt,omitzero"` // To the target.
	// Moves are all that are to come, in order. An XR may take a proven edition before the target, or go back.
	Moves []status.Move `json:"moves,omitempty"`
	// Reason and Message say what holds an XR that never moves.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`

	title string
}

// Fleet plays time forward from a status report. The report must have every XR of its Compositions, since one XR's move can
// open a gate for others. Only those for which isShown is true are in the result. The rehearsal is nil unless the report is of one.
func Fleet(ctx context.Context, runner *pipeline.Runner, now *status.Report, rehearsal *Rehearsal, isShown func(*fleet.XR) bool) (*Report, error) {
	xrs := xrsOf(now.XRs)
	futures, err := playAll(ctx, runner, xrs, slices.DeleteFunc(slices.Clone(xrs), func(xr *fleet.XR) bool { return !isShown(xr) }))
	if err != nil {
		return nil, err
	}
	r := &Report{At: runner.At.UTC().Truncate(time.Second), Compositions: []*Summary{}, XRs: []*Row{}}
	waves := map[*status.Wave]*Wave{}
	for _, s := range now.Compositions {
		s.Halted = false // A halt may end by itself. If it does not, the XRs that it holds say so.
		summary := &Summary{Context: s.Context, Composition: s.Composition, Step: s.Step, Target: s.Target, headline: now.Headline(s)}
		for _, w := range s.Waves {
			waves[w] = &Wave{Name: w.Name}
			summary.Waves = append(summary.Waves, waves[w])
		}
		r.Compositions = append(r.Compositions, summary)
	}
	for _, present := range now.XRs {
		if !isShown(present.XR()) {
			continue
		}
		row := newRow(present, futures[present.XR()])
		if rehearsal != nil && rehearsal.missed[present.XR()] {
			row.Outcome, row.MovesAt, row.Reason, row.Message = Never, time.Time{}, "NotReached", rehearsal.Notes[present.XR()]
		}
		r.XRs = append(r.XRs, row)
		if wave := waves[present.CountedIn()]; wave != nil {
			wave.add(row)
		}
	}
	r.Compositions = slices.DeleteFunc(r.Compositions, func(s *Summary) bool {
		s.Waves = slices.DeleteFunc(s.Waves, func(w *Wave) bool { return len(w.rows) == 0 })
		return len(s.Waves) == 0
	})
	return r, nil
}

func newRow(present status.Row, f *future) *Row {
	row := &Row{
		Context: present.Context, Ref: present.Ref, Composition: present.Composition, Step: present.Step, Wave: present.Wave,
		Outcome: Never, Moves: f.moves[present.Step], title: present.Title(),
	}
	last := f.last[present.Step]
	switch {
	case present.Latest != nil:
		row.Reason, row.Message = present.ShownReason(), "it is not on the newest revision"
	case f.err != nil:
		row.Reason, row.Message = string(status.Failing), f.err.Error()
	case !isOnTarget(last):
		row.Reason, row.Message = last.Reason, last.Message+heldBy(last)
	case len(row.Moves) > 0:
		row.Outcome, row.MovesAt = WillMove, row.Moves[len(row.Moves)-1].At
	default:
		row.Outcome = Moved
	}
	return row
}

// heldBy names the XRs that halt an XR or hold its gate, and will not stop doing so by themselves.
func heldBy(report pipeline.StepReport) string {
	var names []string
	switch wait := report.Wait; {
	case wait.Reason == rollout.Halted:
		for _, regression := range wait.Regressions {
			_, name, _ := strings.Cut(regression.XR, "/")
			names = append(names, strings.TrimPrefix(name, "/")+" has regressed")
		}
	case wait.Gate != nil:
		for _, canary := range wait.Gate.Canaries {
			if !canary.IsHealthy() {
				names = append(names, path.Join(canary.Namespace, canary.Name)+" "+canary.Holds)
			}
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " (" + terminal.Few(names) + ")"
}

func (w *Wave) add(row *Row) {
	w.rows = append(w.rows, row)
	switch row.Outcome {
	case Moved:
		w.Moved++
	case Never:
		w.Never++
	case WillMove:
		if w.WillMove++; w.WillMove == 1 || row.MovesAt.Before(w.First) {
			w.First = row.MovesAt
		}
		if row.MovesAt.After(w.Last) {
			w.Last = row.MovesAt
		}
	}
}

// Add adds the forecast for another cluster.
func (r *Report) Add(other *Report) {
	r.Compositions, r.XRs = append(r.Compositions, other.Compositions...), append(r.XRs, other.XRs...)
}
