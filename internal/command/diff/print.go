package diff

import (
	"strings"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

// Print writes the report as text.
func (r *Report) Print(p *terminal.Printer) {
	for _, count := range r.summary() {
		p.Linef("%-10s %s", count[0], count[1])
	}
	printSections(p, r.layout().sections(r), "")
}

// PrintFindings writes every finding as text, without the summary. It adds a suffix to each heading.
func (r *Report) PrintFindings(p *terminal.Printer, suffix string) {
	printSections(p, layout{}.sections(r), suffix)
}

func printSections(p *terminal.Printer, sections []section, suffix string) {
	for _, s := range sections {
		p.Heading(s.title + suffix)
		for _, l := range s.lines {
			prefix := strings.Repeat("  ", l.depth)
			if l.sign != "" {
				prefix += l.sign + " "
			}
			p.Styledf(l.style, "%s%s", prefix, l.text)
		}
	}
}
