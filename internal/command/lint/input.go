package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// An input is what one version is given by one step, and what that version says about it. Only the built-in logic can check an
// input, so the report and the outline are empty for any other version.
type input struct {
	step    *fleet.Step
	version string
	at      fieldpath.Path // From the top of the Composition.
	value   map[string]any
	report  inputcheck.Report
	outline []inputcheck.Template
}

func (l *linter) inputFor(step *fleet.Step, choice steps.Choice, name string) *input {
	in := &input{step: step, version: name, at: step.InputAt, value: wire.Read(choice.Directives.Content()).DecodeObject()}
	if checker, ok := steps.CheckerFor(l.DispatcherOf(step).Versions(), name, l.surroundings(step)); ok {
		in.report = checker.Check(in.value)
	}
	for _, version := range l.DispatcherOf(step).Versions() {
		if outliner, ok := version.Function.(inputcheck.Outliner); ok && version.Name == name {
			in.outline = outliner.Outline(in.value)
		}
	}
	return in
}

// valueAt returns a part of the input, or nil.
func (in *input) valueAt(path fieldpath.Path) any { return valueAt(in.value, path) }

func valueAt(value any, path fieldpath.Path) any {
	for _, segment := range path {
		value, _ = fieldpath.Child(value, segment)
	}
	return value
}

// checkInputs has each version that the step may run check the input that it would get. It returns the target's input.
func (l *linter) checkInputs(step *fleet.Step, choice steps.Choice) *input {
	target := choice.Target.Version
	if names := l.DispatcherOf(step).Bundle().Versions(); !slices.Contains(names, target) {
		// That is reported already. The newest version finds the input's other mistakes.
		target = names[len(names)-1]
	}
	in := l.inputFor(step, choice, target)
	l.report(Error, invalidInput, in.at, in.report.Errors)
	for _, p := range in.report.Warnings {
		l.report(Warning, cmp.Or(Check(p.Kind), noEffect), in.at, problem.List{p})
	}
	l.checkFieldsExist(in)

	for _, version := range choice.OtherVersions() {
		older := l.inputFor(step, choice, version)
		for _, p := range older.report.Errors {
			if !slices.ContainsFunc(in.report.Errors, func(known problem.Problem) bool { return slices.Equal(known.Path, p.Path) }) {
				p.Message = fmt.Sprintf("an XR with no record would run this input under %s, the rollout's from, and be Fatal "+
					"(%[1]s says: %s)", version, p.Message)
				l.report(Error, olderInput, in.at, problem.List{p})
			}
		}
	}
	return in
}

// A template is one template of an input, with the schemas of what it reads and writes.
type template struct {
	inputcheck.Template

	input *input
	// composed is the resource's type. A template with no base takes it from the one that it patches.
	composed objectType
}

// checkTemplates runs the checks that need the templates of all steps.
func (l *linter) checkTemplates(inputs []*input) {
	l.typeByName = map[string]objectType{}
	for _, in := range inputs {
		for _, outline := range in.outline {
			if outline.Base != nil {
				l.typeByName[outline.Name] = l.typeOf(outline.Base)
			}
			t := &template{Template: outline, input: in}
			if outline.At != nil {
				t.composed = l.typeByName[outline.Name]
			}
			l.templates = append(l.templates, t)
		}
	}
	for i, t := range l.templates {
		l.checkExpressions(t)
		l.checkPatchValues(t)
		l.checkReadiness(t)
		if t.Base != nil {
			l.checkBase(t, l.templates[i+1:])
			l.checkWildcards(t, l.templates[i+1:])
		}
	}
	l.checkObjectNames()
}

// warnInf adds a warning at a path in a template's input.
func (l *linter) warnInf(t *template, check Check, at fieldpath.Path, format string, args ...any) {
	l.report(Warning, check, t.input.at, problem.List{{Path: at, Owner: t.Owner, Message: fmt.Sprintf(format, args...)}})
}
