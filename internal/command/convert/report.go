package convert

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/command/diff"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

// A Report says what became of each file that holds a Composition.
type Report struct {
	Files []*File `json:"files"`
	// Diff is nil if no XR of a converted Composition was given.
	Diff *diff.Report `json:"diff"`
}

// Count returns how many files have an outcome.
func (r *Report) Count(outcome Outcome) int {
	return len(slices.DeleteFunc(slices.Clone(r.Files), func(f *File) bool { return f.Outcome != outcome }))
}

// startsWithMarker matches a file that opens its first document itself.
var startsWithMarker = regexp.MustCompile(`^(?:\s|#.*\n)*---\s`)

// Print writes the files' texts as one stream. A single file is written exactly as it is.
func (r *Report) Print(p *terminal.Printer) {
	files := slices.DeleteFunc(slices.Clone(r.Files), func(f *File) bool { return f.Text == "" })
	hasYAML := slices.ContainsFunc(files, func(f *File) bool { return !json.Valid([]byte(f.Text)) })
	for i, f := range files {
		if i > 0 && !strings.HasSuffix(files[i-1].Text, "\n") {
			p.Text("\n")
		}
		if i > 0 && hasYAML && !startsWithMarker.MatchString(f.Text) {
			p.Text("---\n")
		}
		p.Text(f.Text)
	}
}

// PrintMessages writes the errors and warnings.
func (r *Report) PrintMessages(p *terminal.Printer) {
	for _, f := range r.Files {
		for _, m := range f.Errors {
			p.Styledf(terminal.Red, "error: %s", m)
		}
		for _, m := range f.Warnings {
			p.Styledf(terminal.Yellow, "warning: %s", m)
		}
	}
}

// PrintSummary writes the counts, and what the XRs showed.
func (r *Report) PrintSummary(p *terminal.Printer) {
	p.Linef("Files:     %d changed, %d unchanged, %d refused", r.Count(Changed), r.Count(Unchanged), r.Count(Refused))
	if r.Diff != nil {
		r.Diff.Print(p)
	}
}
