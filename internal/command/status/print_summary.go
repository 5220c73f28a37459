package status

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/decision/health"
)

const (
	barWidth = 20
	legend   = "█ healthy  ▒ moved  ░ waiting  · held  ! needs attention"
)

func (r *Report) printSummaries(p *terminal.Printer) {
	for _, s := range r.Compositions {
		p.Styledf(terminal.Bold, "%s", r.Headline(s))
		table := [][]string{{"  WAVE", "PROGRESS", "MOVED", "HEALTHY", "WAITING", "HELD", "BLOCKED", "FAILING"}}
		for _, w := range s.Waves {
			cells := []string{"  " + cmp.Or(w.Name, none), w.bar(), fmt.Sprintf("%d/%d", w.Moved, w.XRs)}
			for _, n := range []int{w.Healthy, w.Waiting, w.Held, w.Blocked, w.Failing} {
				cells = append(cells, strconv.Itoa(n))
			}
			table = append(table, cells)
		}
		p.Table(table)
		p.Linef("")
	}
	if len(r.Compositions) > 0 {
		p.Linef("%s", legend)
	}
}

// title names the summary's Composition.
func (s Summary) title() string {
	if s.Context != "" {
		return s.Context + ": " + s.Composition
	}
	return s.Composition
}

// name tells a summary from the others in the report.
func (r *Report) name(s Summary) string {
	name := s.title()
	if slices.ContainsFunc(r.Compositions, func(other Summary) bool { return other.Composition == s.Composition && other.Step != s.Step }) {
		name += ", step " + s.Step
	}
	return name
}

// Headline names one of the report's summaries, and its target.
func (r *Report) Headline(s Summary) string {
	line := fmt.Sprintf("%s: the target is %s", r.name(s), s.Target)
	if s.Revision != "" {
		line += ", in revision " + s.Revision
	}
	if s.Paused {
		line += " (paused)"
	}
	if s.Halted {
		line += " (halted)"
	}
	return line
}

// bar gives each group of XRs its share of the width, and at least one cell. One bad XR in a thousand must still show.
func (w *Wave) bar() string {
	if w.XRs == 0 {
		return "no XRs"
	}
	symbols := []string{"█", "▒", "!", "░", "·"}
	counts := []int{w.Healthy, w.Moved - w.Healthy - w.Unhealthy, w.Unhealthy + w.Blocked + w.Failing, w.Waiting, w.Held}
	cells, spare := make([]int, len(counts)), barWidth
	for i, n := range counts {
		cells[i] = max(min(n, 1), n*barWidth/w.XRs)
		spare -= cells[i]
	}
	cells[slices.Index(counts, slices.Max(counts))] += spare
	var bar strings.Builder
	for i, symbol := range symbols {
		bar.WriteString(strings.Repeat(symbol, cells[i]))
	}
	return bar.String()
}

// printAttention groups the XRs that have the very same trouble.
func (r *Report) printAttention(p *terminal.Printer) {
	type group struct{ titles, lines []string }
	var groups []*group
	byText := map[string]*group{}
	for _, row := range r.XRs {
		if !row.needsAttention() {
			continue
		}
		lines := row.trouble()
		text := strings.Join(lines, "\n")
		if byText[text] == nil {
			byText[text] = &group{lines: lines}
			groups = append(groups, byText[text])
		}
		byText[text].titles = append(byText[text].titles, row.Title())
	}
	if len(groups) > 0 {
		p.Heading("Needs attention")
	}
	for _, g := range groups {
		p.Styledf(terminal.Red, "  %s: %s", terminal.Few(slices.Compact(g.titles)), g.lines[0])
		for _, line := range g.lines[1:] {
			p.Linef("    %s", line)
		}
	}
}

// trouble returns what is wrong with an XR in a few words, and then the details.
func (r Row) trouble() []string {
	lines := []string{string(r.State)}
	switch {
	case r.Error != "":
		lines = append(lines, r.Error)
	case r.State == Blocked:
		lines = append(lines, r.Message)
	case r.State != Failing:
		lines[0] = unhealthy + " on " + cmp.Or(r.Edition, r.Version)
	}
	if len(r.Problems) == 0 && r.decision.Health.Reason == health.Unhealthy {
		lines = append(lines, r.unhealthyBecause)
	}
	for _, problem := range r.Problems {
		lines = append(lines, problem.String())
	}
	return slices.Compact(append(lines, r.Warnings...)) // An XR that has just turned Unhealthy also warns of that.
}

func (p Problem) String() string {
	text := fmt.Sprintf("%s is %s", p.Condition, p.Status)
	if p.Resource != "" {
		text = fmt.Sprintf("%s %s: %s", p.Kind, p.Name, text)
	}
	if p.Reason != "" {
		text += " (" + p.Reason + ")"
	}
	if p.Message != "" {
		text += ": " + p.Message
	}
	return text
}

func (r *Report) printGates(p *terminal.Printer) {
	isFirst := true
	for _, s := range r.Compositions {
		for _, w := range s.Waves {
			if w.Gate == nil {
				continue
			}
			if isFirst {
				p.Heading("Gates")
			}
			isFirst = false
			p.Styledf(terminal.Yellow, "  %s, wave %s: %s", r.name(s), w.Name, w.Gate.Message)
			for _, canary := range w.Gate.Canaries {
				p.Linef("    %s %s", path.Join(canary.Namespace, canary.Name), canary.Why)
			}
		}
	}
}
