// Package transform compiles and applies a patch's transforms. No error from
// here holds the value that was transformed, which may be a secret.
package transform

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/base/value"
)

// Rules are what logic versions disagree on about transforms.
type Rules struct {
	// Text gives what a string transform works on.
	Text func(v any) string
	// Format prepares a Go format for a number of values. An error is a latent
	// mistake in the input.
	Format func(format string, values int) (Printer, error)
	// Join joins texts.
	Join func(items []string, separator string) string

	// LookupKey gives the text that map and match look up, if v has any.
	LookupKey func(v any) (string, bool)
	// MapsToNull lets a map's entry be null.
	MapsToNull bool

	// Compare orders a number and a clamp's bound.
	Compare func(number float64, bound int64) int
	// Multiply multiplies integers.
	Multiply func(a, b int64) (int64, error)
	// Truncate converts a float to an integer.
	Truncate func(f float64) (int64, error)
	// Quantity converts a quantity to a float.
	Quantity func(q resource.Quantity) float64

	// RefusesUnknownFallback refuses a fallbackTo that would act as Value.
	RefusesUnknownFallback bool
	// RefusesNegativeGroup refuses one at once, rather than when it is reached.
	RefusesNegativeGroup bool
}

// A Printer applies a format.
type Printer func(values ...any) (string, error)

// A step need only look at the budget where its result, or its work, can be many
// times the size of its input.
type step func(v any, budget *limit.Budget) (any, error)

func failing(err error) step { return func(any, *limit.Budget) (any, error) { return nil, err } }

// A Chain is a list of transforms, ready to apply. It is immutable.
type Chain []step

// An Error is the failure of one transform in a Chain.
type Error struct {
	Index int
	Input any // Not part of the message.
	Cause error
}

func (e *Error) Error() string { return fmt.Sprintf("transforms[%d]: %v", e.Index, e.Cause) }

func (e *Error) Unwrap() error { return e.Cause }

// Apply leaves v as it is, and may return something that must not be changed.
// It charges the budget for each transform's input: the caller pays for the result.
func (c Chain) Apply(v any, budget *limit.Budget) (any, error) {
	for i, apply := range c {
		if err := budget.Spend(value.Size(v)); err != nil {
			return nil, err
		}
		result, err := apply(v, budget)
		if err != nil {
			return nil, &Error{Index: i, Input: v, Cause: err}
		}
		v = result
	}
	return v, nil
}

// A Compiler compiles the transforms of one input.
type Compiler struct {
	Rules     *Rules
	Collector *problem.Collector
	// RequireTypes takes an omitted string, math or pattern type for a mistake.
	RequireTypes bool
	// Weight is about how many bytes the compiled regular expressions take.
	Weight int

	regexps map[string]*matcher
}

// Compile always gives a Chain: a transform with a mistake fails when applied.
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

// configured compiles the field that a type calls for, which must be there.
func configured[T any](c *Compiler, in *T, at fieldpath.Path, name string, compile func(*T, fieldpath.Path) step) step {
	if in == nil {
		return failing(c.Collector.Rejectf(at, "%s is required for this type", name))
	}
	return compile(in, at.Field(name))
}

func (c *Compiler) unknown(at fieldpath.Path, what, got string, known ...string) step {
	return failing(c.Collector.Rejectf(at, "%s", problem.Unknown(what, got, known...)))
}

// typeOr returns a stated type, or the one that mode: Resources assumed.
func (c *Compiler) typeOr(stated, native string) string {
	if stated == "" && !c.RequireTypes {
		return native
	}
	return stated
}
