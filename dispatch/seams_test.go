package dispatch_test

import (
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

// These are the shortest forms of histories in which two rules meet.

func TestAStepThatReturnsToItsOldPlaceIgnoresItsOldCondition(t *testing.T) {
	const other = onV1 + "step: other, keys: net, size: x" + whenever
	for _, core := range simulated.Cores() {
		for _, target := range []string{"b", "a"} {
			f := running(t, other, onV1+"keys: db, size: a"+whenever)
			f.xr("a").Core = core
			f.set(onV1 + "keys: db, size: b" + whenever)
			f.set(other, onV1+"keys: db, size: "+target+atNight)
			f.has("db=b net=x")
		}
	}
}

func TestAStepThatReturnsToItsOldPlaceIgnoresAResourceThatWasNotApplied(t *testing.T) {
	const other = onV1 + "step: other, keys: net, size: x" + whenever
	f := running(t, other, onV1+"size: a"+whenever)
	f.IsInvalid = func(r wire.Value) bool {
		return r.Struct() == f.xr("a").Answer.GetDesired().GetResources()["disk"].GetResource()
	}
	f.set(onV1 + "size: b" + whenever)
	f.set(other, onV1+"size: c"+atNight)
	f.has("db=b disk=a net=x")
}

func TestAStepThatRequiresSomethingSettlesWhenAnEarlierOneMoves(t *testing.T) {
	for release, core := range simulated.Cores() {
		t.Run(release, func(t *testing.T) {
			const later = onV1 + "step: later, recordName: later, keys: net, size: x, needs: one, status: {seen: later}" + whenever
			f := running(t, onV1+"keys: db, size: a"+whenever, later)
			f.xr("a").Core, f.xr("a").Status = core, nil
			f.set(onV1+"keys: db, size: b"+whenever, later)
			f.has("db=b net=x")
		})
	}
}

func TestTheProgressDeadlineCountsFromTheMoveThatWasApplied(t *testing.T) {
	const later = onV1 + "step: later, recordName: later, keys: net, size: x" + whenever
	f := running(t, onV1+"keys: db, size: a"+whenever, later)
	f.ProviderTime = func(*simulated.XR) time.Duration { return 10 * time.Minute }
	f.set(onV1+"keys: db, size: b"+whenever, later+", typo: true")
	f.wait(2 * time.Hour)
	f.set(onV1+"keys: db, size: b"+whenever, later)
	f.want("a", "b RolledOut Progressing")
}

func TestARevertToASkippedEditionTakesAwayLaterProofs(t *testing.T) {
	f := newFleet(t, "waves: ["+canaries+", {name: rest, after: {wave: canary, healthyFor: 10h}}], "+nightly, "dev", "prod")
	f.apply(`size: "2"`)
	f.Now = f.Now.Add(time.Second)
	f.edit(`size: "3"`)
	f.wait(12 * time.Hour)
	f.edit(`size: "2"`)
	f.edit(`size: "4"`)
	f.wait(3 * time.Hour)
	f.want("prod", "1 AwaitingHealth Healthy")
}

func TestAWayBackThatIsBlockedLetsAFixThrough(t *testing.T) {
	f := newFleet(t, "rollBackAfter: 5m", "a")
	f.edit("size: bad, keys: db disk cache")
	f.wait(10 * time.Minute)
	f.want("a", "bad Blocked Unhealthy")
	f.edit(`size: "3", keys: db disk cache`)
	f.want("a", "3 RolledOut Healthy")
}

func TestAStepThatHasLostItsRolloutIsNotReleasedByANewPlace(t *testing.T) {
	const later, first = onV1 + "step: later, keys: net, size: x", onV1 + "step: first, keys: dns, size: x"
	f := running(t, onV1+"keys: db, size: a"+atNight, later)
	f.set(onV1+"keys: db, size: b", later)
	f.set(first, onV1+"keys: db, size: b", later)
	f.has("db=a dns=x net=x")
}

func TestAFixInAnotherStepReachesRegressedXRs(t *testing.T) {
	pipeline := func(first, second string) []string {
		return []string{onV1 + "recordName: a, keys: db, size: " + first + whenever, onV1 + "step: b, recordName: b, keys: net, size: " + second + whenever}
	}
	f := running(t, pipeline("a", "a")...)
	f.add("b")
	f.wait(time.Minute)
	f.set(pipeline("a", "bad")...)
	f.set(pipeline("fix", "bad")...)
	f.has("db=fix net=bad")
}

func TestAPinByRevisionGivesNoStepTheInputOfARemovedOne(t *testing.T) {
	const main = onV1 + "keys: db, size: a" + whenever
	f := running(t, onV1+"step: gone, keys: old, size: x"+whenever, main)
	f.annotate(simulated.Object{pinKey: f.Latest})
	f.set(main)
	f.set(main, onV1+"step: added, keys: new, size: z"+whenever)
	f.has("db=a new=z")
}

func TestALastStepThatComposesNothingWaitsWithoutItsAnnotation(t *testing.T) {
	const first, last = onV1 + "keys: db, size: a", onV1 + "step: last, recordName: last, keys: '', "
	f := running(t, first, last+"status: {plan: old}"+atNight)
	f.set(first, last+"status: {plan: new}"+atNight)
	x := f.xr("a")
	db := wire.Read(x.Resources["db"]).DecodeObject()
	delete(db["metadata"].(map[string]any)["annotations"].(map[string]any), editionKey+".last")
	x.Resources["db"], _ = structpb.NewStruct(db)
	if f.touch("a"); x.Status["plan"] != "old" {
		t.Errorf("the step has moved outside its window: the status is %v", x.Status)
	}
}
