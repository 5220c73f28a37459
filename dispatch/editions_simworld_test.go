package dispatch_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

// The simulated rollout. Each XR has a window every hour, at a minute of its own.
const (
	soak         = 15 * time.Minute
	spread       = 5 * time.Minute
	windowLength = 10 * time.Minute
)

// A change is one state of the simulated input. It is also what an XR's resources show that it runs.
type change struct {
	version, size string
	typo, drops   bool // It is Fatal, or it leaves out the resource "disk".
}

func (c change) content() string {
	content := "size: " + c.size
	if c.typo {
		content += ", typo: true"
	}
	if c.drops {
		content += ", keys: db"
	}
	if c.version == "v2" {
		content += ", needs: two"
	}
	return content
}

// An editWorld is a cluster with an operator who edits its Composition, and people who tamper with it.
type editWorld struct {
	*simulated.Cluster
	t      *testing.T
	random *rand.Rand
	bug    *editBug

	skipWindow        bool
	target, before    change
	edits             int
	editedAt          time.Time
	paused, expedited bool
	labelled          string // The revision that has the pause label.

	tracked map[*simulated.XR]*track
	broken  map[string]string // The first breach of each rule.
	seen    map[string]int
}

func newEditWorld(t *testing.T, seed uint64, b *editBug) *editWorld {
	t.Helper()
	w := &editWorld{
		Cluster: newCluster(t), t: t, random: rand.New(rand.NewPCG(seed, 13)), bug: b, skipWindow: seed%2 == 1,
		target: change{version: "v1", size: "first"}, tracked: map[*simulated.XR]*track{}, broken: map[string]string{}, seen: map[string]int{},
	}
	w.Observe, w.Applies = w.check, w.applies
	w.Jitter = func() float64 { return 0.9 + 0.2*w.random.Float64() }
	w.restart()
	w.publish()
	for i := range 10 {
		w.create(i < 2)
	}
	w.wait(time.Minute)
	return w
}

func (w *editWorld) restart() {
	w.Function = bundle(w.t, []dispatch.Version{inputVersion("v1"), inputVersion("v2")}, dispatch.WithClock(func() time.Time { return w.Now }))
	if w.bug != nil {
		w.Function = w.bug.infect(w, w.Function)
	}
}

func (w *editWorld) create(isCanary bool) {
	n, minute := len(w.XRs), w.random.IntN(60)
	x := w.Add(&simulated.XR{
		Name: fmt.Sprint("xr-", n), Namespace: "prod", HasClaim: n%2 == 0, Labels: simulated.Object{"canary": fmt.Sprint(isCanary)},
		Spec: simulated.Object{"window": simulated.Object{"cron": fmt.Sprint(minute, " * * * *")}},
	})
	x.Core = cores[slices.Sorted(maps.Keys(cores))[n%len(cores)]].Core
	w.tracked[x] = &track{isCanary: isCanary, minute: minute}
}

func (w *editWorld) publish() {
	rollout := fmt.Sprintf(`edits: true, paused: %t, window: {fromFieldPaths: [spec.window], duration: %s}, waves: [
		{name: canary, include: {selector: {matchLabels: {canary: "true"}}}, skipWindow: %t},
		{name: rest, after: {wave: canary, healthyFor: %s}, spread: %s}]`, w.paused, windowLength, w.skipWindow, soak, spread)
	if w.expedited {
		rollout += ", expedite: " + editionOf(w.target.version, w.target.content())
	}
	input := fmt.Sprintf("{logicVersion: %s, %s, rollout: {%s}}", w.target.version, w.target.content(), rollout)
	w.Apply(simulated.Step{Name: "main", Input: object(input)})
	w.editedAt = w.Now
}

func (w *editWorld) edit(prefix string, alter func(*change)) {
	w.edits++
	next := change{version: w.target.version, size: fmt.Sprint(prefix, w.edits)}
	alter(&next)
	if slices.ContainsFunc(w.XRs, func(x *simulated.XR) bool { return w.tracked[x].runs != w.target }) {
		w.seen[seenOverlap]++
	}
	w.before, w.target, w.expedited = w.target, next, false
	w.publish()
}

func (w *editWorld) revert() {
	w.before, w.target, w.expedited = w.target, w.before, false
	w.publish()
}

func (w *editWorld) wait(d time.Duration) {
	w.t.Helper()
	if err := w.RunUntil(w.t.Context(), w.Now.Add(d)); err != nil {
		w.t.Fatal(err)
	}
	w.checkNoneIsLeftSuffering()
}

