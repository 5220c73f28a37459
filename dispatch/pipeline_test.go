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

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

func TestAPipelineRollsOutOnEveryRelease(t *testing.T) {
	for name, core := range simulated.Cores() {
		t.Run(name, func(t *testing.T) {
			f := newPipelineFleet(t, gatedBriefly+", "+soon+`, allowDeletions: [cache]`)
			f.core = core
			needing := func(step, config, keys string) string {
				return other(step, "green", fmt.Sprintf("needs: %s, keys: %s, size: x", config, keys))
			}
			f.start("dev a", sized("1"), needing("first", "one", "cache"), needing("second", "two", "queue"), needing("third", "three", "topic"))
			f.want("a", "1 RolledOut Healthy")
			if len(f.calls) > 0 {
				t.Errorf("XRs on the target made %d calls", len(f.calls))
			}
			f.wait(5 * time.Minute)

			f.editTo(sized("2"), other("rest", "blue", "keys: queue topic dns, size: x"))
			f.want("dev", "2 RolledOut Healthy")
			f.want("a", "1 AwaitingWindow Healthy")
			f.add("new").Core = core
			f.xr("a").Spec = simulated.Object{"colour": "red"}
			f.touch("a")
			f.want("new", "1 AwaitingWindow Healthy")
			if keys := slices.Sorted(maps.Keys(f.xr("a").Resources)); !slices.Equal(keys, []string{"cache", "db", "disk", "queue", "topic"}) {
				t.Errorf("a waiting XR has the resources %v", keys)
			}
			if colour := text(f.xr("a").Resources["db"], "spec", "logic"); colour != "red" {
				t.Errorf("a waiting XR must follow its own spec, but has the colour %q", colour)
			}

			f.waitUntil(25)
			f.want("a", "2 RolledOut Healthy")
			f.want("new", "2 RolledOut Healthy")
			if f.xr("a").Resources["cache"] != nil || f.xr("a").Resources["dns"] == nil {
				t.Errorf("the XR has moved, but has the resources %v", slices.Sorted(maps.Keys(f.xr("a").Resources)))
			}
		})
	}
}

func TestOldStepsThatCannotBeRun(t *testing.T) {
	needs := func(name string) string { return other(name, "green", "keys: "+name+", needs: "+name) }
	for name, tc := range map[string]struct {
		steps []string
		spoil func(*pipelineFleet)
		want  []string
	}{
		"Down":          {nil, func(f *pipelineFleet) { f.down["blue:9443"] = true }, []string{`step "main" (Function blue): it is down`}},
		"Uninstalled":   {nil, func(f *pipelineFleet) { f.Others = nil }, []string{"Function blue", "no active FunctionRevision"}},
		"NoCertificate": {nil, func(f *pipelineFleet) { f.noPeers = errNoCertificate }, []string{"Function blue", "no client certificate"}},
		"RevisionGone":  {nil, func(f *pipelineFleet) { delete(f.Revisions, f.Latest) }, []string{"was not found"}},
		"NoCredential": {
			[]string{other("login", "green", "keys: user", "credentials: ["+credential("db", "admin")+"]")},
			func(*pipelineFleet) {},
			[]string{`step "login"`, `the Secret vault/admin: add that to the credentials of step "rollout"`},
		},
		"FourRounds": {
			[]string{needs("one"), needs("two"), needs("three"), needs("four")}, func(*pipelineFleet) {}, []string{`step "four"`, "one more round"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newPipelineFleet(t, soon).start("a", append([]string{sized("1")}, tc.steps...)...)
			tc.spoil(f)
			f.editTo(append([]string{sized("2")}, tc.steps...)...)
			f.want("a", "1 AwaitingWindow Progressing Fatal")
			f.says("a", fatal, tc.want...)
			f.waitUntil(14)
			f.want("a", "1 AwaitingWindow Progressing Fatal")
			f.waitUntil(20)
			f.want("a", "2 RolledOut Healthy")
		})
	}
}

func TestThePipelinesTrial(t *testing.T) {
	writes := other("main", "green", `keys: db disk, size: "2", status: late, unless: disk`)
	for name, tc := range map[string]struct {
		edit, down, want string
	}{
		"Deletion":             {other("main", "blue", `keys: db, size: "2"`), "", `would delete resource "disk"`},
		"DeletionWithOldDown":  {other("main", "green", `keys: db, size: "2"`), "blue:9443", `would delete resource "disk"`},
		"LaterDeletion":        {writes, "", `would delete resource "disk", once it has written the XR's status`},
		"LookAheadCannotBeRun": {writes, "green:9443", "cannot be tried"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newPipelineFleet(t, "").start("a", sized("1"))
			f.down[tc.down] = true
			f.editTo(tc.edit)
			f.says("a", warning, tc.want)
			if got := f.xr("a"); got.Conditions["LogicVersion"].Reason != "Blocked" || text(got.Resources["disk"], "spec", "size") != "1" {
				t.Errorf("the XR must stay Blocked with its disk: %v", got.Conditions)
			}
		})
	}
}

