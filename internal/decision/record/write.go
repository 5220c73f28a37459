package record

import (
	"maps"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Marks are what a step adds to the resources in its answer.
type Marks struct {
	// Records go on every resource, as text.
	Records map[Key]string
	// Starting are the keys of the resources that have never been ready.
	Starting map[string]bool
	// RegressedIn is the name of the XR's Composition, if the XR has regressed.
	RegressedIn string
}

// Write returns desired with the marks on its resources. It leaves desired as it is. If it fails, it also returns the key
// of the resource that is at fault.
func (m Marks) Write(in *wire.Arena, xr composite.XR, desired *fnv1.State) (_ *fnv1.State, failed string, failure error) {
	if len(desired.GetResources()) == 0 {
		return desired, "", nil
	}
	var records, starting wire.Fields
	for _, key := range slices.Sorted(maps.Keys(m.Records)) {
		records.Add(key.Annotation(), m.Records[key])
	}
	if len(m.Starting) > 0 {
		starting = wire.Fields{Keys: slices.Clone(records.Keys), Values: slices.Clone(records.Values)}
		starting.Add(annotation.Starting, "true")
	}
	labelled := m.toLabel(xr, desired.GetResources())
	written := wire.ShallowCopy(desired)
	written.Resources = make(map[string]*fnv1.Resource, len(desired.GetResources()))
	for key, r := range desired.GetResources() {
		annotations := records
		if m.Starting[key] {
			annotations = starting
		}
		object, err := wire.WithFields(in, r.GetResource(), annotations, "metadata", "annotations")
		if err == nil && slices.Contains(labelled, key) {
			object, err = wire.With(object, m.RegressedIn, "metadata", "labels", annotation.Regressed)
		}
		// Of several failures, report the same one every time.
		if err != nil && (failure == nil || key < failed) {
			failure, failed = err, key
		}
		r = wire.ShallowCopy(r)
		r.Resource = object
		written.Resources[key] = r
	}
	return written, failed, failure
}

// toLabel returns the resources that get the label Regressed. That is one of each kind, because another XR looks only in
// the kinds that it composes. Whoever looks is sent the whole object, so a Secret gets it only if there is nothing else.
func (m Marks) toLabel(xr composite.XR, resources composite.Resources) []string {
	if m.RegressedIn == "" {
		return nil
	}
	byKind := map[schema.GroupKind]string{}
	for _, key := range slices.Sorted(maps.Keys(resources)) {
		kind := composite.TypeOf(wire.Read(resources[key].GetResource())).GroupKind()
		if chosen, ok := byKind[kind]; !ok || m.chanceOfLabel(xr, key) > m.chanceOfLabel(xr, chosen) {
			byKind[kind] = key
		}
	}
	if len(byKind) > 1 {
		delete(byKind, schema.GroupKind{Kind: "Secret"})
	}
	return slices.Collect(maps.Values(byKind))
}

// chanceOfLabel ranks a resource by how sure it is that Crossplane can apply it. A label on one that the API server refuses
// would halt nobody.
func (m Marks) chanceOfLabel(xr composite.XR, key string) int {
	if !xr.HasLive(key) {
		return 0
	}
	live := wire.Read(xr.Resources[key].GetResource())
	if live.At("metadata", "labels", annotation.Regressed).Exists() {
		return 3
	}
	for step, text := range m.Records {
		if live.Annotation(step.Annotation()) != text {
			return 1
		}
	}
	return 2
}

// Condition returns the XR's condition that has a copy of a record.
func (k Key) Condition(text string) *fnv1.Condition {
	return &fnv1.Condition{
		Type: k.ConditionType(), Status: fnv1.Status_STATUS_CONDITION_TRUE, Reason: "Recorded", Message: &text,
		Target: fnv1.Target_TARGET_COMPOSITE.Enum(),
	}
}
