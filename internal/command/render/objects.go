package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// transitionTime is fixed, as under "crossplane render", so that output can be compared.
const transitionTime = "2024-01-01T00:00:00Z"

// objects returns the XR and then its resources by key, as Crossplane would apply them.
func objects(xr *fleet.XR, outcome *pipeline.Outcome) ([]map[string]any, error) {
	stored := decode(xr.Stored)
	var resources []*unstructured.Unstructured
	for _, key := range slices.Sorted(maps.Keys(outcome.Desired.GetResources())) {
		resource := decode(outcome.Desired.GetResources()[key].GetResource())
		switch resource.Object["metadata"].(type) {
		case map[string]any:
		case nil:
			delete(resource.Object, "metadata")
		default:
			return nil, fmt.Errorf("the metadata of the composed resource %q is not an object", key)
		}
		if existing := xr.Resources[key]; existing != nil {
			resource.SetNamespace(existing.Namespace)
			resource.SetName(existing.Name)
			resource.SetGenerateName(existing.At("metadata", "generateName").Text())
		}
		adopt(resource, stored, key)
		resources = append(resources, resource)
	}
	composite, err := composite(xr, outcome, resources)
	items := []map[string]any{composite}
	for _, resource := range resources {
		items = append(items, resource.Object)
	}
	return items, err
}

func decode(s *structpb.Struct) *unstructured.Unstructured {
	object, _ := wire.Read(s).Decode().(map[string]any)
	return &unstructured.Unstructured{Object: object}
}

// addTo adds to an object's labels or annotations. The library's setters would
// drop them all if one were not a string.
func addTo(resource *unstructured.Unstructured, field string, added map[string]any) {
	existing, _, _ := unstructured.NestedFieldNoCopy(resource.Object, "metadata", field)
	all, _ := existing.(map[string]any)
	if all == nil {
		all = map[string]any{}
	}
	maps.Copy(all, added)
	_ = unstructured.SetNestedMap(resource.Object, all, "metadata", field) // metadata is known to be an object.
}

// refusedMetadata names the labels and annotations that a cluster would not take.
func refusedMetadata(desired *fnv1.State) (paths []string) {
	for key, resource := range desired.GetResources() {
		for _, field := range []string{"labels", "annotations"} {
			for name, value := range wire.Read(resource.GetResource()).At("metadata", field).Fields() {
				if value.Kind() != wire.String && value.Kind() != wire.Null {
					paths = append(paths, fmt.Sprintf("metadata.%s[%s] of %s", field, name, key))
				}
			}
		}
	}
	slices.Sort(paths)
	return paths
}

// adopt adds the metadata by which Crossplane ties a resource to its XR.
func adopt(resource, xr *unstructured.Unstructured, key string) {
	xrLabels := xr.GetLabels()
	root := cmp.Or(xrLabels[fleet.CompositeLabel], xr.GetName())
	labels := map[string]any{fleet.CompositeLabel: root}
	for _, label := range []string{"crossplane.io/claim-name", "crossplane.io/claim-namespace"} {
		if value := xrLabels[label]; value != "" {
			labels[label] = value
		}
	}
	addTo(resource, "labels", labels)
	addTo(resource, "annotations", map[string]any{fleet.KeyAnnotation: key})
	others := slices.DeleteFunc(resource.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == xr.GetUID() })
	resource.SetOwnerReferences(append(others, *metav1.NewControllerRef(xr, xr.GroupVersionKind())))
	if xr.GetNamespace() != "" {
		resource.SetNamespace(xr.GetNamespace())
	}
	if resource.GetName() == "" {
		resource.SetGenerateName(cmp.Or(resource.GetGenerateName(), root+"-"))
		resource.SetName(generatedName(resource.GetGenerateName(), string(xr.GetUID()), key))
	}
}

