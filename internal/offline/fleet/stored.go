package fleet

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/structpb"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// newXR returns the XR in a document, with its Composition but no resources yet. Claim is the claim that d was made from, or nil.
// Source is the fleet's document that it comes from.
func (f *Fleet) newXR(d, claim, source *manifest.Document, compositions *catalog) *XR {
	under := func(xrd *schema.Definition) *XR {
		x := &XR{Document: d, Claim: claim, Resources: map[string]*manifest.Document{}, fleet: f, source: source, xrd: xrd}
		x.prepare(compositions)
		return x
	}
	kind := kindOf(d)
	if claim != nil && len(f.claimXRDs[kindOf(claim)]) > 0 {
		kind = kindOf(claim)
	}
	xrds, count := f.xrdsOf(kind, source)
	if count == 0 {
		return under(nil)
	}
	x := under(xrds[0])
	if len(xrds) > 1 && x.Composition != nil {
		xrds, _ = f.xrdsOf(kind, source, x.Composition.Document)
		x = under(xrds[0])
	}
	if slices.ContainsFunc(xrds[1:], func(other *schema.Definition) bool { return !x.isAlike(under(other)) }) {
		x.Err = clashError("the XRD of "+kind.kind, documentsOf(xrds))
	} else if count > len(xrds) {
		x.Notes = append(x.Notes, nearestNote(x.xrd.Document))
	}
	return x
}

// isAlike reports whether two XRDs make the same of one XR.
func (x *XR) isAlike(other *XR) bool {
	canonical := func(x *XR) []byte {
		return wire.Read(x.Stored).AppendCanonical(x.xrdSetting("connectionSecretKeys").AppendCanonical([]byte(x.xrd.Kind)))
	}
	return x.Composition == other.Composition && (x.Err == nil) == (other.Err == nil) && bytes.Equal(canonical(x), canonical(other))
}

// namespaceUnder returns the namespace that an XR gets. The API server ignores that of a cluster-scoped one, and kubectl supplies
// one that is missing.
func namespaceUnder(xrd *schema.Definition, xr *manifest.Document) string {
	switch {
	case xrd == nil || isFromCluster(xr) || (xrd.Legacy && xr.At("spec", "crossplane").Exists()):
		return xr.Namespace // The XR knows better than an XRD that it does not fit.
	case xrd.Scope == schema.Cluster:
		return ""
	}
	return cmp.Or(xr.Namespace, "default")
}

// prepare does what the API server and Crossplane do to an XR before its pipeline runs.
func (x *XR) prepare(compositions *catalog) {
	d, claim := x.Document, x.Claim
	if x.Namespace = namespaceUnder(x.xrd, d); x.Namespace == "" && d.Namespace != "" {
		x.notef("its namespace is ignored, as its XRD makes it cluster-scoped")
	} else if x.Namespace != d.Namespace {
		x.notef("it has no namespace, so it is run in the namespace %s", x.Namespace)
	}
	x.Legacy = !d.At("spec", "crossplane").Exists() &&
		(hasLegacyFields(d) || d.At("spec", "resourceRefs").Exists() || (x.xrd != nil && x.xrd.Legacy))
	if x.IsBeingDeleted() {
		x.notef("it is being deleted, so Crossplane runs no pipeline for it")
	} else if d.Annotation("crossplane.io/paused") == "true" {
		x.notef("Crossplane will change nothing until the annotation crossplane.io/paused is removed")
	}
	if claim != nil && claim.At("spec", "resourceRef").Exists() {
		x.notef("the claim's XR is not among the files, so it is made from the claim")
	}
	if d.Name == "" {
		x.Err = fmt.Errorf("the XR at %s has no metadata.name", d.Locate(nil))
		return
	}
	composition, err := compositions.choose(x)
	if err != nil {
		x.Err = err
		return
	}
	x.fleet.use(composition.Document)
	x.history = compositions.histories[composition.key()]
	if x.Stored, x.Err = x.asStored(); x.Err == nil {
		x.Err = x.useComposition(composition)
	}
}

