package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
)

func (c *compiler) compilePatches(in []v1beta1.Patch, at fieldpath.Path, s scope) []*patch {
	if c.patchTypes[s] == nil {
		c.patchTypes[s] = c.rules.patchTypes(s)
	}
	patches := make([]*patch, len(in))
	for i := range in {
		patches[i] = c.compilePatch(&in[i], at.Index(i), s)
	}
	return patches
}

func (c *compiler) compilePatch(in *v1beta1.Patch, at fieldpath.Path, s scope) *patch {
	p := &patch{
		at:        at,
		include:   c.filter(in.Include, at, "include"),
		exclude:   c.filter(in.Exclude, at, "exclude"),
		condition: c.expression(in.Condition, at.Field("condition"), expression.Boolean),
	}
	if c.inspection != nil {
		c.inspection.written[p] = in
	}
	name := cmp.Or(in.Type, defaultPatchType)
	if name == patchSetType && (s == templateScope || s == setScope) {
		c.compilePatchSetUse(p, in, s)
		return p
	}
	t, ok := c.patchTypes[s][name]
	if !ok {
		p.errBeforeRead, p.sourcePolicy = c.wrongType(name, at.Field("type")), required
		return p
	}
	if t.feature != 0 && !c.requireFeature(t.feature, at.Field("type"), name) {
		return p
	}
	p.from, p.to = t.from, t.to
	c.checkStrayFields(in, at, t.reads)
	c.compileReading(p, in, t.reads)
	c.compileTarget(p, in, t.reads)
	p.mayLeaveGap = c.rules.ChecksGaps && (p.to == inComposed || p.to == inComposite) &&
		slices.ContainsFunc(p.toPath.Path, func(s fieldpath.Segment) bool { return s.Index > 0 })

	// A combine's policy and transforms are checked only when they are reached.
	wasDeferred := c.FailOnlyWhenReached
	c.FailOnlyWhenReached = wasDeferred || t.reads == readsCombination
	c.compilePolicy(p, in.Policy)
	p.isSharedByItems = c.rules.WarnsOfCompetingItems && p.to != inComposed && !p.policy.Merge && !p.toPath.Path.HasKeyVariable()
	// Where v1 skips a patch that fails, a transform with no type has always been skipped.
	// Giving it a default type would change answers.
	c.transforms.RequireTypes = c.rules.ignoresFailure(p)
	p.transforms = c.transforms.Compile(in.Transforms, at.Field("transforms"))
	c.FailOnlyWhenReached, c.transforms.RequireTypes = wasDeferred, false
	return p
}

func (c *compiler) wrongType(name string, at fieldpath.Path) error {
	known := c.rules.patchTypeNames()
	if slices.Contains(known, name) {
		return c.Rejectf(at, "a patch of type %s cannot be used here", name)
	}
	return c.Rejectf(at, "%s", problem.Unknown("patch type", name, known...))
}

func (c *compiler) compilePatchSetUse(p *patch, in *v1beta1.Patch, s scope) {
	p.set = &patchSet{}
	if s == setScope && !c.requireFeature(NestedPatchSets, p.at.Field("type"), "using a patch set in a patch set") {
		return
	}
	p.set = c.setNamed(in.PatchSetName, p.at)
	c.checkStrayFields(in, p.at, readsField)
	c.compilePolicy(p, in.Policy)
	c.transforms.Compile(in.Transforms, p.at.Field("transforms"))
	const ignored = "field paths, transforms and their policies have no effect on the use of a patch set"
	switch {
	case in.FromFieldPath != nil || in.ToFieldPath != nil || len(in.Transforms) > 0:
		c.mistakef(IgnoredField, p.at, ignored)
	case p.policy.Merge || p.sourcePolicy == required && p.condition == nil:
		c.Warnf(p.at, ignored)
	}
}

func (c *compiler) filter(in *v1beta1.Filter, at fieldpath.Path, name string) *filter.Filter {
	if in == nil || !c.requireFeature(Filters, at.Field(name), name) {
		return nil
	}
	f, problems := filter.Compile(in, at.Field(name))
	for _, p := range problems {
		c.AlwaysRejectf(p.Path, "%s", p.Message)
	}
	return f
}

