package versiontest

import (
	"context"
	"maps"
	"slices"

	fncontext "github.com/crossplane/function-sdk-go/context"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/dispatch"
)

// A History is one XR over several reconciles. Each reconcile observes the resources that the earlier ones composed.
type History struct {
	g          generator
	reconciles []reconcile
}

type reconcile struct {
	xr, environment object
	steps           []object // The input of each step in the pipeline.
}

// Play runs a function through the history, and returns every request that the function got.
func (h History) Play(ctx context.Context, fn dispatch.Function) ([]*fnv1.RunFunctionRequest, error) {
	var requests []*fnv1.RunFunctionRequest
	var existing map[string]*fnv1.Resource
	for _, r := range h.reconciles {
		observed := &fnv1.State{Composite: &fnv1.Resource{Resource: Struct(r.xr)}, Resources: existing}
		rsp := &fnv1.RunFunctionResponse{}
		if r.environment != nil {
			rsp.Context = Struct(object{fncontext.KeyEnvironment: r.environment})
		}
		for _, input := range r.steps {
			req := &fnv1.RunFunctionRequest{Observed: observed, Desired: rsp.GetDesired(), Context: rsp.GetContext(), Input: Struct(input)}
			requests = append(requests, req)
			var err error
			if rsp, err = fn.RunFunction(ctx, req); err != nil {
				return nil, err
			}
			if Fatal(rsp) != "" {
				break
			}
		}
		if Fatal(rsp) == "" {
			existing = h.g.apply(existing, rsp.GetDesired().GetResources())
		}
	}
	return requests, nil
}

// apply returns the resources that exist after Crossplane has applied an answer. A finalizer holds some of those that
// Crossplane deletes.
func (g generator) apply(existing, desired map[string]*fnv1.Resource) map[string]*fnv1.Resource {
	after := map[string]*fnv1.Resource{}
	for _, key := range slices.Sorted(maps.Keys(existing)) {
		if desired[key] == nil && g.chance(30) {
			o := existing[key].GetResource().AsMap()
			metadataOf(o)["deletionTimestamp"] = "2026-03-04T05:06:07Z"
			after[key] = &fnv1.Resource{Resource: Struct(o)}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(desired)) {
		o := desired[key].GetResource().AsMap()
		if metadata := metadataOf(o); metadata["name"] == nil {
			metadata["name"] = key + "-1"
		}
		g.maybe(80, o, "status",
			object{"id": key + "-id", "conditions": list{object{"type": "Ready", "status": pick(g, "True", "True", "False")}}})
		after[key] = &fnv1.Resource{Resource: Struct(o), ConnectionDetails: map[string][]byte{"password": []byte("hunter2")}}
	}
	return after
}

func metadataOf(o object) object {
	metadata, ok := o["metadata"].(object)
	if !ok {
		metadata = object{}
		o["metadata"] = metadata
	}
	return metadata
}

// ConflictHistory is one reconcile in which several patches write to the same few fields, under each onConflict policy.
func ConflictHistory(seed uint64) History {
	g := newGenerator(seed, 4)
	patch := func() any {
		to := pick(g, "spec.m", "spec.m", "spec.m.a", "spec.m.l", "spec.l", "spec.l", "spec.l[0]", "spec.r[*].a", "spec.r", "spec.s")
		p := object{"type": "FromValue", "toFieldPath": to}
		p["value"] = pick[any](g, 1, 2, "a", "", nil, list{1}, list{1, 2}, object{"a": 1}, object{"a": 2, "b": 1}, object{"l": list{3}})
		switch {
		case to == "spec.m" && g.chance(85):
			p["value"] = pick(g, object{"a": 1}, object{"a": 2, "b": 1}, object{"l": list{3}}, object{"a": object{"x": 1}, "l": list{1}},
				object{})
		case to == "spec.l" && g.chance(85):
			p["value"] = pick(g, list{1}, list{2}, list{1, 2}, list{})
		case to == "spec.r":
			p["value"] = list{object{"a": 1}, object{"a": 3}}
		}
		if g.chance(12) {
			p = object{
				"type": pick(g, "ToEnvironmentFieldPath", "ToCompositeFieldPath"), "fromFieldPath": pick(g, "kind", "apiVersion"),
				"toFieldPath": "status.out",
			}
		}
		policy := object{}
		g.maybe(65, policy, "onConflict", "Keep", "Keep", "Keep", "Warn", "Warn", "Fail", "Overwrite")
		g.maybe(45, policy, "toFieldPath", "MergeObjects", "MergeObjectsAppendArrays", "ForceMergeObjects", "ForceMergeObjectsAppendArrays")
		p["policy"] = policy
		return p
	}
	useSet := object{"type": "PatchSet", "patchSetName": "set"}
	g.maybe(70, useSet, "policy", object{"onConflict": pick(g, "Keep", "Warn", "Fail")})
	base := object{"spec": object{"s": "base", "m": object{"a": 0}, "l": list{0}, "r": list{object{"a": 1}, object{"a": 2}}}}
	templates := list{object{"name": "a", "base": typed(base, "Thing", ""), "patches": append(g.some(1, 4, patch), useSet)}}
	if g.chance(30) {
		templates = append(templates, object{"name": "a", "patches": g.some(1, 2, patch)})
	}
	r := reconcile{xr: typed(nil, "XApp", "x"), steps: []object{{
		"resources": templates, "patchSets": list{object{"name": "set", "patches": g.some(1, 2, patch)}},
	}}}
	if g.chance(15) {
		r.steps = append(r.steps, object{"resources": list{object{"name": "a", "patches": g.some(1, 3, patch)}}})
	}
	history := History{g, []reconcile{r}}
	if g.chance(25) {
		// Patches to the XR and the environment read the observed resource, so they run only from the second reconcile.
		history.reconciles = append(history.reconciles, r)
	}
	return history
}
