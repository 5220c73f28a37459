// Package versiontest makes requests for tests: random ones from a seed, and ones
// that are written in YAML. Only tests import it.
package versiontest

import (
	"math/rand/v2"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
)

type (
	object = map[string]any
	list   = []any
)

// A generator makes random requests, and favours the edge cases of the input language. Its requests are small, so that
// most of them get an answer that is not Fatal.
type generator struct{ *rand.Rand }

// newGenerator gives each kind of request its own stream of random numbers.
func newGenerator(seed, stream uint64) generator {
	return generator{rand.New(rand.NewPCG(seed, stream))} //nolint:gosec // The same seed must give the same numbers.
}

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) chance(percent int) bool { return g.IntN(100) < percent }

// maybe sets a field some of the time.
func (g generator) maybe(percent int, o object, key string, choices ...any) {
	if g.chance(percent) {
		o[key] = pick(g, choices...)
	}
}

func (g generator) some(least, most int, one func() any) list {
	items := list{}
	for range least + g.IntN(most-least+1) {
		items = append(items, one())
	}
	return items
}

// Struct converts an object that holds only JSON values.
func Struct(o map[string]any) *structpb.Struct {
	s, err := structpb.NewStruct(o)
	if err != nil {
		panic(err)
	}
	return s
}

// Random returns a request in function-patch-and-transform's input language.
// The same seed gives the same request.
func Random(seed uint64) *fnv1.RunFunctionRequest {
	g := newGenerator(seed, 1)
	req := &fnv1.RunFunctionRequest{
		Meta:     &fnv1.RequestMeta{Tag: "specimen"},
		Observed: &fnv1.State{Composite: &fnv1.Resource{Resource: Struct(g.xr())}, Resources: map[string]*fnv1.Resource{}},
		Desired:  &fnv1.State{Resources: map[string]*fnv1.Resource{}},
	}
	ready := func() fnv1.Ready { return fnv1.Ready(g.Int32N(3)) }
	var earlier []string
	for _, name := range []string{"a", "b", "x-connection-secret"} {
		if g.chance(65) {
			req.Observed.Resources[name] = &fnv1.Resource{
				Resource:          Struct(g.observed(name)),
				ConnectionDetails: map[string][]byte{"password": {0xff, 'p'}, "empty": {}},
			}
		}
		if g.chance(25) {
			earlier = append(earlier, name)
			req.Desired.Resources[name] = &fnv1.Resource{
				Resource: Struct(g.base()), Ready: ready(), ConnectionDetails: map[string][]byte{"k": {1}},
			}
		}
	}
	if g.chance(30) {
		req.Desired.Composite = &fnv1.Resource{Resource: Struct(object{"spec": g.fields()}), Ready: ready()}
		if g.chance(30) {
			req.Desired.Composite.ConnectionDetails = map[string][]byte{"earlier": {1}, "one": {2}}
		}
	}
	if g.chance(80) {
		req.Context = Struct(object{"apiextensions.crossplane.io/environment": g.environment(), "other": g.value(1)})
	}
	req.Input = Struct(g.input(earlier))
	return req
}

func (g generator) number() any {
	return pick[any](g, 0, 1, 1, 2, 3, -3, 20, 443, 1.5, -2.9, 10.5, 0.000001, 1e6, 123456789012, 1e18, 1234567890123456789, 1e19, 1e21)
}

func (g generator) text() any {
	return pick[any](g, "", "a", "a", "web", "Web-1", "eu-1", "1", "007", "1.5", "-4", "true", "T", "700m", "1Gi", "1e3", "Inf",
		"d2Vi", "/w==", `{"a":1,"l":[2.5]}`, `[1,"a"]`, "null", "a.b.c", "é<&>", "%s", "4611686018427387904")
}

func (g generator) value(depth int) any {
	switch kind := g.IntN(6 + 4*min(depth, 1)); kind {
	case 0, 1:
		return g.text()
	case 2, 3:
		return g.number()
	case 4:
		return g.chance(50)
	case 5:
		return pick[any](g, nil, "", 0, false)
	case 6, 7:
		return g.list(depth - 1)
	default:
		return g.object(depth - 1)
	}
}

func (g generator) list(depth int) list {
	return g.some(0, 3, func() any { return pick(g, g.value(depth), 1, "a") })
}

func (g generator) object(depth int) object {
	o := object{}
	for range g.IntN(4) {
		o[pick(g, "a", "a", "a", "b", "b", "l", "l", "0", "x.y", pick(g, "'a'", "a[0]", "c"))] = g.value(depth)
	}
	return o
}

// fields has a key for each type of value, so that a patch can aim at one.
func (g generator) fields() object {
	o := object{}
	g.maybe(90, o, "s", g.text())
	g.maybe(90, o, "n", g.number())
	g.maybe(90, o, "t", true, false)
	g.maybe(90, o, "l", g.list(1))
	g.maybe(90, o, "m", g.object(2))
	g.maybe(90, o, "r", g.some(0, 3, func() any { return pick[any](g, object{"a": g.value(0)}, object{"a": g.list(0)}, g.object(1), nil) }))
	g.maybe(90, o, "v", g.value(2))
	g.maybe(90, o, "z", nil)
	return o
}

func (g generator) xr() object {
	spec, metadata := g.fields(), object{"name": "x"}
	g.maybe(50, spec, "crossplane", object{}, object{}, nil)
	g.maybe(15, spec, "writeConnectionSecretToRef", object{"name": "own"}, object{"name": "own", "namespace": "its"}, object{},
		object{"name": 1}, "text", nil)
	g.maybe(60, metadata, "namespace", "team")
	return object{"apiVersion": "example.org/v1", "kind": "XApp", "metadata": metadata, "spec": spec}
}

func (g generator) environment() any {
	if g.chance(2) {
		return g.value(0)
	}
	o := object{"spec": g.fields()}
	if g.chance(50) {
		o["apiVersion"], o["kind"] = "internal.crossplane.io/v1alpha1", "Environment"
	}
	g.maybe(2, o, "kind", "Other", "", 1)
	g.maybe(2, o, "apiVersion", "v1", "a/b/c", "/")
	return o
}

func (g generator) base() object {
	o := object{"apiVersion": "example.org/v1", "kind": "Thing"}
	g.maybe(85, o, "spec", g.fields())
	g.maybe(25, o, "metadata", object{"name": "fixed", "namespace": "fixed"}, object{"annotations": object{}}, object{}, nil)
	return o
}

func (g generator) observed(name string) object {
	o := object{"apiVersion": "example.org/v1", "kind": "Thing", "spec": g.fields()}
	g.maybe(95, o, "metadata", object{"name": name + "-1"}, object{"name": name + "-1", "namespace": "team"})
	condition := func() any {
		c := object{"type": pick(g, "Ready", "Ready", "Synced"), "status": pick(g, "True", "True", "False")}
		g.maybe(40, c, "lastTransitionTime", "2026-03-04T05:06:07Z", "2026-03-04T05:06:07.5+01:00", nil)
		g.maybe(6, c, pick(g, "lastTransitionTime", "reason", "message", "observedGeneration", "status", "Type"), g.value(1))
		return c
	}
	g.maybe(85, o, "status", object{"conditions": g.some(0, 3, condition)})
	g.maybe(5, o, "status", object{"conditions": g.value(1)}, object{"observedGeneration": "x"}, g.value(1))
	return o
}
