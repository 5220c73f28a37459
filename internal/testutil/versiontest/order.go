package versiontest

// OrderHistory runs one pipeline five times, so that a chain of dependencies has time to be created. The pipeline uses what v3
// adds to the input, and meets the behaviours that v3 changes.
func OrderHistory(seed uint64) History {
	g := newGenerator(seed, 7)
	steps := []object{g.orderedInput()}
	anonymous := object{"resources": list{object{"base": typed(nil, pick(g, "Thing", "Other"), "")}}}
	h := History{g: g}
	switch {
	case g.chance(10):
		h.reconciles = append(h.reconciles, reconcile{xr: typed(nil, "XApp", "x"), steps: []object{anonymous}})
		steps = append(steps, anonymous)
	case g.chance(12): // v2 accepts this input, but its items are all one object.
		loop := object{"name": "a", "base": typed(nil, "Thing", "shared"), "forEach": object{"fromFieldPath": "spec.zones"}}
		steps = []object{{"resources": list{loop}}}
	case g.chance(20):
		steps = append(steps, object{"resources": list{object{"name": pick(g, "a", "b", "c"), "patches": g.some(1, 2, g.orderedPatch)}}})
	}
	for range 5 {
		spec := object{"crossplane": object{}, "tags": object{"b": "1", "a": "2"}, "n": pick[any](g, 2, 2.5), "none": list{}}
		g.maybe(90, spec, "on", true, true, true, false)
		g.maybe(95, spec, "zones", list{"y", "x"}, list{"y", "x"}, list{"x"}, list{})
		g.maybe(70, spec, "size", "small")
		h.reconciles = append(h.reconciles, reconcile{xr: typed(object{"spec": spec}, "XApp", "x"), steps: steps})
	}
	return h
}

func (g generator) orderedInput() object {
	names := []string{"a", "b", "c", "d"}
	var templates list
	for _, i := range g.Perm(len(names)) {
		t := object{
			"name": names[i], "base": typed(object{"spec": object{"list": list{}}}, "Thing", ""), "patches": g.some(0, 2, g.orderedPatch),
		}
		if i > 0 && g.chance(75) {
			t["dependsOn"] = g.some(1, 2, func() any { return pick(g, names[:i]...) })
		}
		g.maybe(2, t, "dependsOn", list{"d"}, list{"e"}, list{})
		g.maybe(6, t, "base", typed(nil, "Thing", "shared"))
		g.maybe(25, t, "forEach", object{"fromFieldPath": "spec.zones"})
		g.maybe(20, t, "condition", "xr.spec.on", "xr.spec.on", "xr.spec.?size.hasValue()", "observed.resources.a.ready == 'READY_TRUE'")
		g.maybe(2, t, "condition", "xr.spec.?size == null")
		g.maybe(20, t, "readinessChecks", list{object{"type": "None"}}, list{object{"type": "NonEmpty", "fieldPath": "status.id"}})
		g.maybe(25, t, "connectionDetails", list{object{"name": names[i], "fromFieldPath": "status.id"}})
		if templates = append(templates, t); t["forEach"] == nil && g.chance(20) {
			templates = append(templates, object{"name": names[i], "patches": g.some(1, 1, g.orderedPatch)})
		}
	}
	return object{"resources": templates}
}

func (g generator) orderedPatch() any {
	appends := object{"toFieldPath": "Append", "fromFieldPath": pick(g, "Optional", "Optional", "Required")}
	expression := pick(g, "xr.spec.n * 1.5", "1 + xr.spec.n / 2", "xr.spec.tags.merge({'a': 0, 'c': 3}).map(k, k)",
		"xr.spec.zones.transformMapEntry(i, z, {z: i})", "xr.spec.tags.transformMap(k, v, k + v).transformList(k, v, v)",
		"observed.resources.transformMap(name, r, r.ready)")
	return pick(g,
		object{"type": "ToCompositeFieldPath", "fromFieldPath": "status.id", "toFieldPath": "status.ids", "policy": appends},
		object{"fromFieldPath": pick(g, "spec.size", "spec.zones"), "toFieldPath": "spec.list", "policy": appends},
		object{"fromFieldPath": "spec.none", "toFieldPath": "spec.list", "policy": object{"toFieldPath": "ForceMergeObjectsAppendArrays"}},
		object{"fromFieldPath": "spec.size", "policy": object{"fromFieldPath": "Required"}},
		object{"type": "FromExpression", "expression": expression, "toFieldPath": "spec.out"},
		object{"type": "FromExpression", "expression": expression, "toFieldPath": "spec.out"})
}
