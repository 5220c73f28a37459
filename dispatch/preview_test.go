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
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/decision"
)

// A tracer is a version whose trace names it and its input. v4 fails.
type tracer struct {
	dispatch.Function
	name string
}

var errBoom = errors.New("boom")

func (v tracer) RunTraced(ctx context.Context, req *fnv1.RunFunctionRequest, trace *patchtrace.Trace) (*fnv1.RunFunctionResponse, error) {
	trace.Patches = []patchtrace.Event{{Resource: v.name + text(req.GetInput(), "for")}}
	if v.name == "v4" {
		return nil, errBoom
	}
	return v.RunFunction(ctx, proto.CloneOf(req))
}

func TestPreview(t *testing.T) {
	const rollout = ", rollout: {from: v1, window: {timeOfDay: '02:00', duration: 1h}, inputs: {v2: {for: -old}}}}"
	night := time.Date(2027, time.January, 12, 2, 0, 0, 0, time.UTC)
	by := func(name string) []patchtrace.Event { return []patchtrace.Event{{Resource: name}} }
	all := []string{"v1", "v2", "v3"}
	cases := map[string]struct {
		target  string
		options decision.Options
		want    decision.Report
	}{
		"Waiting": {"v3", decision.Options{}, decision.Report{
			Version: "v1", Target: "v3", Rule: "Input", Reason: "AwaitingWindow", InRollout: true, NextWindow: night, Needs: all,
			Patches: by("v1"),
		}},
		"At": {"v3", decision.Options{At: night}, decision.Report{
			Version: "v3", Target: "v3", Rule: "Input", Reason: "RolledOut", InRollout: true, Needs: all, Patches: by("v3"),
		}},
		"Stay": {"v3", decision.Options{At: night, Stay: true}, decision.Report{
			Version: "v1", Target: "v3", Rule: "Input", Reason: "Paused", InRollout: true, Needs: all, Patches: by("v1"),
		}},
		"Blocked": {"v4", decision.Options{At: night}, decision.Report{
			Version: "v1", Target: "v4", Rule: "Input", Reason: "Blocked", InRollout: true, Needs: []string{"v1", "v2", "v4"}, Patches: by("v1"),
		}},
		"Forced": {"v9", decision.Options{Force: "v2"}, decision.Report{
			Version: "v2", Target: "v2", Rule: "Forced", Reason: "Forced", Needs: []string{"v1", "v2"},
			InputAt: fieldpath.At("rollout", "inputs", "v2"), Patches: by("v2-old"),
		}},
		"Failure": {"v3", decision.Options{Force: "v4"}, decision.Report{
			Version: "v4", Target: "v4", Rule: "Forced", Reason: "Forced", Needs: []string{"v1", "v2", "v4"}, Failure: errBoom,
		}},
	}
	var versions []dispatch.Version
	for _, name := range []string{"v1", "v2", "v3", "v4"} {
		versions = append(versions, dispatch.Version{Name: name, Function: tracer{fake(name).Function, name}})
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			tc.options.Trace = true
			rsp, got := bundle(t, versions).Preview(t.Context(), request("{logicVersion: "+tc.target+rollout, "", on("v1")), tc.options)
			tc.want.Present, tc.want.Message = "v1", condition(rsp).GetMessage()
			if diff := cmp.Diff(tc.want, got, cmpopts.EquateErrors()); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestPreviewDoesNotSteerABundleInsideABundle(t *testing.T) {
	inner := bundle(t, threeVersions(), dispatch.WithDefault("v1"))
	outer := bundle(t, []dispatch.Version{fake("v1"), {Name: "v2", Function: inner}})
	rsp, report := outer.Preview(t.Context(), request("logicVersion: v1", "", on("v1")), decision.Options{Force: "v2"})
	if got := outcomeOf(rsp); got.Ran != "v1" || got.Record != "v2" || report.Version != "v2" || report.Rule != decision.Forced {
		t.Errorf("want the outer bundle forced to v2, and the inner one on its own default: got %+v and %+v", got, report)
	}
}
