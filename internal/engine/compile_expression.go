package engine

import (
	"fmt"
	"slices"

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

// checkTraps finds the parts of an expression that cannot do what their author meant.
func (c *compiler) checkTraps(p *expression.Program, at fieldpath.Path) {
	const neverEqual = "an optional is compared with a plain value or null (%s), and the two are never equal: use hasValue() or orValue()"
	for _, trap := range p.Traps() {
		switch {
		case trap.Kind == expression.OptionalComparison:
			c.mistakef(OptionalComparison, at, neverEqual, trap.Place)
		case trap.Kind == expression.IndirectOptionalComparison:
			c.mistakef(IndirectOptionalComparison, at, neverEqual, trap.Place)
		case c.inspection != nil:
			c.inspection.Traps = append(c.inspection.Traps, TrapUse{Trap: trap, At: at})
		}
	}
}

// checkSwitch checks an expression that decides whether a template has resources.
func (c *compiler) checkSwitch(t *template, p *expression.Program, at fieldpath.Path) {
	if p == nil {
		return
	}
	for _, read := range p.ReadinessReads() {
		keepsItsItems := t.IsLoop && p.Uses(expression.Item) && slices.Contains(read.UnlessExists, "")
		if !slices.Contains(read.UnlessExists, t.Name) && !keepsItsItems {
			c.mistakef(SwitchedByReadiness, at, "it reads whether a resource is ready (%s), so an outage there would delete this template's "+
				"resources: use dependsOn to order their creation", read.Place)
			return
		}
	}
}
