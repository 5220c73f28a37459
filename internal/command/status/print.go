package status

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

const none = "-"

// Print writes the report for people, with the most urgent first.
func (r *Report) Print(p *terminal.Printer) {
	r.printSummaries(p)
	r.printHalts(p)
	r.printAttention(p)
	r.printGates(p)
	r.printOutlooks(p)
	if len(r.XRs) > 0 {
		p.Linef("")
		p.Table(r.table())
	}
	r.printNeeds(p)
	r.printVersions(p)
	r.printWarnings(p)
}

// A column of the table of XRs.
type column struct {
	heading string
	cell    func(Row) string
}

func (r *Report) table() [][]string {
	has := func(matches func(Row) bool) bool { return slices.ContainsFunc(r.XRs, matches) }
	var columns []column
	add := func(isShown bool, heading string, cell func(Row) string) {
		if isShown {
			columns = append(columns, column{heading, cell})
		}
	}
	addIfUsed := func(heading string, cell func(Row) string) {
		add(has(func(row Row) bool { return cell(row) != "" }), heading, cell)
	}
	runs := "VERSION"
	if has(func(row Row) bool { return row.Edition != "" }) {
		runs = "EDITION"
	}
	addIfUsed("CONTEXT", func(row Row) string { return row.Context })
	add(true, "NAME", func(row Row) string { return row.xr.Title })
	add(r.hasSeveralSteps(), "STEP", func(row Row) string { return row.Step })
	add(true, runs, func(row Row) string { return cmp.Or(row.Edition, row.Version) })
	add(true, "TARGET", func(row Row) string { return row.goal.String() })
	add(true, "REASON", Row.ShownReason)
	add(true, "NEXT WINDOW", func(row Row) string { return unlessZero(row.NextWindow, row.NextWindow.Format(time.RFC3339)) })
	addIfUsed("HEALTH", func(row Row) string { return row.Health })
	addIfUsed("REVISION", func(row Row) string { return row.Revision })
	addIfUsed("BEHIND", func(row Row) string {
		return unlessZero(row.BehindSince, duration.HumanDuration(max(0, r.at.Sub(row.BehindSince))))
	})

	table := make([][]string, len(r.XRs)+1)
	for _, column := range columns {
		table[0] = append(table[0], column.heading)
		for i, row := range r.XRs {
			table[i+1] = append(table[i+1], cmp.Or(column.cell(row), none))
		}
	}
	return table
}

func unlessZero(t time.Time, text string) string {
	if t.IsZero() {
		return ""
	}
	return text
}

func (r *Report) hasSeveralSteps() bool {
	for i := 1; i < len(r.XRs); i++ {
		if r.XRs[i].xr == r.XRs[i-1].xr {
			return true
		}
	}
	return false
}

func (r *Report) printVersions(p *terminal.Printer) {
	counts := [][]string{{"VERSION", "XRS"}}
	for _, count := range r.Versions {
		counts = append(counts, []string{count.Version, strconv.Itoa(count.XRs)})
	}
	p.Linef("")
	p.Table(counts)
	if r.isPartial {
		return
	}
	p.Linef("")
	switch {
	case r.Unneeded == nil:
		p.Linef("Any version may still be needed, as some XRs fail before one is chosen.")
	case len(r.Unneeded) == 0:
		p.Linef("Every version is still needed.")
	default:
		p.Linef("Not needed by anything given: %s", strings.Join(r.Unneeded, ", "))
	}
}

// printWarnings leaves out those that printAttention has shown.
func (r *Report) printWarnings(p *terminal.Printer) {
	var lines []string
	for _, row := range r.XRs {
		for _, warning := range row.Warnings {
			if !row.needsAttention() {
				lines = append(lines, row.Title()+": "+warning)
			}
		}
	}
	if len(lines) > 0 {
		p.Heading("Warnings")
	}
	for _, line := range lines {
		p.Styledf(terminal.Yellow, "  %s", line)
	}
}
