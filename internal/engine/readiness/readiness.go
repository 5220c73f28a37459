// Package readiness decides whether an observed resource is ready.
package readiness

import (
	"errors"
	"fmt"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Rules hold what logic versions do differently in readiness checks. NonEmpty and MatchInteger see every object and list as empty.
type Rules struct {
	// NonEmpty implements the check of that name. It is called only if the field exists.
	NonEmpty func(v any) bool
	// MatchInteger implements the check of that name. It is called only if the field exists.
	MatchInteger func(v any, want int64) (bool, error)
	// ByKind judges a resource that has no checks, and whose Ready condition is not True. It reports whether it knows the resource's
	// kind. It may be nil.
	ByKind func(resource wire.Value) (ready, known bool)
	// RefusesBareMatchCondition rejects an input whose MatchCondition check has no
	// matchCondition. Otherwise a call fails only when it reaches the check.
	RefusesBareMatchCondition bool
}

// ErrNothingToMatch is the only error from a check that makes the call Fatal. The others are warnings.
var ErrNothingToMatch = errors.New("matchCondition is required for this type")

// A Check is a compiled readiness check. It is immutable.
type Check struct {
	// Field is the path to test, or nil for a test of the whole resource.
	Field *fieldpath.Ref

	test func(wire.Value) (bool, error)
}

// Default returns the checks of a template that has none of its own.
func (r *Rules) Default() []Check {
	return []Check{{test: func(observed wire.Value) (bool, error) { return r.Status(observed) == "True", nil }}}
}

// Status returns the status of a resource's Ready condition, or what the rule for its kind puts in the place of that.
func (r *Rules) Status(observed wire.Value) string {
	status := ConditionStatus(observed.At("status"), "Ready")
	if status == "True" || r.ByKind == nil {
		return status
	}
	switch ready, known := r.ByKind(observed); {
	case ready:
		return "True"
	case known:
		return "False"
	}
	return status
}

// A PathParser parses the fieldPath of the check at a place in the input, and reports its mistakes.
type PathParser func(text string, at fieldpath.Path) *fieldpath.Ref

// Compile compiles one check.
func Compile(in *v1beta1.ReadinessCheck, at fieldpath.Path, rules *Rules, problems *problem.Collector, parse PathParser) Check {
	switch in.Type {
	case "None":
		return Check{test: func(wire.Value) (bool, error) { return true, nil }}
	case "MatchCondition":
		return compileCondition(in.MatchCondition, at, rules, problems)
	}
	test := compileTest(in, at, rules, problems)
	if test == nil {
		return Check{}
	}
	if in.FieldPath == nil {
		problems.AlwaysRejectf(at, "fieldPath is required for this type")
		return Check{}
	}
	return Check{
		Field: parse(*in.FieldPath, at),
		test:  func(v wire.Value) (bool, error) { return test(withoutContents(v)) },
	}
}

// withoutContents decodes a value, but leaves an object or a list empty. No check looks inside one, and it may be large.
func withoutContents(v wire.Value) any {
	if v.Kind() == wire.Object {
		return map[string]any{}
	}
	if v.Kind() == wire.List {
		return []any{}
	}
	return v.Decode()
}

func compileTest(in *v1beta1.ReadinessCheck, at fieldpath.Path, rules *Rules, problems *problem.Collector) func(any) (bool, error) {
	switch in.Type {
	case "NonEmpty":
		return func(v any) (bool, error) { return rules.NonEmpty(v), nil }
	case "MatchTrue":
		return equals(true)
	case "MatchFalse":
		return equals(false)
	case "MatchString":
		if in.MatchString != nil {
			return equals(*in.MatchString)
		}
		problems.AlwaysRejectf(at, "matchString is required for this type")
	case "MatchInteger":
		if want := in.MatchInteger; want != nil {
			return func(v any) (bool, error) { return rules.MatchInteger(v, *want) }
		}
		problems.AlwaysRejectf(at, "matchInteger is required for this type")
	default:
		problems.AlwaysRejectf(at.Field("type"), "%s", problem.Unknown("readiness check type", in.Type,
			"None", "NonEmpty", "MatchString", "MatchInteger", "MatchTrue", "MatchFalse", "MatchCondition"))
	}
	return nil
}

func equals[T string | bool](want T) func(any) (bool, error) {
	return func(v any) (bool, error) {
		got, ok := v.(T)
		if !ok {
			return false, fmt.Errorf("the field is %s, not %s", value.TypeName(v), value.TypeName(want))
		}
		return got == want, nil
	}
}

// Passes runs the check. In a loop, bind replaces $(key) in the field path.
func (c Check) Passes(observed wire.Value, paths fieldpath.Rules, bind func(fieldpath.Path) fieldpath.Path) (bool, error) {
	switch {
	case c.Field == nil:
		return c.test(observed)
	case c.Field.Mistake != nil:
		return false, c.Field.Mistake
	case len(c.Field.Path) == 0:
		return c.test(wire.Value{})
	}
	v, err := paths.Find(observed, bind(c.Field.Path))
	if fieldpath.IsMissing(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return c.test(v)
}
