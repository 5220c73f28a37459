package dispatch_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

func TestAnEditPassesTheGateAndThenTheWindow(t *testing.T) {
	for release, core := range simulated.Cores() {
		t.Run(release, func(t *testing.T) {
			f := newFleet(t, gated+", "+nightly, "dev", "prod")
			f.xr("dev").Core, f.xr("prod").Core = core, core
			// Each input requires something of its own, which uses the most calls that a reconcile can have.
			f.edit(`size: "2", needs: one`)
			f.want("dev", "2 RolledOut Healthy")
			f.want("prod", "1 AwaitingWindow Healthy")
			f.wait(13*time.Hour + 30*time.Minute)
			f.edit(`size: "3", needs: two`)
			f.wait(45 * time.Minute)
			f.want("prod", "2 AwaitingHealth Healthy")
			f.wait(20 * time.Minute)
			f.want("prod", "3 RolledOut Healthy")
		})
	}
}

func TestWhatIsFetched(t *testing.T) {
	f := newFleet(t, gated+", "+nightly, "dev", "prod")
	check := func(when string, want map[string]int) {
		t.Helper()
		if diff := cmp.Diff(want, f.fetched("prod")); diff != "" {
			t.Errorf("%s: -want +got:\n%s", when, diff)
		}
	}
	check("at rest", map[string]int{})
	f.edit("size: bad")
	check("outside the window", map[string]int{"CompositionRevision": 3})
	f.wait(untilDawn)
	check("inside the window", map[string]int{"CompositionRevision": 3, "XApp": 1, "Thing": 1})
	f.SetOnRevision(f.Latest, "true", "metadata", "labels", pauseLabel)
	f.touch("prod")
	check("while paused", map[string]int{"CompositionRevision": 3})
}

