package versiontest

import (
	"slices"
)

// A layout is the templates and moves of one input, in a history of renames.
type layout struct {
	templates []namedTemplate
	moves     list
	anonymous bool
}

type namedTemplate struct {
	name, kind string
	id         int // It is written to the resource, so an answer shows which template got which key.
	isLoop     bool
}

// RenameHistory edits an input between reconciles. It renames templates with and without moved, turns them into loops and
// back, gives names to anonymous templates, and restores earlier inputs.
func RenameHistory(seed uint64) History {
	g := newGenerator(seed, 5)
	layouts := []layout{{
		templates: []namedTemplate{{name: "db", kind: "Database", id: 1}, {name: "net", kind: "Subnet", id: 2, isLoop: g.chance(35)}},
	}}
	layouts[0].anonymous = !layouts[0].templates[1].isLoop && g.chance(30)
	for range 3 + g.IntN(3) {
		next := g.editLayout(layouts[len(layouts)-1])
		if len(layouts) > 1 && g.chance(25) {
			next = pick(g, layouts...)
		}
		layouts = append(layouts, next)
	}
	h := History{g: g}
	hasLaterStep, hasEarlierStep := g.chance(20), g.chance(10)
	for _, l := range layouts {
		spec := object{}
		g.maybe(92, spec, "zones", list{"a", "b"}, list{"a", "b"}, list{"a", "b"}, list{"a", "b"}, list{"a"}, list{"b"}, list{})
		r := reconcile{xr: typed(object{"spec": spec}, "XApp", "x"), steps: []object{g.inputOf(l)}}
		if hasLaterStep {
			patch := object{"fromFieldPath": "metadata.name", "toFieldPath": "spec.later"}
			later := object{"name": l.templates[0].name, "patches": list{patch}}
			g.maybe(25, later, "base", typed(nil, "Later", ""))
			r.steps = append(r.steps, object{"resources": list{later}})
		}
		if hasEarlierStep {
			earlier := object{"name": pick(g, "other", "other", "db", "net-z"), "base": typed(nil, "Earlier", "")}
			r.steps = slices.Insert(r.steps, 0, object{"resources": list{earlier}})
		}
		h.reconciles = append(h.reconciles, r)
	}
	return h
}

func (g generator) editLayout(l layout) layout {
	l.templates, l.moves = slices.Clone(l.templates), slices.Clone(l.moves)
	if g.chance(45) {
		l.moves = nil
	}
	t := &l.templates[g.IntN(len(l.templates))]
	move := func(from, to string) { l.moves = append(l.moves, object{"from": from, "to": to}) }
	newName := pick(g, "db", "main", "primary", "store", "net", "net-old", "lan", "resource-0")
	switch edit := g.IntN(14); {
	case l.anonymous && edit < 6:
		l.anonymous = false
	case edit < 5 && t.isLoop && g.chance(60):
		move(t.name+"-a", newName+"-a")
		move(t.name+"-b", newName+"-b")
		t.name = newName
	case edit < 5:
		move(t.name, newName)
		t.name = newName
	case edit == 5:
		t.name = newName
	case edit < 8 && t.isLoop:
		move(t.name+"-a", newName)
		t.name, t.isLoop = newName, false
	case edit < 8 && !l.anonymous:
		move(t.name, t.name+"-a")
		t.isLoop = true
	case edit == 8:
		l.templates = append(l.templates, namedTemplate{name: newName, kind: pick(g, "Cache", "Subnet"), id: len(l.templates) + 1})
	case edit == 9 && len(l.templates) > 1:
		l.templates = l.templates[1:]
	case edit == 10:
		slices.Reverse(l.templates)
	case edit == 11:
		t.kind = "Other"
	}
	return l
}

func (g generator) inputOf(l layout) object {
	var templates list
	for _, t := range l.templates {
		template := object{
			"base":    typed(object{"spec": object{"template": t.id}}, t.kind, ""),
			"patches": list{object{"type": "ToCompositeFieldPath", "fromFieldPath": "status.id", "toFieldPath": "status." + t.kind}},
		}
		if !l.anonymous {
			template["name"] = t.name
		}
		if t.isLoop {
			template["forEach"] = object{"fromFieldPath": "spec.zones"}
			g.maybe(10, template, "condition", "false", "item.key != 'a'")
		}
		templates = append(templates, template)
	}
	input := object{"resources": templates}
	if len(l.moves) > 0 {
		input["moved"] = l.moves
	}
	return input
}
