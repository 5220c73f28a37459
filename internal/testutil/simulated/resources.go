package simulated

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// An application says how far an answer's resources were applied.
type application struct {
	count    int
	invalid  []string // The keys that the API server refused.
	failedAt string   // The key at which it failed, so that the rest were not tried.
}

// apply deletes first, as Crossplane does.
func (c *Cluster) apply(x *XR, desired map[string]*fnv1.Resource) (a application) {
	maps.DeleteFunc(x.Resources, func(key string, _ *structpb.Struct) bool { return desired[key] == nil })
	for key, nested := range x.Nested {
		if desired[key] == nil {
			c.Remove(nested)
			delete(x.Nested, key)
		}
	}
	keys := slices.Sorted(maps.Keys(desired))
	limit := c.Applies(x, len(keys))
	x.refs = nil
	for i, key := range keys {
		r := wire.Read(desired[key].GetResource())
		x.refs = append(x.refs, Object{"apiVersion": r.At("apiVersion").Text(), "kind": r.At("kind").Text(), "name": x.Name + "-" + key})
		switch {
		case i >= limit:
			a.failedAt = cmp.Or(a.failedAt, key)
		case c.IsInvalid(r):
			a.invalid = append(a.invalid, key)
		case r.At("kind").Is(Kind):
			a.count++
			c.applyNested(x, key, r)
		default:
			a.count++
			c.applyManaged(x, key, r)
		}
	}
	return a
}

// metadataOf returns a desired resource's metadata as it is once Crossplane has named the resource.
func metadataOf(x *XR, key string, r wire.Value) Object {
	metadata, annotations := Object{}, Object{"crossplane.io/composition-resource-name": key}
	maps.Copy(metadata, r.At("metadata").DecodeObject())
	maps.Copy(annotations, r.At("metadata", "annotations").DecodeObject())
	if metadata["name"], metadata["annotations"] = x.Name+"-"+key, annotations; !x.HasClaim {
		metadata["namespace"] = x.Namespace
	}
	return metadata
}

func (c *Cluster) applyNested(x *XR, key string, r wire.Value) {
	nested := x.Nested[key]
	if nested == nil {
		nested = c.Add(&XR{Name: x.Name + "-" + key, Namespace: x.Namespace, HasClaim: x.HasClaim, Parent: x})
		nested.Core, x.Nested[key] = x.Core, nested
		nested.Core.last = nil
	}
	annotations, _ := metadataOf(x, key, r)["annotations"].(Object)
	labels, spec := r.At("metadata", "labels").DecodeObject(), r.At("spec").DecodeObject()
	if reflect.DeepEqual([]Object{annotations, labels, spec}, []Object{nested.Annotations, nested.Labels, nested.Spec}) {
		return
	}
	nested.Annotations, nested.Labels, nested.Spec = annotations, labels, spec
	c.store(nested)
	nested.wakeBy(c.Now)
	x.Resources[key] = nested.stored
	x.wakeBy(c.Now.Add(reactionTime))
}

// applyManaged stores a resource, and then has the provider report on it if that has had its time.
func (c *Cluster) applyManaged(x *XR, key string, r wire.Value) {
	live, object, metadata := wire.Read(x.Resources[key]), r.DecodeObject(), metadataOf(x, key, r)
	generation := live.At("metadata", "generation").Number()
	if !live.Exists() || !isSame(live.At("spec"), r.At("spec")) {
		generation, x.reportsAt[key] = generation+1, c.Now.Add(c.ProviderTime(x))
	}
	metadata["generation"], metadata["creationTimestamp"] = generation, cmp.Or(live.At("metadata", "creationTimestamp").Text(), stamp(c.Now))
	if object["metadata"] = metadata; live.At("status").Exists() {
		object["status"] = live.At("status").Decode()
	}
	stored := c.encode(object)
	if c.Now.Before(x.reportsAt[key]) {
		x.wakeBy(x.reportsAt[key])
	} else if !r.At("kind").Is("ConfigMap") { // That has no controller.
		stored = with(stored, c.report(wire.Read(stored)), "status", "conditions")
	}
	if !isSame(wire.Read(stored), live) {
		x.Resources[key] = stored
		x.wakeBy(c.Now.Add(reactionTime))
	}
}

// report returns the conditions that the provider gives a resource.
func (c *Cluster) report(r wire.Value) []any {
	ready := Object{"type": "Ready", "status": "True"}
	if !r.Condition("Ready").At("status").Is("True") && c.Stalls(r) {
		ready = Object{"type": "Ready", "status": "False", "reason": "Creating"}
	}
	synced := Object{"type": "Synced", "status": "True", "observedGeneration": r.At("metadata", "generation").Number()}
	if c.Rejects(r) {
		synced = Object{"type": "Synced", "status": "False", "message": "the provider rejects this spec"}
	}
	return []any{ready, synced}
}

func isSame(a, b wire.Value) bool { return bytes.Equal(a.AppendCanonical(nil), b.AppendCanonical(nil)) }