// What is stored must open in every later release, so its text is spelt out here.
func TestStoredFormOfEditions(t *testing.T) {
	f := newFleet(t, "", "a")
	first := f.Latest
	f.apply(`size: "2", logicVersion: v2`)
	if err := f.Reconcile(t.Context(), f.xr("a")); err != nil {
		t.Fatal(err)
	}
	f.says("a", normal, "Moved from edition v1@50beffc7eaf9 to v2@dd6345d097bc")
	f.want("a", "2 RolledOut Progressing")
	f.wait(time.Minute)
	x := f.xr("a")
	want := []string{
		`{"edition":"v2@dd6345d097bc","revision":"` + f.Latest + `","since":"2027-01-11T12:01:00Z","healthy":true,"xr":"XApp/shop/a",` +
			`"composition":"app","format":2,"moves":1,"rollout":true,"leftHealthy":true,"earlier":[{"edition":"v1@50beffc7eaf9",` +
			`"revision":"` + first + `","since":"2027-01-11T12:00:00Z","first":true,"healthy":true,"healthySeconds":58}]}`,
		"v2@dd6345d097bc is healthy", "v2 is running as edition v2@dd6345d097bc, the target of the rollout",
	}
	got := []string{
		wire.Read(x.Resources["db"]).Annotation(editionKey),
		x.Conditions["RolloutHealthy"].Message, x.Conditions["LogicVersion"].Message,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestHealthKeepsItsClockAtANewRevision(t *testing.T) {
	f := newFleet(t, "", "a")
	before := f.xr("a").Conditions["RolloutHealthy"]
	f.rollout = nightly
	f.edit(`size: "1"`)
	if got := f.xr("a").Conditions["RolloutHealthy"]; got != before {
		t.Errorf("want %v, got %v", before, got)
	}
	if record := wire.Read(f.xr("a").Resources["db"]).Annotation(editionKey); !strings.Contains(record, f.Latest) {
		t.Errorf("want the record to name %s: %s", f.Latest, record)
	}
}

func TestTheTrialHoldsAnEdit(t *testing.T) {
	f := newFleet(t, "", "a")
	f.edit(`size: "2", typo: true`)
	f.want("a", "1 Blocked Healthy")
	f.says("a", warning, "is Fatal for this XR")
	f.edit(`size: "2", keys: db`)
	f.want("a", "1 Blocked Healthy")
	f.says("a", warning, `would delete resource "disk"`)
	f.annotate(simulated.Object{allowKey: "disk"})
	f.want("a", "2 RolledOut Healthy")

	f.rollout = `allowDeletions: ["*"]`
	f.edit(`keys: ""`)
	f.want("a", " RolledOut Healthy")
}

func TestGoingBack(t *testing.T) {
	// expedited has an XR take an edit at noon, and then restores the window.
	expedited := func(f *fleet, content string) {
		f.rollout = nightly + ", expedite: " + editionOf("v1", content)
		f.edit(content)
		f.rollout = nightly
	}
	for name, story := range map[string]func(f *fleet){
		"AnUnhealthyXRRevertsAtOnce": func(f *fleet) {
			expedited(f, "size: bad")
			f.want("a", "bad RolledOut Unhealthy")
			f.edit(`size: "1"`)
			f.want("a", "1 RolledOut Healthy")
		},
		"AHealthyXRRevertsInItsWindow": func(f *fleet) {
			expedited(f, `size: "2"`)
			f.edit(`size: "1"`)
			f.want("a", "2 AwaitingWindow Healthy")
		},
		"AnOutageOfTheFunctionIsNoReasonToHurry": func(f *fleet) {
			expedited(f, `size: "2"`)
			f.edit(`size: "1"`)
			f.xr("a").Conditions["Synced"] = simulated.Condition{
				Status: "False", Message: `cannot run Composition pipeline step "main": rpc error`,
			}
			f.touch("a")
			f.wait(time.Minute)
			f.want("a", "2 AwaitingWindow Healthy")
		},
		"AFixWaits": func(f *fleet) {
			expedited(f, "size: bad")
			f.edit(`size: "2"`)
			f.want("a", "bad AwaitingWindow Unhealthy")
		},
		"AFailedFixDoesNotHideTheGoodEdition": func(f *fleet) {
			expedited(f, "size: bad")
			expedited(f, "size: bad-too")
			f.edit(`size: "1"`)
			f.want("a", "1 RolledOut Healthy")
		},
		"ASecondAttemptWaits": func(f *fleet) {
			expedited(f, "size: bad")
			f.Rejects = func(wire.Value) bool { return true }
			f.edit(`size: "1"`)
			f.edit("size: bad")
			f.want("a", "1 AwaitingWindow Unhealthy")
		},
		"OneCreatedOnABadEditionTakesTheNext": func(f *fleet) {
			f.edit("size: bad")
			f.add("b")
			f.wait(time.Minute)
			f.want("b", "bad RolledOut Unhealthy")
			f.edit("size: bad-too")
			f.want("b", "bad-too RolledOut Unhealthy")
			f.edit(`size: "2"`)
			f.want("b", "bad-too AwaitingWindow Unhealthy")
		},
		"OneThatWasOnceHealthyDoesNot": func(f *fleet) {
			f.Rejects = func(wire.Value) bool { return true }
			f.touch("a")
			f.edit(`size: "2"`)
			f.want("a", "1 AwaitingWindow Unhealthy")
		},
		"APinGoesBackAndForth": func(f *fleet) {
			f.rollout = "paused: true"
			f.edit(`size: "2"`)
			f.annotate(simulated.Object{pinKey: editionOf("v1", `size: "2"`)})
			f.want("a", "2 Pinned Healthy")
			f.annotate(simulated.Object{pinKey: editionOf("v1", `size: "1"`)})
			f.want("a", "1 Pinned Healthy")
		},
		"APinToALostRevisionIsBlocked": func(f *fleet) {
			old := f.Latest
			expedited(f, `size: "2"`)
			delete(f.Revisions, old)
			f.annotate(simulated.Object{pinKey: editionOf("v1", `size: "1"`)})
			f.want("a", "2 Blocked Healthy")
			f.says("a", warning, old)
		},
	} {
		t.Run(name, func(t *testing.T) { story(newFleet(t, nightly, "a")) })
	}
}

func TestWhatHoldsAgainstARevertAndExpedite(t *testing.T) {
	for reason, holds := range map[string][]func(f *fleet){
		"Paused": {
			func(f *fleet) { f.rollout += ", paused: true" },
			func(f *fleet) { f.SetOnRevision(f.Latest, "true", "metadata", "labels", pauseLabel) },
		},
		"Excluded": {func(f *fleet) { f.rollout += ", exclude: {names: [a]}" }},
		"Pinned":   {func(f *fleet) { f.xr("a").Annotations = simulated.Object{pinKey: editionOf("v1", "size: bad")} }},
		"Blocked": {
			func(f *fleet) { f.xr("a").Annotations = simulated.Object{pinKey: "v9"} },
			func(f *fleet) { f.edit("size: bad, keys: db disk log") },
		},
	} {
		for i, hold := range holds {
			t.Run(fmt.Sprint(reason, i), func(t *testing.T) {
				f := newFleet(t, "paused: false", "a")
				f.edit("size: bad")
				hold(f)
				f.rollout = strings.Replace(f.rollout, "paused: false", "expedite: "+editionOf("v1", `size: "1"`), 1)
				f.edit(`size: "1"`)
				f.want("a", "bad "+reason+" Unhealthy")
			})
		}
	}
}

func TestAnXRWhoseOldInputCannotBeHadIsFatalUntilItsTurn(t *testing.T) {
	other := simulated.Step{Name: "other", Input: object("{logicVersion: v1, recordName: other, size: other, keys: log}")}
	for name, tc := range map[string]struct {
		spoil func(f *fleet, old string)
		says  string
	}{
		"RevisionGone": {func(f *fleet, old string) { delete(f.Revisions, old) }, "was not found"},
		"RevisionAltered": {func(f *fleet, old string) {
			f.SetOnRevision(old, []any{simulated.Object{"step": "main", "input": simulated.Object{"size": "9"}}}, "spec", "pipeline")
		}, "does not have that input"},
		"RevisionOfAnotherComposition": {func(f *fleet, old string) {
			f.SetOnRevision(old, "admin", "metadata", "labels", "crossplane.io/composition-name")
		}, "does not belong"},
		"RevisionWithAnImpossibleName": {func(f *fleet, _ string) {
			editRecords(f.xr("a"), func(r map[string]any) { r["revision"] = "../x" })
		}, "was not found"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, nightly, "a")
			old := f.Latest
			f.Apply(simulated.Step{Name: "main", Input: f.input(`size: "2"`)}, other)
			f.wait(time.Minute)
			tc.spoil(f, old)
			f.touch("a")
			f.says("a", fatal, tc.says, pinKey+"="+editionOf("v1", `size: "2"`))
			if x := f.xr("a"); len(x.Resources) != 3 || text(x.Resources["db"], "spec", "size") != "1" {
				t.Errorf("want nothing applied, got %v", x.Resources)
			}
			f.wait(untilDawn)
			f.want("a", "2 Input Healthy")
		})
	}
}

