package diff

import (
	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

// A section is a part of the printed report. They come in this order.
type section int

const (
	deletions section = iota
	additions
	fieldChanges
)

func (s section) String() string { return [...]string{"Deletions", "Additions", "Changes"}[s] }

func (c Change) section() section {
	switch c.Type {
	case compare.ResourceDeleted:
		return deletions
	case compare.ResourceAdded:
		return additions
	default:
		return fieldChanges
	}
}

// Print writes the report for people.
func (r *Report) Print(p *terminal.Printer) {
	p.Linef("XRs:       %d changed, %d unchanged, %d failing", r.XRs.Changed, r.XRs.Unchanged, r.XRs.Failing)
	p.Linef("Resources: %d added, %d changed, %d deleted", r.Resources.Added, r.Resources.Changed, r.Resources.Deleted)
	r.PrintFindings(p, "")
}

// PrintFindings writes all but the summary, with a suffix on each heading.
func (r *Report) PrintFindings(p *terminal.Printer, suffix string) {
	for i, change := range r.Changes {
		if i == 0 || change.section() != r.Changes[i-1].section() {
			p.Heading(change.section().String() + suffix)
		}
		change.print(p)
	}
	printMessages(p, "Failures"+suffix, terminal.Red, r.Failures)
	printMessages(p, "Notes"+suffix, terminal.Yellow, r.Notes)
}

func (c Change) print(p *terminal.Printer) {
	subject := c.Subject()
	switch c.section() {
	case deletions:
		p.Styledf(terminal.Red, "  - %s, in %s", subject, c.Group)
	case additions:
		p.Styledf(terminal.Green, "  + %s, in %s", subject, c.Group)
	case fieldChanges:
		p.Linef("  %s of %s, in %s", c.Path, subject, c.Group)
		if c.Type != compare.FieldAdded {
			p.Styledf(terminal.Red, "    - %s", terminal.Value(c.Before))
		}
		if c.Type != compare.FieldRemoved {
			p.Styledf(terminal.Green, "    + %s", terminal.Value(c.After))
		}
	}
}

func printMessages(p *terminal.Printer, heading string, style terminal.Style, messages []Message) {
	if len(messages) > 0 {
		p.Heading(heading)
	}
	for _, m := range messages {
		p.Linef("  %s", m.Group)
		p.Styledf(style, "    %s", m.Message)
	}
}

func (g Group) String() string { return terminal.Count(g.Count, "XR") + ": " + terminal.Few(g.XRs) }
