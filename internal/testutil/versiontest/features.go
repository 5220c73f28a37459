package versiontest

import (
	"fmt"
	"maps"
)

// FeatureHistory runs one pipeline three times, and edits the XR in between. The pipeline uses what v2 adds to the input:
// conditions, loops, expressions, filters and nested patch sets.
func FeatureHistory(seed uint64) History {
	g := newGenerator(seed, 3)
	steps := []object{g.featureInput("a", "b", "c")}
	if g.chance(25) {
		steps = append(steps, g.featureInput(pick(g, "a", "d", "d", "a-x"), "e"))
	}
	h := History{g: g}
	xr, environment := g.featureXR(), object{"region": "eu", "zones": list{"x", "long-zone"}, "on": g.chance(70)}
	for range 3 {
		h.reconciles = append(h.reconciles, reconcile{xr: xr, environment: environment, steps: steps})
		metadata := xr["metadata"]
		xr = g.featureXR()
		xr["metadata"] = metadata
	}
	return h
}

func (g generator) featureXR() object {
	spec, metadata := g.tameFields(), object{"name": pick(g, "x", "y")}
	g.maybe(92, spec, "on", true, true, true, true, false, false, nil)
	g.maybe(88, spec, "zones", list{"x", "y"}, list{"y", "x"}, list{"x"}, list{2, 10, true, 1.5}, list{"a.b", "*", "0"}, list{},
		pick[any](g, nil, list{"x", "x"}, list{""}, "x", list{nil}, list{object{}}))
	g.maybe(88, spec, "users", list{object{"name": "y", "size": 1}, object{"name": "x"}}, list{object{"name": "x", "size": 2}},
		list{object{"name": 7, "size": 3}}, pick[any](g, list{}, list{object{"size": 1}}, list{"x"}, object{"x": 1}))
	g.maybe(88, spec, "disks", object{"x": object{"size": 1}, "y": object{"size": 2}}, object{"x": object{}}, object{"z": 5}, object{})
	g.maybe(60, spec, "crossplane", object{})
	g.maybe(20, spec, "claimRef", object{"name": "claim", "namespace": "team"})
	g.maybe(60, metadata, "namespace", "team", "other")
	g.maybe(70, metadata, "labels", object{"stage": "dev"}, object{"stage": "prod"},
		object{"crossplane.io/claim-name": "claim", "crossplane.io/claim-namespace": "team"})
	// A nested XR has the annotations that its parent put on it.
	g.maybe(15, metadata, "annotations", object{"versioned.fn.crossplane.io/template": "b", "versioned.fn.crossplane.io/loop": "a", "own": "1"})
	return object{"apiVersion": "example.org/v1", "kind": "XApp", "metadata": metadata, "spec": spec}
}

func (g generator) featureInput(names ...string) object {
	in, hasSets := object{}, g.chance(30)
	var templates list
	for _, name := range names[:1+g.IntN(len(names))] {
		t := g.featureTemplate(name, hasSets)
		templates = append(templates, t)
		if g.chance(15) {
			second := g.featureTemplate(name, false)
			delete(second, "base")
			templates = append(templates, second)
		}
	}
	in["resources"] = templates
	plainPatch := func() any { return g.featurePatch(false) }
	if hasSets {
		in["patchSets"] = list{
			object{
				"name": "outer", "patches": append(g.some(0, 1, plainPatch),
					g.limited(object{"type": "PatchSet", "patchSetName": "inner"}, false)),
			},
			object{"name": "inner", "patches": g.some(1, 2, plainPatch)},
		}
	}
	constant := func(to string) any {
		p := pick(g, object{"type": "FromValue", "value": "fixed"},
			object{"type": "FromExpression", "expression": pick(g, "xr.metadata.name", "xr.spec.s")})
		p["toFieldPath"] = to
		return g.limited(p, false)
	}
	g.maybe(20, in, "environment", object{"patches": list{constant(pick(g, "region", "shared"))}})
	g.maybe(20, in, "writeConnectionSecretToRef", object{"patches": list{constant("name"), constant("namespace")}})
	return in
}

func (g generator) featureTemplate(name string, hasSets bool) object {
	t := object{"name": name, "base": typed(object{"spec": object{"s": "base"}}, "Thing", "")}
	g.maybe(40, t, "forEach",
		object{"fromFieldPath": "spec.zones"}, object{"fromFieldPath": "spec.zones"}, object{"fromFieldPath": "spec.disks"},
		object{"fromFieldPath": "spec.users", "keyFieldPath": "name"},
		object{"expression": pick(g, "environment.zones", "xr.spec.zones", "lists.range(2)", "xr.spec.?disks", "environment.shared")},
		object{"expression": "xr.spec.users.filter(u, u.size > 0)", "keyFieldPath": "name"})
	inLoop := t["forEach"] != nil
	g.maybe(35, t, "condition", g.condition(inLoop))
	patches := g.some(1, 3, func() any { return g.featurePatch(inLoop) })
	if hasSets {
		patches = append(patches, g.limited(object{"type": "PatchSet", "patchSetName": pick(g, "outer", "inner")}, inLoop))
	}
	t["patches"] = patches
	detail := pick(g,
		object{"type": "FromConnectionSecretKey", "fromConnectionSecretKey": "password"},
		object{"type": "FromFieldPath", "fromFieldPath": pick(g, "status.id", "spec", "spec.none")},
		object{"type": "FromValue", "value": "7"})
	detail["name"] = name
	if inLoop && g.chance(70) {
		detail["name"] = name + "-$(key)"
	}
	g.maybe(50, detail, "transforms", list{stringTransform("Format", "fmt", "<%v>")}, list{stringTransform("Convert", "convert", "ToUpper")},
		list{object{"type": "match", "match": object{"patterns": list{object{"type": "regexp", "regexp": "", "result": object{"a": 1}}}}}},
		list{g.convert()})
	g.maybe(25, t, "connectionDetails", list{detail})
	g.maybe(10, t, "readinessChecks", list{object{"type": "NonEmpty", "fieldPath": "status.id"}}, list{object{"type": "None"}})
	if inLoop {
		g.maybe(10, t, "readinessChecks", list{object{"type": "NonEmpty", "fieldPath": "spec.by[$(key)]"}})
	}
	return t
}

