package transform

import (
	"errors"
	"fmt"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/base/value"
)

// ErrUnmatched says that a match transform has no result. It is no failure: the caller writes nothing.
var ErrUnmatched = errors.New("no pattern matches, and there is no fallback")

func (c *Compiler) lookup(entries map[string]any, at fieldpath.Path) step {
	if len(entries) == 0 {
		return failing(c.Collector.Rejectf(at, "a map transform needs at least one entry"))
	}
	rules := c.Rules
	return func(v any, _ *limit.Budget) (any, error) {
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
	literal string
	regexp  *matcher // If it is set, literal is not used.
	result  any
	mistake error
}

func (p *pattern) matches(text string, budget *limit.Budget) (bool, error) {
	if p.regexp == nil {
		return text == p.literal, budget.Scan(1)
	}
	if err := p.regexp.chargeFor(text, budget); err != nil {
		return false, err
	}
	return p.regexp.MatchString(text), nil
}

func (c *Compiler) match(in *v1beta1.MatchTransform, at fieldpath.Path) step {
	if len(in.Patterns) == 0 {
		_ = c.Collector.Rejectf(at, "a match transform needs at least one pattern") // If it runs anyway, it gives the fallback.
	}
	patterns := make([]pattern, len(in.Patterns))
	for i := range in.Patterns {
		patterns[i] = c.pattern(&in.Patterns[i], at.Field("patterns").Index(i))
	}
	fallback, lookupKey := c.fallback(in, at), c.Rules.LookupKey
	return func(v any, budget *limit.Budget) (any, error) {
		key, ok := lookupKey(v)
		for _, p := range patterns {
			switch {
			case p.mistake != nil:
				return nil, p.mistake
			case !ok:
				return nil, fmt.Errorf("cannot match %s against a pattern", value.TypeName(v))
			}
			if matches, err := p.matches(key, budget); matches || err != nil {
				return p.result, err
			}
		}
		return fallback(v, budget)
	}
}

func (c *Compiler) pattern(in *v1beta1.MatchPattern, at fieldpath.Path) pattern {
	p := pattern{result: in.Result}
	switch kind := c.typeOr(in.Type, "literal"); {
	case kind == "literal" && in.Literal != nil:
		p.literal = *in.Literal
	case kind == "regexp" && in.Regexp != nil:
		p.regexp, p.mistake = c.regexp(*in.Regexp, at.Field("regexp"))
	case kind == "literal" || kind == "regexp":
		p.mistake = c.Collector.Rejectf(at, "%s is required for a pattern of type %[1]s", kind)
	default:
		p.mistake = c.Collector.Rejectf(at.Field("type"), "%s", problem.Unknown("pattern type", kind, "literal", "regexp"))
	}
	return p
}

func (c *Compiler) fallback(in *v1beta1.MatchTransform, at fieldpath.Path) step {
	result := in.FallbackValue
	switch in.FallbackTo {
	case "", "Value":
	case "Input":
		if result != nil {
			return failing(c.Collector.FailWhenReachedf(at.Field("fallbackValue"), "fallbackValue cannot go with fallbackTo: Input"))
		}
		return func(v any, _ *limit.Budget) (any, error) { return v, nil }
	default:
		mistake := problem.Unknown("fallbackTo", in.FallbackTo, "Value", "Input")
		if c.Rules.RefusesUnknownFallback {
			c.Collector.AlwaysRejectf(at.Field("fallbackTo"), "%s", mistake)
		} else {
			c.Collector.Warnf(at.Field("fallbackTo"), "%s, but this version takes it for Value", mistake)
		}
	}
	if result == nil && c.Rules.SkipsUnmatched {
		return failing(ErrUnmatched)
	}
	return func(any, *limit.Budget) (any, error) { return result, nil }
}
