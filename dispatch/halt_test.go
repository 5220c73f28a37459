package dispatch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

const regressedLabel = "versioned.fn.crossplane.io/regressed"

// harmsProduction has the provider reject the size "2", but not for canaries.
func harmsProduction(r wire.Value) bool {
	return r.At("spec", "size").Is("2") && !strings.HasPrefix(r.At("metadata", "name").Text(), "dev")
}

// halted returns a fleet in which an edit has passed the canary, and has then harmed p1. The window of p2 is open.
func halted(t *testing.T, more string) *fleet {
	t.Helper()
	f := newFleet(t, gated+", window: {fromFieldPaths: [spec.window]}"+more)
	f.Rejects = harmsProduction
	for name, window := range map[string]string{"dev": "", "p1": "13:00-23:00", "p2": "15:00-23:00"} {
		f.add(name).Spec = simulated.Object{"window": window}
	}
	f.wait(time.Minute)
	f.edit(`size: "2"`)
	f.wait(4 * time.Hour)
	return f
}

func (f *fleet) labelled(name string) (count int) {
	for _, r := range f.xr(name).Resources {
		if text(r, "metadata", "labels", regressedLabel) == "app" {
			count++
		}
	}
	return count
}

func TestARegressionHaltsTheOthers(t *testing.T) {
	f := halted(t, "")
	f.want("p1", "2 RolledOut Unhealthy")
	f.want("p2", "1 Halted Healthy")
	if message := f.xr("p2").Conditions["LogicVersion"].Message; strings.Contains(message, "p1") || f.labelled("p1") != 1 {
		t.Errorf("want one labelled resource, and no other XR's name: got %d and %q", f.labelled("p1"), message)
	}
	f.add("p3")
	f.wait(time.Minute)
	f.want("p3", "1 AwaitingWindow Healthy")
}

func TestWhatEndsAHalt(t *testing.T) {
	for name, story := range map[string]func(f *fleet){
		"Recovery": func(f *fleet) {
			f.Rejects = func(wire.Value) bool { return false }
			f.touch("p1")
			f.want("p2", "2 RolledOut Healthy")
		},
		"AFix": func(f *fleet) {
			f.edit(`size: "3"`)
			f.want("dev", "3 RolledOut Healthy")
			f.want("p2", "1 Halted Healthy")
			f.wait(2 * time.Hour)
			f.want("p2", "3 RolledOut Healthy")
		},
		"ARevert": func(f *fleet) {
			f.edit(`size: "1"`)
			f.want("p1", "1 RolledOut Healthy")
			f.wait(70 * time.Minute)
		},
		"AnExclusion": func(f *fleet) {
			f.rollout += ", exclude: {names: [p1]}"
			f.edit(`size: "2"`)
		},
		"NotGoingBack": func(f *fleet) {
			f.xr("p1").Annotations = simulated.Object{pinKey: editionOf("v1", `size: "1"`)}
			f.touch("p1")
			f.want("p1", "1 Pinned Healthy")
			f.want("p2", "1 Halted Healthy")
			f.edit(`size: "1"`)
			f.wait(70 * time.Minute)
		},
		// Otherwise p2 would take the harmful edition, which is the newest proven one.
		"NotAFixThatIsUnproven": func(f *fleet) {
			f.edit(`size: "3"`)
			f.xr("p1").Annotations = simulated.Object{pinKey: editionOf("v1", `size: "3"`)}
			f.touch("p1")
			f.wait(10 * time.Minute)
			f.want("p2", "1 Halted Healthy")
			f.wait(time.Hour)
			f.want("p2", "3 RolledOut Healthy")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := halted(t, "")
			if story(f); f.labelled("p1") > 0 {
				t.Errorf("p1 still has the label: %v", f.xr("p1").Conditions)
			}
		})
	}
}

func TestMaxUnhealthyLetsTheOthersGoOn(t *testing.T) {
	halted(t, ", maxUnhealthy: 1").want("p2", "2 RolledOut Unhealthy")
}

func TestAnXRRollsBackByItselfAndGoesOnHalting(t *testing.T) {
	f := halted(t, ", rollBackAfter: 30m")
	f.want("p1", "1 RolledBack Healthy")
	f.want("p2", "1 Halted Healthy")
	f.edit(`size: "3"`)
	f.wait(2 * time.Hour)
	f.want("p1", "3 RolledOut Healthy")
	f.want("p2", "3 RolledOut Healthy")
}

func TestOnlyAFaultSoonAfterAMoveIsARegression(t *testing.T) {
	for after, want := range map[time.Duration]int{23 * time.Hour: 1, 25 * time.Hour: 0} {
		f := newFleet(t, "", "a")
		f.edit(`size: "2"`)
		f.wait(after)
		f.Rejects = harmsProduction
		if f.touch("a"); f.labelled("a") != want {
			t.Errorf("after %s: want %d labelled, got %v", after, want, f.xr("a").Conditions)
		}
	}
	f := newFleet(t, "", "a")
	f.Rejects = func(wire.Value) bool { return true }
	f.touch("a")
	if f.edit(`size: "2"`); f.labelled("a") > 0 {
		t.Error("an XR that was ill before has not regressed")
	}
}

func TestALabelWithNoRecordHaltsOnlyInGreatNumbers(t *testing.T) {
	for count, want := range map[int]string{100: "2 RolledOut Healthy", 101: "1 Halted Healthy"} {
		f := newFleet(t, "", "a")
		for i := range count {
			f.Others = append(f.Others,
				object(fmt.Sprintf("{apiVersion: example.org/v1, kind: Thing, metadata: {name: x%d, labels: {%s: app}}}", i, regressedLabel)))
		}
		f.edit(`size: "2"`)
		f.want("a", want)
	}
}
