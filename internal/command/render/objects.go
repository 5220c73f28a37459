package render

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// transitionTime is fixed, as under "crossplane render", so that output can be compared.
const transitionTime = "2024-01-01T00:00:00Z"

// fileAnnotation tells apart two XRs of one name in the output.
const fileAnnotation = annotation.Prefix + "file"

// Objects returns the XR, its resources sorted by key, and then its connection Secret, as Crossplane would apply them.
func Objects(xr *fleet.XR, outcome *pipeline.Outcome) ([]map[string]any, error) {
	var resources []*unstructured.Unstructured
	for _, key := range slices.Sorted(maps.Keys(outcome.Desired.GetResources())) {
		resource, err := xr.Composed(key, outcome.Desired.GetResources()[key].GetResource())
		if err != nil {
			return nil, err
		}
		resources = append(resources, resource)
	}
	var items []map[string]any
	// A nested XR that does not exist yet has already been printed, among the resources of its parent.
	if xr.Original != nil || xr.Claim != nil {
		composite, err := composite(xr, outcome, resources)
		if err != nil {
			return nil, err
		}
		items = append(items, composite)
	}
	for _, resource := range resources {
		items = append(items, resource.Object)
	}
	if secret := connectionSecret(xr, outcome); secret != nil {
		items = append(items, secret)
	}
	return items, nil
}

// connectionSecret returns the Secret in which Crossplane publishes a legacy XR's connection details, or nil.
func connectionSecret(xr *fleet.XR, outcome *pipeline.Outcome) map[string]any {
	ref, data := wire.Read(xr.Stored).At("spec", "writeConnectionSecretToRef"), map[string]any{}
	for name, value := range outcome.Desired.GetComposite().GetConnectionDetails() {
		data[name] = base64.StdEncoding.EncodeToString(value)
	}
	if len(data) == 0 || !ref.IsSet() {
		return nil
	}
	return map[string]any{
		"apiVersion": "v1", "kind": "Secret", "type": "connection.crossplane.io/v1alpha1", "data": data,
		"metadata": map[string]any{"namespace": ref.At("namespace").Text(), "name": ref.At("name").Text()},
	}
}

// composite returns what Crossplane would write to the XR. It takes only the status from the desired XR.
func composite(xr *fleet.XR, outcome *pipeline.Outcome, resources []*unstructured.Unstructured) (map[string]any, error) {
	status, _ := wire.Read(outcome.Desired.GetComposite().GetResource()).At("status").Decode().(map[string]any)
	if status == nil {
		status = map[string]any{}
	}
	status["conditions"] = conditions(outcome)
	apiVersion := wire.Read(xr.Stored).At("apiVersion").Text()
	written := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": xr.Kind, "status": status}}
	written.SetNamespace(xr.Namespace)
	written.SetName(xr.Name)
	if file := xr.Ref().File; file != "" {
		written.SetAnnotations(map[string]string{fileAnnotation: file})
	}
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
	return condition("Ready", "False", "Creating", "Unready resources: "+joinNames(unready))
}

// joinNames words a list as Crossplane does in a condition.
func joinNames(names []string) string {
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
