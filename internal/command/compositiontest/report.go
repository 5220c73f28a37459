package compositiontest

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// A Report has the result of each test. It holds no secrets.
type Report struct {
	Tests    []Result  `json:"tests"`
	Passed   int       `json:"passed"`
	Failed   int       `json:"failed"`
	Invalid  int       `json:"invalid"`
	Coverage *Coverage `json:"coverage,omitempty"`

	Warnings []string `json:"-"`
}

// An Outcome is what became of a test.
type Outcome string

// The outcomes of a test.
const (
	Passed  Outcome = "Passed"
	Failed  Outcome = "Failed"
	Invalid Outcome = "Invalid" // The test itself has a mistake, so it was not run.
)

// A Result is that of one test.
type Result struct {
	Name string `json:"name"`
	manifest.Position

	Outcome  Outcome   `json:"outcome"`
	Failures []Failure `json:"failures,omitempty"`
	// Notes are what the pipeline said besides, in a test that failed.
	Notes []string `json:"notes,omitempty"`
}

// A Failure is one reason why a test did not pass.
type Failure struct {
	manifest.Position

	Message string `json:"message"`
	// Resource and Field are set if an assertion matched nothing. Resource is the key of the nearest one, and is empty for the XR.
	Resource string `json:"resource,omitempty"`
	Field    string `json:"field,omitempty"`
}

func newReport(results []Result) *Report {
	counts := map[Outcome]int{}
	for _, result := range results {
		counts[result.Outcome]++
	}
	return &Report{Tests: results, Passed: counts[Passed], Failed: counts[Failed], Invalid: counts[Invalid]}
}

// Mistakes returns an error for each mistake in a test itself.
func (r *Report) Mistakes() error {
	var errs []error
	for _, result := range r.Tests {
		for _, failure := range result.Failures {
			if result.Outcome == Invalid {
				errs = append(errs, fmt.Errorf("%s: %s: %s", failure.Position, result.Name, failure.Message))
			}
		}
	}
	return errors.Join(errs...)
}

// Print writes the tests that failed, the coverage, and a count.
func (r *Report) Print(p *terminal.Printer) {
	for _, result := range r.Tests {
		if result.Outcome != Failed {
			continue
		}
		p.Styledf(terminal.Red, "%s: %s", result.Outcome, result.Name)
		for _, line := range result.lines() {
			p.Linef("  %s", line)
		}
	}
	if r.Coverage != nil {
		for _, u := range r.Coverage.Unreached {
			p.Styledf(terminal.Yellow, "%s: %s", u.Position, u.Message)
		}
	}
	r.printCounts(p)
}

func (r Result) lines() (lines []string) {
	for _, failure := range r.Failures {
		lines = append(lines, fmt.Sprintf("%s: %s", failure.Position, failure.Message))
	}
	for _, note := range r.Notes {
		lines = append(lines, "note: "+note)
	}
	return lines
}

func (r *Report) printCounts(p *terminal.Printer) {
	if c := r.Coverage; c != nil {
		p.Linef("Reached %d of %s and %d of %d patches", c.Templates.Reached, terminal.Count(c.Templates.Total, "template"),
			c.Patches.Reached, c.Patches.Total)
	}
	style, counts := terminal.Green, fmt.Sprintf("%d passed, %d failed", r.Passed, r.Failed)
	if r.Invalid > 0 {
		counts += fmt.Sprintf(", %d invalid", r.Invalid)
	}
	if r.Passed < len(r.Tests) {
		style = terminal.Red
	}
	p.Styledf(style, "%s", counts)
}

// GitHub is a Report in the form that GitHub Actions shows beside the lines of a pull request.
type GitHub struct{ *Report }

// Print writes a workflow command for each failure, and for each template and patch that was not reached.
func (r GitHub) Print(p *terminal.Printer) {
	for _, result := range r.Tests {
		for _, failure := range result.Failures {
			p.WorkflowCommand("error", properties(failure.Position)+",title="+terminal.WorkflowProperty(result.Name), failure.Message)
		}
	}
	if r.Coverage != nil {
		for _, u := range r.Coverage.Unreached {
			p.WorkflowCommand("notice", properties(u.Position), u.Message)
		}
	}
	r.printCounts(p)
}

func properties(at manifest.Position) string {
	return fmt.Sprintf("file=%s,line=%d,col=%d", terminal.WorkflowProperty(filepath.ToSlash(filepath.Clean(at.File))), at.Line, at.Column)
}
