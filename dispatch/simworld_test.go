package dispatch_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const day = 24 * time.Hour

// A composition is one revision of the simulated Composition.
type composition struct {
	after        time.Duration // From the start of the run.
	target, from string        // With no from, there is no rollout.
	paused       bool
	excluded     string // A value of the label "team".
	waves        bool
}

// history is what the operator does. The clocks change while XRs are due to move.
var history = []composition{
	{after: 0, target: "v2", from: "v1", waves: true, excluded: "a"},
	{after: 1 * day, target: "v2", from: "v1", waves: true, excluded: "a", paused: true},
	{after: 4 * day, target: "v2", from: "v1", waves: true, excluded: "b"},
	{after: 14 * day, target: "v3", from: "v1", excluded: "b"}, // A new target, with some still on v1.
	{after: 20 * day, target: "v1"},                            // A rollback.
	{after: 21 * day, target: "v3", from: "v1"},                // A second rollout.
}

const (
	runLength  = 35 * day
	earlyShare = 40 // Percent.
	earlyAge   = 36 * time.Hour
	restAfter  = 8 * day
)

func (c composition) input(start time.Time) *structpb.Struct {
	if c.from == "" {
		return nil
	}
	doc := fmt.Sprintf(`from: %s, paused: %t, allowDeletions: [cache], window: {fromFieldPaths: [spec.maintenance], duration: 20m}`, c.from,
		c.paused)
	if c.excluded != "" {
		doc += ", exclude: {selector: {matchLabels: {team: " + c.excluded + "}}}"
	}
	if c.waves {
		doc += fmt.Sprintf(", waves: [{include: {selector: {matchLabels: {team: c}}}}, {percent: %d, minAge: %s}, {notBefore: %q}]",
			earlyShare, earlyAge, start.Add(restAfter).Format(time.RFC3339))
	}
	return object("rollout: {" + doc + "}")
}

// simulatedVersions all compose "db". v2 needs a ConfigMap and fails for a
// fragile XR. v3 drops the cache, which is allowed, and a risky XR's disk.
func simulatedVersions() []dispatch.Version {
	is := func(req *fnv1.RunFunctionRequest, trait string) bool {
		return text(req.GetObserved().GetComposite().GetResource(), "spec", "trait") == trait
	}
	cache, disk := also("cache", "example.org/v1", "Thing"), also("disk", "example.org/v1", "Thing")
	return []dispatch.Version{
		fake("v1", cache, disk, copiesAnnotations),
		fake("v2", cache, disk, copiesAnnotations, requires("two"), func(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
			if is(req, "fragile") {
				fails(req, rsp)
			}
		}),
		fake("v3", also("backup", "example.org/v1", "Thing"), func(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
			if !is(req, "risky") {
				disk(req, rsp)
			}
		}),
	}
}

// An instance is a simulated XR.
type instance struct {
	name, team, trait string
	legacy            bool
	nested            bool // It has its parent's record among its annotations, which the versions copy to its resources.
	hasLaterStep      bool // Its pipeline has a second step of ours, with no recordName, which composes "net".
	window            calendar
	core              core
	pin               string
	pinChanges        []time.Time

	resources      map[string]*fnv1.Resource
	refs           int
	condition      *fnv1.Condition
	losesResources bool // Someone deletes its resources now and then.
	wakes          time.Time

	// What the checks keep track of.
	runs, left  string // The version last applied, and the one before it since the last edit.
	halfApplied bool
	editedAt    time.Time
}

// A world is Crossplane, a cluster and an operator.
type world struct {
	t          *testing.T
	random     *rand.Rand
	start, now time.Time
	bug        *bug

	function    dispatch.Function
	laterStep   dispatch.Function
	revision    int // Of history.
	input       *structpb.Struct
	cluster     []*structpb.Struct
	instances   []*instance
	reconciling *instance

	broken map[string]string // The first breach of each rule.
	seen   map[string]int
}

func newWorld(t *testing.T, start time.Time, size int, b *bug) *world {
	t.Helper()
	w := &world{
		t: t, random: rand.New(rand.NewPCG(uint64(start.Unix()), 4)), start: start, now: start, bug: b,
		revision: -1, broken: map[string]string{}, seen: map[string]int{},
	}
	w.laterStep = bundle(t, []dispatch.Version{{Name: "v2", Function: dispatch.FunctionFunc(composeNet)}})
	for i := range size {
		w.instances = append(w.instances, w.newInstance(i))
	}
	w.restart()
	return w
}

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func (w *world) sometime() time.Time {
	return w.start.Add(time.Duration(w.random.Int64N(int64(runLength))))
}

