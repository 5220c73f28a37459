package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
	v3 "github.com/function-versioned/function-versioned/versions/v3"
	v4 "github.com/function-versioned/function-versioned/versions/v4"
)

func versions() []dispatch.Version {
	return []dispatch.Version{v1.New(time.Minute), v2.New(time.Minute), v3.New(time.Minute), v4.New(time.Minute)}
}

func packed(tb testing.TB, req *fnv1.RunFunctionRequest) *fnv1.RunFunctionRequest {
	tb.Helper()
	b, err := proto.Marshal(req)
	out := &fnv1.RunFunctionRequest{}
	if err = errors.Join(err, wire.DecodeRequest(b, out)); err != nil {
		tb.Fatal(err)
	}
	return out
}

func TestNeitherPackingNorTracingChangesAnAnswer(t *testing.T) {
	for _, v := range versions() {
		for seed := range uint64(300) {
			req := versiontest.Random(seed)
			want := versiontest.Run(t, v, req)
			got, err := v.Function.(patchtrace.Tracer).RunTraced(t.Context(), packed(t, req), &patchtrace.Trace{})
			if err = errors.Join(err, wire.UnpackResponse(got)); err != nil || !proto.Equal(want, got) ||
				!proto.Equal(req, versiontest.Random(seed)) {
				t.Fatalf("%s, seed %d: got %v (%v), want %v", v.Name, seed, got, err, want)
			}
		}
	}
}

// Each of these values lives in the program, and is then written into.
const shared = `
xr: {spec: {id: %d, zones: [a, b]}}
input:
  resources:
  - name: db
    base: {apiVersion: v1, kind: Thing, spec: {list: [base], tags: {}}}
    forEach: {fromFieldPath: spec.zones}
    condition: xr.spec.id >= 0
    patches:
    - {type: FromValue, value: {inner: {}}, toFieldPath: spec.value}
    - {type: FromValue, value: a, toFieldPath: spec.mapped, transforms: [{type: map, map: {a: {inner: []}}}]}
    - {type: FromExpression, expression: "[xr.spec.id]", toFieldPath: spec.list, policy: {toFieldPath: AppendArray, onConflict: Keep}}
    - {type: FromExpression, expression: "{string(xr.spec.id): 1}", toFieldPath: spec.value.inner, policy: {toFieldPath: MergeObjects}}
    - {fromFieldPath: spec.id, toFieldPath: "spec.mapped.inner[0]"}
`

func TestConcurrentCallsShareAProgram(t *testing.T) {
	v := v2.New(time.Minute)
	var wg sync.WaitGroup
	for id := range 8 {
		c := versiontest.Parse(t, fmt.Sprintf(shared, id))
		c.Want = map[string]any{"db-b.spec": map[string]any{
			"list": []any{"base", float64(id)}, "tags": map[string]any{},
			"value":  map[string]any{"inner": map[string]any{fmt.Sprint(id): 1.0}},
			"mapped": map[string]any{"inner": []any{float64(id)}},
		}}
		req := packed(t, c.Request())
		wg.Go(func() {
			for range 25 {
				rsp, _ := v.Function.RunFunction(t.Context(), req)
				c.Check(t, rsp)
			}
		})
	}
	wg.Wait()
}

func TestACancelledCallStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if rsp, err := v2.New(time.Minute).Function.RunFunction(ctx, versiontest.Parse(t, looped(10, 10)).Request()); !errors.Is(err,
		context.Canceled) {
		t.Errorf("got %v and %v, want the context's error", rsp, err)
	}
}

func TestAnExpressionDecodesOnlyWhatItReads(t *testing.T) {
	allocations := func(fields int) float64 {
		c := versiontest.Parse(t, computed("observed.resources.other.resource.status.id"))
		status := map[string]any{"id": "a"}
		for i := range fields {
			status[fmt.Sprint("field", i)] = map[string]any{"a": "b"}
		}
		c.Observed = map[string]map[string]any{"other": {"status": status}}
		f, req := v2.New(time.Minute).Function.(wire.Function), packed(t, c.Request())
		return testing.AllocsPerRun(10, func() { _, _ = f.RunPacked(t.Context(), req) })
	}
	if few, many := allocations(1), allocations(2000); many > few+50 {
		t.Errorf("%v allocations beside one other field, and %v beside 2,000", few, many)
	}
}

