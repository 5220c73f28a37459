package versiontest

import (
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

// Tame is like Random, but avoids everything that v2 changes: its formats fit
// their values, nothing that is merged is false or 0, no path meets null, and
// no template reads what a later one writes.
func Tame(seed uint64) *fnv1.RunFunctionRequest {
	g := newGenerator(seed, 2)
	c := Case{
		XR:          object{"spec": g.tameFields()},
		Environment: object{"spec": g.tameFields()},
		Observed:    map[string]map[string]any{},
		Details:     map[string]string{"password": "p", "empty": ""},
	}
	var templates list
	for i := range 1 + g.IntN(3) {
		name := fmt.Sprint("t", i)
		patches := g.some(0, 5, g.tamePatch)
		if g.chance(60) {
			c.Observed[name] = object{
				"spec": g.tameFields(), "status": object{"conditions": list{object{"type": "Ready", "status": pick(g, "True", "False")}}},
			}
		} else if g.chance(30) {
			patches = append(patches, object{"fromFieldPath": "spec.s", "policy": object{"fromFieldPath": "Required"}})
		}
		patches = append(patches,
			object{"type": "FromEnvironmentFieldPath", "fromFieldPath": fmt.Sprint("t", i-1), "toFieldPath": "spec.before"},
			object{"type": "ToEnvironmentFieldPath", "fromFieldPath": "spec.n", "toFieldPath": name})
		base := g.tameFields()
		base["r"] = list{object{"a": 1}, object{"b": 2}}
		templates = append(templates, object{
			"name": name, "base": typed(object{"spec": base}, "Thing", ""), "patches": patches,
			"connectionDetails": list{object{"name": name, "type": "FromFieldPath", "fromFieldPath": pick(g, "spec.s", "spec.n", "spec.m")}},
		})
	}
	c.Input = object{"resources": templates}
	return c.Request()
}

func (g generator) tameFields() object {
	o := object{}
	g.maybe(80, o, "s", "web", "eu-1", "")
	g.maybe(80, o, "n", 1, 20, 999, -3)
	g.maybe(80, o, "t", true)
	g.maybe(80, o, "l", list{"a", 1}, list{1, 2}, list{"b"})
	g.maybe(80, o, "m", object{"a": "x", "l": list{1}}, object{"a": "", "b": 2}, object{})
	return o
}

func (g generator) tamePatch() any {
	from := pick(g, "s", "s", "n", "n", "t", "l", "m")
	p := object{"type": pick(g, "FromCompositeFieldPath", "FromEnvironmentFieldPath", "ToCompositeFieldPath"), "fromFieldPath": "spec." + from}
	g.maybe(50, p, "policy", object{"toFieldPath": pick(g, "MergeObjects", "MergeObjectsAppendArrays", "ForceMergeObjects", "AppendArray")})
	suitable := map[string]list{
		"s": {
			stringTransform("Format", "fmt", "%s-%[1]q"), stringTransform("Convert", "convert", pick(g, "ToUpper", "ToBase64", "ToSha256")),
			object{"type": "map", "map": object{"web": 1, "eu-1": list{2}, "": "blank"}},
		},
		"n": {
			g.math(), stringTransform("Format", "fmt", "%vGi"), object{
				"type": "convert", "convert": object{"toType": pick(g, "int", "string", "bool")},
			},
		},
		"l": {stringTransform("Join", "join", object{"separator": ","})},
	}[from]
	if len(suitable) > 0 && g.chance(60) {
		p["transforms"], p["toFieldPath"], p["policy"] = list{pick(g, suitable...)}, pick(g, "spec.out", "spec.r[*].a", "spec.deep[2].er"),
			object{}
	}
	if p["type"] == "ToCompositeFieldPath" {
		p["toFieldPath"] = "status." + from
		if p["transforms"] != nil {
			p["toFieldPath"] = "status.out"
		}
	}
	return p
}