func (w *world) newInstance(i int) *instance {
	x := &instance{
		name: fmt.Sprint("xr-", i), team: pick(w, "a", "b", "c", "d", "d", "d"), trait: pick(w, "fragile", "risky", "", "", "", ""),
		legacy: i%2 == 0, window: newCalendar(w, i), core: cores[pick(w, slices.Sorted(maps.Keys(cores))...)],
		resources: map[string]*fnv1.Resource{}, wakes: w.start,
		nested: i%7 == 3, hasLaterStep: i%4 == 1, losesResources: i%3 == 2,
	}
	switch i % 10 {
	case 5: // Its window is open as the first rollout starts.
		x.team, x.window = "c", calendar{weekday: -1, clock: w.start.Hour() * 60, length: time.Hour, zone: time.UTC}
	case 9: // It is created during the run.
		x.wakes = w.sometime()
		x.editedAt = x.wakes
		return x
	case 7, 8:
		pinned := w.sometime()
		x.pinChanges = []time.Time{pinned, pinned.Add(3 * day)}
	}
	// It was composed before there were records.
	rsp := &fnv1.RunFunctionResponse{}
	for _, key := range []string{"db", "cache", "disk"} {
		compose(rsp, key, "example.org/v1", "Thing", "v1")
	}
	req := &fnv1.RunFunctionRequest{Observed: &fnv1.State{Composite: w.composite(x)}}
	copiesAnnotations(req, rsp)
	rsp = w.runLaterStep(x, req, rsp)
	x.resources, x.condition, x.runs = rsp.GetDesired().GetResources(), condition(rsp), "v1"
	x.refs = len(x.resources)
	return x
}

func (x *instance) exists() bool { return x.refs > 0 }

func (x *instance) next() time.Time {
	if len(x.pinChanges) > 0 && x.pinChanges[0].Before(x.wakes) {
		return x.pinChanges[0]
	}
	return x.wakes
}

func (w *world) restart() {
	w.function = bundle(w.t, simulatedVersions(), dispatch.WithClock(func() time.Time { return w.now }))
	if w.bug != nil {
		w.function = w.bug.infect(w, w.function)
	}
}

func (w *world) run(stop func() bool) {
	for end := w.start.Add(runLength); !stop(); {
		x := slices.MinFunc(w.instances, func(a, b *instance) int { return a.next().Compare(b.next()) })
		if next := w.revision + 1; next < len(history) && !w.start.Add(history[next].after).After(x.next()) {
			w.publish(next)
			continue
		}
		if w.now = x.next(); w.now.After(end) {
			break
		}
		w.checkNotOverdue(x)
		if len(x.pinChanges) > 0 && x.pinChanges[0].Equal(w.now) {
			w.togglePin(x)
		}
		if w.random.IntN(500) == 0 {
			w.seen[seenRestart]++
			w.restart()
		}
		w.reconcile(x)
	}
	for _, x := range w.instances {
		w.checkNotOverdue(x)
	}
}

// publish makes a new revision. Every other time, the old one is gone at once.
func (w *world) publish(n int) {
	c := history[n]
	w.now = w.start.Add(c.after)
	for _, x := range w.instances {
		if w.checkNotOverdue(x); x.exists() {
			x.wakes, x.editedAt, x.left = w.now, w.now, ""
		}
	}
	r := revision(fmt.Sprint("rev-", n), recordKey+": "+c.target)
	fields(r, "metadata")["creationTimestamp"] = structpb.NewStringValue(w.now.Format(time.RFC3339))
	w.cluster = slices.Concat([]*structpb.Struct{r}, w.cluster[:n%2], configMaps("two"))
	w.revision, w.input = n, c.input(w.start)
}

func (w *world) togglePin(x *instance) {
	x.pin, x.pinChanges, x.editedAt, x.left = "", x.pinChanges[1:], w.now, ""
	if len(x.pinChanges) > 0 {
		x.pin = pick(w, "v1", "v1", history[w.revision].target, history[w.revision].target, "nonsense")
	}
}