func (g generator) condition(inLoop bool) string {
	switch {
	case inLoop && g.chance(40):
		return pick(g, "item.key != 'x'", "item.key == 'x' && xr.spec.on", "has(item.value.size)", "item.value.size > 1")
	case g.chance(3):
		return pick(g, "xr.spec.s", "1 / (xr.spec.n - 1) > 0", "null", "xr.spec.?on")
	}
	return pick(g, "xr.spec.on", "xr.spec.on", "xr.spec.on == true", "has(xr.spec.s)", "xr.spec.?n.orValue(0) > 1", "true", "false",
		"environment.on", "has(environment.shared)", "environment.shared != ''", "'a' in observed.resources",
		"observed.resources.a.resource.status.id != ''", "has(desired.resources) && 'a' in desired.resources")
}

func (g generator) featurePatch(inLoop bool) object {
	p := pick(g,
		object{"type": "FromValue", "value": g.value(1)},
		object{
			"type": "FromExpression",
			"expression": pick(g, "xr.spec.s + '-' + environment.region", "xr.spec.n * 2", "xr.spec.?m", "xr.spec.on",
				"environment.shared", "environment.?shared.orValue('none')", "observed.resources.a.resource.status.id",
				"string(observed.resources.a.connectionDetails.password)", "observed.resources.map(name, name)",
				"desired.resources.map(name, name)"),
		},
		object{"fromFieldPath": pick(g, "spec.s", "spec.n", "spec.m", "spec.l")},
		object{"type": "FromEnvironmentFieldPath", "fromFieldPath": pick(g, "shared", "shared", "second", "region")},
		object{
			"type": "ToEnvironmentFieldPath", "fromFieldPath": pick(g, "status.id", "spec.s"),
			"toFieldPath": pick(g, "shared", "shared", "second", "on"),
		},
		object{
			"type": "ToCompositeFieldPath", "fromFieldPath": "status.id",
			"toFieldPath": pick(g, "status.id", "status.id", "status.id", "spec.id"),
		},
		object{"type": "CombineFromEnvironment", "combine": object{
			"strategy": "string", "string": object{"fmt": "%v/%v"},
			"variables": list{object{"fromFieldPath": "region"}, object{"fromFieldPath": "shared"}},
		}})
	switch {
	case g.chance(5):
		p = object{"fromFieldPath": "metadata.annotations", "toFieldPath": "metadata.annotations"}
	case inLoop && g.chance(55):
		p = pick(g,
			object{"type": "FromItemFieldPath", "fromFieldPath": pick(g, "key", "value", "value.size")},
			object{"type": "FromItemFieldPath", "fromFieldPath": "key", "toFieldPath": pick(g, "spec.by[$(key)]", "spec.by.zone-$(key)")},
			object{"type": "FromExpression", "expression": pick(g, "item", "item.key + '!'", "item.value.size")},
			object{"fromFieldPath": "spec.disks[$(key)].size"},
			object{"type": "ToCompositeFieldPath", "fromFieldPath": "status.id", "toFieldPath": "status.ids[$(key)]"},
			object{"type": "ToEnvironmentFieldPath", "fromFieldPath": "status.id", "toFieldPath": "ids[$(key)]"})
	}
	if p["toFieldPath"] == nil {
		p["toFieldPath"] = fmt.Sprint("spec.out", g.IntN(3))
	}
	policy := object{}
	g.maybe(20, policy, "fromFieldPath", "Required")
	g.maybe(15, policy, "onConflict", "Keep", "Warn", "Fail")
	if len(policy) > 0 {
		p["policy"] = policy
	}
	g.maybe(8, p, "transforms", list{stringTransform("Format", "fmt", "%v!")})
	return g.limited(p, inLoop)
}

// limited sometimes adds a condition or a filter to a patch.
func (g generator) limited(patch object, inLoop bool) object {
	patch = maps.Clone(patch)
	g.maybe(20, patch, "condition", g.condition(inLoop))
	g.maybe(15, patch, "include", g.filter())
	g.maybe(15, patch, "exclude", g.filter())
	return patch
}

func (g generator) filter() object {
	names := object{"names": list{pick(g, "x", "y", "team/x", "other/y", "claim", "team/claim", "other/claim")}}
	selector := object{"selector": pick(g,
		object{"matchLabels": object{"stage": "dev"}},
		object{"matchExpressions": list{object{"key": "stage", "operator": pick(g, "In", "NotIn"), "values": list{"prod"}}}},
		object{"matchExpressions": list{object{"key": "stage", "operator": pick(g, "Exists", "DoesNotExist")}}})}
	return pick(g, names, names, selector, selector, object{"names": names["names"], "selector": selector["selector"]})
}
