package engine

import (
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/engine/naming"
)

// flows lists where the program's values come from and where they go, so that package flow can follow secrets through it.
func (p *program) flows() flow.Graph {
	var g flow.Graph
	addPatches := func(t *template, patches []*patch) {
		walkPatches(patches, func(p *patch) {
			if p.set == nil && len(p.toPath.Path) > 0 {
				g.Flows = append(g.Flows, t.flowOf(p))
			}
		})
	}
	addPatches(nil, p.environmentPatches)
	for _, t := range p.templates {
		g.SecretData = append(g.SecretData, flow.SecretDataIn(t.base, flow.Resource(t.namePattern()))...)
		if t.loop != nil {
			g.Flows = append(g.Flows, flow.Flow{From: t.keySources(), To: flow.ResourceName(t.namePattern())})
		}
		addPatches(t, t.patches)
		for _, d := range t.details {
			if len(d.path.Path) > 0 {
				g.Flows = append(g.Flows, flow.Flow{From: t.locations(inComposed, d.path.Path), To: flow.ConnectionDetails()})
			}
		}
	}
	return g
}

// flowSegments estimates the size of the result of flows, in path segments.
func (p *program) flowSegments() int {
	const segmentBytes, prefixSegments = 40, 2
	total := 0
	for _, t := range p.templates {
		prefix := prefixSegments + len(t.Name)/segmentBytes
		total += prefix*len(t.details) + t.baseSize/segmentBytes
		walkPatches(t.patches, func(p *patch) {
			total += prefix + len(p.toPath.Path)
			for _, s := range p.sources {
				total += prefix + len(s.Path)
			}
			for _, field := range p.expression.Fields() {
				total += prefix + len(field)
			}
		})
	}
	return total
}

// namePattern returns the name of the template's resource. For a loop it holds $(key).
func (t *template) namePattern() string {
	if t.loop == nil {
		return t.Name
	}
	return naming.ItemName(t.Name, fieldpath.KeyVariable)
}

// flowOf returns the flow of a patch. Here and below, t is nil for the patches that belong to no template.
func (t *template) flowOf(p *patch) flow.Flow {
	f := flow.Flow{From: t.expressionSources(p.expression), Computed: p.expression != nil || len(p.transforms) > 0}
	for _, s := range p.sources {
		if len(s.Path) > 0 {
			f.From = append(f.From, t.locations(p.from, s.Path)...)
		}
	}
	if to := t.locations(p.to, p.toPath.Path); len(to) > 0 {
		f.To = to[0]
	}
	return f
}

// locations returns where a field that a patch reads or writes is. A field of a loop's item is wherever the loop got it from.
func (t *template) locations(in place, path fieldpath.Path) []flow.Location {
	switch {
	case in == inComposite:
		return []flow.Location{slices.Concat(flow.Composite(), path)}
	case in == inEnvironment:
		return []flow.Location{slices.Concat(flow.Environment(), path)}
	case in == inComposed && t != nil:
		return []flow.Location{slices.Concat(flow.Resource(t.namePattern()), path)}
	case in != inItem || t == nil || t.loop == nil:
		return nil
	case t.loop.expression != nil:
		return (*template)(nil).expressionSources(t.loop.expression)
	}
	item := slices.Concat(flow.Composite(), t.loop.path, fieldpath.Path{{Wildcard: true}})
	switch {
	case len(path) == 0 || path[0].Wildcard:
		return []flow.Location{item}
	case path[0].Key != "key":
		return []flow.Location{slices.Concat(item, path[1:])}
	case t.loop.keyPath != nil:
		return []flow.Location{slices.Concat(item, t.loop.keyPath)}
	}
	// The key is the whole item, or its key in a map. This made-up field is secret if the whole item is, but not if only one field is.
	return []flow.Location{item.Field("(key)")}
}

func (t *template) keySources() []flow.Location { return t.locations(inItem, fieldpath.At("key")) }

func (t *template) expressionSources(e *expression.Program) []flow.Location {
	var sources []flow.Location
	for _, field := range e.Fields() {
		switch below := field[1:]; field[0].Key {
		case expression.XR:
			sources = append(sources, t.locations(inComposite, below)...)
		case expression.Environment:
			sources = append(sources, t.locations(inEnvironment, below)...)
		case expression.Item:
			sources = append(sources, t.locations(inItem, below)...)
		case expression.Context:
			sources = append(sources, slices.Concat(flow.Context(), below))
		case expression.Observed, expression.Desired:
			sources = append(sources, stateSources(below)...)
		}
	}
	return sources
}

// stateSources returns the locations of a field of the CEL variable observed or desired. See stateView for their shape.
func stateSources(path fieldpath.Path) []flow.Location {
	switch {
	case len(path) > 0 && path[0].Key == "composite":
		return resourceSources(flow.Composite(), path[1:])
	case len(path) > 1 && path[0].Key == "resources":
		return resourceSources(flow.Resources().Below(path[1]), path[2:])
	}
	return []flow.Location{flow.Composite(), flow.Resources(), flow.ConnectionDetails()}
}

func resourceSources(resource flow.Location, path fieldpath.Path) []flow.Location {
	switch {
	case len(path) == 0 || path[0].Wildcard:
		return []flow.Location{resource, flow.ConnectionDetails()}
	case path[0].Key == "resource":
		return []flow.Location{slices.Concat(resource, path[1:])}
	case path[0].Key == "ready":
		return nil
	}
	return []flow.Location{flow.ConnectionDetails()}
}

// findSecrets returns the locations that hold secrets, as far as this step can tell.
func (p *program) findSecrets() *flow.Set {
	g := p.flows()
	// A Secret may be embedded, or be composed by another step, so the path alone has to tell.
	for _, f := range g.Flows {
		for _, at := range append([]flow.Location{f.To}, f.From...) {
			if slices.ContainsFunc(at, func(s fieldpath.Segment) bool { return flow.IsSecretData(s.Key) }) {
				g.SecretData = append(g.SecretData, at)
			}
		}
	}
	return g.Secrets()
}