func (w *world) composite(x *instance) *fnv1.Resource {
	metadata := map[string]any{"namespace": "prod", "name": x.name, "labels": map[string]any{"team": x.team}}
	annotations := map[string]any{}
	if metadata["annotations"] = annotations; x.pin != "" {
		annotations[pinKey] = x.pin
	}
	if x.nested {
		annotations[recordKey] = "v2"
	}
	var conditions []any
	if c := x.condition; c != nil {
		conditions = append(conditions, map[string]any{"type": c.GetType(), "reason": c.GetReason(), "message": c.GetMessage()})
	}
	machinery := map[string]any{"compositionRevisionRef": map[string]any{"name": fmt.Sprint("rev-", w.revision)}}
	machinery["resourceRefs"] = slices.Repeat([]any{map[string]any{}}, x.refs)
	spec := map[string]any{"crossplane": machinery}
	if x.legacy {
		spec = machinery
	}
	spec["trait"], spec["maintenance"] = x.trait, x.window.fields()
	s, err := structpb.NewStruct(map[string]any{"metadata": metadata, "spec": spec, "status": map[string]any{"conditions": conditions}})
	if err != nil {
		w.t.Fatal(err)
	}
	return &fnv1.Resource{Resource: s}
}

func (w *world) reconcile(x *instance) {
	w.reconciling, x.core.cluster = x, w.cluster
	req := &fnv1.RunFunctionRequest{Input: w.input, Observed: &fnv1.State{Composite: w.composite(x), Resources: x.resources}}
	rsp := x.core.reconcile(w.t, w.function, req)
	w.seen[condition(rsp).GetReason()]++
	if messages := results(rsp, fatal); len(messages) > 0 {
		w.breach(ruleKeepsReconciling, x, "%v", messages)
		x.wakes = w.now.Add(day)
		return
	}
	w.checkAnswer(x, rsp)
	jitter := pick(w, 0.9, 1.1, 0.9+0.2*w.random.Float64())
	x.wakes = w.now.Add(time.Duration(float64(rsp.GetMeta().GetTtl().AsDuration()) * jitter))
	w.apply(x, w.runLaterStep(x, req, rsp))
	// It happens only to an XR at rest, so that the checks know what it ran.
	if x.losesResources && x.runs == outcomeOf(rsp).Ran && !x.halfApplied && w.random.IntN(5) == 0 {
		w.seen[seenVanishedResources]++
		maps.DeleteFunc(x.resources, func(key string, _ *fnv1.Resource) bool { return key != "net" })
		x.wakes = w.now.Add(time.Second)
	}
}

// runLaterStep returns the pipeline's last answer, given that of its first step.
func (w *world) runLaterStep(x *instance, req *fnv1.RunFunctionRequest, first *fnv1.RunFunctionResponse) *fnv1.RunFunctionResponse {
	if !x.hasLaterStep {
		return first
	}
	return call(w.t, w.laterStep, &fnv1.RunFunctionRequest{
		Input: object("logicVersion: v2"), Observed: req.GetObserved(), Desired: first.GetDesired(),
	})
}

func composeNet(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp := &fnv1.RunFunctionResponse{Desired: req.GetDesired()}
	compose(rsp, "net", "example.org/v1", "Thing", "")
	return rsp, nil
}

// copiesAnnotations copies the XR's annotations to every resource, as many Compositions do.
func copiesAnnotations(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
	annotations := wire.Read(req.GetObserved().GetComposite().GetResource()).At("metadata", "annotations").Decode()
	for _, r := range rsp.GetDesired().GetResources() {
		r.Resource, _ = wire.With(r.GetResource(), annotations, "metadata", "annotations")
	}
}

// apply deletes first, as Crossplane does. It may fail after any resource, and
// is then tried again, perhaps after the window has closed.
func (w *world) apply(x *instance, rsp *fnv1.RunFunctionResponse) {
	desired, version := rsp.GetDesired().GetResources(), outcomeOf(rsp).Ran
	maps.DeleteFunc(x.resources, func(key string, _ *fnv1.Resource) bool { return desired[key] == nil })
	keys := slices.Sorted(maps.Keys(desired))
	x.refs, x.condition = len(desired), condition(rsp)
	moves := x.runs != "" && version != x.runs
	x.halfApplied = false
	if moves && len(keys) > 0 && w.random.IntN(4) == 0 {
		keys = keys[:w.random.IntN(len(keys))]
		x.wakes = w.now.Add(time.Second)
		if x.halfApplied = len(keys) > 0; x.halfApplied {
			w.seen[seenHalfAppliedMove]++
			x.wakes = w.now.Add(pick(w, time.Second, 3*time.Hour))
		}
	}
	for _, key := range keys {
		x.resources[key] = desired[key]
	}
	if len(keys) > 0 && version != x.runs {
		x.runs, x.left = version, x.runs
	}
}
