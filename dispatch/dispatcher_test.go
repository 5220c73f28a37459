package dispatch_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

func TestNewRefuses(t *testing.T) {
	cases := map[string]struct {
		versions []dispatch.Version
		opts     []dispatch.Option
	}{
		"NoVersions":         {},
		"NoName":             {versions: []dispatch.Version{fake("")}},
		"NoFunction":         {versions: []dispatch.Version{{Name: "v1"}}},
		"RepeatedName":       {versions: []dispatch.Version{fake("v1"), fake("v1")}},
		"UnknownDefault":     {threeVersions(), []dispatch.Option{dispatch.WithDefault("v9")}},
		"UnknownPassthrough": {threeVersions(), []dispatch.Option{dispatch.WithPassthrough("old/v1", "v9")}},
	}
	for name, tc := range cases {
		if _, err := dispatch.New(tc.versions, tc.opts...); err == nil {
			t.Errorf("%s: want an error", name)
		}
	}
}

func call(t *testing.T, fn dispatch.Function, req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	t.Helper()
	return new(core).reconcile(t, fn, req)
}

// packed returns req as the server's codec gives it.
func packed(tb testing.TB, req *fnv1.RunFunctionRequest) *fnv1.RunFunctionRequest {
	tb.Helper()
	b, err := proto.Marshal(req)
	if err != nil {
		tb.Fatal(err)
	}
	req = &fnv1.RunFunctionRequest{}
	if err := wire.DecodeRequest(b, req); err != nil {
		tb.Fatal(err)
	}
	return req
}

func TestAllElsePassesThrough(t *testing.T) {
	answer := func(db string) *fnv1.RunFunctionResponse {
		rsp := &fnv1.RunFunctionResponse{
			Meta:       &fnv1.ResponseMeta{Tag: "tag", Ttl: durationpb.New(time.Second)},
			Desired:    state(map[string]string{"db": db}),
			Context:    object("from: version"),
			Output:     object("some: output"),
			Results:    []*fnv1.Result{{Severity: warning, Message: "its own"}},
			Conditions: []*fnv1.Condition{{Type: "Own", Reason: "Fine"}},
		}
		rsp.Desired.Composite = &fnv1.Resource{Resource: object("kind: App")}
		rsp.Desired.Resources["db"].Ready = fnv1.Ready_READY_TRUE
		rsp.ProtoReflect().SetUnknown([]byte{0xf8, 0x07, 1}) // A field from a later protocol.
		return rsp
	}
	const unrecorded = "{apiVersion: example.org/v1, kind: Thing, metadata: null}"
	question := func(input string) *fnv1.RunFunctionRequest {
		req := request(input, "metadata: {name: a}", on("v1"))
		req.Meta, req.Context, req.Desired = &fnv1.RequestMeta{Tag: "tag"}, object("from: earlier"),
			state(map[string]string{"earlier": "kind: Other"})
		req.Credentials = map[string]*fnv1.Credentials{"cloud": {}}
		req.RequiredResources = map[string]*fnv1.Resources{"declared": {Items: []*fnv1.Resource{{Resource: object("kind: Declared")}}}}
		return req
	}

	for name, input := range map[string]string{
		"Alone": "{kind: ConfigMap, logicVersion: v2, recordName: ''}",
		"Trial": "{kind: ConfigMap, logicVersion: v2, rollout: {from: v1}}",
	} {
		for form, req := range map[string]*fnv1.RunFunctionRequest{"Ordinary": question(input), "Packed": packed(t, question(input))} {
			t.Run(name+form, func(t *testing.T) {
				shared, sent := answer(unrecorded), proto.Clone(req)
				vandal := dispatch.FunctionFunc(func(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
					delete(req.GetContext().GetFields(), stepsKey)
					if diff := cmp.Diff(question("kind: ConfigMap"), req, protocmp.Transform()); diff != "" {
						t.Errorf("the version's request: -want +got:\n%s", diff)
					}
					clear(req.GetObserved().GetResources())
					clear(req.GetContext().GetFields())
					return shared, nil
				})
				got, err := bundle(t,
					[]dispatch.Version{{Name: "v1", Function: vandal}, {Name: "v2", Function: vandal}}).RunFunction(t.Context(), req)
				if err != nil || wire.UnpackResponse(got) != nil {
					t.Fatal(err)
				}
				got.Results, got.Conditions = got.GetResults()[:1], got.GetConditions()[:1]
				delete(got.GetContext().GetFields(), stepsKey)
				recorded := thingWith(editionKey, text(got.GetDesired().GetResources()["db"].GetResource(), "metadata", "annotations", editionKey))
				if diff := cmp.Diff(answer(recorded), got, protocmp.Transform()); diff != "" {
					t.Errorf("the answer: -want +got:\n%s", diff)
				}
				if !proto.Equal(sent, req) || !proto.Equal(answer(unrecorded), shared) {
					t.Error("the caller's request or the version's answer was changed")
				}
			})
		}
	}
}

