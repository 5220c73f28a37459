package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
)

// checkExpandedPatches does the work that depends on where each patch set is used,
// and so must wait until all templates are compiled.
func (c *compiler) checkExpandedPatches() {
	p := c.program
	p.patches = len(p.environmentPatches) + len(p.secret.patches)
	for _, t := range p.templates {
		t.size = measure(t.patches).cost()
		if p.patches += t.size; p.patches > limit.Patches {
			c.Owner = t.owner
			c.AlwaysRejectf(t.at.Field("patches"), "%v", limit.ErrPatches)
			return
		}
	}
	if p.patches > limit.Patches {
		c.AlwaysRejectf(nil, "%v", limit.ErrPatches)
		return
	}
	if c.rules.Features.Has(Loops) {
		c.rejectItemsOutsideLoops()
	}
	if c.rules.SeesLaterWrites {
		p.lookahead = planLookahead(p.templates)
	}
	c.findDroppedPatches()
}

// rejectItemsOutsideLoops rejects anything that reads a loop's item outside a loop.
func (c *compiler) rejectItemsOutsideLoops() {
	const mistake = "item, FromItemFieldPath and " + fieldpath.KeyVariable + " work only in a template with forEach"
	reported := map[*patch]bool{}
	check := func(p *patch) {
		if !reported[p] && p.usesItem() {
			reported[p] = true
			c.AlwaysRejectf(p.at, "%s", mistake)
		}
	}
	walkPatches(c.program.environmentPatches, check)
	walkPatches(c.program.secret.patches, check)
	for _, t := range c.program.templates {
		if t.IsLoop {
			continue
		}
		c.Owner = t.owner
		walkPatches(t.patches, check)
		if t.condition.Uses(expression.Item) {
			c.AlwaysRejectf(t.at.Field("condition"), "%s", mistake)
		}
		for _, d := range t.details {
			namesHaveKey := strings.Contains(d.name, fieldpath.KeyVariable) || strings.Contains(d.secretKey, fieldpath.KeyVariable)
			if namesHaveKey || d.path.Path.HasKeyVariable() {
				c.AlwaysRejectf(d.at, "%s", mistake)
			}
		}
		for i, check := range t.checks {
			if check.Field != nil && check.Field.Path.HasKeyVariable() {
				c.AlwaysRejectf(t.at.Field("readinessChecks").Index(i), "%s", mistake)
			}
		}
	}
	c.Owner = ""
}

func (p *patch) usesItem() bool {
	for _, s := range p.sources {
		if s.Path.HasKeyVariable() {
			return true
		}
	}
	return p.from == inItem || p.toPath.Path.HasKeyVariable() || p.condition.Uses(expression.Item) || p.expression.Uses(expression.Item)
}

// findDroppedPatches finds the patches to the XR outside its status. They share
// one warning, because Crossplane limits the events of an XR.
func (c *compiler) findDroppedPatches() {
	var dropped problem.List
	reported := map[*patch]bool{}
	check := func(p *patch) {
		if to := p.toPath.Path; p.to == inComposite && len(to) > 0 && to[0].Key != "status" && !reported[p] {
			reported[p] = true
			c.Warnf(p.toPath.at(), "Crossplane drops a patch to the XR outside status, so %s will not change", to)
			dropped = append(dropped, problem.Problem{Path: p.at, Owner: c.Owner, Message: "writes " + to.String()})
		}
	}
	walkPatches(c.program.environmentPatches, check)
	for _, t := range c.program.templates {
		c.Owner = t.owner
		walkPatches(t.patches, check)
	}
	c.Owner = ""
	if len(dropped) > 0 && c.rules.WarnsOfDroppedPatches {
		c.program.droppedPatches = fmt.Errorf("patches to the XR outside status are dropped by Crossplane: %s", dropped.Error())
	}
}

// planLookahead finds the writes to the environment that an earlier template could read.
func planLookahead(templates []*template) lookahead {
	var l lookahead
	readBefore := false
	for _, t := range templates {
		decides := t.condition.Uses(expression.Environment) || t.loop != nil && t.loop.expression.Uses(expression.Environment)
		reads := false
		walkPatches(t.patches, func(p *patch) {
			decides = decides || p.condition.Uses(expression.Environment)
			reads = reads || p.from == inEnvironment || p.expression.Uses(expression.Environment)
			if p.to != inEnvironment {
				return
			}
			if t.writesEnvironment = true; readBefore {
				l.writes = l.writes.add(p.toPath.Path, t.index)
			}
		})
		l.chained = l.chained || decides && t.writesEnvironment
		readBefore = readBefore || reads || decides
	}
	if !slices.ContainsFunc(templates, l.mattersTo) {
		return lookahead{}
	}
	return l
}

// mattersTo reports whether a template may read what a later one writes. If none may, a dry run could change nothing.
func (l lookahead) mattersTo(t *template) bool {
	sees := t.condition.Uses(expression.Environment) || t.loop != nil && t.loop.expression.Uses(expression.Environment)
	walkPatches(t.patches, func(p *patch) {
		sees = sees || p.condition.Uses(expression.Environment) || p.expression.Uses(expression.Environment) ||
			p.from == inEnvironment && slices.ContainsFunc(p.sources, func(s inputPath) bool { return l.writes.overlapsAfter(s.Path, t.index) })
	})
	return sees
}
