package fleet

import (
	"cmp"
	"fmt"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/structpb"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Keys that Crossplane puts on composed resources.
const (
	CompositeLabel = "crossplane.io/composite"
	KeyAnnotation  = manifest.KeyAnnotation
)

// An XR is a composite resource, with everything that Crossplane would find for it.
type XR struct {
	*manifest.Document

	// Title is the shortest name that tells it from the fleet's other XRs.
	Title string
	// Legacy is whether Crossplane's fields are directly under spec, and not under spec.crossplane.
	Legacy bool
	// Stored is the XR as a function would see it. It has its XRD's defaults, a UID, and the fields that Crossplane sets
	// before it runs a pipeline.
	Stored *structpb.Struct

	Composition *Composition
	Resources   map[string]*manifest.Document // By key.

	// Claim is the claim that this XR was made from. It is nil if the XR itself is among the documents.
	Claim *manifest.Document
	// Parent is the XR that composes this one, or nil.
	Parent *XR
	// Original is this XR as the fleet lists it, before an edit or its parent changed it. It is nil for a nested XR that
	// does not exist yet.
	Original *XR
	// FromParent says which of its values are secrets of its parent.
	FromParent mask.Inherited

	// Notes say where the files may not match the cluster.
	Notes []string
	// Err is why the XR cannot be run.
	Err error

	beforeEdit   *XR                // Set if it may run the input of an implied revision.
	xrd          *schema.Definition // Nil if it is not given.
	file         string             // Set only if another XR has the same kind and name.
	history      *history           // Of its Composition.
	resourcesErr error              // Why its resources cannot be told from the documents. It is also in Err.
}

// A Ref names an XR in a report.
type Ref struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	// File tells apart XRs that have the same kind and name. For any other XR it is empty.
	File string `json:"file,omitempty"`
}

// Ref returns the XR's type and name.
func (x *XR) Ref() Ref { return Ref{x.APIVersion, x.Kind, x.Namespace, x.Name, x.file} }

// IsNew reports whether nothing has been composed for the XR yet.
func (x *XR) IsNew() bool {
	return len(x.Resources) == 0 && !x.setting("resourceRefs").Index(0).Exists()
}

// IsBeingDeleted reports whether the XR has a deletion timestamp. Crossplane runs no pipeline for such an XR.
func (x *XR) IsBeingDeleted() bool { return x.At().IsBeingDeleted() }

// CrossplaneField returns the keys that lead to one of the fields that Crossplane adds to an XR's spec.
func (x *XR) CrossplaneField(keys ...string) []string {
	if x.Legacy {
		return append([]string{"spec"}, keys...)
	}
	return append([]string{"spec", "crossplane"}, keys...)
}

// setting reads one of the fields that Crossplane adds, from whichever of the two places the file uses.
func (x *XR) setting(keys ...string) wire.Value {
	if value := x.At("spec", "crossplane").At(keys...); value.Exists() {
		return value
	}
	return x.At("spec").At(keys...)
}

// xrdSetting reads a field of the spec of the XR's XRD. The value is missing if the XRD is not given.
func (x *XR) xrdSetting(keys ...string) wire.Value {
	if x.xrd == nil {
		return wire.Value{}
	}
	return x.xrd.Document.At("spec").At(keys...)
}

func (x *XR) notef(format string, args ...any) {
	x.Notes = append(x.Notes, fmt.Sprintf(format, args...))
}

// newXR returns the XR in a document, with its Composition but no resources yet. Claim is the claim that d was made from, or nil.
func (f *Fleet) newXR(d, claim *manifest.Document, compositions *catalog) *XR {
	x := &XR{Document: d, Claim: claim, Resources: map[string]*manifest.Document{}, xrd: f.xrd(kindOf(d))}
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
		return x
	}
	if x.Err = cmp.Or(f.xrdClash(kindOf(cmp.Or(claim, d))), f.xrdClash(kindOf(d))); x.Err != nil {
		return x
	}
	composition, err := compositions.choose(x)
	if err != nil {
		x.Err = err
		return x
	}
	f.use(composition.Document)
	x.history = compositions.histories[composition.key()]
	if x.Stored, x.Err = x.withDefaults(); x.Err == nil {
		x.Err = x.useComposition(composition)
	}
	return x
}

// withDefaults returns the XR as the API server would give it to Crossplane.
func (x *XR) withDefaults() (*structpb.Struct, error) {
	if x.xrd == nil {
		return x.Object, nil
	}
	object := x.Map()
	written, _ := x.xrd.Schema(x.APIVersion)
	written.ApplyDefaults(object)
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
	seed := kschema.FromAPIVersionAndKind(x.APIVersion, x.Kind).String() + "\x00" + x.Namespace + "\x00" + x.Name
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