// checkStrayFields finds the fields that the patch's type would ignore.
func (c *compiler) checkStrayFields(in *v1beta1.Patch, at fieldpath.Path, reads reading) {
	if in.Value != nil && reads != readsValue && c.requireFeature(FixedValues, at.Field("value"), "value") {
		c.AlwaysRejectf(at.Field("value"), "value needs type: FromValue")
	}
	if in.Expression != nil && reads != readsExpression && c.requireFeature(Expressions, at.Field("expression"), "expression") {
		c.AlwaysRejectf(at.Field("expression"), "expression needs type: FromExpression")
	}
	// A combine patch with a stray fromFieldPath still writes what its author meant.
	harmless, report := c.Warnf, func(at fieldpath.Path, format string, args ...any) { c.mistakef(IgnoredField, at, format, args...) }
	if reads == readsValue || reads == readsExpression {
		harmless, report = c.AlwaysRejectf, c.AlwaysRejectf
	}
	if in.FromFieldPath != nil && reads != readsField {
		harmless(at.Field("fromFieldPath"), "a patch of this type does not read fromFieldPath")
	}
	if in.Combine != nil && reads != readsCombination {
		report(at.Field("combine"), "a patch of this type does not read combine")
	}
	if in.PatchSetName != nil && in.Type != patchSetType {
		report(at.Field("patchSetName"), "patchSetName needs type: PatchSet")
	}
}

func textOf(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}

func (c *compiler) compileReading(p *patch, in *v1beta1.Patch, reads reading) {
	switch reads {
	case readsField:
		if textOf(in.FromFieldPath) == "" {
			_ = c.Rejectf(p.at, "fromFieldPath is required for this type") // If it runs anyway, it reads null.
		}
		p.sources = []inputPath{c.path(textOf(in.FromFieldPath), p.at, "fromFieldPath", fieldpath.Parse)}
	case readsCombination:
		c.compileCombine(p, in.Combine)
	case readsValue:
		if in.Value == nil {
			c.AlwaysRejectf(p.at, "value is required for this type")
			return
		}
		p.value = *in.Value
	case readsExpression:
		if in.Expression == nil {
			c.AlwaysRejectf(p.at, "expression is required for this type")
		}
		p.expression = c.expression(in.Expression, p.at.Field("expression"), expression.Anything)
	}
}

func (c *compiler) compileCombine(p *patch, in *v1beta1.Combine) {
	if in == nil {
		p.errBeforeRead = c.Rejectf(p.at, "combine is required for this type")
		return
	}
	at := p.at.Field("combine")
	if len(in.Variables) == 0 {
		_ = c.Rejectf(at, "it needs at least one variable") // If it runs anyway, it gives its format.
	}
	for i, v := range in.Variables {
		at := at.Field("variables").Index(i)
		if v.FromFieldPath == "" {
			_ = c.Rejectf(at, "fromFieldPath is required") // If it runs anyway, it reads null.
		}
		p.sources = append(p.sources, c.path(v.FromFieldPath, at, "fromFieldPath", fieldpath.Parse))
	}
	switch {
	case in.Strategy != "string":
		p.errBeforeRead = c.Rejectf(at.Field("strategy"), "%s", problem.Unknown("strategy", in.Strategy, "string"))
	case in.String == nil:
		p.errBeforeRead = c.Rejectf(at, "string is required for this strategy")
	default:
		p.combine = c.transforms.Format(in.String.Format, len(in.Variables), at.Field("string").Field("fmt"))
	}
}

func (c *compiler) compileTarget(p *patch, in *v1beta1.Patch, reads reading) {
	text, name := textOf(in.ToFieldPath), "toFieldPath"
	toSamePath := reads == readsField && in.ToFieldPath == nil
	switch {
	case toSamePath && (p.sources[0].Mistake != nil || !strings.Contains(textOf(in.FromFieldPath), "[*]")):
		p.toPath = p.sources[0]
		return
	case toSamePath:
		text, name = textOf(in.FromFieldPath), "fromFieldPath"
	case reads == readsField && text == "":
		c.mistakef(IgnoredField, p.at.Field(name), "the path is empty, so the patch writes nothing")
	case reads == readsCombination && text == "":
		_ = c.Rejectf(p.at, "toFieldPath is required for this type") // If it runs anyway, it writes nothing.
	case text == "":
		c.AlwaysRejectf(p.at, "toFieldPath is required for this type")
	}
	if reads == readsCombination && !c.rules.CombinesExpandWildcards {
		p.toPath = c.path(text, p.at, name, fieldpath.Parse)
		return
	}
	p.toPath = c.path(text, p.at, name, fieldpath.ParsePattern)
}

// requireFeature reports whether this version has the feature that a field needs.
// If it does not, the input is rejected, as it is for any unknown field.
func (c *compiler) requireFeature(f Feature, at fieldpath.Path, what string) bool {
	if c.rules.Features.Has(f) {
		return true
	}
	c.AlwaysRejectf(at, "%s", f.neededBy(what))
	return false
}
