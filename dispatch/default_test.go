package dispatch_test

import (
	"cmp"
	"context"
	"fmt"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

// upgrade replaces the fleet's function with one whose default is a version. v2 differs from v1 only in spec.logic, and only if
// the input has the size "odd". XRs that have no record come from v1.
func (f *fleet) upgrade(newest string) {
	f.t.Helper()
	v1 := inputVersion("v1")
	v2 := dispatch.FunctionFunc(func(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		if text(req.GetInput(), "size") == "odd" {
			return inputVersion("v2").Function.RunFunction(ctx, req)
		}
		return v1.Function.RunFunction(ctx, req)
	})
	f.Function = bundle(f.t, []dispatch.Version{v1, {Name: "v2", Function: v2}},
		dispatch.WithClock(func() time.Time { return f.Now }), dispatch.WithDefault(newest), dispatch.WithOrigin("v1"))
	for _, x := range f.XRs {
		f.touch(x.Name)
	}
}

// set applies a pipeline of whole inputs.
func (f *fleet) set(inputs ...string) {
	f.t.Helper()
	var steps []simulated.Step
	for _, input := range inputs {
		s := object("{" + input + "}")
		steps = append(steps, simulated.Step{Name: cmp.Or(text(s, "step"), "main"), Input: wire.Without(s, "step")})
	}
	f.Apply(steps...)
	f.wait(time.Minute)
}

func (f *fleet) runs(name, version string) {
	f.t.Helper()
	if got := recordedVersion(f.xr(name).Resources["db"], editionKey); got != version {
		f.t.Errorf("%s runs %s, want %s", name, got, version)
	}
}

func onDefault(t *testing.T, input string) *fleet {
	t.Helper()
	f := &fleet{Cluster: newCluster(t), t: t}
	f.upgrade("v1")
	f.set(input)
	f.add("a")
	f.wait(time.Minute)
	return f
}

func TestANewerDefaultIsTakenOnlyIfNothingLiveChanges(t *testing.T) {
	for rollout, reasons := range map[string][2]string{"": {"Default ", "AwaitingChoice "}, ", rollout: {}": {"RolledOut Healthy", "AwaitingChoice Healthy"}} {
		for _, hasRecord := range []bool{true, false} {
			t.Run(fmt.Sprint(rollout, hasRecord), func(t *testing.T) {
				same, odd := onDefault(t, "size: even"+rollout), onDefault(t, "size: odd"+rollout)
				for _, f := range []*fleet{same, odd} {
					if !hasRecord {
						eraseRecords(f.xr("a"))
						clear(f.xr("a").Conditions)
					}
					f.upgrade("v2")
				}
				same.want("a", "even "+reasons[0])
				same.runs("a", "v2")
				odd.want("a", "odd "+reasons[1])
				odd.runs("a", "v1")
				odd.says("a", warning, `spec.logic of resource "db"`, "diff --to v2")

				odd.add("new")
				odd.wait(time.Minute)
				odd.runs("new", "v2")
			})
		}
	}
}

func TestAnXRThatAwaitsAChoiceStillGetsEdits(t *testing.T) {
	f := onDefault(t, "size: odd")
	f.upgrade("v2")
	f.set("size: odd, keys: db disk log")
	if f.runs("a", "v1"); f.xr("a").Resources["log"] == nil {
		t.Error("the edit did not arrive")
	}
	f.set("size: odd, keys: db disk log, logicVersion: v2")
	f.runs("a", "v2")
}

func TestAGateComparesOnlyInputsWhereNoVersionIsNamed(t *testing.T) {
	rollout := ", rollout: {" + gated + "}"
	f := onDefault(t, "size: odd"+rollout)
	f.upgrade("v2")
	f.add("dev")
	f.wait(time.Minute)
	f.set("size: odd, keys: db disk log" + rollout)
	f.want("a", "odd AwaitingHealth Healthy")
	f.wait(2 * time.Hour)
	f.want("a", "odd AwaitingChoice Healthy")
	if f.runs("a", "v1"); f.xr("a").Resources["log"] == nil {
		t.Error("the edit did not pass the gate")
	}
}
