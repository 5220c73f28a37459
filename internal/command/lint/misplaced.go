package lint

import (
	"slices"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/offline/composition"
	"github.com/function-versioned/function-versioned/internal/offline/oldmode"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// reportMisplacedRollout reports an error, because nothing would refuse the Composition, and every XR would take it at once.
func (l *linter) reportMisplacedRollout(at fieldpath.Path) {
	l.errorf(misplacedField, at, "%s holds nothing back here: it belongs directly in the input of a step that calls this function", at)
}

// checkRolloutsInInputs looks in the parts of inputs that accept any field. Elsewhere, the logic refuses an unknown one.
func (l *linter) checkRolloutsInInputs() {
	for _, step := range l.composition.Steps {
		if step.InputField("metadata").At("rollout").Exists() {
			l.reportMisplacedRollout(step.InputAt.Field("metadata").Field("rollout"))
		}
		if l.Role(l.composition, step) == steps.Environment && step.InputField("rollout").Exists() {
			l.reportMisplacedRollout(step.InputAt.Field("rollout"))
		}
	}
	for _, t := range l.templates {
		if _, found := t.Base["rollout"]; found && t.composed.schema == nil {
			l.reportMisplacedRollout(slices.Concat(t.input.at, t.At.Field("base").Field("rollout")))
		}
	}
}

// reportUnknownField warns, because a later Crossplane may have the field. An earlier one drops it, unless the client is strict.
func (l *linter) reportUnknownField(p problem.Problem) {
	name, parent := p.Path[len(p.Path)-1].Key, p.Path[:len(p.Path)-1]
	inSpec := slices.Equal(parent, fieldpath.At("spec"))
	inStep := len(parent) == 3 && parent[1].Key == "pipeline"
	isTypeOrMetadata := slices.Contains([]string{"apiVersion", "kind", "metadata"}, name)
	switch {
	case name == "rollout":
		l.reportMisplacedRollout(p.Path)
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
