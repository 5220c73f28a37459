package engine

import (
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
)

// Outline implements inputcheck.Outliner.
func (f *Function) Outline(input map[string]any) []inputcheck.Template {
	c := f.newCompiler()
	c.compile(input)
	if c.program.patches > limit.Patches {
		return nil
	}
	o := outliner{}
	templates := []inputcheck.Template{{Patches: append(o.patches(c.program.environmentPatches), o.patches(c.program.secret.patches)...)}}
	for _, t := range c.program.templates {
		outline := inputcheck.Template{
			At: t.at, Name: t.Name, Owner: t.owner, Base: t.base,
			Condition: o.expression(t.condition, t.at.Field("condition")), Patches: o.patches(t.patches),
		}
		if t.loop != nil {
			outline.IsLoop, outline.Items = true, t.loop.path
			outline.ItemsExpression = o.expression(t.loop.expression, t.at.Field("forEach").Field("expression"))
		}
		templates = append(templates, outline)
	}
	return templates
}

// An outliner remembers the outline of each expression, because many templates may share one through a patch set.
type outliner map[*expression.Program]inputcheck.Expression

func (o outliner) patches(patches []*patch) []inputcheck.Patch {
	objects := map[place]patchtrace.Object{
		inComposite: patchtrace.Composite, inComposed: patchtrace.Composed, inEnvironment: patchtrace.Environment,
	}
	var outlines []inputcheck.Patch
	walkPatches(patches, func(p *patch) {
		outline := inputcheck.Patch{
			At: p.at, From: objects[p.from], To: objects[p.to], Target: p.toPath.Path.Pattern(), UsesItem: p.usesItem(),
			Condition: o.expression(p.condition, p.at.Field("condition")), Expression: o.expression(p.expression, p.at.Field("expression")),
		}
		for _, s := range p.sources {
			outline.Sources = append(outline.Sources, s.Path.Pattern())
		}
		outlines = append(outlines, outline)
	})
	return outlines
}

func (o outliner) expression(p *expression.Program, at fieldpath.Path) *inputcheck.Expression {
	if p == nil {
		return nil
	}
	outline, known := o[p]
	if !known {
		outline = p.Outline()
		o[p] = outline
	}
	outline.At = at
	return &outline
}
