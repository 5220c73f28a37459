package render

import (
	"cmp"
	"fmt"

	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// Print writes the explanation for people.
func (e *Explanation) Print(p *terminal.Printer) {
	for i, xr := range e.XRs {
		if i > 0 {
			p.Linef("")
		}
		if xr.Composition == "" {
			p.Styledf(terminal.Bold, "%s", xr.title)
		} else {
			p.Styledf(terminal.Bold, "%s, from %s", xr.title, xr.Composition)
		}
		for _, step := range xr.Steps {
			step.print(p)
		}
		for _, result := range xr.Results {
			p.Styledf(terminal.Yellow, "  %s from step %s: %s", result.Severity, result.Step, result.Message)
		}
		if xr.Error != "" {
			p.Styledf(terminal.Red, "  Failed: %s", xr.Error)
		}
	}
}

func (s Step) print(p *terminal.Printer) {
	if s.Version == "" {
		return
	}
	p.Linef("  Step %s: %s", s.Name, s.Message)
	if s.Reason == s.Rule {
		p.Linef("  Rule: %s", s.Rule)
	} else {
		p.Linef("  Rule: %s chooses %s; the rollout says %s", s.Rule, s.Target, s.Reason)
	}
	if s.Revision != "" {
		p.Linef("  Input: that of CompositionRevision %s", s.Revision)
	}
	heading := ""
	for _, field := range s.Fields {
		if heading != field.heading() {
			heading = field.heading()
			p.Styledf(terminal.Bold, "  %s", heading)
		}
		p.Linef("    %s", cmp.Or(field.Path, "(the whole template)"))
		for _, patch := range field.Patches {
			p.Linef("      %s  %s", withoutColumn(patch.Position), patch.describe())
		}
	}
}

func (f Field) heading() string {
	switch f.Object {
	case patchtrace.Composite:
		return "The XR"
	case patchtrace.Environment:
		return "The environment"
	default:
		return "Resource " + f.Resource
	}
}

func (p Patch) describe() string {
	switch {
	case p.Outcome == patchtrace.Skipped:
		return "skipped: " + p.Why
	case p.Outcome == patchtrace.Kept && p.Previous != nil:
		return fmt.Sprintf("lost with %s to %s: %s", terminal.Value(p.Value), p.Previous.describe(), p.Why)
	case p.Outcome == patchtrace.Kept:
		return fmt.Sprintf("lost with %s: %s", terminal.Value(p.Value), p.Why)
	case p.Previous != nil:
		return fmt.Sprintf("wrote %s over %s", terminal.Value(p.Value), p.Previous.describe())
	}
	return "wrote " + terminal.Value(p.Value)
}

func (p *Previous) describe() string {
	if p.Position == nil {
		return terminal.Value(p.Value) + " from the base or an earlier step"
	}
	return fmt.Sprintf("%s from line %d", terminal.Value(p.Value), p.Position.Line)
}

func withoutColumn(position manifest.Position) manifest.Position {
	position.Column = 0
	return position
}