func TestAPipelinesHealthGoesByFinalReadiness(t *testing.T) {
	f := newPipelineFleet(t, gatedBriefly).start("dev a", sized("1"))
	f.editTo(other("main", "blue", `keys: db disk, size: "2", neverReady: true`))
	f.wait(5 * time.Minute)
	f.want("dev", "2 RolledOut Unhealthy")
	f.want("a", "1 AwaitingHealth Healthy")
}

func TestAddingAndRemovingThePipelineStep(t *testing.T) {
	f := newPipelineFleet(t, soon).start("a", sized("1"))
	f.editTo(sized("2"))
	f.want("a", "1 AwaitingWindow Healthy")

	f.applyExactly(sized("3"))
	f.wait(time.Minute)
	if size := text(f.xr("a").Resources["db"], "spec", "size"); size != "3" {
		t.Fatalf("without the step, the XR has the size %s", size)
	}
	// Its conditions still name the first edition.
	f.editTo(sized("4"))
	f.want("a", "4 RolledOut Healthy")
}

func TestAPipelineStepWithNoRollout(t *testing.T) {
	bare := "{step: rollout, functionRef: {name: function-versioned}, input: {" + pipelineInput + "}}"
	f := newPipelineFleet(t, soon)
	f.applyExactly(sized("1"), bare)
	first := f.Latest
	f.add("a")
	f.wait(time.Minute)
	f.applyExactly(sized("2"), bare)
	f.wait(time.Minute)
	f.want("a", "2 Revision ")
	f.annotate(simulated.Object{pinKey: first})
	f.want("a", "1 Pinned ")

	f.annotate(nil)
	f.editTo(sized("2"))
	f.applyExactly(sized("3"), bare)
	f.wait(time.Minute)
	f.want("a", "2 Blocked Disabled")
}

func TestOurOwnStepsRunInProcess(t *testing.T) {
	ours := func(size string) string {
		return `{step: main, functionRef: {name: function-versioned}, input: {size: "` + size + `", needs: one}}`
	}
	labelled := func(f *pipelineFleet, version string, steps ...string) {
		f.applyExactly(append(steps, "{step: ready, functionRef: {name: function-versioned}, input: {logicVersion: v1, keys: '', recordName: x}}", f.lastStep(),
			other("later", "green", "keys: dns"))...)
		f.SetOnRevision(f.Latest, version, "metadata", "labels", "versioned.fn.crossplane.io/logic-version")
	}
	f := newPipelineFleet(t, soon)
	labelled(f, "v1", ours("1"))
	f.add("a")
	f.wait(time.Minute)
	labelled(f, "v2", ours("2"))
	f.wait(time.Minute)
	f.want("a", "1 AwaitingWindow Healthy")
	db := wire.Read(f.xr("a").Resources["db"])
	if logic := db.At("spec", "logic").Text(); logic != "v1" || !strings.Contains(db.Annotation(editionKey), `"v1@`) || len(f.calls) > 0 {
		t.Errorf("want the old revision's version, its record and no call, got %s, %s and %d", logic, db.Annotation(editionKey), len(f.calls))
	}
	f.waitUntil(20)
	f.want("a", "2 RolledOut Healthy")
}

func TestMistakesInAPipeline(t *testing.T) {
	last := func(fields string) string {
		return "{step: rollout, functionRef: {name: function-versioned}, input: {" + pipelineInput + ", " + fields + "}}"
	}
	inner := func(rollout string) string {
		return `{step: main, functionRef: {name: function-versioned}, input: {logicVersion: v1, size: "1", rollout: {` + rollout + "}}}"
	}
	for name, tc := range map[string]struct {
		steps []string
		want  string
	}{
		"From":         {[]string{sized("1"), last("rollout: {from: v1}")}, "rollout.from: names a logic version"},
		"NoEdits":      {[]string{sized("1"), last("rollout: {edits: false}")}, "rollout.edits: cannot be false"},
		"LogicVersion": {[]string{sized("1"), last("logicVersion: v1")}, "logicVersion: is not a field of kind Pipeline"},
		"Indentation":  {[]string{sized("1"), last("rollout: {}, window: {}")}, "window: is not a field of kind Pipeline"},
		"OwnRollout":   {[]string{inner(soon), last("rollout: {}")}, `step "main" has a rollout of its own`},
		"TwoOfThem":    {[]string{sized("1"), last("rollout: {}"), strings.Replace(last("rollout: {}"), "step: rollout", "step: again", 1)}, `step "again" is a second`},
		"EmptyRollout": {[]string{inner(""), last("rollout: {}")}, ""},
		"OtherRollout": {[]string{other("main", "blue", "keys: db, rollout: {steps: 3}"), last("rollout: {}")}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newPipelineFleet(t, "")
			f.applyExactly(tc.steps...)
			f.add("a")
			f.wait(time.Minute)
			if got := strings.Join(results(f.xr("a").Answer, fatal), ""); !strings.Contains(got, tc.want) || (got == "") != (tc.want == "") {
				t.Errorf("want a Fatal result with %q, got %q", tc.want, got)
			}
		})
	}
}