// waitUpTo lets a random time pass, which is often too short for an edit to reach every XR.
func (w *editWorld) waitUpTo(d time.Duration) {
	w.wait(time.Minute + time.Duration(w.random.Int64N(int64(d))))
}

func (w *editWorld) anyXR() *simulated.XR { return w.XRs[w.random.IntN(len(w.XRs))] }

// episodes are what the operator does. Each starts and ends with a good input and no pause.
func (w *editWorld) episodes() []func() {
	good := func() { w.edit("good", func(*change) {}) }
	undone := func(prefix string, alter func(*change), meanwhile func()) func() {
		return func() {
			w.edit(prefix, alter)
			w.wait(70 * time.Minute)
			meanwhile()
			w.waitUpTo(30 * time.Minute)
			w.revert()
			w.wait(10 * time.Minute)
		}
	}
	nothing := func() {}
	return []func(){
		good,
		func() {
			w.edit("good", func(c *change) { c.version = map[string]string{"v1": "v2", "v2": "v1"}[c.version] })
		},
		undone("good", func(*change) {}, nothing),
		undone("bad", func(*change) {}, func() { w.create(false) }),
		undone("good", func(c *change) { c.typo = true }, nothing),
		undone("good", func(c *change) { c.drops = true }, nothing),
		func() { good(); w.expedited = true; w.publish() },
		func() { good(); w.pauseFor(time.Hour, func(on bool) { w.paused = on; w.publish() }) },
		func() { good(); w.pauseFor(time.Hour, w.label) },
		func() { good(); w.wait(time.Minute); w.loseRevision() },
		func() { good(); w.wait(time.Minute); w.tamper() },
	}
}

func (w *editWorld) pauseFor(d time.Duration, set func(on bool)) {
	w.waitUpTo(40 * time.Minute)
	set(true)
	w.wait(d)
	set(false)
}

func (w *editWorld) label(on bool) {
	w.labelled, w.editedAt = map[bool]string{true: w.Latest}[on], w.Now
	w.SetOnRevision(w.Latest, fmt.Sprint(on), "metadata", "labels", pauseLabel)
}

func (w *editWorld) loseRevision() {
	maps.DeleteFunc(w.Revisions, func(name string, _ *structpb.Struct) bool { return name != w.Latest })
	for _, x := range w.XRs {
		x.Wakes, w.tracked[x].tampered = w.Now, true
	}
}

// tamper erases one XR's record, and gives another a stranger's record which says that it has moved to the target.
func (w *editWorld) tamper() {
	erased, forged := w.anyXR(), w.anyXR()
	if erased.Conditions["Synced"].Status == "True" {
		eraseRecords(erased)
	}
	editRecord(forged.Resources, "db", func(r map[string]any) {
		r["xr"], r["moves"], r["edition"] = "XApp/prod/stranger", 1000, editionOf(w.target.version, w.target.content())
	})
	w.seen[seenForgedRecord]++
	for _, x := range []*simulated.XR{erased, forged} {
		x.Wakes, w.tracked[x].tampered = w.Now, true
	}
}

// applies makes some moves fail part of the way.
func (w *editWorld) applies(x *simulated.XR, resources int) int {
	tr, next := w.tracked[x], ranIn(x.Answer)
	if resources > 0 && tr.runs != next && tr.exists() && !tr.tampered && w.random.IntN(4) == 0 {
		if resources = w.random.IntN(resources); resources > 0 {
			w.seen[seenHalfAppliedMove]++
		}
	}
	if resources > 0 {
		tr.applied(x, next, w.Now)
	}
	return resources
}

func (w *editWorld) run(rounds int, stop func() bool) {
	for range rounds {
		episodes := w.episodes()
		for _, i := range w.random.Perm(len(episodes)) {
			if episodes[i](); stop() {
				return
			}
			w.waitUpTo(150 * time.Minute)
			w.restart()
		}
	}
	// It takes a window for the canaries, the soak, and at most two windows for the rest.
	w.wait(4 * time.Hour)
	for _, x := range w.XRs {
		for key, r := range x.Resources {
			if got := shownBy(wire.Read(r)); got != w.target || x.Conditions["RolloutHealthy"].Status != "True" {
				w.breach(ruleAllArrive, x, "%s has %v, with %v", key, got, x.Conditions)
			}
		}
	}
}
