package lint

import (
	"slices"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
)

// namedBeforeAnonymous has the name of the change that it warns of, like the checks that the versions make themselves.
const namedBeforeAnonymous Check = "named-before-anonymous"

// checkStepOrder finds a step that would take a later step's anonymous resources for its own. A version cannot check that, because
// it sees only one step.
func (l *linter) checkStepOrder(inputs []*input) {
	last := slices.IndexFunc(inputs, (*input).isAnonymous)
	for _, in := range inputs[:max(last, 0)] {
		composes := slices.ContainsFunc(in.outline, func(t inputcheck.Template) bool { return t.Base != nil })
		if composes && l.precedesChange(in.version, namedBeforeAnonymous) {
			l.warnf(namedBeforeAnonymous, in.at, "step %q is Fatal for an XR that has none of its resources yet, but has those of step %q, "+
				"whose templates have no names; v3 differs (%s)", in.step.Name, inputs[last].step.Name, namedBeforeAnonymous)
		}
	}
}

func (in *input) isAnonymous() bool {
	first, ok := in.valueAt(fieldpath.At("resources").Index(0)).(map[string]any)
	return len(in.outline) > 0 && ok && (first["name"] == nil || first["name"] == "")
}

// precedesChange reports whether the change is made by a later version than the given one.
func (l *linter) precedesChange(version string, change Check) bool {
	versions := l.Dispatcher.Versions()
	own := slices.IndexFunc(versions, func(v dispatch.Version) bool { return v.Name == version })
	return slices.ContainsFunc(versions[own+1:], func(v dispatch.Version) bool {
		return slices.ContainsFunc(v.Changes, func(c dispatch.Change) bool { return c.Name == string(change) })
	})
}
