package dispatch_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

const (
	onV1     = "logicVersion: v1, "
	atNight  = ", rollout: {" + nightly + "}"
	whenever = ", rollout: {}"
)

// running returns an XR "a" that has settled on a pipeline.
func running(t *testing.T, inputs ...string) *fleet {
	t.Helper()
	f := &fleet{Cluster: newCluster(t), t: t}
	f.set(inputs...)
	f.add("a")
	f.wait(time.Minute)
	return f
}

// has checks the size of each of the XR's resources, as in "db=1 net=2".
func (f *fleet) has(want string) {
	f.t.Helper()
	x := f.xr("a")
	var got []string
	for _, key := range slices.Sorted(maps.Keys(x.Resources)) {
		got = append(got, key+"="+text(x.Resources[key], "spec", "size"))
	}
	if strings.Join(got, " ") != want {
		f.t.Errorf("want %s, got %v\n%v\n%v", want, got, x.Conditions, x.Answer.GetResults())
	}
}

func TestARolloutThatComesWithAnEditHoldsItBack(t *testing.T) {
	f := running(t, onV1+"size: a")
	f.set(onV1 + "size: b" + atNight)
	f.want("a", "a AwaitingWindow Healthy")
	f.wait(untilDawn)
	f.want("a", "b RolledOut Healthy")
}

func TestRemovingARolloutReleasesNothing(t *testing.T) {
	for name, story := range map[string]func(f *fleet){
		"WhileBehind": func(f *fleet) {
			f.set(onV1 + "size: b" + atNight)
			f.set(onV1 + "size: b")
			f.want("a", "a Blocked Disabled")
			f.says("a", warning, "rollout: {}")
			f.set(onV1 + "size: b" + whenever)
			f.want("a", "b RolledOut Healthy")
		},
		"WithAnEdit": func(f *fleet) {
			f.set(onV1 + "size: b")
			f.set(onV1 + "size: c")
			f.want("a", "a Blocked Disabled")
		},
		"WithARevert": func(f *fleet) {
			f.set(onV1 + "size: b" + whenever)
			f.set(onV1 + "size: a")
			f.want("a", "a Input Disabled")
		},
		"OnTheTarget": func(f *fleet) {
			f.set(onV1 + "size: a")
			f.set(onV1 + "size: b")
			f.want("a", "b Input Disabled")
		},
	} {
		t.Run(name, func(t *testing.T) { story(running(t, onV1+"size: a"+atNight)) })
	}
}

func TestWithEditsFalseOnlyAVersionWaits(t *testing.T) {
	const rollout = ", rollout: {edits: false, paused: true}"
	f := running(t, onV1+"size: a"+rollout)
	f.set(onV1 + "size: b" + rollout)
	f.want("a", "b RolledOut Healthy")
	f.set(onV1 + "size: c, keys: db" + rollout)
	f.want("a", "b Blocked Healthy")
	f.set("logicVersion: v2, size: c" + rollout)
	f.want("a", "b Paused Healthy")
}

func TestAPinByRevisionMovesAllStepsWithNoRollout(t *testing.T) {
	pipeline := func(size string) []string {
		return []string{onV1 + "keys: db, size: " + size, onV1 + "step: net, keys: net, size: " + size}
	}
	f := running(t, pipeline("a")...)
	first := f.Latest
	for _, size := range []string{"b", "c", "d", "e"} {
		f.set(pipeline(size)...)
	}
	f.annotate(simulated.Object{pinKey: first})
	f.has("db=a net=a")
	f.annotate(nil)
	f.has("db=e net=e")
}

func TestAWaitingStepKeepsItsRecordWhenThePipelineChanges(t *testing.T) {
	const main, other = onV1 + "keys: db, size: b" + atNight, onV1 + "step: other, keys: net, size: x"
	for name, tc := range map[string]struct {
		before, after []string
		want          string
	}{
		"AStepComesBefore":      {nil, []string{other, main}, "db=a net=x"},
		"ARolloutComesBefore":   {nil, []string{other + atNight, main}, "db=a net=x"},
		"ANamedStepComesBefore": {nil, []string{other + ", recordName: other" + atNight, main}, "db=a net=x"},
		"TheStepBeforeGoes":     {[]string{other}, []string{main}, "db=a"},
		"ItGetsAName":           {[]string{other}, []string{other, main + ", recordName: main"}, "db=a net=x"},
		"TheStepBeforeGetsOne":  {[]string{other}, []string{other + ", recordName: other", main}, "db=a net=x"},
	} {
		t.Run(name, func(t *testing.T) {
			f := running(t, append(slices.Clip(tc.before), onV1+"keys: db, size: a"+atNight)...)
			f.set(append(slices.Clip(tc.before), main)...)
			f.set(tc.after...)
			f.touch("a")
			f.has(tc.want)
			f.wait(untilDawn)
			f.has(strings.Replace(tc.want, "db=a", "db=b", 1))
		})
	}
}

func TestAStepThatComesBackIsNew(t *testing.T) {
	const main, net = onV1 + "keys: db, size: a", onV1 + "step: net, recordName: net, keys: net" + atNight
	f := running(t, main, net+", size: old")
	f.set(main)
	f.set(main, net+", size: new")
	f.has("db=a net=new")
}

func TestALaterStepCarriesTheRecordOfOneThatComposesNothing(t *testing.T) {
	const later = onV1 + "step: later, recordName: later, keys: db, size: a"
	f := running(t, onV1+`keys: ""`+atNight, later)
	f.set(onV1+"keys: cache, size: b"+atNight, later)
	clear(f.xr("a").Conditions)
	f.touch("a")
	f.has("db=a")
	f.wait(untilDawn)
	f.has("cache=b db=a")
}

func TestStepsMoveTogether(t *testing.T) {
	first := func(fields string) string { return onV1 + "recordName: first, " + fields + whenever }
	second := func(fields string) string { return onV1 + "step: second, recordName: second, " + fields + whenever }
	start := func() *fleet { return running(t, first("keys: db disk, size: a"), second("keys: net dns, size: a")) }
	const unchanged = "db=a disk=a dns=a net=a"

	f := start()
	f.set(first("keys: db, size: b"), second("keys: net dns, size: b"))
	f.has(unchanged)
	f.says("a", warning, "an earlier step is Blocked")

	f = start()
	f.set(first("keys: db disk, size: b"), second("keys: net, size: b"))
	f.has(unchanged)
	f.says("a", fatal, `would delete resource "dns"`, "move together")
	f.annotate(simulated.Object{allowKey: "dns"})
	f.has("db=b disk=b net=b")
}

func TestSeveralStepsAtRestRestartNoClock(t *testing.T) {
	f := running(t, onV1+`step: setup, keys: ""`, onV1+"size: a"+atNight, onV1+"step: net, recordName: net, keys: net"+atNight)
	for _, reason := range []string{"RolledOut", "AwaitingWindow"} {
		before := maps.Clone(f.xr("a").Conditions)
		f.touch("a")
		if after := f.xr("a").Conditions; !maps.Equal(before, after) || after["LogicVersion"].Reason != reason {
			t.Errorf("want %s and no change from %v, got %v", reason, before, after)
		}
		f.set(onV1+`step: setup, keys: ""`, onV1+"size: b"+atNight, onV1+"step: net, recordName: net, keys: net"+atNight)
	}
	if got, want := f.xr("a").Conditions["RolloutHealthy.net"].Message, editionOf("v1", "keys: net")+" is healthy"; got != want {
		t.Errorf("want %q, got %q", want, got)
	}
}
