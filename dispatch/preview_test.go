package dispatch_test

import (
	"context"
	"errors"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/decision"
)

// A tracer is a version whose trace names it. v4 fails.
type tracer struct {
	dispatch.Function
	name string
}

var errBoom = errors.New("boom")

func (v tracer) RunTraced(ctx context.Context, req *fnv1.RunFunctionRequest, trace *patchtrace.Trace) (*fnv1.RunFunctionResponse, error) {
	trace.Patches = []patchtrace.Event{{Resource: v.name}}
	if v.name == "v4" {
		return nil, errBoom
	}
	return v.RunFunction(ctx, proto.CloneOf(req))
}

func TestPreview(t *testing.T) {
	const rollout = ", rollout: {from: v1, window: {timeOfDay: '02:00', duration: 1h}}}"
	night := time.Date(2027, time.January, 12, 2, 0, 0, 0, time.UTC)
	type summary struct {
		Ran, Target, Rule, Reason, Traced string
		Next                              time.Time
		Failure                           error
	}
	cases := map[string]struct {
		target  string
		options decision.Options
		want    summary
	}{
		"Now":        {"v3", decision.Options{}, summary{"v1", "v3", "Input", "AwaitingWindow", "v1", night, nil}},
		"AtNight":    {"v3", decision.Options{At: night}, summary{"v3", "v3", "Input", "RolledOut", "v3", time.Time{}, nil}},
		"Take":       {"v3", decision.Options{Take: true}, summary{"v3", "v3", "Input", "RolledOut", "v3", time.Time{}, nil}},
		"Stay":       {"v3", decision.Options{At: night, Stay: true}, summary{"v1", "v3", "Input", "Paused", "v1", time.Time{}, nil}},
		"Blocked":    {"v4", decision.Options{At: night}, summary{"v1", "v4", "Input", "Blocked", "v1", time.Time{}, nil}},
		"Force":      {"v3", decision.Options{Force: "v2"}, summary{"v2", "v2", "Forced", "Forced", "v2", time.Time{}, nil}},
		"ForceFails": {"v3", decision.Options{Force: "v4"}, summary{"v4", "v4", "Forced", "Forced", "", time.Time{}, errBoom}},
	}
	var versions []dispatch.Version
	for _, name := range []string{"v1", "v2", "v3", "v4"} {
		versions = append(versions, dispatch.Version{Name: name, Function: tracer{fake(name).Function, name}})
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			tc.options.Trace = true
			_, r := bundle(t, versions).Preview(t.Context(), request("{logicVersion: "+tc.target+rollout, "", on("v1")), tc.options)
			got := summary{r.Ran.Version(), r.Target.Version(), string(r.Rule), r.Reason, "", r.Wait.Next, r.Failure}
			for _, event := range r.Patches {
				got.Traced += event.Resource
			}
			if diff := cmp.Diff(tc.want, got, cmpopts.EquateErrors()); diff != "" || r.Present.Version() != "v1" {
				t.Errorf("it ran %s before; -want +got:\n%s", r.Present, diff)
			}
		})
	}
}

func TestPreviewDoesNotSteerABundleInsideABundle(t *testing.T) {
	inner := bundle(t, threeVersions(), dispatch.WithDefault("v1"))
	outer := bundle(t, []dispatch.Version{fake("v1"), {Name: "v2", Function: inner}})
	rsp, report := outer.Preview(t.Context(), request("logicVersion: v1", "", on("v1")), decision.Options{Force: "v2"})
	if got := outcomeOf(rsp); got.Ran != "v1" || got.Record != "v2" || report.Ran.Version() != "v2" || report.Rule != decision.Forced {
		t.Errorf("want the outer bundle forced to v2, and the inner one on its own default: got %+v and %+v", got, report)
	}
}