func TestTheConditionStandsInForAWrongAnnotation(t *testing.T) {
	other := simulated.Step{Name: "other", Input: object("{logicVersion: v1, recordName: other, size: other, keys: log}")}
	for name, spoil := range map[string]func(f *fleet, record map[string]any){
		"Erased": func(_ *fleet, r map[string]any) { clear(r) },
		"OfAnotherXR": func(f *fleet, r map[string]any) {
			r["xr"], r["edition"], r["revision"], r["moves"] = "XApp/shop/b", editionOf("v1", `size: "2"`), f.Latest, 1
		},
		"OfAnotherComposition": func(_ *fleet, r map[string]any) { r["composition"] = "admin" },
		"OfAnotherStep": func(f *fleet, r map[string]any) {
			r["edition"], r["revision"] = editionOf("v1", "size: other, keys: log"), f.Latest
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, nightly, "a")
			f.Apply(simulated.Step{Name: "main", Input: f.input(`size: "2"`)}, other)
			f.wait(time.Minute)
			editRecords(f.xr("a"), func(r map[string]any) { spoil(f, r) })
			f.touch("a")
			f.want("a", "1 AwaitingWindow Healthy")
			f.wait(untilDawn)
			f.want("a", "2 Input Healthy")
		})
	}
}

func TestALostRevisionEarnsNoRevert(t *testing.T) {
	f := newFleet(t, "", "a")
	f.edit(`size: "2"`)
	lost := f.Latest
	f.rollout = nightly
	f.apply(`size: "1"`)
	delete(f.Revisions, lost)
	f.wait(time.Hour)
	f.want("a", "2 AwaitingWindow Progressing Fatal")
	f.annotate(simulated.Object{pinKey: editionOf("v1", `size: "1"`)})
	f.want("a", "1 Pinned Healthy")
}

