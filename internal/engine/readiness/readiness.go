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

// Rules are what logic versions disagree on about readiness.
type Rules struct {
	// NonEmpty tests a field that exists.
	NonEmpty func(v any) bool
	// MatchInteger tests a field that exists.
	MatchInteger func(v any, want int64) (bool, error)
	// RefusesBareMatchCondition refuses a MatchCondition with nothing to match
	// at once, rather than when it is reached.
	RefusesBareMatchCondition bool
}

// ErrNothingToMatch is the one failure of a check that fails the call.
var ErrNothingToMatch = errors.New("matchCondition is required for this type")

// A Check is immutable.
type Check struct {
	// Field is the path to test, or nil for a test of the whole resource.
	Field *fieldpath.Ref

	test func(wire.Value) (bool, error)
}

// Default returns the checks of a template that states none.
func Default() []Check { return []Check{conditionCheck("Ready", "True")} }

// Compile compiles one check. It leaves its field path to parse.
func Compile(in *v1beta1.ReadinessCheck, at fieldpath.Path, rules *Rules, problems *problem.Collector, parse func(string, fieldpath.Path) *fieldpath.Ref) Check {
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
		test:  func(v wire.Value) (bool, error) { return test(v.Decode()) },
	}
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

// Passes runs the check. In a loop, bind gives the item's own path.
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
