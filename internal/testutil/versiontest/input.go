package versiontest

import "slices"

func (g generator) input(earlier []string) object {
	in := object{"apiVersion": "pt.fn.crossplane.io/v1beta1", "kind": "Resources"}
	templatePatch := func() any {
		return g.patch("", "FromCompositeFieldPath", "ToCompositeFieldPath", "FromEnvironmentFieldPath", "ToEnvironmentFieldPath",
			"CombineFromComposite", "CombineToComposite", "CombineFromEnvironment", "CombineToEnvironment")
	}
	hasSets := g.chance(20)
	if hasSets {
		in["patchSets"] = g.some(1, 2, func() any { return object{"name": "set", "patches": g.some(0, 2, templatePatch)} })
	}
	in["resources"] = g.some(1, 2, func() any {
		name := pick(g, "a", "a", "a", "a", "b", "b", "b", "b", "x-connection-secret")
		t := object{"name": name, "patches": g.some(0, 2, templatePatch)}
		if !slices.Contains(earlier, name) || g.chance(30) {
			t["base"] = g.base()
		}
		earlier = append(earlier, name)
		if hasSets {
			t["patches"] = append(g.some(0, 1, templatePatch), object{"type": "PatchSet", "patchSetName": "set"})
		}
		g.maybe(40, t, "readinessChecks", g.some(0, 2, g.readinessCheck))
		g.maybe(45, t, "connectionDetails", g.some(1, 2, g.connectionDetail))
		return t
	})
	g.maybe(25, in, "environment", object{"patches": g.some(0, 2, func() any {
		return g.patch("", "FromCompositeFieldPath", "ToCompositeFieldPath", "FromEnvironmentFieldPath", "ToEnvironmentFieldPath",
			"CombineFromComposite", "CombineToComposite")
	})})
	g.maybe(40, in, "writeConnectionSecretToRef", g.secretReference())
	g.maybe(15, in, "ttl", "5m", "0s", "90s", "1.5h", "-1s", "")
	g.maybe(1, in, pick(g, "ttl", "resources", "metadata", "unknown", "patchSets"), g.value(1))
	return in
}

func (g generator) secretReference() object {
	ref := object{}
	g.maybe(40, ref, "name", "stated")
	g.maybe(40, ref, "namespace", "stated")
	ref["patches"] = g.some(0, 2, func() any {
		p := g.patch("", "", "FromCompositeFieldPath", "FromCompositeFieldPath", "CombineFromComposite")
		g.maybe(90, p, "toFieldPath", "name", "name", "namespace", pick(g, "name.a", "[*]", "kind"))
		g.maybe(2, p, "type", "ToCompositeFieldPath", "Unknown")
		return p
	})
	return ref
}

func (g generator) path() string {
	if g.chance(12) {
		return pick(g, "spec.l[0]", "spec.l[2]", "spec.l[1].a", "spec.m.a", "spec.m.l", "spec.m[x.y]", "spec.m['0']", "spec.r[0].a",
			"spec.z.a", "spec.z[0]", "spec.v.a", "spec.v[1]", "spec.none.a", "spec.none[1][0]", "spec", "metadata.name")
	}
	if g.chance(1) {
		return pick(g, "", "spec..a", "[0]", "spec.l[1025]", "kind", "apiVersion", "metadata")
	}
	return "spec." + pick(g, "s", "n", "t", "l", "m", "r", "v", "z", "none")
}

func (g generator) patch(types ...string) object {
	kind := pick(g, types...)
	p := object{}
	if kind != "" {
		p["type"] = kind
	}
	from := g.path()
	if len(kind) > 0 && kind[0] == 'C' {
		variables := g.some(1, 2, func() any { return object{"fromFieldPath": g.path()} })
		format := pick(g, "%s-%s", "%v/%v", "%d", "%s", "%[2]v%[1]v", "%*d")
		p["combine"] = object{"strategy": "string", "variables": variables, "string": object{"fmt": format}}
		p["toFieldPath"], from = "spec.out", "spec.s"
	} else {
		p["fromFieldPath"] = from
	}
	g.maybe(55, p, "toFieldPath", g.path(), "spec.out", from)
	g.maybe(10, p, "toFieldPath", "spec.r[*].a", "spec.r[*].a", "spec.l[*]", "spec.m[*]",
		pick(g, "spec.r[*].a[*]", "spec.z[*]", "spec.r[*].*", "spec.r[*][0]"))
	g.maybe(50, p, "transforms", g.transforms(from))
	if g.chance(10) {
		// Lists and objects that no request held, aimed at fields that have some.
		p["transforms"], p["toFieldPath"] = g.structureTransforms(), pick(g, "spec.l", "spec.m", "spec.v")
	}

	policy := object{}
	g.maybe(25, policy, "fromFieldPath", "Required", "Required", "Optional")
	g.maybe(45, policy, "toFieldPath", "Replace", "MergeObjects", "MergeObjectsAppendArrays", "ForceMergeObjects",
		"ForceMergeObjectsAppendArrays", "MergeObject", "AppendArray")
	g.maybe(2, policy, pick(g, "fromFieldPath", "toFieldPath"), "", "Unknown")
	g.maybe(90, p, "policy", policy)
	return p
}

func (g generator) readinessCheck() any {
	c := object{
		"type": pick(g, "None", "NonEmpty", "MatchString", "MatchInteger", "MatchTrue", "MatchFalse", "MatchCondition", "MatchCondition"),
	}
	g.maybe(99, c, "fieldPath", g.path())
	g.maybe(99, c, "matchString", g.text())
	g.maybe(99, c, "matchInteger", 0, 1, 20)
	c["matchCondition"] = object{"type": pick(g, "Ready", "Synced", "Other"), "status": pick(g, "True", "False", "Unknown")}
	return c
}

func (g generator) connectionDetail() any {
	d := object{"name": pick(g, "one", "two"), "type": pick(g, "FromValue", "FromFieldPath", "FromFieldPath", "FromConnectionSecretKey")}
	g.maybe(99, d, "value", g.text())
	g.maybe(99, d, "fromFieldPath", g.path())
	g.maybe(99, d, "fromConnectionSecretKey", "password", "empty", "none")
	return d
}