func TestTrace(t *testing.T) {
	req := versiontest.Parse(t, `
observed: {login: {apiVersion: v1, kind: Secret, data: {pin: sesame}}}
input:
  resources:
  - {name: login, base: {apiVersion: v1, kind: Secret}, patches: [{type: ToEnvironmentFieldPath, fromFieldPath: data.pin, toFieldPath: pin}]}
  - name: db
    base: {apiVersion: v1, kind: Thing, size: 1}
    patches:
    - {type: FromValue, value: 2, toFieldPath: size}
    - {type: FromValue, value: 3, toFieldPath: size, policy: {onConflict: Keep}}
    - {fromFieldPath: spec.size, toFieldPath: size}
    - {type: FromEnvironmentFieldPath, fromFieldPath: pin}
    - {type: FromValue, value: none, toFieldPath: pin}
`).Request()
	trace := &patchtrace.Trace{}
	if _, err := v2.New(time.Minute).Function.(patchtrace.Tracer).RunTraced(t.Context(), req, trace); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range trace.Patches {
		got = append(got, fmt.Sprintf("%s %s %s %v over %v by %q: %s", e.Patch, e.Outcome, e.Field, e.Value, e.Previous, e.PreviousBy, e.Why))
	}
	want := []string{
		`resources[0].patches[0] Wrote pin sesame over <nil> by "": `,
		`resources[1].patches[0] Wrote size 2 over 1 by "": `,
		`resources[1].patches[1] Kept size 3 over 2 by "resources[1].patches[0]": onConflict is Keep`,
		`resources[1].patches[2] Skipped size <nil> over <nil> by "": spec.size is not set`,
		`resources[1].patches[3] Wrote pin sesame over <nil> by "": `,
		`resources[1].patches[4] Wrote pin none over sesame by "resources[1].patches[3]": `,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestCheckListsTheFieldsOfItems(t *testing.T) {
	input := versiontest.Parse(t, `input: {resources: [{name: a, forEach: {fromFieldPath: spec.zones, keyFieldPath: id},
  patches: [{type: FromItemFieldPath, fromFieldPath: value.cidr, toFieldPath: a}, {type: FromItemFieldPath, fromFieldPath: key, toFieldPath: a}]}]}`).Input
	var got []string
	for _, use := range v2.New(time.Minute).Function.(inputcheck.Checker).Check(input).Fields {
		got = append(got, use.Path.String())
	}
	if diff := cmp.Diff([]string{"spec.zones", "spec.zones[*].id", "spec.zones[*].cidr"}, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// checkAnswer requires a whole answer or a Fatal one, and the same each time.
func checkAnswer(t *testing.T, c versiontest.Case) {
	t.Helper()
	req := c.Request()
	for _, v := range versions() {
		rsp, again := versiontest.Run(t, v, req), versiontest.Run(t, v, req)
		if !proto.Equal(rsp, again) {
			t.Fatalf("%s answered %v, and then %v", v.Name, rsp, again)
		}
		if versiontest.Fatal(rsp) != "" && !proto.Equal(rsp.GetDesired(), req.GetDesired()) {
			t.Fatalf("%s is Fatal, yet changed the desired state: %v", v.Name, rsp)
		}
		if report := v.Function.(inputcheck.Checker).Check(c.Input); strings.HasPrefix(versiontest.Fatal(rsp), "invalid input") &&
			len(report.Errors) == 0 {
			t.Fatalf("%s refuses an input in which it finds no error: %v", v.Name, rsp)
		}
	}
}

func FuzzInput(f *testing.F) {
	seeds := []map[string]any{
		versiontest.Parse(f, fmt.Sprintf(shared, 1)).Input,
		versiontest.Parse(f, doubled(3, "{fromFieldPath: spec, include: {names: [app]}}")).Input,
	}
	seeds = append(seeds,
		versiontest.Parse(f, "input: {moved: [{from: a, to: db}], resources: [{"+thing+", condition: has(environment.spec)}]}").Input)
	for seed := range uint64(20) {
		seeds = append(seeds, versiontest.Random(seed).GetInput().AsMap())
	}
	for _, seed := range seeds {
		text, err := json.Marshal(seed)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	c := versiontest.Parse(f, `
xr: {spec: &spec {id: 1, s: a, "n": 1.5, zones: [a, b], l: [1, null], m: {a: {}}, crossplane: {}}}
environment: {spec: *spec}
observed: {a: {spec: *spec}, db-a: {}}
`)
	f.Fuzz(func(t *testing.T, text []byte) {
		if c.Input = nil; json.Unmarshal(text, &c.Input) == nil {
			checkAnswer(t, c)
		}
	})
}

func FuzzTransforms(f *testing.F) {
	f.Add([]byte(`[1.5, "a", null]`), "%5v %[1]q", ", ")
	f.Add([]byte(`"700m"`), "%s", "(0)+")
	f.Add([]byte(`{"a": 1e21}`), "%x%%", "")
	f.Fuzz(func(t *testing.T, text []byte, format, setting string) {
		type o = map[string]any
		var v any
		if json.Unmarshal(text, &v) != nil || strings.ContainsRune(format, 'p') { // In v1, %p prints an address.
			return
		}
		format, setting = strings.ToValidUTF8(format, "?"), strings.ToValidUTF8(setting, "?")
		for _, transform := range []o{
			{"type": "string", "string": o{"fmt": format}},
			{"type": "string", "string": o{"type": "Join", "join": o{"separator": setting}}},
			{"type": "string", "string": o{"type": "Regexp", "regexp": o{"match": setting, "group": len(format) % 3}}},
			{"type": "convert", "convert": o{"toType": "float64", "format": "quantity"}},
			{"type": "convert", "convert": o{"toType": "int"}},
			{"type": "math", "math": o{"type": "ClampMax", "clampMax": len(setting)}},
		} {
			patch := o{"fromFieldPath": "spec", "transforms": []any{transform}}
			checkAnswer(t, versiontest.Case{
				XR:    o{"spec": v},
				Input: o{"resources": []any{o{"name": "db", "base": o{"kind": "Thing"}, "patches": []any{patch}}}},
			})
		}
	})
}
