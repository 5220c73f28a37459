package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/oldmode"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// A linter checks one Composition.
type linter struct {
	*steps.Resolver
	*collector

	definitions *definitions
	composition *fleet.Composition
	xr          objectType
	// pass counts the checks of this Composition. It needs as many passes as a kind has definitions that are equally near.
	pass, passes int

	templates  []*template           // Of all our steps, in order.
	typeByName map[string]objectType // What each named template composes.
}

// errorf adds an error at a path from the top of the Composition.
func (l *linter) errorf(check Check, at fieldpath.Path, format string, args ...any) {
	l.add(l.composition.Document, Error, check, at, fmt.Sprintf(format, args...))
}

// warnf adds a warning at a path from the top of the Composition.
func (l *linter) warnf(check Check, at fieldpath.Path, format string, args ...any) {
	l.add(l.composition.Document, Warning, check, at, fmt.Sprintf(format, args...))
}

// report adds problems whose paths start at an input.
func (l *linter) report(severity Severity, check Check, inputAt fieldpath.Path, problems problem.List) {
	for _, p := range problems {
		l.add(l.composition.Document, severity, check, slices.Concat(inputAt, p.Path), p.String())
	}
}

// checkComposition returns the steps that call this function.
func (l *linter) checkComposition() []Step {
	c := l.composition
	l.checkStructure()
	l.xr = l.lookUp(c.XRAPIVersion, c.XRKind, fieldpath.At("spec", "compositeTypeRef", "apiVersion"))
	if c.Annotation(annotation.LogicVersion) != "" {
		l.warnf(ignoredLabel, fieldpath.At("metadata", "annotations", annotation.LogicVersion),
			"this annotation is ignored: only a label of that name chooses a version")
	}
	var ours []Step
	var inputs []*input
	for _, step := range l.Steps(c, steps.Ours, steps.Incumbent) {
		choice := l.Choice(c, step)
		choice.Target.Version = cmp.Or(l.StandIn(c, step), choice.Target.Version)
		l.checkFunction(step)
		if l.Role(c, step) == steps.Ours {
			l.checkChoice(step, choice)
			l.checkRollout(step, choice)
			l.checkHistoryLimit(step)
			ours = append(ours, l.describeStep(step, choice))
		}
		if !step.IsPipeline() {
			inputs = append(inputs, l.checkInputs(step, choice))
		}
	}
	l.checkRecords(l.Steps(c, steps.Ours))
	l.checkPipelineStep()
	l.checkTemplates(inputs)
	l.checkRolloutsInInputs()
	l.checkPublishedDetails()
	l.checkOptionalSources()
	return ours
}

// checkFunction finds a step whose input was changed for this function, but whose functionRef was not.
func (l *linter) checkFunction(step *fleet.Step) {
	at := step.At.Field("functionRef")
	if err := l.CheckFunction(l.composition, step); err != nil {
		l.errorf(wrongFunction, at, "%v", err)
	} else if l.IsOursOnlyByInput(l.composition, step) {
		l.warnf(wrongFunction, at, "the input is for this function, but the step calls %s: change its functionRef, "+
			"or if that Function runs this program, add --function-name %[1]s", step.FunctionRef.Name)
	}
}

func (l *linter) describeStep(step *fleet.Step, choice steps.Choice) Step {
	s := Step{Position: l.composition.Locate(step.At), Composition: l.composition.Name, Step: step.Name}
	if l.DispatcherOf(step).Bundle().CheckTarget(choice.Target) == nil && choice.Target.Version != "" {
		s.Version, s.Edition = choice.Target.Version, string(choice.Edition())
	}
	return s
}

func (l *linter) checkChoice(step *fleet.Step, choice steps.Choice) {
	labelAt := fieldpath.At("metadata", "labels", annotation.LogicVersion)
	l.report(Error, invalidInput, step.InputAt, choice.Problems)
	if why := l.IgnoredLabel(l.composition, step); why != "" {
		l.warnf(ignoredLabel, labelAt, "%s", why)
		return
	}
	const remedy = "set logicVersion in its input, or the Composition's label " + annotation.LogicVersion
	target := choice.Target
	switch err := l.DispatcherOf(step).Bundle().CheckTarget(target); {
	case target.Rule == decision.ByRevision && err != nil:
		l.errorf(invalidInput, labelAt, "%v", l.DispatcherOf(step).Bundle().CheckVersion(target.Version))
	case target.Rule == decision.ByDefault && err != nil:
		l.errorf(unpinnedVersion, step.InputAt, "step %q chooses no logic version, and this build has no default: %s, to one of %s",
			step.Name, remedy, strings.Join(l.DispatcherOf(step).Bundle().Versions(), ", "))
	case oldmode.UsedBy(l.composition.Document): // It has nowhere to pin a version.
	case l.StandIn(l.composition, step) != "":
		l.warnf(unpinnedVersion, step.InputAt, "step %q is written for function-patch-and-transform, so it is checked as %s: "+
			"run convert to choose a logic version", step.Name, target.Version)
	case target.IgnoresLabel:
		l.warnf(unpinnedVersion, step.InputAt, "step %q pins no logic version, so new XRs run %s, and others may stay on older ones: "+
			"set logicVersion in its input", step.Name, target.Version)
	case target.Rule == decision.ByDefault:
		l.warnf(unpinnedVersion, step.InputAt, "step %q pins no logic version, so it runs the default, %s: %s",
			step.Name, target.Version, remedy)
	}
}
