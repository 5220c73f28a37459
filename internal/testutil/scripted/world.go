package scripted

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

// The keys are spelt out here, so that a change to the product's constants cannot change a scenario.
const (
	prefix            = "versioned.fn.crossplane.io/"
	logicVersionKey   = prefix + "logic-version"
	pinKey            = prefix + "pin"
	allowDeletionsKey = prefix + "allow-deletions"
)

// A Scenario sets up a Composition and an XR, and reconciles the XR several times while it edits them.
type Scenario func(*world)

// Play runs a scenario, and returns every call that the dispatcher got.
func (s Scenario) Play(ctx context.Context, seed uint64) ([]Call, error) {
	w := &world{
		Rand: rand.New(rand.NewPCG(seed, 7)), //nolint:gosec // The same seed must give the same numbers.
		seed: seed,
		// This is a Wednesday. It is in the past, because the rules of time zones can still change for the future.
		setting:      Setting{Now: time.Date(2025, time.January, 15, 12, 0, 0, 0, time.UTC)},
		resources:    map[string]object{},
		lastRequired: map[int]map[string]*fnv1.ResourceSelector{},
	}
	w.answer = func(req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		return Answer(ctx, w.setting, req)
	}
	w.release = pick(w, crossplane120, crossplane120, crossplane20, crossplane22, crossplane24, crossplane24)
	w.createXR()
	s(w)
	return w.calls, w.err
}

// A world is a cluster with one Composition and one XR.
type world struct {
	*rand.Rand

	seed    uint64
	answer  func(*fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)
	setting Setting
	release release

	xr        object
	isLegacy  bool // The XR keeps Crossplane's fields directly under spec.
	resources map[string]object

	steps        []object // The input of each step in the pipeline.
	revisions    []object
	declared     map[string]*fnv1.ResourceSelector // What the Composition requires for each step.
	lastRequired map[int]map[string]*fnv1.ResourceSelector

	// failureRate is the percentage of reconciles in which only some of the resources are applied.
	failureRate int
	reconciles  int
	lastTTL     time.Duration
	calls       []Call
	err         error
}

func pick[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w *world) chance(percent int) bool { return w.IntN(100) < percent }

// maybe sets a field some of the time.
func (w *world) maybe(percent int, o object, key string, choices ...any) {
	if w.chance(percent) {
		o[key] = pick(w, choices...)
	}
}

func (w *world) createXR() {
	name := pick(w, "billing", "cache", "orders", "wiki", fmt.Sprint("app-", w.seed))
	metadata := object{"name": name, "uid": "uid-" + name}
	w.xr = object{"apiVersion": "example.org/v1", "kind": "XApp", "metadata": metadata}
	w.maybe(70, objectAt(metadata, "labels"), "stage", "dev", "prod")
	w.isLegacy = w.release == crossplane120 || w.chance(20)
	switch {
	case !w.isLegacy:
		w.maybe(80, metadata, "namespace", "shop", "finance")
	case w.chance(60):
		objectAt(w.xr, "spec")["claimRef"] = object{"namespace": "shop", "name": "claim"}
		maps.Copy(objectAt(metadata, "labels"), object{"crossplane.io/claim-namespace": "shop", "crossplane.io/claim-name": "claim"})
	}
	w.machinery()["compositionRef"] = object{"name": "app"}
}

// machinery returns the part of the XR's spec that belongs to Crossplane.
func (w *world) machinery() object {
	if w.isLegacy {
		return objectAt(w.xr, "spec")
	}
	return objectAt(w.xr, "spec", "crossplane")
}

func (w *world) annotations() object { return objectAt(w.xr, "metadata", "annotations") }

