package transform

import (
	"errors"
	"fmt"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/problem"
	"github.com/function-versioned/function-versioned/internal/value"
)

func (c *Compiler) lookup(entries map[string]any, at problem.Path) step {
	if len(entries) == 0 {
		return failing(c.Findings.Refusef(at, "a map transform needs at least one entry"))
	}
	rules := c.Rules
	return func(v any, _ int) (any, error) {
		key, ok := rules.LookupKey(v)
		if !ok {
			return nil, fmt.Errorf("cannot look up %s in a map", value.TypeName(v))
		}
		result, ok := entries[key]
		switch {
		case !ok:
			return nil, errors.New("the map has no entry for the value")
		case result == nil && !rules.MapsToNull:
			return nil, errors.New("the map's entry for the value is null")
		}
		return result, nil
	}
}

type pattern struct {
	matches func(string) bool
	result  any
	mistake error
}

func (c *Compiler) match(in *v1beta1.MatchTransform, at problem.Path) step {
	if len(in.Patterns) == 0 {
		_ = c.Findings.Refusef(at, "a match transform needs at least one pattern") // If it runs, it falls back.
	}
	patterns := make([]pattern, len(in.Patterns))
	for i := range in.Patterns {
		patterns[i].result = in.Patterns[i].Result
		patterns[i].matches, patterns[i].mistake = c.pattern(&in.Patterns[i], at.Field("patterns").Index(i))
	}
	fallback, lookupKey := c.fallback(in, at), c.Rules.LookupKey
	return func(v any, room int) (any, error) {
		key, ok := lookupKey(v)
		for _, p := range patterns {
			switch {
			case p.mistake != nil:
				return nil, p.mistake
			case !ok:
				return nil, fmt.Errorf("cannot match %s against a pattern", value.TypeName(v))
			case p.matches(key):
				return p.result, nil
			}
		}
		return fallback(v, room)
	}
}

func (c *Compiler) pattern(in *v1beta1.MatchPattern, at problem.Path) (func(string) bool, error) {
	switch kind := c.typeOr(in.Type, "literal"); {
	case kind == "literal" && in.Literal != nil:
		literal := *in.Literal
		return func(s string) bool { return s == literal }, nil
	case kind == "regexp" && in.Regexp != nil:
		re, err := c.regexp(*in.Regexp, at.Field("regexp"))
		return re.MatchString, err
	case kind == "literal" || kind == "regexp":
		return nil, c.Findings.Refusef(at, "%s is required for a pattern of type %[1]s", kind)
	default:
		return nil, c.Findings.Refusef(at.Field("type"), "%s", problem.Unknown("pattern type", kind, "literal", "regexp"))
	}
}

func (c *Compiler) fallback(in *v1beta1.MatchTransform, at problem.Path) step {
	result := in.FallbackValue
	switch in.FallbackTo {
	case "", "Value":
	case "Input":
		if result != nil {
			return failing(c.Findings.Deferf(at.Field("fallbackValue"), "fallbackValue cannot go with fallbackTo: Input"))
		}
		return func(v any, _ int) (any, error) { return v, nil }
	default:
		mistake := problem.Unknown("fallbackTo", in.FallbackTo, "Value", "Input")
		if c.Rules.RefusesUnknownFallback {
			c.Findings.Forbidf(at.Field("fallbackTo"), "%s", mistake)
		} else {
			c.Findings.Advisef(at.Field("fallbackTo"), "%s, but this version takes it for Value", mistake)
		}
	}
	return func(any, int) (any, error) { return result, nil }
}
