package fleet

import (
	"fmt"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/problem"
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
	// Namespace is the one that it has in a cluster, which its Document may leave out or get wrong.
	Namespace string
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

	fleet        *Fleet             // Has the objects that it may require.
	source       *manifest.Document // The fleet's document that it comes from. For a new nested XR, that is its parent's.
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

// Ref returns the XR's type and name, as they are written.
func (x *XR) Ref() Ref { return Ref{x.APIVersion, x.Kind, x.Document.Namespace, x.Name, x.file} }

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

// knownNamespace returns "" if the XR's namespace is only assumed.
func (x *XR) knownNamespace() string {
	if x.Document.Namespace == "" {
		return ""
	}
	return x.Namespace
}

// Publishes reports whether the XR's XRD lets a connection detail through to its Secret.
func (x *XR) Publishes(detail string) bool { return x.xrd == nil || x.xrd.Publishes(detail) }

// Misfits returns what the XR's XRD refuses in it.
func (x *XR) Misfits() problem.List {
	if x.xrd == nil {
		return nil
	}
	return x.xrd.Check(x.Map())
}

// IsFromCluster reports whether the XR is as an API server gave it.
func (x *XR) IsFromCluster() bool { return isFromCluster(x.Document) }