// generatedName returns the name that Crossplane 2 gives a new resource.
func generatedName(prefix, xrUID, key string) string {
	digest := sha256.Sum256([]byte(xrUID + key))
	suffix := fmt.Sprintf("-%x", digest[:6])
	prefix = strings.TrimSuffix(prefix, "-")
	return prefix[:min(len(prefix), validation.DNS1123LabelMaxLength-len(suffix))] + suffix
}

// composite returns what Crossplane would write to the XR. Of the desired XR it
// takes the status alone.
func composite(xr *fleet.XR, outcome *pipeline.Outcome, resources []*unstructured.Unstructured) (map[string]any, error) {
	status, _ := wire.Read(outcome.Desired.GetComposite().GetResource()).At("status").Decode().(map[string]any)
	if status == nil {
		status = map[string]any{}
	}
	status["conditions"] = conditions(outcome)
	written := &unstructured.Unstructured{Object: map[string]any{"apiVersion": xr.APIVersion, "kind": xr.Kind, "status": status}}
	written.SetNamespace(xr.Namespace)
	written.SetName(xr.Name)
	err := unstructured.SetNestedSlice(written.Object, references(xr, resources), xr.CrossplaneField("resourceRefs")...)
	return written.Object, err
}

func references(xr *fleet.XR, resources []*unstructured.Unstructured) []any {
	sortKey := func(r *unstructured.Unstructured) string {
		return r.GetAPIVersion() + r.GetKind() + r.GetName() + r.GetNamespace()
	}
	bySortKey := func(a, b *unstructured.Unstructured) int { return cmp.Compare(sortKey(a), sortKey(b)) }
	refs := []any{}
	for _, r := range slices.SortedFunc(slices.Values(resources), bySortKey) {
		ref := map[string]any{"apiVersion": r.GetAPIVersion(), "kind": r.GetKind(), "name": r.GetName()}
		if xr.Namespace == "" && r.GetNamespace() != "" {
			ref["namespace"] = r.GetNamespace()
		}
		refs = append(refs, ref)
	}
	return refs
}

// conditions returns the functions' conditions by type, and then Crossplane's
// own, which no function can set.
func conditions(outcome *pipeline.Outcome) []any {
	byType := map[string]any{}
	for _, c := range outcome.Conditions {
		byType[c.GetType()] = condition(c.GetType(), pipeline.ConditionStatus(c), c.GetReason(), c.GetMessage())
	}
	delete(byType, "Synced")
	delete(byType, "Ready")
	var all []any
	for _, name := range slices.Sorted(maps.Keys(byType)) {
		all = append(all, byType[name])
	}
	return append(all, condition("Synced", "True", "ReconcileSuccess", ""), readiness(outcome.Desired))
}

func readiness(desired *fnv1.State) map[string]any {
	var unready []string
	for _, key := range slices.Sorted(maps.Keys(desired.GetResources())) {
		if desired.GetResources()[key].GetReady() != fnv1.Ready_READY_TRUE {
			unready = append(unready, key)
		}
	}
	switch stated := desired.GetComposite().GetReady(); {
	case stated == fnv1.Ready_READY_FALSE:
		return condition("Ready", "False", "Creating", "")
	case stated == fnv1.Ready_READY_TRUE || len(unready) == 0:
		return condition("Ready", "True", "Available", "")
	}
	return condition("Ready", "False", "Creating", "Unready resources: "+listed(unready))
}

// listed words a list as Crossplane does in a condition.
func listed(names []string) string {
	const shown = 3
	switch {
	case len(names) > shown:
		return fmt.Sprintf("%s, and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	case len(names) == shown:
		return strings.Join(names[:shown-1], ", ") + ", and " + names[shown-1]
	}
	return strings.Join(names, ", ")
}

func condition(name, status, reason, message string) map[string]any {
	c := map[string]any{"type": name, "status": status, "reason": reason, "lastTransitionTime": transitionTime}
	if message != "" {
		c["message"] = message
	}
	return c
}
