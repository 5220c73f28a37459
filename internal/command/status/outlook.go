package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
)

// An Outlook says which editions a wave runs, and which are on their way to it.
type Outlook struct {
	Runs []Running `json:"runs,omitempty"` // The most common first.
	// Proven and Soaking are the verdicts of the wave's gate, the latest edition first.
	Proven  []string `json:"proven,omitempty"`
	Soaking []Soak   `json:"soaking,omitempty"`
	// Shut is whether too many canaries are Unhealthy for any edition to pass.
	Shut bool `json:"shut,omitempty"`
	// Next is the wave's next move, if all stays healthy. Package forecast sets it.
	Next     *Move     `json:"next,omitempty"`
	Approval *Approval `json:"approval,omitempty"`
}

// Running counts the XRs that run an edition.
type Running struct {
	Edition string `json:"edition"`
	XRs     int    `json:"xrs"`
}

// A Soak is an edition that will be proven if its canaries stay healthy.
type Soak struct {
	Edition string    `json:"edition"`
	Until   time.Time `json:"until"`
}

// A Move is one that is still to come.
type Move struct {
	Edition string    `json:"edition"`
	At      time.Time `json:"at"`
	XR      string    `json:"xr,omitempty"`
}

// An Approval is the line that lets a wave take an edition, and where it goes in the step's input.
type Approval struct {
	Edition string `json:"edition"`
	Line    string `json:"line"`
	Path    string `json:"path"`
}

// addOutlooks asks the dispatcher about the gate of one XR of each wave, even if that XR waits for something else.
func (r *Report) addOutlooks(ctx context.Context, runner *pipeline.Runner) {
	rows := map[*Wave][]Row{}
	for _, row := range r.XRs {
		rows[row.countedIn] = append(rows[row.countedIn], row)
	}
	for _, s := range r.Compositions {
		outlines := s.plan.Outline()
		for _, w := range s.Waves {
			w.countEditions(rows[w])
			i := slices.IndexFunc(outlines, func(o rollout.WaveOutline) bool { return o.Name == w.Name })
			typical := slices.IndexFunc(rows[w], func(row Row) bool { return row.Edition != "" && row.Latest == nil && !row.xr.HasManualPolicy() })
			if i < 0 || typical < 0 {
				continue
			}
			report := rows[w][typical].decision
			if outlines[i].After >= 0 {
				report.Outlook = runner.OutlookOf(ctx, rows[w][typical].xr, s.Step)
				w.addVerdicts(report.Outlook, r.at)
			}
			if name := w.toApprove(outlines[i].Approved, report, r.at); name != "" {
				w.Approval = &Approval{Edition: string(name), Line: "approved: " + string(name), Path: fmt.Sprintf("rollout.waves[%d]", i)}
			}
		}
	}
}

func (w *Wave) countEditions(rows []Row) {
	counts := map[string]int{}
	for _, row := range rows {
		counts[row.Edition]++
	}
	delete(counts, "")
	for name, count := range counts {
		w.Runs = append(w.Runs, Running{name, count})
	}
	slices.SortFunc(w.Runs, func(a, b Running) int { return cmp.Or(cmp.Compare(b.XRs, a.XRs), cmp.Compare(a.Edition, b.Edition)) })
}

func (w *Wave) addVerdicts(outlook rollout.Outlook, now time.Time) {
	w.Shut = outlook.IsShut
	for _, gate := range outlook.Gates {
		switch {
		case gate.IsOpen(now):
			w.Proven = append(w.Proven, string(gate.Edition))
		case gate.IsMet:
			w.Soaking = append(w.Soaking, Soak{string(gate.Edition), gate.Opens.UTC().Truncate(time.Second)})
		}
	}
}

// toApprove returns the newest proven edition that the wave lacks, or else the target. It returns "" if that is approved.
func (w *Wave) toApprove(approved edition.Name, report pipeline.StepReport, now time.Time) edition.Name {
	isWanted := func(name edition.Name) bool {
		return !report.Rule.Same(name, approved) && !slices.Contains(report.Plan.Withdrawn(), name) &&
			slices.ContainsFunc(w.Runs, func(r Running) bool { return !report.Rule.Same(name, edition.Name(r.Edition)) })
	}
	if approved == "" {
		return ""
	}
	for _, gate := range report.Outlook.Gates {
		if !isWanted(gate.Edition) {
			break // The rest are older still.
		}
		if gate.IsOpen(now) {
			return gate.Edition
		}
	}
	if isWanted(report.Target) {
		return report.Target
	}
	return ""
}

// printOutlooks leaves out the rollouts that are over.
func (r *Report) printOutlooks(p *terminal.Printer) {
	for _, s := range r.Compositions {
		if s.plan == nil || !slices.ContainsFunc(s.Waves, func(w *Wave) bool { return w.Moved < w.XRs }) {
			continue
		}
		var table [][]string
		for _, w := range s.Waves {
			name := "  " + cmp.Or(w.Name, none)
			for _, line := range w.lines() {
				table, name = append(table, []string{name, line[0], line[1]}), ""
			}
		}
		if len(table) > 0 {
			p.Heading("Editions of " + r.name(s))
			p.Table(table)
		}
	}
}

// lines returns a label and a text for each thing that is known.
func (w *Wave) lines() (lines [][2]string) {
	add := func(label, format string, args ...any) {
		lines = append(lines, [2]string{label, fmt.Sprintf(format, args...)})
	}
	var runs []string
	for _, running := range w.Runs {
		runs = append(runs, fmt.Sprintf("%s (%s)", running.Edition, terminal.Count(running.XRs, "XR")))
	}
	if len(runs) > 0 {
		add("runs", "%s", strings.Join(runs, ", "))
	}
	if len(w.Proven) > 0 {
		add("proven", "%s", w.Proven[0])
	}
	for _, soak := range w.Soaking {
		add("soaking", "%s until %s", soak.Edition, instant(soak.Until))
	}
	if w.Shut {
		add("gate", "shut for every edition, as too many canaries are Unhealthy")
	}
	if w.Next != nil {
		add("next", "%s at %s, first for %s", w.Next.Edition, instant(w.Next.At), w.Next.XR)
	}
	if w.Approval != nil {
		add("to approve", "commit this line in %s: %s", w.Approval.Path, w.Approval.Line)
	}
	return lines
}
