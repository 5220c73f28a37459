package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/engine/naming"
	"github.com/function-versioned/function-versioned/internal/engine/readiness"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

func (c *compiler) compileTemplate(index int, in *v1beta1.Template, asWritten map[string]any) *template {
	c.Owner = templateOwner(in.Name)
	at := fieldpath.At("resources").Index(index)
	t := &template{Template: naming.Describe(index, in, asWritten), index: index, at: at}
	t.owner = cmp.Or(c.Owner, fmt.Sprintf("template %d", index))

	if in.Base != nil {
		var err error
		if t.base, err = value.NormalizeObject(in.Base); err == nil {
			err = checkType(t.base)
		}
		if err != nil {
			c.AlwaysRejectf(at.Field("base"), "%v", err)
		}
		t.baseSize = value.Size(t.base)
		t.encodedBase = c.encodeBase(t)
	}
	t.condition = c.expression(in.Condition, at.Field("condition"), expression.Boolean)
	c.checkSwitch(t, t.condition, at.Field("condition"))
	if in.ForEach != nil && c.requireFeature(Loops, at.Field("forEach"), "forEach") {
		t.loop = c.compileLoop(in.ForEach, at.Field("forEach"))
		c.checkSwitch(t, t.loop.expression, at.Field("forEach").Field("expression"))
	}
	// Older versions reject the field even if it is null or empty, as they do any unknown field.
	if _, written := asWritten["dependsOn"]; written && c.requireFeature(Dependencies, at.Field("dependsOn"), "dependsOn") {
		t.dependsOn = in.DependsOn
	}
	t.patches = c.compilePatches(in.Patches, at.Field("patches"), templateScope)

	for i := range in.ConnectionDetails {
		t.details = append(t.details, c.compileDetail(&in.ConnectionDetails[i], at.Field("connectionDetails").Index(i)))
	}
	parse := func(text string, at fieldpath.Path) *fieldpath.Ref {
		return new(c.path(text, at, "fieldPath", fieldpath.Parse).Ref)
	}
	for i := range in.ReadinessChecks {
		at := at.Field("readinessChecks").Index(i)
		t.checks = append(t.checks, readiness.Compile(&in.ReadinessChecks[i], at, &c.rules.Readiness, &c.Collector, parse))
		if m := in.ReadinessChecks[i].MatchCondition; in.ReadinessChecks[i].Type == "MatchCondition" && m != nil &&
			!slices.Contains([]string{"True", "False", "Unknown", ""}, m.Status) {
			c.mistakef(ImpossibleStatus, at, "this check never passes: a condition's status is True, False or Unknown, not %q", m.Status)
		}
	}
	if t.hasChecks = len(t.checks) > 0; !t.hasChecks {
		t.checks = c.rules.Readiness.Default()
	}
	return t
}

// encodeBase trades memory for speed, so it stops when an input is very large.
func (c *compiler) encodeBase(t *template) *wire.Base {
	const mostWeight = 4 << 20
	if t.baseSize >= largeValue || c.baseWeight >= mostWeight {
		return nil
	}
	base, weight := wire.NewBase(t.base, value.Clone)
	c.baseWeight += weight
	return base
}

func (c *compiler) compileLoop(in *v1beta1.ForEach, at fieldpath.Path) *loop {
	if (in.FromFieldPath == nil) == (in.Expression == nil) {
		c.AlwaysRejectf(at, "it takes one of fromFieldPath and expression")
	}
	l := &loop{
		expression: c.expression(in.Expression, at.Field("expression"), expression.Collection),
		path:       c.loopPath(in.FromFieldPath, at.Field("fromFieldPath")),
		keyPath:    c.loopPath(in.KeyFieldPath, at.Field("keyFieldPath")),
	}
	if l.expression.Uses(expression.Item) {
		c.AlwaysRejectf(at.Field("expression"), "the expression that gives the items cannot read item")
	}
	return l
}

func (c *compiler) loopPath(text *string, at fieldpath.Path) fieldpath.Path {
	if text == nil {
		return nil
	}
	p, err := fieldpath.ParsePattern(*text)
	switch {
	case err != nil:
		c.AlwaysRejectf(at, "%v", err)
	case len(p) == 0 || p.HasWildcard() || p.HasKeyVariable():
		c.AlwaysRejectf(at, "it must name one field, with no [*] or %s", fieldpath.KeyVariable)
	}
	return p
}

func (c *compiler) compileSecretReference() {
	in := c.input.WriteConnectionSecretToRef
	if in == nil {
		return
	}
	// These patches run only if a Secret is composed, and only then does a
	// mistake in them matter.
	c.FailOnlyWhenReached = true
	c.program.secret = secretReference{
		name:      in.Name,
		namespace: in.Namespace,
		patches:   c.compilePatches(in.Patches, fieldpath.At("writeConnectionSecretToRef").Field("patches"), secretScope),
	}
	c.FailOnlyWhenReached = false
}
