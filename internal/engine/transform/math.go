package transform

import (
	"cmp"
	"fmt"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/value"
)

func (c *Compiler) math(in *v1beta1.MathTransform, at fieldpath.Path) step {
	switch c.typeOr(in.Type, "Multiply") {
	case "Multiply":
		return configured(c, in.Multiply, at, "multiply", c.multiply)
	case "ClampMin":
		return configured(c, in.ClampMin, at, "clampMin", func(bound *int64, _ fieldpath.Path) step { return c.clamp(*bound, -1) })
	case "ClampMax":
		return configured(c, in.ClampMax, at, "clampMax", func(bound *int64, _ fieldpath.Path) step { return c.clamp(*bound, +1) })
	}
	return c.unknown(at.Field("type"), "math type", in.Type, "Multiply", "ClampMin", "ClampMax")
}

func (c *Compiler) multiply(by *int64, _ fieldpath.Path) step {
	factor, rules := *by, c.Rules
	return func(v any, _ *limit.Budget) (any, error) {
		switch v := v.(type) {
		case int64:
			return rules.Multiply(v, factor)
		case float64:
			return v * float64(factor), nil
		}
		return nil, fmt.Errorf("cannot multiply %s", value.TypeName(v))
	}
}

// clamp replaces a number with bound if it is beyond it. Beyond is -1 for a minimum and +1 for a maximum.
func (c *Compiler) clamp(bound int64, beyond int) step {
	rules := c.Rules
	return func(v any, _ *limit.Budget) (any, error) {
		var order int
		switch v := v.(type) {
		case int64:
			order = cmp.Compare(v, bound)
		case float64:
			order = rules.Compare(v, bound)
		default:
			return nil, fmt.Errorf("cannot clamp %s", value.TypeName(v))
		}
		if order == beyond {
			return bound, nil
		}
		return v, nil
	}
}