func TestARenamedStepKeepsItsOldInput(t *testing.T) {
	f := newFleet(t, nightly, "a")
	f.Apply(simulated.Step{Name: "renamed", Input: f.input(`size: "2"`)})
	f.wait(time.Minute)
	f.want("a", "1 AwaitingWindow Healthy")
}

func TestAWrongRecordDeletesNothing(t *testing.T) {
	const edit = `size: "2", keys: db`
	for name, spoil := range map[string]func(x *simulated.XR){
		"NoTraceIsLeft": func(x *simulated.XR) { eraseRecords(x); clear(x.Conditions) },
		"OneClaimsTheTarget": func(x *simulated.XR) {
			editRecord(x.Resources, "db", func(r map[string]any) { r["edition"], r["moves"] = editionOf("v1", edit), 9 })
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, nightly, "a")
			spoil(f.xr("a"))
			f.edit(edit)
			f.wait(untilDawn)
			f.says("a", fatal, `would delete resource "disk"`, allowKey)
			if got := slices.Sorted(maps.Keys(f.xr("a").Resources)); len(got) != 2 {
				t.Errorf("want both resources, got %v", got)
			}
			f.annotate(simulated.Object{allowKey: "disk"})
			f.want("a", "2 RolledOut Healthy")
		})
	}
}

func TestAHalfAppliedMoveFinishesOutsideTheWindow(t *testing.T) {
	f := newFleet(t, nightly, "a")
	f.edit(`size: "2"`)
	f.Applies = func(*simulated.XR, int) int { return 1 }
	f.wait(untilDawn + 2*time.Hour)
	f.Applies = func(_ *simulated.XR, all int) int { return all }
	f.wait(5 * time.Minute)
	f.want("a", "2 RolledOut Healthy")
	if got := text(f.xr("a").Resources["disk"], "spec", "size"); got != "2" {
		t.Errorf("want the other resource moved too, got %s", got)
	}
}

func TestAStepThatComposesNothingLeavesLaterStepsAlone(t *testing.T) {
	f := &fleet{Cluster: newCluster(t), t: t, rollout: nightly}
	later := simulated.Step{Name: "later", Input: object(`{logicVersion: v1, recordName: later, size: "1"}`)}
	f.Apply(simulated.Step{Name: "main", Input: object(`{logicVersion: v1, keys: ""}`)}, later)
	f.add("a")
	f.wait(time.Minute)
	f.Apply(simulated.Step{Name: "main", Input: f.input(`keys: ""`)}, later)
	f.wait(time.Minute)
	f.touch("a")
	f.want("a", "1 Input Healthy")
}

func TestABundleInsideABundleDoesNotDisableHealth(t *testing.T) {
	f := newFleet(t, "", "a")
	inner := bundle(t, []dispatch.Version{inputVersion("inner")}, dispatch.WithDefault("inner"))
	f.Function = bundle(t, []dispatch.Version{{Name: "v1", Function: inner}})
	before := f.xr("a").Conditions["RolloutHealthy"]
	f.touch("a")
	if got := f.xr("a").Conditions["RolloutHealthy"]; got != before {
		t.Errorf("want %v, got %v", before, got)
	}
}

func TestAMistakeInTheRolloutKeepsTheHealthCondition(t *testing.T) {
	f := newFleet(t, "", "a")
	f.rollout = "pause: true"
	f.edit(`size: "2"`)
	f.want("a", "1 FatalError Healthy Fatal")
}