// edit makes a new revision with these steps, and moves the XR to it. An empty label chooses no version.
func (w *world) edit(label string, steps ...object) {
	name := fmt.Sprint("app-", len(w.revisions)+1)
	labels := object{"crossplane.io/composition-name": "app"}
	if label != "" {
		labels[logicVersionKey] = label
	}
	w.steps = steps
	w.revisions = append(w.revisions, object{
		"apiVersion": "apiextensions.crossplane.io/v1", "kind": "CompositionRevision",
		"metadata": object{"name": name, "labels": labels, "creationTimestamp": w.setting.Now.Format(time.RFC3339)},
		"spec":     object{"revision": len(w.revisions) + 1},
	})
	w.machinery()["compositionRevisionRef"] = object{"name": name}
}

func (w *world) wait(d time.Duration) { w.setting.Now = w.setting.Now.Add(d) }

func (w *world) call(step, call int, req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	name := fmt.Sprintf("%d/reconcile-%d/step-%d/call-%d", w.seed, w.reconciles, step+1, call+1)
	w.calls = append(w.calls, Call{Name: name, Setting: w.setting, Request: req})
	rsp, err := w.answer(req)
	if err != nil {
		w.err = err
	}
	return rsp
}

// reconcile runs the pipeline once, and applies its answer.
func (w *world) reconcile() {
	w.reconciles++
	observed := &fnv1.State{Composite: &fnv1.Resource{Resource: toStruct(w.xr)}, Resources: map[string]*fnv1.Resource{}}
	for key, o := range w.resources {
		observed.Resources[key] = &fnv1.Resource{Resource: toStruct(o)}
	}
	rsp := &fnv1.RunFunctionResponse{Context: toStruct(object{"earlier": true})}
	var conditions []*fnv1.Condition
	for step, input := range w.steps {
		rsp = w.runStep(step,
			&fnv1.RunFunctionRequest{Observed: observed, Desired: rsp.GetDesired(), Context: rsp.GetContext(), Input: toStruct(input)})
		conditions = append(conditions, rsp.GetConditions()...)
		if rsp == nil || isFatal(rsp) {
			w.setConditions(conditions, true)
			return
		}
	}
	w.lastTTL = rsp.GetMeta().GetTtl().AsDuration()
	w.setConditions(conditions, !w.apply(rsp.GetDesired().GetResources()))
}

// apply creates, updates and deletes resources, and reports whether all of that worked.
func (w *world) apply(desired map[string]*fnv1.Resource) bool {
	for _, key := range slices.Sorted(maps.Keys(w.resources)) {
		switch {
		case desired[key] != nil:
		case w.chance(30):
			w.startDeleting(key)
		default:
			delete(w.resources, key)
		}
	}
	refs, complete := list{}, !w.chance(w.failureRate)
	for i, key := range slices.Sorted(maps.Keys(desired)) {
		o := desired[key].GetResource().AsMap()
		refs = append(refs, object{"apiVersion": o["apiVersion"], "kind": o["kind"], "name": key + "-1"})
		if complete || i == 0 {
			objectAt(o, "metadata")["name"] = key + "-1"
			w.resources[key] = o
		}
	}
	w.machinery()["resourceRefs"] = refs
	return complete
}

func (w *world) startDeleting(key string) {
	objectAt(w.resources[key], "metadata")["deletionTimestamp"] = w.setting.Now.Format(time.RFC3339)
}

// setConditions writes the returned conditions to the XR. After a failure, Crossplane resets those that were not returned.
func (w *world) setConditions(returned []*fnv1.Condition, failed bool) {
	status, byType := objectAt(w.xr, "status"), object{}
	existing, _ := status["conditions"].([]object)
	for _, c := range existing {
		if failed {
			c = object{"type": c["type"], "status": "Unknown", "reason": "FatalError"}
		}
		byType[fmt.Sprint(c["type"])] = c
	}
	for _, c := range returned {
		written := object{"type": c.GetType(), "status": "False", "reason": c.GetReason(), "message": c.GetMessage()}
		if c.GetStatus() == fnv1.Status_STATUS_CONDITION_TRUE {
			written["status"] = "True"
		}
		byType[c.GetType()] = written
	}
	conditions := []object{}
	for _, kind := range slices.Sorted(maps.Keys(byType)) {
		conditions = append(conditions, objectAt(byType, kind))
	}
	status["conditions"] = conditions
}