func TestVersionFails(t *testing.T) {
	cases := map[string]func() (*fnv1.RunFunctionResponse, error){
		"Error":    func() (*fnv1.RunFunctionResponse, error) { return nil, errors.New("boom") },
		"NoAnswer": func() (*fnv1.RunFunctionResponse, error) { return nil, nil },
		"Panic":    func() (*fnv1.RunFunctionResponse, error) { panic("hunter2") },
	}
	for name, fail := range cases {
		t.Run(name, func(t *testing.T) {
			fn := dispatch.FunctionFunc(func(context.Context, *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) { return fail() })
			rsp := call(t, bundle(t, []dispatch.Version{{Name: "v1", Function: fn}}), request("logicVersion: v1", "", nil))
			expect(t, "The failure names the version.", outcome{Reason: "Input", Fatal: "logic version v1 failed"}, rsp)
			if strings.Contains(rsp.String(), "hunter2") {
				t.Errorf("a panic's value may be a secret: %v", rsp)
			}
		})
	}
}

func TestPanicOutsideAVersion(t *testing.T) {
	d := bundle(t, threeVersions(), dispatch.WithClock(nil))
	expect(t, "It fails the call, not the process.", outcome{Fatal: "panicked"}, call(t, d, request(toV2, "", nil)))
}

func TestRecord(t *testing.T) {
	stored := `{"edition":"` + editionOf("v2", "") + `","xr":"//","format":2}`
	for input, key := range map[string]string{"logicVersion: v2": editionKey, "{logicVersion: v2, recordName: net}": editionKey + ".net"} {
		req := request(input, "", nil)
		req.Desired = state(map[string]string{"earlier": "metadata: {annotations: {a: b}}"})
		got := map[string]map[string]any{}
		for key, r := range call(t, bundle(t, threeVersions()), req).GetDesired().GetResources() {
			got[key] = wire.Read(r.GetResource()).At("metadata", "annotations").DecodeObject()
		}
		if diff := cmp.Diff(map[string]map[string]any{"db": {key: stored}, "earlier": {key: stored, "a": "b"}}, got); diff != "" {
			t.Errorf("resources of earlier steps carry the record too, beside their own annotations: -want +got:\n%s", diff)
		}
	}

	req := request("logicVersion: v2", "", nil)
	req.Desired = state(map[string]string{"earlier": "metadata: {annotations: text}"})
	expect(t, "A resource that cannot carry the record is named.", outcome{Fatal: `"earlier"`}, call(t, bundle(t, threeVersions()), req))
}

// A picky version finds a mistake in every input.
type picky struct{ dispatch.Function }

func (picky) Check(map[string]any) inputcheck.Report {
	return inputcheck.Report{Errors: problem.List{{Message: "the version's own"}}}
}

func TestMistakesAreReportedTogether(t *testing.T) {
	d := bundle(t, []dispatch.Version{{Name: "v1", Function: picky{}}})
	got := outcomeOf(call(t, d, request("{logicVersion: v1, recordName: a/b, rollout: {from: v1, pause: true}}", "", nil))).Fatal
	for _, part := range []string{"recordName", `rollout.pause: unknown field; the nearest known one is "paused"`, "the version's own"} {
		if !strings.Contains(got, part) {
			t.Errorf("%q lacks %q", got, part)
		}
	}
}

func TestMetrics(t *testing.T) {
	d := bundle(t, []dispatch.Version{fake("v1"), fake("v2", fails)})
	for _, input := range []string{
		"logicVersion: v1", "logicVersion: v1", "logicVersion: v2", "logicVersion: v9",
		"{logicVersion: v2, rollout: {from: v1}}",
	} {
		call(t, d, request(input, "", on("v1")))
	}
	call(t, d, request("{logicVersion: v2, rollout: {from: v1, paused: true}}", "", on("retired")))

	got := gather(t, d)
	want := map[string]float64{
		"calls_total reason=Input version=v1":                                      2,
		"calls_total reason=Blocked version=v1":                                    1,
		"calls_total reason=Input version=v2":                                      1,
		"calls_total reason=Refused version=":                                      2,
		"fatal_results_total version=v1":                                           0,
		"fatal_results_total version=v2":                                           1,
		"rollout_calls_total composition= health=Healthy reason=Blocked wave=":     1,
		"regressed_calls_total composition= wave=":                                 0,
		"rollout_calls_total composition= health=Progressing reason=Refused wave=": 1,
		"fatal_results_total version=":                                             2,
		"call_duration_seconds version=v1":                                         3,
		"call_duration_seconds version=v2":                                         1,
		"call_duration_seconds version=":                                           2,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestConcurrentCallsShareARequest(t *testing.T) {
	d := bundle(t, threeVersions())
	req := packed(t, request("{logicVersion: v2, rollout: {from: v1, window: {fromFieldPaths: [spec], duration: 1h}}}",
		"spec: {timeOfDay: '12:00'}", on("v1")))
	req.Context = &structpb.Struct{}
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			rsp, _ := d.RunFunction(t.Context(), req)
			expect(t, "Every call gets the same answer.", moved("v2", "RolledOut"), rsp)
		})
	}
	calls.Wait()
}

// gather returns each series of the dispatcher's metrics, by its name and labels.
func gather(t *testing.T, d *dispatch.Dispatcher) map[string]float64 {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(d)
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]float64{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			series := []string{strings.TrimPrefix(family.GetName(), "function_versioned_")}
			for _, label := range m.GetLabel() {
				series = append(series, label.GetName()+"="+label.GetValue())
			}
			got[strings.Join(series, " ")] = m.GetCounter().GetValue() + float64(m.GetHistogram().GetSampleCount())
		}
	}
	return got
}
