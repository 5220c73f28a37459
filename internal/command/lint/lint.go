// Package lint finds the mistakes in Compositions without running an XR, and
// gives each its place in a file.
package lint

import (
	"cmp"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// A Severity tells a mistake from a risk.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Finding is one mistake or risk.
type Finding struct {
	manifest.Position
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
}

// A Report holds findings, by place.
type Report struct {
	Findings []Finding `json:"findings"`
	Errors   int       `json:"errors"`
	Warnings int       `json:"warnings"`
}

// Subjects returns the Compositions, and the revisions that still matter: those
// that an XR is on, or whose Composition is not given.
func Subjects(f *fleet.Fleet) []*fleet.Composition {
	revisions := slices.DeleteFunc(slices.Clone(f.Revisions), func(revision *fleet.Composition) bool {
		return !slices.ContainsFunc(f.XRs, func(xr *fleet.XR) bool { return xr.Composition == revision }) &&
			slices.ContainsFunc(f.Compositions, func(c *fleet.Composition) bool { return c.Name == revision.CompositionName() })
	})
	return slices.Concat(f.Compositions, revisions)
}

// Compositions checks each of the given Compositions and revisions.
func Compositions(resolver *steps.Resolver, compositions []*fleet.Composition) *Report {
	r := &Report{Findings: []Finding{}}
	for _, composition := range compositions {
		l := &linter{Resolver: resolver, composition: composition}
		l.checkComposition()
		r.Findings = append(r.Findings, l.findings...)
	}
	slices.SortFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Message, b.Message))
	})
	r.Findings = slices.Compact(r.Findings)
	for _, finding := range r.Findings {
		if finding.Severity == Error {
			r.Errors++
		} else {
			r.Warnings++
		}
	}
	return r
}

// Print writes one line a finding, in the form that editors follow.
func (r *Report) Print(p *terminal.Printer) {
	for _, finding := range r.Findings {
		if finding.Severity == Error {
			p.Styledf(terminal.Red, "%s: %s", finding.Position, finding.Message)
		} else {
			p.Styledf(terminal.Yellow, "%s: warning: %s", finding.Position, finding.Message)
		}
	}
}
