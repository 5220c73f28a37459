package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A linter checks one Composition.
type linter struct {
	*steps.Resolver
	composition *fleet.Composition
	findings    []Finding
}

// reportf adds a finding at a path from the top of the Composition.
func (l *linter) reportf(severity Severity, at fieldpath.Path, format string, args ...any) {
	l.findings = append(l.findings, Finding{Position: l.composition.Locate(at), Severity: severity, Message: fmt.Sprintf(format, args...)})
}

// report adds problems whose paths start at an input.
func (l *linter) report(severity Severity, inputAt fieldpath.Path, problems problem.List) {
	for _, p := range problems {
		l.reportf(severity, slices.Concat(inputAt, p.Path), "%s", p)
	}
}

func (l *linter) checkComposition() {
	c := l.composition
	if c.XRAPIVersion == "" || c.XRKind == "" {
		l.reportf(Error, fieldpath.At("spec", "compositeTypeRef"), "spec.compositeTypeRef needs an apiVersion and a kind")
	}
	l.schemaOf(c.XRAPIVersion, c.XRKind, fieldpath.At("spec", "compositeTypeRef", "apiVersion"))
	if c.Annotation(annotation.LogicVersion) != "" {
		l.reportf(Warning, fieldpath.At("metadata", "annotations", annotation.LogicVersion), "this annotation is ignored: only a label of that name chooses a version")
	}
	l.checkPipeline()
	writers := map[string]*fleet.Step{}
	for _, step := range l.Steps(c, steps.Ours, steps.Incumbent) {
		choice := l.Choice(c, step)
		if l.Role(c, step) == steps.Ours {
			l.checkChoice(step, choice)
		}
		if choice.Target.Rule != decision.Passthrough {
			l.checkRecord(step, choice, writers)
		}
		l.checkInputs(step, choice)
	}
}

func (l *linter) checkPipeline() {
	c := l.composition
	if len(c.Steps) == 0 {
		l.reportf(Error, fieldpath.At("spec", "pipeline"), "spec.pipeline needs at least one step")
	}
	named := map[string]bool{}
	for _, step := range c.Steps {
		if named[step.Name] {
			l.reportf(Error, step.At.Field("step"), "an earlier step is also named %q", step.Name)
		}
		named[step.Name] = true
	}
}

func (l *linter) checkChoice(step *fleet.Step, choice steps.Choice) {
	labelAt := fieldpath.At("metadata", "labels", annotation.LogicVersion)
	l.report(Error, step.InputAt, choice.Problems)
	if why := l.IgnoredLabel(l.composition, step); why != "" {
		l.reportf(Warning, labelAt, "%s", why)
		return
	}
	const remedy = "set logicVersion in its input, or the Composition's label " + annotation.LogicVersion
	target := choice.Target
	switch err := l.Dispatcher.Bundle().CheckTarget(target); {
	case target.Rule == decision.ByRevision && err != nil:
		l.reportf(Error, labelAt, "%v", l.Dispatcher.Bundle().CheckVersion(target.Version))
	case target.Rule == decision.ByDefault && err != nil:
		l.reportf(Error, step.InputAt, "step %q chooses no logic version, and this build has no default: %s, to one of %s",
			step.Name, remedy, strings.Join(l.Dispatcher.Bundle().Versions(), ", "))
	case target.Rule == decision.ByDefault:
		l.reportf(Warning, step.InputAt, "step %q pins no logic version, so it runs the default, %s: %s", step.Name, target.Version, remedy)
	case target.Rule == decision.Passthrough:
		l.reportf(Warning, step.InputAt, "step %q pins no logic version, so it runs %s: set logicVersion in its input", step.Name, target.Version)
	}
}

// checkRecord finds a rollout whose record an earlier step writes. Writers holds the first step with each recordName.
func (l *linter) checkRecord(step *fleet.Step, choice steps.Choice, writers map[string]*fleet.Step) {
	name := choice.Directives.RecordName
	if earlier := writers[name]; earlier == nil {
		writers[name] = step
	} else if choice.Directives.Rollout != nil {
		l.reportf(Error, step.InputAt.Field("rollout"), "a rollout needs a record of its own, but step %q writes the same one: "+
			"give this step a recordName that no other has", earlier.Name)
	}
}

// checkInputs has each version that the step may run check the input that it would get.
func (l *linter) checkInputs(step *fleet.Step, choice steps.Choice) {
	target := choice.Target.Version
	if names := l.Dispatcher.Bundle().Versions(); !slices.Contains(names, target) {
		// That is reported already. The newest version finds the input's other mistakes.
		target = names[len(names)-1]
	}
	report, at := l.checkInput(step, choice, target)
	l.report(Error, at, report.Errors)
	l.report(Warning, at, report.Warnings)
	l.checkSchemas(at, report)

	for _, version := range choice.OtherVersions() {
		older, olderAt := l.checkInput(step, choice, version)
		if !slices.Equal(olderAt, at) {
			l.report(Error, olderAt, older.Errors)
			l.checkSchemas(olderAt, older)
			continue
		}
		for _, p := range older.Errors {
			if !slices.ContainsFunc(report.Errors, func(known problem.Problem) bool { return slices.Equal(known.Path, p.Path) }) {
				p.Message = fmt.Sprintf("XRs that wait on %s would be Fatal, so give %[1]s an input of its own in rollout.inputs (%[1]s says: %s)", version, p.Message)
				l.report(Error, at, problem.List{p})
			}
		}
	}
}

// checkInput returns a version's report on its input, and where that input is. Only the built-in logic can check an
// input, so the report is empty for any other version.
func (l *linter) checkInput(step *fleet.Step, choice steps.Choice, name string) (inputcheck.Report, fieldpath.Path) {
	input, at := choice.Directives.InputFor(name)
	at = slices.Concat(step.InputAt, at)
	for _, version := range l.Dispatcher.Versions() {
		if checker, ok := version.Function.(inputcheck.Checker); ok && version.Name == name {
			return checker.Check(wire.Read(input).DecodeObject()), at
		}
	}
	return inputcheck.Report{}, at
}