// asStored returns the XR as the API server would give it to Crossplane.
func (x *XR) asStored() (*structpb.Struct, error) {
	if x.xrd == nil {
		return x.Object, nil
	}
	object := x.Map()
	written, _ := x.xrd.Schema(x.APIVersion)
	written.ApplyDefaults(object)
	if unknown := written.Prune(object, isCrossplaneField); len(unknown) > 0 {
		x.notef("the API server drops what its XRD lacks: %s", firstFew(unknown, fieldpath.Path.String))
	}
	if metadata, ok := object["metadata"].(map[string]any); ok {
		if metadata["namespace"] = x.Namespace; x.Namespace == "" {
			delete(metadata, "namespace")
		}
	}
	// Crossplane reads every XR in the XRD's referenceable version.
	if version := x.xrd.Referenceable; version != "" && version != x.APIVersion {
		object["apiVersion"] = version
		read, _ := x.xrd.Schema(version)
		read.ApplyDefaults(object)
		if x.xrd.HasConversionWebhook {
			x.notef("Crossplane has a webhook convert it from %s to %s, but here only its apiVersion is changed", x.APIVersion, version)
		}
	}
	return wire.Pack(object)
}

// useComposition puts the XR on a Composition or a revision, and sets the fields that Crossplane sets before it runs the pipeline.
func (x *XR) useComposition(c *Composition) (err error) {
	if c.clash != nil {
		return c.clash
	}
	x.Composition = c
	if !x.isCompatible(c) {
		return fmt.Errorf("%s composes %s, but Crossplane accepts only the XRD's referenceable version, %s",
			c, c.XRAPIVersion, x.xrd.Referenceable)
	}
	set := func(value any, keys ...string) {
		if err == nil {
			x.Stored, err = wire.With(x.Stored, value, keys...)
		}
	}
	setDefault := func(value any, keys ...string) {
		if old := wire.Read(x.Stored).At(keys...); old.Kind() != wire.Object && old.Text() == "" {
			set(value, keys...)
		}
	}
	// "crossplane render" makes up the same UID, so names that are made from it agree.
	seed := kschema.FromAPIVersionAndKind(x.APIVersion, x.Kind).String() + "\x00" + x.Document.Namespace + "\x00" + x.Name
	setDefault(uuid.NewSHA1(uuid.Nil, []byte(seed)).String(), "metadata", "uid")
	setDefault(x.Name, "metadata", "labels", CompositeLabel)
	if !c.IsRevision() || x.setting("compositionRef", "name").Text() == "" || x.enforcedComposition() != "" {
		set(c.CompositionName(), x.CrossplaneField("compositionRef", "name")...)
	}
	if x.xrd != nil {
		setDefault(x.updatePolicy(), x.CrossplaneField("compositionUpdatePolicy")...)
	}
	if selector := x.revisionSelector(); selector.Exists() {
		setDefault(selector.Decode(), x.CrossplaneField("compositionRevisionSelector")...)
	}
	if namespace := c.At("spec", "writeConnectionSecretsToNamespace").Text(); namespace != "" && x.Legacy {
		name := wire.Read(x.Stored).At("metadata", "uid").Text()
		setDefault(map[string]any{"namespace": namespace, "name": name}, "spec", "writeConnectionSecretToRef")
	} else if namespace != "" && x.xrd == nil && x.Namespace == "" && !x.At("spec", "crossplane").Exists() {
		x.notef("writeConnectionSecretsToNamespace is ignored: give the XRD, if it makes this a legacy XR")
	}
	if err != nil {
		return fmt.Errorf("the XR at %s is malformed: %w", x.Locate(nil), err)
	}
	return nil
}

// isCompatible reports whether a Composition is for the version in which Crossplane reads the XR, as far as that is known.
func (x *XR) isCompatible(c *Composition) bool {
	return x.xrd == nil || x.xrd.Referenceable == "" || x.xrd.Referenceable == c.XRAPIVersion
}

// isCrossplaneField reports whether a path is that of a field which Crossplane adds to an XR's spec, in any of its releases.
func isCrossplaneField(path fieldpath.Path) bool {
	return len(path) == 2 && path[0].Key == "spec" && slices.Contains(append(legacyFields(), "crossplane", "resourceRefs"), path[1].Key)
}
