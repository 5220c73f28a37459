package lint

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// checkBase validates the parts of a base that no patch replaces, and finds the required fields that nothing sets.
func (l *linter) checkBase(t *template, later []*template) {
	at := t.At.Field("base")
	templateFields := []string{"patches", "readinessChecks", "connectionDetails", "forEach", "condition", "dependsOn"}
	for name := range t.Base {
		// With a schema, the field has been reported as unknown.
		if t.composed.schema == nil && slices.Contains(templateFields, name) {
			l.warnInf(t, misplacedField, at.Field(name), "inside base, %s is taken for a field of the resource: it belongs to the template",
				name)
		}
	}
	object := runtime.DeepCopyJSONValue(t.Base)
	for _, p := range t.writesWith(later) {
		object = setUnknown(object, p.Target)
	}
	for _, p := range t.composed.at(nil).Validate(object, nil) {
		switch {
		case p.Kind != schema.MissingField:
			l.warnInf(t, Check(p.Kind), slices.Concat(at, p.Path), "in %s, %s", t.composed.kind, p.Message)
		case p.Path[0].Key != "status" && !l.hasUnknownStepAfter(t.input.step):
			l.warnInf(t, requiredField, at, "in %s, %s, but neither the base nor a patch sets it", t.composed.kind, p.Message)
		}
	}
}

// patchers returns the template, and the later ones with no base that patch its resource.
func (t *template) patchers(later []*template) []*template {
	patchers := []*template{t}
	for _, other := range later {
		patchesAnItem := t.IsLoop && strings.HasPrefix(other.Name, t.Name+"-")
		if other.At != nil && other.Base == nil && (other.Name == t.Name || patchesAnItem) {
			patchers = append(patchers, other)
		}
	}
	return patchers
}

// writesWith returns the patches that write to the template's resource, including those of later templates.
func (t *template) writesWith(later []*template) []inputcheck.Patch {
	var patches []inputcheck.Patch
	for _, patcher := range t.patchers(later) {
		patches = append(patches, patcher.Patches...)
	}
	return slices.DeleteFunc(patches, func(p inputcheck.Patch) bool { return p.To != patchtrace.Composed || len(p.Target) == 0 })
}

// setUnknown marks the field at path as set, and makes what is missing on the way to it, as a patch would.
func setUnknown(value any, path fieldpath.Path) any {
	const maxIndex = 1024
	if len(path) == 0 || value == (schema.Unknown{}) || path[0].Key == "*" || path[0].Index > maxIndex {
		return schema.Unknown{}
	}
	if i := path[0].Index; path[0].IsIndex {
		list, _ := value.([]any)
		list = append(list, make([]any, max(0, i+1-len(list)))...)
		list[i] = setUnknown(list[i], path[1:])
		return list
	}
	object, ok := value.(map[string]any)
	if !ok {
		object = map[string]any{}
	}
	object[path[0].Key] = setUnknown(object[path[0].Key], path[1:])
	return object
}

// hasUnknownStepAfter reports whether a later step calls a function that may add fields to a resource.
func (l *linter) hasUnknownStepAfter(step *fleet.Step) bool {
	all := l.composition.Steps
	return slices.ContainsFunc(all[slices.Index(all, step)+1:], func(later *fleet.Step) bool {
		role := l.Role(l.composition, later)
		return (role == steps.Skipped || role == steps.Remote) && !strings.Contains(later.FunctionRef.Name, "auto-ready")
	})
}

// checkReadiness finds the readiness checks that no resource can pass.
func (l *linter) checkReadiness(t *template) {
	if t.At == nil {
		return
	}
	var checks []v1beta1.ReadinessCheck
	_ = decode.Strict(t.input.valueAt(t.At.Field("readinessChecks")), &checks, nil) // The version has reported its mistakes.
	for i, check := range checks {
		at := t.At.Field("readinessChecks").Index(i)
		var wanted any
		switch {
		case check.FieldPath == nil:
			continue
		case check.Type == "MatchString" && check.MatchString != nil:
			wanted = *check.MatchString
		case check.Type == "MatchInteger" && check.MatchInteger != nil:
			wanted = *check.MatchInteger
		case check.Type == "MatchTrue", check.Type == "MatchFalse":
			wanted = check.Type == "MatchTrue"
		}
		path, _ := fieldpath.Parse(*check.FieldPath)
		if refusals := t.composed.at(path).Validate(wanted, path); len(refusals) > 0 {
			l.warnInf(t, neverTrue, at, "this check never passes: in %s, %s", t.composed.kind, refusals[0].Message)
		}
	}
}
