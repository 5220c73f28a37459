package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inspect"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision/directive"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A linter checks one Composition.
type linter struct {
	*pipeline.Casting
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

func (l *linter) versionNames() (names []string) {
	for _, version := range l.Dispatcher.Versions() {
		names = append(names, version.Name)
	}
	return names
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
	recorded := map[string]*fleet.Step{}
	for _, step := range l.Steps(c, pipeline.Ours, pipeline.Incumbent) {
		choice := l.Choice(c, step)
		if l.Role(c, step) == pipeline.Ours {
			l.checkChoice(step, choice)
		}
		if choice.Rule != pipeline.ByPassthrough {
			l.checkRecord(step, recorded)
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

func (l *linter) checkChoice(step *fleet.Step, choice pipeline.Choice) {
	labelAt := fieldpath.At("metadata", "labels", annotation.LogicVersion)
	reader := directive.NewReader(l.versionNames())
	directives, problems := reader.Read(step.Input, "")
	if choice.Rule != pipeline.ByInput {
		problems = append(problems, directives.CheckTarget(choice.Target)...)
	}
	l.report(Error, step.InputAt, problems)
	if why := l.IgnoredLabel(l.composition, step); why != "" {
		l.reportf(Warning, labelAt, "%s", why)
		return
	}
	remedy := "set logicVersion in its input, or the Composition's label " + annotation.LogicVersion
	switch {
	case choice.Rule == pipeline.ByRevision && reader.Lacks(choice.Target) != nil:
		l.reportf(Error, labelAt, "%v", reader.Lacks(choice.Target))
	case choice.Rule == pipeline.ByDefault && choice.Target == "":
		l.reportf(Error, step.InputAt, "step %q chooses no logic version, and this build has no default: %s, to one of %s", step.Name, remedy, strings.Join(l.versionNames(), ", "))
	case choice.Rule == pipeline.ByDefault:
		l.reportf(Warning, step.InputAt, "step %q pins no logic version, so it runs the default, %s: %s", step.Name, choice.Target, remedy)
	case choice.Rule == pipeline.ByPassthrough:
		l.reportf(Warning, step.InputAt, "step %q pins no logic version, so it runs %s: set logicVersion in its input", step.Name, choice.Target)
	}
}

func (l *linter) checkRecord(step *fleet.Step, recorded map[string]*fleet.Step) {
	name := step.InputField("recordName").Text()
	if earlier := recorded[name]; earlier == nil {
		recorded[name] = step
	} else if step.InputField("rollout").Kind() == wire.Object {
		l.reportf(Error, step.InputAt.Field("rollout"), "a rollout needs a record of its own, but step %q writes the same one: give this step a recordName that no other has", earlier.Name)
	}
}

// checkInputs has each version that the step may run judge the input it would get.
func (l *linter) checkInputs(step *fleet.Step, choice pipeline.Choice) {
	target := choice.Target
	if names := l.versionNames(); !slices.Contains(names, target) {
		// That is reported already. The newest version finds the input's other mistakes.
		target = names[len(names)-1]
	}
	report, at := l.judge(step, target)
	l.report(Error, at, report.Errors)
	l.report(Warning, at, report.Warnings)
	l.checkSchemas(at, report)

	for _, version := range choice.Others {
		older, olderAt := l.judge(step, version)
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

// judge returns a version's report on its input, and where that input is. The
// report is empty for a version that cannot judge, such as anyone else's.
func (l *linter) judge(step *fleet.Step, name string) (inspect.Report, fieldpath.Path) {
	input, at := step.InputFor(name)
	at = slices.Concat(step.InputAt, at)
	for _, version := range l.Dispatcher.Versions() {
		if checker, ok := version.Function.(inspect.Checker); ok && version.Name == name {
			return checker.Check(input), at
		}
	}
	return inspect.Report{}, at
}
