// Package composite reads what a decision needs to know about a composite resource (XR). It hides the difference between
// Crossplane 2's XRs, whose Crossplane fields are under spec.crossplane, and older ones, which have them under spec.
package composite

import (
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Resources are composed resources by key.
type Resources = map[string]*fnv1.Resource

// A Type is a resource's API version and kind.
type Type struct{ APIVersion, Kind string }

// TypeOf returns the type of a Kubernetes object.
func TypeOf(object wire.Value) Type {
	return Type{object.At("apiVersion").Text(), object.At("kind").Text()}
}

// GroupKind leaves out the API version, because every version of a kind serves the same objects.
func (t Type) GroupKind() schema.GroupKind {
	return schema.FromAPIVersionAndKind(t.APIVersion, t.Kind).GroupKind()
}

// An XR is an observed composite resource.
type XR struct {
	Object    wire.Value
	Resources Resources

	composed *[]Composed // Copies of the XR share it. It may be nil.
}

// Read returns the XR in a request's observed state.
func Read(observed *fnv1.State) XR {
	return XR{Object: wire.Read(observed.GetComposite().GetResource()), Resources: observed.GetResources(), composed: new([]Composed)}
}

// A Composed is an observed composed resource, with the parts that several decisions read.
type Composed struct {
	Key                           string
	Object, Metadata, Annotations wire.Value
	IsBeingDeleted                bool
	Generation                    float64
}

// Composed returns the XR's resources, in no order. Their metadata is looked up only once for each request.
func (x XR) Composed() []Composed {
	if x.composed != nil && *x.composed != nil {
		return *x.composed
	}
	all := make([]Composed, 0, len(x.Resources))
	for key, r := range x.Resources {
		object := wire.Read(r.GetResource())
		metadata := object.At("metadata")
		var fields [3]wire.Value
		metadata.Pick([]string{"annotations", "deletionTimestamp", "generation"}, fields[:])
		all = append(all, Composed{key, object, metadata, fields[0], fields[1].Text() != "", fields[2].Number()})
	}
	if x.composed != nil {
		*x.composed = all
	}
	return all
}

// HasLive reports whether the XR has a resource under this key that is not being deleted.
func (x XR) HasLive(key string) bool {
	r := x.Resources[key]
	return r != nil && !wire.Read(r.GetResource()).IsBeingDeleted()
}

// Kind returns the XR's kind.
func (x XR) Kind() string { return x.Object.At("kind").Text() }

// Namespace returns the XR's namespace, or "" if it is cluster scoped.
func (x XR) Namespace() string { return x.Object.At("metadata", "namespace").Text() }

// Name returns the XR's name.
func (x XR) Name() string { return x.Object.At("metadata", "name").Text() }

// ID names the XR by kind, namespace and name. It has no UID, because restoring a backup changes those.
func (x XR) ID() string { return x.Kind() + "/" + x.Namespace() + "/" + x.Name() }

// IsComposite reports whether the object is an XR at all. A composed resource may be one.
func (x XR) IsComposite() bool {
	spec := x.Object.At("spec")
	return spec.At("crossplane").Exists() || spec.At("compositionRef").Exists() || spec.At("resourceRefs").Exists()
}

// Condition returns the XR's condition of this type. It is missing if there is none.
func (x XR) Condition(conditionType string) wire.Value { return x.Object.Condition(conditionType) }

// Composition returns the name of the XR's Composition, or "".
func (x XR) Composition() string { return x.text("compositionRef", "name") }

// Revision returns the name of the XR's CompositionRevision. It is empty under "crossplane render".
func (x XR) Revision() string { return x.text("compositionRevisionRef", "name") }

// IsManual reports whether the XR keeps its revision until someone chooses another.
func (x XR) IsManual() bool { return x.text("compositionUpdatePolicy") == "Manual" }

// RevisionSelector returns the labels that the XR's revision must have. It is empty if any revision will do.
func (x XR) RevisionSelector() map[string]string {
	labels, spec := map[string]string{}, x.Object.At("spec")
	for _, fields := range []wire.Value{spec, spec.At("crossplane")} {
		for key, value := range fields.At("compositionRevisionSelector", "matchLabels").Fields() {
			labels[key] = value.Text()
		}
	}
	return labels
}

// IsSynced reports whether the XR's last reconcile succeeded.
func (x XR) IsSynced() bool { return x.Condition("Synced").At("status").Text() == "True" }

// text reads one of the fields that Crossplane adds to an XR's spec.
func (x XR) text(keys ...string) string {
	spec := x.Object.At("spec")
	if text := spec.At("crossplane").At(keys...).Text(); text != "" {
		return text
	}
	return spec.At(keys...).Text()
}

// ResourceRefs returns how many composed resources the XR refers to. It may be more than were observed.
func (x XR) ResourceRefs() (count int) {
	spec := x.Object.At("spec")
	for _, refs := range []wire.Value{spec.At("crossplane", "resourceRefs"), spec.At("resourceRefs")} {
		for range refs.Items() {
			count++
		}
	}
	return count
}

// IsNew reports whether the XR has composed nothing yet. An XR that has resourceRefs is not new, even if none of its
// resources can be found at the moment.
func (x XR) IsNew() bool { return len(x.Resources) == 0 && x.ResourceRefs() == 0 }

// Pin returns the value of the XR's pin annotation, and whether it has one.
func (x XR) Pin() (string, bool) {
	pin := x.Object.At("metadata", "annotations", annotation.Pin)
	return pin.Text(), pin.Exists()
}

// AllowedDeletions returns the names in the XR's allow-deletions annotation.
func (x XR) AllowedDeletions() []string {
	var names []string
	for name := range strings.SplitSeq(x.Object.Annotation(annotation.AllowDeletions), ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}
