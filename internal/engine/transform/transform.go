// Package transform compiles and applies a patch's transforms. Its error
// messages never include the value being transformed, which may be a secret.
package transform

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/memory"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/base/value"
)

// Rules hold what logic versions do differently in transforms.
type Rules struct {
	// Text converts a value to the text that a string transform works on.
	Text func(v any) string
	// Format prepares a Go format for a number of values. If it returns an
	// error, a call fails when it reaches the format.
	Format func(format string, values int) (Printer, error)
	// Join implements the Join string transform.
	Join func(items []string, separator string) string

	// LookupKey returns the text that map and match look up, or false if v cannot be looked up.
	LookupKey func(v any) (string, bool)
	// MapsToNull lets a map's entry be null.
	MapsToNull bool

	// Compare compares a number with a clamp's bound, and returns -1, 0 or +1.
	Compare func(number float64, bound int64) int
	// Multiply multiplies integers.
	Multiply func(a, b int64) (int64, error)
	// Truncate converts a float to an integer.
	Truncate func(f float64) (int64, error)
	// Quantity converts a quantity to a float.
	Quantity func(q resource.Quantity) float64

	// SkipsUnmatched makes a match with no fallback fail with ErrUnmatched if no pattern matches. Otherwise it gives null.
	SkipsUnmatched bool
	// ConvertsOnlyZeroAndOne fails to convert any other number to a boolean. Otherwise such a number is false.
	ConvertsOnlyZeroAndOne bool
	// RefusesObjectsAsText fails where an object or null would be printed in Go's syntax.
	RefusesObjectsAsText bool

	// RefusesUnknownFallback rejects an unknown fallbackTo. Otherwise it is treated as Value.
	RefusesUnknownFallback bool
	// RefusesNegativeGroup rejects an input with a negative regexp group.
	// Otherwise a call fails only when it reaches the transform.
	RefusesNegativeGroup bool
}

// A Printer applies a format. It must print a string under a bare %s as it is, because Format does that without it.
type Printer func(values ...any) (string, error)

// A step is one compiled transform. It has to check the budget only if its result,
// or the work to produce it, can be many times the size of its input.
type step func(v any, budget *limit.Budget) (any, error)

func failing(err error) step { return func(any, *limit.Budget) (any, error) { return nil, err } }

// A Chain is a list of transforms, ready to apply. It is immutable.
type Chain []step

// An Error is the failure of one transform in a Chain.
type Error struct {
	Index int
	Cause error
}

func (e *Error) Error() string { return fmt.Sprintf("transforms[%d]: %v", e.Index, e.Cause) }

func (e *Error) Unwrap() error { return e.Cause }

// Apply runs the transforms in order. It does not modify v. The caller must not
// modify the result, which may be part of the compiled input. Each transform's
// input is counted against the budget, and the caller counts the final result.
func (c Chain) Apply(v any, budget *limit.Budget) (any, error) {
	for i, apply := range c {
		if err := budget.Spend(value.Size(v)); err != nil {
			return nil, err
		}
		result, err := apply(v, budget)
		if err != nil {
			return nil, &Error{Index: i, Cause: err}
		}
		v = result
	}
	return v, nil
}

// A Compiler compiles the transforms of one input.
type Compiler struct {
	Rules     *Rules
	Collector *problem.Collector
	// Meter is told of the memory for regular expressions. Once it says to stop, they are left out.
	Meter memory.Meter
	// RequireTypes makes it a mistake to omit the type of a string transform, math transform or pattern.
	RequireTypes bool
	// Weight estimates the bytes of memory that the compiled regular expressions use.
	Weight int

	regexps map[string]*matcher
}

// Compile reports mistakes to the Collector, and always returns a Chain. A
// transform with a mistake fails when it is applied.
func (c *Compiler) Compile(in []v1beta1.Transform, at fieldpath.Path) Chain {
	chain := make(Chain, len(in))
	for i := range in {
		chain[i] = c.compile(&in[i], at.Index(i))
	}
	return chain
}

func (c *Compiler) compile(in *v1beta1.Transform, at fieldpath.Path) step {
	switch in.Type {
	case "map":
		return c.lookup(in.Map, at.Field("map"))
	case "match":
		return configured(c, in.Match, at, "match", c.match)
	case "math":
		return configured(c, in.Math, at, "math", c.math)
	case "string":
		return configured(c, in.String, at, "string", c.text)
	case "convert":
		return configured(c, in.Convert, at, "convert", c.convert)
	}
	return c.unknown(at.Field("type"), "transform type", in.Type, "map", "match", "math", "string", "convert")
}

// configured compiles the field that a transform's type requires, or reports that it is missing.
func configured[T any](c *Compiler, in *T, at fieldpath.Path, name string, compile func(*T, fieldpath.Path) step) step {
	if in == nil {
		return failing(c.Collector.Rejectf(at, "%s is required for this type", name))
	}
	return compile(in, at.Field(name))
}

func (c *Compiler) unknown(at fieldpath.Path, what, got string, known ...string) step {
	return failing(c.Collector.Rejectf(at, "%s", problem.Unknown(what, got, known...)))
}

// typeOr returns the stated type, or else the default that Crossplane's mode: Resources used.
func (c *Compiler) typeOr(stated, native string) string {
	if stated == "" && !c.RequireTypes {
		return native
	}
	return stated
}