func TestMistakesInTheFieldsOfEditions(t *testing.T) {
	after := func(fields string) string { return "waves: [" + canaries + ", {after: {" + fields + "}}]" }
	watching := func(wave string) string { return "waves: [" + wave + ", {after: {wave: canary}}]" }
	for rollout, path := range map[string]string{
		"edits: 1":                              "rollout.edits",
		"inputs: {v2: {}}":                      "rollout.inputs",
		"from: v9":                              "rollout.from",
		"expedite: v1":                          "rollout.expedite",
		"from: v1, waves: [{spread: -1h}]":      "rollout.waves[0].spread",
		after(""):                               "rollout.waves[1].after.wave",
		after("wave: rest"):                     "rollout.waves[1].after.wave",
		after("wave: canary, healthyFor: 1w"):   "rollout.waves[1].after.healthyFor",
		after("wave: canary, minXRs: -1"):       "rollout.waves[1].after.minXRs",
		after("wave: canary, maxUnhealthy: -1"): "rollout.waves[1].after.maxUnhealthy",
		after("wave: canary, namespace: No"):    "rollout.waves[1].after.namespace",
		watching("{name: canary, percent: 5}"):  "rollout.waves[1].after.wave",
		watching(canaries + ", " + canaries):    "rollout.waves[2].after.wave",
		watching(strings.Replace(canaries, "{selector", "{names: [a], selector", 1)):                 "rollout.waves[1].after.wave",
		"waves: [" + strings.Replace(canaries, "skipWindow: true", "after: {wave: canary}", 1) + "]": "rollout.waves[0].after.wave",
		`from: v1, window: {weekOfMonth: 1, timeOfDay: "02:00", duration: 1h}`:                       "rollout.window.weekOfMonth",
		`from: v1, window: {weekOfMonth: 5, dayOfWeek: sunday, timeOfDay: "02:00", duration: 1h}`:    "rollout.window.weekOfMonth",
		`from: v1, window: {weekOfMonth: [], dayOfWeek: sunday, timeOfDay: "02:00", duration: 1h}`:   "rollout.window.weekOfMonth",
	} {
		rsp := call(t, bundle(t, threeVersions()), request("{logicVersion: v1, rollout: {"+rollout+"}}", "", on("v1")))
		expect(t, rollout, outcome{Fatal: path}, rsp)
	}
}

func TestRolloutMetric(t *testing.T) {
	f := newFleet(t, gated, "dev", "prod")
	f.edit("size: bad")
	d := bundle(t, []dispatch.Version{inputVersion("v1")}, dispatch.WithClock(func() time.Time { return f.Now }))
	f.Function = d
	for _, x := range f.XRs {
		if err := f.Reconcile(t.Context(), x); err != nil {
			t.Fatal(err)
		}
	}
	want := map[string]float64{
		"composition=app health=Healthy reason=AwaitingHealth wave=rest": 1,
		"composition=app health=Unhealthy reason=RolledOut wave=canary":  1,
	}
	if diff := cmp.Diff(want, rolloutCalls(t, d)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}

	for i := range 1100 {
		req := request("{logicVersion: v1, rollout: {from: v1}}", fmt.Sprintf("spec: {compositionRef: {name: app-%d}}", i), on("v1"))
		if rsp := call(t, d, req); len(results(rsp, fnv1.Severity_SEVERITY_FATAL)) > 0 {
			t.Fatal(rsp)
		}
	}
	if got := len(rolloutCalls(t, d)); got != 1001 {
		t.Errorf("want 1,000 waves and one series for the rest, got %d", got)
	}
}

// rolloutCalls returns the counter's series by their labels.
func rolloutCalls(t *testing.T, d *dispatch.Dispatcher) map[string]float64 {
	t.Helper()
	series := map[string]float64{}
	for name, value := range gather(t, d) {
		if labels, ok := strings.CutPrefix(name, "rollout_calls_total "); ok {
			series[labels] = value
		}
	}
	return series
}
