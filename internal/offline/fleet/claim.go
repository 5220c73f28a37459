package fleet

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// The labels that name the claim on its XR, and on everything that the XR composes.
const (
	claimNameLabel      = "crossplane.io/claim-name"
	claimNamespaceLabel = "crossplane.io/claim-namespace"
)

// claimOf returns the claim that an XR refers to.
func claimOf(xr *manifest.Document) (id, bool) {
	ref := xr.At("spec", "claimRef")
	kind := newGroupKind(ref.At("apiVersion").Text(), ref.At("kind").Text())
	// A PersistentVolume has a claimRef too. An XR's claim is always in the XR's own API group.
	return id{kind, ref.At("namespace").Text(), ref.At("name").Text()}, kind.kind != "" && kind.group != "" && kind.group == xr.Group()
}

// claimID puts a claim that has no namespace where kubectl would.
func claimID(claim *manifest.Document) id {
	return id{kindOf(claim), cmp.Or(claim.Namespace, "default"), claim.Name}
}

// xrKindOfClaim returns the kind of a claim's XR, or "" if d is not known to be a claim.
func (f *Fleet) xrKindOfClaim(d *manifest.Document) string {
	if len(f.claimXRDs[kindOf(d)]) > 1 {
		xrds, _ := f.xrdsOf(kindOf(d), d)
		return xrds[0].Kind
	}
	if kind := f.claimKinds[kindOf(d)]; kind != "" {
		return kind
	}
	if ref := d.At("spec", "resourceRef"); d.Namespace != "" && ref.Exists() && hasLegacyFields(d) {
		return ref.At("kind").Text()
	}
	return ""
}

// xrID returns the XR that a claim is bound to, or else the one that we make up for it.
//
// Crossplane adds five random characters to the claim's name. We take them from a hash, so that output can be compared. The paths
// of snapshots hold that name, so how it is made must not change.
func (f *Fleet) xrID(claim *manifest.Document) id {
	const maxPrefix = 58
	name := claim.At("spec", "resourceRef", "name").Text()
	if name == "" && claim.Name != "" {
		prefix, digest := claim.Name+"-", sha256.Sum256([]byte(claimID(claim).namespace+"/"+claim.Name))
		name = prefix[:min(len(prefix), maxPrefix)] + fmt.Sprintf("%x", digest)[:5]
	}
	return id{groupKind{claim.Group(), f.xrKindOfClaim(claim)}, "", name}
}

// boundXR returns a claim's XR, if that is among the documents.
func (f *Fleet) boundXR(claim *manifest.Document) *XR {
	if x := f.byClaim[claimID(claim)]; x != nil {
		return x
	}
	if found := f.byID[f.xrID(claim)]; len(found) > 0 {
		return f.xrOf[found[0]]
	}
	return nil
}

// xrObject returns the XR that Crossplane would make of a claim.
func (f *Fleet) xrObject(claim *manifest.Document) map[string]any {
	xr, namespace := f.xrID(claim), claimID(claim).namespace
	metadata := map[string]any{"name": xr.name}
	labels := withoutKubernetesKeys(claim.Map("metadata", "labels"))
	labels[claimNameLabel], labels[claimNamespaceLabel] = claim.Name, namespace
	metadata["labels"] = labels
	if annotations := withoutKubernetesKeys(claim.Map("metadata", "annotations")); len(annotations) > 0 {
		metadata["annotations"] = annotations
	}
	if claim.At().IsBeingDeleted() {
		metadata["deletionTimestamp"] = claim.At("metadata", "deletionTimestamp").Decode()
	}

	spec := map[string]any{}
	maps.Copy(spec, claim.Map("spec"))
	// A bound claim has a copy of its XR's revision. A new one can choose a revision only under the Manual policy.
	if spec["resourceRef"] == nil && !(&XR{Document: claim, xrd: f.xrd(xr.groupKind)}).isManual() {
		delete(spec, "compositionRevisionRef")
	}
	for _, claimOnly := range []string{"resourceRef", "compositeDeletePolicy", "writeConnectionSecretToRef", "publishConnectionDetailsTo"} {
		delete(spec, claimOnly)
	}
	spec["claimRef"] = map[string]any{"apiVersion": claim.APIVersion, "kind": claim.Kind, "namespace": namespace, "name": claim.Name}

	object := map[string]any{"apiVersion": claim.APIVersion, "kind": xr.kind, "metadata": metadata, "spec": spec}
	if status := claim.Map("status"); status != nil {
		object["status"] = status // Crossplane copied it from the XR.
	}
	return object
}

// withoutKubernetesKeys returns the labels or annotations that Crossplane copies from a claim to its XR.
func withoutKubernetesKeys(all map[string]any) map[string]any {
	copied := map[string]any{}
	for key, value := range all {
		if prefix, _, _ := strings.Cut(key, "/"); !strings.HasSuffix(prefix, "kubernetes.io") && !strings.HasSuffix(prefix, "k8s.io") {
			copied[key] = value
		}
	}
	return copied
}
