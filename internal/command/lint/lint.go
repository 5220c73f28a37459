// Package lint finds the mistakes in Compositions without running an XR, and
// gives each its place in a file.
package lint

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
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
	Check    Check    `json:"check"`
	Message  string   `json:"message"`
}

// A Step is a step that calls this function, and what it asks for.
type Step struct {
	manifest.Position
	Composition string `json:"composition"` // Or the name of a revision.
	Step        string `json:"step"`
	// Version and Edition are empty if the step chooses no version that this build has.
	Version string `json:"version,omitempty"`
	Edition string `json:"edition,omitempty"`
}

// A Report holds findings, by place.
type Report struct {
	Findings []Finding `json:"findings"`
	Errors   int       `json:"errors"`
	Warnings int       `json:"warnings"`
	Steps    []Step    `json:"steps"`
}

// Subjects returns the Compositions, and the revisions that still matter: those
// that an XR is on, or whose Composition is not given.
func Subjects(f *fleet.Fleet) []*fleet.Composition {
	isInUse, isGiven := map[*fleet.Composition]bool{}, map[string]bool{}
	for _, xr := range f.XRs {
		isInUse[xr.Composition] = true
	}
	for _, c := range f.Compositions {
		isGiven[c.Name] = true
	}
	revisions := slices.DeleteFunc(slices.Clone(f.Revisions), func(revision *fleet.Composition) bool {
		return !isInUse[revision] && isGiven[revision.CompositionName()]
	})
	return slices.Concat(f.Compositions, revisions)
}

// A collector gathers the findings that are not switched off.
type collector struct {
	disabled []Check
	now      time.Time // Some findings depend on the date.
	findings []Finding
}

func (c *collector) add(d *manifest.Document, severity Severity, check Check, at fieldpath.Path, message string) {
	if !slices.Contains(c.disabled, check) && !check.isIgnoredBy(d.Comments(at)) {
		c.findings = append(c.findings, Finding{Position: d.Locate(at), Severity: severity, Check: check, Message: message})
	}
}

// Compositions checks each of the given Compositions and revisions, and the fleet's definitions and XRs.
func Compositions(resolver *steps.Resolver, compositions []*fleet.Composition, disabled []Check, now time.Time) *Report {
	r, found := &Report{Steps: []Step{}}, &collector{disabled: disabled, now: now, findings: []Finding{}}
	definitions := found.checkDefinitions(resolver.Fleet)
	for _, composition := range compositions {
		r.Steps = append(r.Steps, found.checkUnderEachDefinition(resolver, definitions, composition)...)
	}
	for _, xr := range resolver.Fleet.XRs {
		found.checkXR(xr, definitions)
	}
	r.Findings = found.findings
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
			p.Styledf(terminal.Red, "%s: %s [%s]", finding.Position, finding.Message, finding.Check)
		} else {
			p.Styledf(terminal.Yellow, "%s: warning: %s [%s]", finding.Position, finding.Message, finding.Check)
		}
	}
}
