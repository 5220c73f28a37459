package dispatch_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

// withProof returns a fleet whose canary has proven the size "2", and is soaking "3". The window of prod is about to open.
func withProof(t *testing.T, rest string) *fleet {
	t.Helper()
	f := newFleet(t, "waves: ["+canaries+", {name: rest, after: {wave: canary, healthyFor: 8h}"+rest+"}], "+nightly, "dev", "prod")
	f.edit(`size: "2"`)
	f.wait(12 * time.Hour)
	f.edit(`size: "3"`)
	return f
}

func TestWhichProvenEditionAnXRTakes(t *testing.T) {
	const takes, waits = "2 AwaitingHealth Healthy", "1 AwaitingHealth Healthy"
	revisionOfTwo := func(f *fleet) string {
		return record.Decode(f.xr("dev").Conditions["RolloutRecord"].Message).Earlier[0].Revision
	}
	for name, tc := range map[string]struct {
		change func(f *fleet)
		want   string
	}{
		"TheNewestProven": {func(*fleet) {}, takes},
		"AfterAnOutage":   {func(f *fleet) { clear(f.xr("dev").Conditions); f.touch("dev") }, takes},
		"AfterManyEdits": {func(f *fleet) {
			for size := range 20 {
				f.edit(fmt.Sprintf(`size: "x%d"`, size))
			}
		}, takes},
		"WithANewCanary":    {func(f *fleet) { f.add("dev-2") }, takes},
		"WhileACanaryIsIll": {func(f *fleet) { f.edit("size: bad") }, waits},
		"AlsoWithNoHalt":    {func(f *fleet) { f.rollout += ", maxUnhealthy: 5"; f.edit("size: bad") }, waits},
		"NotIfWithdrawn": {func(f *fleet) {
			f.rollout += ", withdrawn: [" + editionOf("v1", `size: "2"`) + "]"
			f.edit(`size: "3"`)
		}, waits},
		"NotAfterARevert": {func(f *fleet) { f.edit(`size: "1"`); f.edit(`size: "4"`) }, waits},
		"NotIfItsGone":    {func(f *fleet) { delete(f.Revisions, revisionOfTwo(f)) }, waits},
		"NotAnothersRevision": {func(f *fleet) {
			f.SetOnRevision(revisionOfTwo(f), "admin", "metadata", "labels", "crossplane.io/composition-name")
		}, waits},
		"NotAnotherVersion": {func(f *fleet) {
			editRecords(f.xr("dev"), func(r map[string]any) {
				r["earlier"].([]any)[0].(map[string]any)["edition"] = editionOf("v2", `size: "2"`)
			})
			f.touch("dev")
		}, waits},
	} {
		t.Run(name, func(t *testing.T) {
			f := withProof(t, "")
			tc.change(f)
			f.wait(150 * time.Minute)
			f.want("prod", tc.want)
		})
	}
}

func TestAnEditionThatACanaryLeftIllIsNotProven(t *testing.T) {
	f := newFleet(t, "maxUnhealthy: 5, waves: ["+canaries+", {name: rest, after: {wave: canary, healthyFor: 8h}}], "+nightly, "dev", "prod")
	f.edit(`size: "2"`)
	f.wait(12 * time.Hour)
	f.Rejects = func(r wire.Value) bool { return r.At("spec", "size").Is("2") }
	f.touch("dev")
	f.edit(`size: "3"`)
	f.wait(150 * time.Minute)
	f.want("prod", "1 AwaitingHealth Healthy")
}

func TestAnXRTakesNoOlderProofWhileACanaryTakesARevision(t *testing.T) {
	f := newFleet(t, gated+", exclude: {names: [prod]}", "dev", "prod")
	for _, size := range []string{`size: "2"`, `size: "3"`} {
		f.edit(size)
		f.wait(2 * time.Hour)
	}
	f.rollout = gated
	f.apply(`size: "4"`)
	// While the canary's first call is under way, Crossplane shows it as not Synced.
	function := f.Function
	f.Function = dispatch.FunctionFunc(func(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		f.Function = function
		if err := f.Reconcile(ctx, f.xr("prod")); err != nil {
			return nil, err
		}
		return function.RunFunction(ctx, req)
	})
	if err := f.Reconcile(t.Context(), f.xr("dev")); err != nil {
		t.Fatal(err)
	}
	f.want("prod", "1 AwaitingHealth Healthy")
	f.wait(2 * time.Minute)
	f.want("prod", "3 AwaitingHealth Healthy")
}

func TestANewXRStartsOnTheProvenEditionWithinCrossplanesRounds(t *testing.T) {
	for release, core := range simulated.Cores() {
		t.Run(release, func(t *testing.T) {
			f := newFleet(t, gated, "dev")
			f.edit(`size: "2", needs: one`)
			f.wait(2 * time.Hour)
			f.edit("size: bad, needs: two")
			f.add("prod").Core = core
			f.wait(time.Minute)
			f.want("prod", "2 AwaitingHealth Healthy")
		})
	}
}

func TestAWaveTakesOnlyWhatIsApproved(t *testing.T) {
	f := withProof(t, ", approved: none")
	f.wait(150 * time.Minute)
	f.want("prod", "1 AwaitingApproval Healthy")
	f.rollout = strings.Replace(f.rollout, "none", editionOf("v1", `size: "2"`), 1)
	f.edit(`size: "3"`)
	f.wait(2 * day)
	f.want("prod", "2 AwaitingApproval Healthy")
	f.add("new")
	f.wait(time.Minute)
	f.want("new", "2 AwaitingApproval Healthy")
}

func TestAnEditionCanBeApprovedLateInAWaveWithNoGate(t *testing.T) {
	f := newFleet(t, "waves: [{approved: none}]", "a")
	f.edit(`size: "2"`)
	f.edit(`size: "3"`)
	f.rollout = "waves: [{approved: " + editionOf("v1", `size: "2"`) + "}]"
	f.edit(`size: "3"`)
	f.want("a", "2 AwaitingApproval Healthy")
}

func TestMinAgeStartsAgainWhenARevisionIsReused(t *testing.T) {
	f := newFleet(t, "waves: [{minAge: 2h}]", "a")
	for _, size := range []string{"2", "1", "2"} {
		f.edit(`size: "` + size + `"`)
		f.wait(90 * time.Minute)
	}
	f.want("a", "1 AwaitingWave Healthy")
	f.wait(time.Hour)
	f.want("a", "2 RolledOut Healthy")
}
