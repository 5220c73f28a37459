package status

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

const none = "-"

// Print writes the report for people.
func (r *Report) Print(p *terminal.Printer) {
	p.Table(r.table())
	counts := [][]string{{"VERSION", "XRS"}}
	for _, count := range r.Versions {
		counts = append(counts, []string{count.Version, strconv.Itoa(count.XRs)})
	}
	p.Linef("")
	p.Table(counts)
	p.Linef("")
	switch {
	case r.Unneeded == nil:
		p.Linef("Any version may still be needed, as some XRs fail before one is chosen.")
	case len(r.Unneeded) == 0:
		p.Linef("Every version is still needed.")
	default:
		p.Linef("Not needed by anything given: %s", strings.Join(r.Unneeded, ", "))
	}
	r.printProblems(p)
}

func (r *Report) table() [][]string {
	table := [][]string{{"NAME", "STEP", "VERSION", "TARGET", "REASON", "NEXT WINDOW"}}
	hasSeveralSteps := false
	for i, row := range r.XRs {
		next := none
		if !row.NextWindow.IsZero() {
			next = row.NextWindow.Format(time.RFC3339)
		}
		table = append(table, []string{row.title, cmp.Or(row.Step, none), cmp.Or(row.Version, none), cmp.Or(row.Target, none), row.Reason, next})
		hasSeveralSteps = hasSeveralSteps || (i > 0 && row.Ref == r.XRs[i-1].Ref)
	}
	if !hasSeveralSteps {
		for i := range table {
			table[i] = slices.Delete(table[i], 1, 2)
		}
	}
	return table
}

func (r *Report) printProblems(p *terminal.Printer) {
	var warnings, failures []string
	for _, row := range r.XRs {
		for _, warning := range row.Warnings {
			warnings = append(warnings, row.title+": "+warning)
		}
		if row.Error != "" {
			failures = append(failures, row.title+": "+row.Error)
		}
	}
	printList(p, "Failures", terminal.Red, slices.Compact(failures))
	printList(p, "Warnings", terminal.Yellow, warnings)
}

func printList(p *terminal.Printer, heading string, style terminal.Style, lines []string) {
	if len(lines) > 0 {
		p.Heading(heading)
	}
	for _, line := range lines {
		p.Styledf(style, "  %s", line)
	}
}
