package compositiontest

import (
	"maps"
	"slices"
	"strings"

	"github.com/jmespath-community/go-jmespath"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/base/value"
)

// A difference is a place where an object does not have what an assertion wants.
type difference struct {
	path      fieldpath.Path
	want, got any
	isMissing bool
}

// matches reports whether got has all that want has.
func matches(want, got any) bool {
	return compare(want, got, make(fieldpath.Path, 0, 16), func(difference) bool { return false })
}

// differences returns all that keeps got from matching, by path.
func differences(want, got any) (all []difference) {
	compare(want, got, nil, func(d difference) bool {
		d.path = slices.Clone(d.path)
		all = append(all, d)
		return true
	})
	slices.SortFunc(all, func(a, b difference) int { return strings.Compare(a.path.String(), b.path.String()) })
	return all
}

// compare reports each difference, and returns false as soon as report does. An object may have more fields than are wanted, but a
// list has the same length. It appends to at, so a difference's path is valid only while it is reported.
func compare(want, got any, at fieldpath.Path, report func(difference) bool) bool {
	switch want := want.(type) {
	case map[string]any:
		if _, isObject := got.(map[string]any); isObject || hasOnlyExpressions(want) {
			return compareFields(want, got, at, report)
		}
	case []any:
		if items, isList := got.([]any); isList && len(items) == len(want) {
			for i := range want {
				if !compare(want[i], items[i], append(at, fieldpath.Item(i)), report) {
					return false
				}
			}
			return true
		}
	default:
		if want == got {
			return true
		}
	}
	return report(difference{path: at, want: want, got: got})
}

func compareFields(want map[string]any, got any, at fieldpath.Path, report func(difference) bool) bool {
	for key, wanted := range want {
		segment := fieldpath.Segment{Key: key}
		field, found := child(got, segment)
		if !found && !report(difference{path: append(at, segment), want: wanted, isMissing: true}) {
			return false
		}
		if found && !compare(wanted, field, append(at, segment), report) {
			return false
		}
	}
	return true
}

// child returns a field or an item, or the result of a key that is an expression. An expression that fails has no result.
func child(parent any, s fieldpath.Segment) (any, bool) {
	if text, isExpression := expressionIn(s.Key); isExpression {
		result, err := jmespath.Search(text, value.Clone(parent)) // Some of its functions sort in place.
		return result, err == nil
	}
	if list, isList := parent.([]any); isList && s.IsIndex && s.Index < len(list) {
		return list[s.Index], true
	}
	object, _ := parent.(map[string]any)
	field, found := object[s.Key]
	return field, found && !s.IsIndex
}

// expressionIn returns the JMESPath expression in a key that has parentheses around it, as in Upbound's tests.
func expressionIn(key string) (string, bool) {
	if !strings.HasPrefix(key, "(") || !strings.HasSuffix(key, ")") {
		return "", false
	}
	return key[1 : len(key)-1], true
}

func hasOnlyExpressions(object map[string]any) bool {
	for key := range object {
		if _, isExpression := expressionIn(key); !isExpression {
			return false
		}
	}
	return len(object) > 0
}

// checkKeys finds the keys of an assertion that are malformed expressions, or syntax of Upbound's that we lack.
func checkKeys(v any, at fieldpath.Path) (mistakes problem.List) {
	switch v := v.(type) {
	case []any:
		for i, item := range v {
			mistakes = append(mistakes, checkKeys(item, at.Index(i))...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if text, isExpression := expressionIn(key); isExpression {
				if _, err := jmespath.Compile(text); err != nil {
					mistakes.Addf(at.Field(key), "is not a JMESPath expression: %v", err)
				}
			} else if strings.HasPrefix(key, "~") || strings.Contains(key, "->") {
				mistakes.Addf(at.Field(key), "a key cannot loop with ~ or bind with -> here: use an expression in parentheses")
			}
			switch v[key].(type) {
			case []any, map[string]any:
				mistakes = append(mistakes, checkKeys(v[key], at.Field(key))...)
			}
		}
	}
	return mistakes
}
