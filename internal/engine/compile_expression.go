package engine

import (
	"fmt"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
)

// expression compiles a CEL expression. It returns nil if there is none, or if it has a mistake.
func (c *compiler) expression(source *string, at fieldpath.Path, want expression.Result) *expression.Program {
	if source == nil || !c.requireFeature(Expressions, at, at[len(at)-1].Key) || c.codeWeight() > limit.CodeWeight {
		return nil
	}
	key := expressionKey{*source, want}
	if p, ok := c.expressions[key]; ok {
		c.checkTraps(p, at)
		return p
	}
	// Parsing takes far more memory than the program keeps.
	const parserBytes = 1 << 10
	if c.transforms.Meter.Use(parserBytes*len(*source)) != nil {
		return nil
	}
	p, err := c.function.language.Compile(*source, want)
	if err != nil {
		c.AlwaysRejectf(at, "%s", c.describeCELError(*source, want, err))
		return nil
	}
	c.checkTraps(p, at)
	if c.expressionWeight += p.Weight(); c.codeWeight() > limit.CodeWeight {
		c.AlwaysRejectf(at, "%v", limit.ErrCodeWeight)
	}
	_ = c.transforms.Meter.Use(p.Weight()) // If the call must stop, the next expression finds that out.
	c.expressions[key] = p
	return p
}

// describeCELError adds to a compile error the version that the expression needs, if a later one accepts it.
func (c *compiler) describeCELError(source string, want expression.Result, err error) string {
	for _, f := range []Feature{MapFunctions, MixedArithmetic} {
		if c.rules.Features.Has(f) {
			continue
		}
		if _, laterErr := c.function.newestLanguage.Compile(source, want); laterErr == nil {
			return fmt.Sprintf("%v; %s", err, f.neededBy("the expression"))
		}
	}
	return err.Error()
}

// checkTraps rejects, or warns of, the parts of an expression that cannot do what their author meant.
func (c *compiler) checkTraps(p *expression.Program, at fieldpath.Path) {
	const (
		neverEqual = "an optional is compared with a plain value or null%s, and the two are never equal: use hasValue() or orValue()"
		neverSet   = "Crossplane never sets ready under observed%s, so it is always READY_UNSPECIFIED"
		mayFail    = "a whole number in a field is an int, so this arithmetic with a double%s is Fatal for it: use double()"
	)
	for _, trap := range p.Traps() {
		where := fmt.Sprintf(" (line %d, column %d of the expression)", trap.Line, trap.Column)
		switch {
		case trap.Kind == expression.OptionalComparison && c.rules.RefusesOptionalComparisons:
			c.AlwaysRejectf(at, neverEqual, where)
		case trap.Kind == expression.OptionalComparison:
			c.warnOfV3Change(at, "optional-comparison", fmt.Sprintf(neverEqual, where))
		case trap.Kind == expression.ObservedReady && !c.rules.ObservedReadyFollowsCondition:
			c.warnOfV3Change(at, "observed-ready", fmt.Sprintf(neverSet, where))
		case trap.Kind == expression.FieldWithDouble && !c.rules.Features.Has(MixedArithmetic):
			c.warnOfV3Change(at, "mixed-arithmetic", fmt.Sprintf(mayFail, where))
		}
	}
}
