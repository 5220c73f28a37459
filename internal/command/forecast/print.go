package forecast

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

const (
	cellsPerLabel = 12
	labels        = 4
	day           = 24 * time.Hour
	timeFormat    = "Mon 2006-01-02 15:04"
)

// An axis divides the time from now to the last move into cells.
type axis struct {
	start  time.Time
	period time.Duration // From one label to the next.
}

func newAxis(now, last time.Time) axis {
	a := axis{}
	for _, a.period = range []time.Duration{15 * time.Minute, time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, day, 2 * day, 7 * day} {
		if a.start = now.Truncate(min(a.period, day)); last.Sub(a.start)/labels < a.period {
			return a
		}
	}
	for last.Sub(a.start)/labels >= a.period {
		a.period *= 2
	}
	return a
}

func (a axis) labels() string {
	format := "Mon 2 Jan"
	if a.period < day {
		format = "Mon 15:04"
	}
	var line strings.Builder
	for i, t := 0, a.start; i < labels; i, t = i+1, t.Add(a.period) {
		fmt.Fprintf(&line, "|%-*s", cellsPerLabel-1, t.Format(format))
	}
	return line.String()
}

// draw shows what share of some XRs is on the target by the end of each cell.
func (a axis) draw(rows []*Row) string {
	levels := []rune("·▁▂▃▄▅▆▇█")
	var line strings.Builder
	for cell, end := 0, a.start; cell < labels*cellsPerLabel; cell++ {
		end = end.Add(a.period / cellsPerLabel)
		moved := 0
		for _, row := range rows {
			if row.Outcome == Moved || row.Outcome == WillMove && row.MovesAt.Before(end) {
				moved++
			}
		}
		// Only none is empty, and only all is full.
		line.WriteRune(levels[max(min(moved, 1), moved*(len(levels)-1)/len(rows))])
	}
	return line.String()
}

// Print draws a timeline for each Composition, with a line for each wave and for each XR that is still to move.
func (r *Report) Print(p *terminal.Printer) {
	p.Linef("If all stays healthy, from %s. Times are in UTC.", r.At.Format(timeFormat))
	for _, s := range r.Compositions {
		last := r.At
		for _, w := range s.Waves {
			last = slices.MaxFunc([]time.Time{last, w.Last}, time.Time.Compare)
		}
		a := newAxis(r.At, last)
		table := [][]string{{"  WAVE", a.labels(), "MOVES"}}
		for _, w := range s.Waves {
			table = append(table, []string{"  " + cmp.Or(w.Name, "-"), a.draw(w.rows), w.counts()})
			for _, row := range w.coming() {
				table = append(table, []string{"    " + row.title, a.draw([]*Row{row}), row.MovesAt.Format(timeFormat) + row.detours(", after ")})
			}
		}
		p.Heading(s.headline)
		p.Table(table)
	}
	r.printNever(p)
}

func (w *Wave) coming() []*Row {
	rows := slices.DeleteFunc(slices.Clone(w.rows), func(row *Row) bool { return row.Outcome != WillMove })
	slices.SortStableFunc(rows, func(a, b *Row) int { return a.MovesAt.Compare(b.MovesAt) })
	return rows
}

// detours lists the XR's moves to other editions than the target. It starts with prefix, unless there are none.
func (r *Row) detours(prefix string) string {
	var moves []string
	for i, move := range r.Moves {
		if r.Outcome == Never || i < len(r.Moves)-1 {
			moves = append(moves, move.Edition+" on "+move.At.Format(timeFormat))
		}
	}
	if len(moves) == 0 {
		return ""
	}
	return prefix + strings.Join(moves, " and ")
}

func (w *Wave) counts() string {
	var parts []string
	for i, n := range []int{w.Moved, w.WillMove, w.Never} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, []string{" moved", " to move", " never"}[i]))
		}
	}
	return strings.Join(parts, ", ")
}

// printNever names every XR that never moves, under what holds it.
func (r *Report) printNever(p *terminal.Printer) {
	var causes []string
	titles := map[string][]string{}
	for _, row := range r.XRs {
		if row.Outcome != Never {
			continue
		}
		cause := row.Reason + ": " + row.Message
		if titles[cause] == nil {
			causes = append(causes, cause)
		}
		titles[cause] = append(titles[cause], row.title+row.detours(", which takes "))
	}
	if len(causes) > 0 {
		p.Heading("Never, unless someone acts")
	}
	for _, cause := range causes {
		p.Styledf(terminal.Yellow, "  %s", cause)
		for _, title := range slices.Compact(titles[cause]) {
			p.Linef("    %s", title)
		}
	}
}