func TestAPipelineStepSaysThatItHasNoCertificate(t *testing.T) {
	f := newPipelineFleet(t, soon)
	f.noPeers = errNoCertificate
	f.start("a", sized("1"))
	f.want("a", "1 RolledOut Healthy")
	if c := f.xr("a").Conditions; !strings.Contains(c["LogicVersion"].Message, "no client certificate") || c["RolloutRecord-pipeline"].Reason != "NoClientCertificate" {
		t.Errorf("the conditions do not say so: %v", c)
	}
}

// callPipeline makes the last step's call for an XR that is like "a", and is given a Thing of the size "given".
func callPipeline(f *pipelineFleet, metadata, machinery string) *fnv1.RunFunctionResponse {
	f.t.Helper()
	req := request("{"+pipelineInput+", rollout: {"+f.rollout+"}}", fmt.Sprintf(`{apiVersion: example.org/v1, kind: XApp,
		metadata: {name: a, namespace: shop, %s}, spec: {crossplane: {compositionRef: {name: app}, %s}}}`, metadata, machinery), nil)
	for key, r := range f.xr("a").Resources {
		req.Observed.Resources[key] = &fnv1.Resource{Resource: r}
	}
	req.Desired = state(map[string]string{"db": "{apiVersion: example.org/v1, kind: Thing, spec: {size: given}}"})
	c := core{f.core, append(slices.Collect(maps.Values(f.Revisions)), f.Others...)}
	return c.reconcile(f.t, f.Function, req)
}

func TestWhoTakesTheGivenState(t *testing.T) {
	const deleted = `deletionTimestamp: "2027-01-11T12:00:00Z"`
	policy := func(f *pipelineFleet, revisions ...string) {
		for _, name := range revisions {
			f.SetOnRevision(name, "Pipeline", "spec", "deletionPolicy")
		}
	}
	for name, tc := range map[string]struct {
		metadata, revision string
		prepare            func(f *pipelineFleet, old string)
		want               string
	}{
		"Waiting":                           {"", "latest", func(*pipelineFleet, string) {}, "1"},
		"NamesNoRevision":                   {"", "", func(*pipelineFleet, string) {}, "given"},
		"RevisionNotFound":                  {"", "lost", func(*pipelineFleet, string) {}, "Fatal"},
		"Deleted":                           {deleted, "latest", func(f *pipelineFleet, old string) { policy(f, old, f.Latest) }, "1"},
		"DeletedOnStepsFromBeforeThePolicy": {deleted, "latest", func(f *pipelineFleet, _ string) { policy(f, f.Latest) }, "given"},
		"DeletedWithItsFunctionDown": {deleted, "latest", func(f *pipelineFleet, old string) {
			policy(f, old, f.Latest)
			f.down["blue:9443"] = true
		}, "given"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newPipelineFleet(t, soon).start("a", sized("1"))
			old := f.Latest
			f.editTo(sized("2"))
			tc.prepare(f, old)
			machinery := ""
			if tc.revision != "" {
				machinery = "compositionRevisionRef: {name: " + strings.Replace(tc.revision, "latest", f.Latest, 1) + "}"
			}
			rsp := callPipeline(f, tc.metadata, machinery)
			got := text(rsp.GetDesired().GetResources()["db"].GetResource(), "spec", "size")
			if len(results(rsp, fatal)) > 0 {
				got = "Fatal"
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("-want +got:\n%s\n%v", diff, rsp.GetResults())
			}
		})
	}
}

func TestAPipelineShowsNoKeyOfALoop(t *testing.T) {
	f := newPipelineFleet(t, "").start("a", other("main", "blue", `keys: db user-hunter2, size: "1"`))
	f.rollout = "paused: true"
	f.editTo(other("main", "blue", `keys: db, size: "2"`))
	f.rollout = ""
	f.applyExactly(other("main", "blue", `keys: db, size: "2"`), f.lastStep())
	x := f.xr("a")
	x.Resources["user-hunter2"], _ = wire.With(x.Resources["user-hunter2"], "user", "metadata", "annotations", "versioned.fn.crossplane.io/loop")
	f.wait(0)
	f.says("a", warning, `would delete resource "user-*"`)
}

func TestAWaitingXRGetsTheShortestTTLOfItsOldSteps(t *testing.T) {
	withTTL := func(step, ttl string) string { return other(step, "green", "ttl: "+ttl) }
	f := newPipelineFleet(t, "paused: true").start("a", withTTL("long", "50s"), sized("1"), withTTL("short", "40s"), withTTL("none", "0s"))
	f.editTo(sized("2"))
	f.want("a", "1 Paused Healthy")
	if got := f.xr("a").Answer.GetMeta().GetTtl().AsDuration(); got != 40*time.Second {
		t.Errorf("the TTL is %s", got)
	}
}
