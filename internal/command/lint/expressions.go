package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// checkExpressions compares the fields that a template's CEL expressions name with the schemas.
func (l *linter) checkExpressions(t *template) {
	expressions := []*inputcheck.Expression{t.Condition, t.ItemsExpression}
	for _, p := range t.Patches {
		expressions = append(expressions, p.Condition, p.Expression)
	}
	for _, e := range slices.DeleteFunc(expressions, func(e *inputcheck.Expression) bool { return e == nil }) {
		reported := map[string]bool{}
		for _, read := range e.Reads {
			// The fields below an unknown one give the same message.
			if mistake := l.resolve(t, read.Path).mistake; mistake != "" && !reported[mistake] {
				reported[mistake] = true
				l.warnInf(t, unknownField, e.At, "%s (%s)", mistake, read.Place)
			}
		}
		for _, c := range e.Comparisons {
			f := l.resolve(t, c.Path)
			if refusals := f.schema().Validate(c.Literal, f.path); len(refusals) > 0 {
				l.warnInf(t, neverTrue, e.At, "the two sides are never equal (%s): in %s, %s", c.Place, f.object.kind, refusals[0].Message)
			}
		}
	}
}

// A field is what a path from a CEL variable leads to. It is empty if nothing is known about that.
type field struct {
	object  objectType
	path    fieldpath.Path
	mistake string // Why there can be no such field.
}

func (f field) schema() *schema.Schema { return f.object.at(f.path) }

// resolve follows a path that starts with a CEL variable.
func (l *linter) resolve(t *template, path fieldpath.Path) field {
	switch variable, rest := path[0].Key, path[1:]; {
	case len(rest) == 0:
	case variable == "xr":
		return fieldOf(l.xr, rest)
	case variable == "item" && rest[0].Key == "value" && t.Items != nil:
		return fieldOf(l.xr, slices.Concat(t.Items.Field("*"), rest[1:]))
	case variable == "item":
		return oneOf(path[:2], "key", "value")
	case variable != "observed" && variable != "desired":
	case rest[0].Key == "composite":
		return resolveResource(l.xr, path, 2)
	case rest[0].Key != "resources":
		return oneOf(path[:2], "composite", "resources")
	case len(rest) > 1:
		if mistake := l.misspeltName(rest[1].Key); mistake != "" {
			return field{mistake: mistake}
		}
		return resolveResource(l.typeByName[rest[1].Key], path, 3)
	}
	return field{}
}

// misspeltName only reports a name that is near a template's, because a loop, another function or an old input may have others.
func (l *linter) misspeltName(name string) string {
	if _, known := l.typeByName[name]; known || len(l.Steps(l.composition, steps.Skipped, steps.Remote)) > 0 {
		return ""
	}
	if slices.ContainsFunc(l.templates, func(t *template) bool { return t.IsLoop && strings.HasPrefix(name, t.Name+"-") }) {
		return ""
	}
	if nearest := problem.Nearest(name, slices.Sorted(maps.Keys(l.typeByName))); nearest != "" {
		return fmt.Sprintf("no template is named %q (did you mean %q?)", name, nearest)
	}
	return ""
}

// resolveResource follows the rest of a path whose first segments, up to start, lead to a resource under observed or desired.
func resolveResource(object objectType, path fieldpath.Path, start int) field {
	switch {
	case len(path) == start:
		return field{}
	case path[start].Key == "resource":
		return fieldOf(object, path[start+1:])
	case path[start].Key == "connection_details":
		return field{}
	case path[start].Key == "ready" && path[0].Key == "desired":
		ready := &schema.Schema{Type: "string"}
		ready.Enum = []any{"READY_TRUE", "READY_FALSE", "READY_UNSPECIFIED"}
		request := &schema.Schema{Properties: map[string]*schema.Schema{"ready": ready}}
		return fieldOf(objectType{kind: "the request", schema: request}, path[start:])
	}
	return oneOf(path[:start+1], "connectionDetails", "ready", "resource")
}

// oneOf checks the last segment of a path against the fields that a part of a variable has.
func oneOf(path fieldpath.Path, known ...string) field {
	last := path[len(path)-1]
	if last.Key == "*" || last.Wildcard || slices.Contains(known, last.Key) {
		return field{}
	}
	return field{mistake: fmt.Sprintf("%s has no field %q%s", path[:len(path)-1].Pattern(), last.Key, problem.Hint(last.Key, known))}
}

func fieldOf(object objectType, path fieldpath.Path) field {
	for i, segment := range path {
		// A macro's variable is an item only if the macro runs over a list.
		if parent := object.at(path[:i].Pattern()); segment.Wildcard && (parent == nil || parent.Type != "array") {
			return field{}
		}
	}
	f := field{object: object, path: path.Pattern()}
	if err := object.schema.CheckPath(f.path); err != nil {
		f.mistake = fmt.Sprintf("in %s, %v", object.kind, err)
	}
	return f
}
