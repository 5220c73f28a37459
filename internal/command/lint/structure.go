package lint

import (
	"slices"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/offline/composition"
	"github.com/function-versioned/function-versioned/internal/offline/oldmode"
)

// checkStructure checks the Composition's own fields, which lie outside its steps' inputs.
func (l *linter) checkStructure() {
	c := l.composition
	if c.XRAPIVersion == "" || c.XRKind == "" {
		l.errorf(invalidComposition, fieldpath.At("spec", "compositeTypeRef"), "spec.compositeTypeRef needs an apiVersion and a kind")
	}
	if oldmode.UsedBy(c.Document) {
		l.warnf(oldMode, fieldpath.At("spec"), "Crossplane 2 does not have mode: Resources: run convert to make this a pipeline")
	} else {
		l.checkPipeline()
	}
	if c.IsRevision() {
		return // Crossplane wrote it, and it has more fields.
	}
	for _, p := range decode.Strict(c.Map(), new(composition.Composition), nil) {
		if p.Kind == decode.UnknownField {
			l.reportUnknownField(p)
		} else {
			l.errorf(invalidComposition, p.Path, "%s", p)
		}
	}
	if oldmode.UsedBy(c.Document) && c.At("spec", "pipeline").Index(0).Exists() {
		l.warnf(oldMode, fieldpath.At("spec", "pipeline"), "this pipeline is ignored, because spec.mode is Resources")
	}
}

func (l *linter) checkPipeline() {
	c := l.composition
	if mode := c.At("spec", "mode").Text(); mode != "" && mode != "Pipeline" {
		l.errorf(invalidComposition, fieldpath.At("spec", "mode"), "spec.mode must be Pipeline, not %q", mode)
	}
	if len(c.Steps) == 0 {
		l.errorf(invalidComposition, fieldpath.At("spec", "pipeline"), "spec.pipeline needs at least one step")
	}
	named := map[string]bool{}
	for _, step := range c.Steps {
		if step.At[1].Key != "pipeline" {
			continue // It stands for spec.environment.
		}
		switch {
		case step.Name == "":
			l.errorf(invalidComposition, step.At, "this step needs a name, in the field step")
		case named[step.Name]:
			l.errorf(invalidComposition, step.At.Field("step"), "an earlier step is also named %q", step.Name)
		}
		named[step.Name] = true
		if step.FunctionRef.Name == "" {
			l.errorf(invalidComposition, step.At, "step %q needs functionRef.name", step.Name)
		}
		if step.Input != nil && (step.InputField("apiVersion").Text() == "" || step.InputField("kind").Text() == "") {
			l.warnf(invalidComposition, step.InputAt, "the API server refuses an input that lacks an apiVersion or a kind")
		}
	}
}

// reportUnknownField warns, because the API server drops such a field unless the client asks it to be strict.
func (l *linter) reportUnknownField(p problem.Problem) {
	name, parent := p.Path[len(p.Path)-1].Key, p.Path[:len(p.Path)-1]
	inSpec := slices.Equal(parent, fieldpath.At("spec"))
	inStep := len(parent) == 3 && parent[1].Key == "pipeline"
	isTypeOrMetadata := slices.Contains([]string{"apiVersion", "kind", "metadata"}, name)
	switch {
	case inSpec && oldmode.HasField(name):
		l.reportOldField(p.Path)
	case len(parent) == 0 && (hasField[composition.Spec](name) || oldmode.HasField(name)), inStep && hasField[composition.Spec](name):
		l.warnf(misplacedField, p.Path, "%s has no effect here: it belongs directly under spec", p.Path)
	case (inStep || inSpec && !isTypeOrMetadata) && hasField[v1beta1.Resources](name):
		l.warnf(misplacedField, p.Path, "%s has no effect here: it belongs in a step's input", p.Path)
	case inSpec && hasField[composition.Step](name):
		l.warnf(misplacedField, p.Path, "%s has no effect here: it belongs in a step", p.Path)
	default:
		l.warnf(unknownField, p.Path, "%s", p)
	}
}

func (l *linter) reportOldField(at fieldpath.Path) {
	switch c := l.composition; {
	case oldmode.UsedBy(c.Document):
	case at[1].Key == "environment":
		l.warnf(oldMode, at, "Crossplane removed spec.environment in 1.18: "+
			"select EnvironmentConfigs in a function-environment-configs step, and put the patches in a step's input")
	case c.At("spec", "mode").Text() == "":
		l.warnf(oldMode, at, "with no spec.mode, Crossplane 1 uses %s and ignores the pipeline: set mode: Pipeline, and remove %[1]s", at)
	default:
		l.warnf(oldMode, at, "%s is left over from mode: Resources, and a pipeline ignores it: move it to a step's input, or remove it", at)
	}
}

// hasField reports whether a struct has a field of that name in JSON.
func hasField[T any](name string) bool {
	return len(decode.Strict(map[string]any{name: nil}, new(T), nil)) == 0
}
