package fleet

import (
	"fmt"
	"slices"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/structpb"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Keys that Crossplane puts on composed resources.
const (
	CompositeLabel = "crossplane.io/composite"
	KeyAnnotation  = "crossplane.io/composition-resource-name"
)

// An XR is a composite resource, with all that Crossplane would find for it.
type XR struct {
	*manifest.Document

	// Title is the shortest name that tells it from the fleet's other XRs.
	Title string
	// Legacy is whether Crossplane's fields lie directly under its spec.
	Legacy bool
	// Stored is the XR as a function would see it: with its XRD's defaults, a
	// UID and what Crossplane sets before it runs a pipeline.
	Stored *structpb.Struct

	Composition *Composition
	Resources   map[string]*manifest.Document // By key.

	// Notes say where the files may not match the cluster.
	Notes []string
	// Err is why the XR cannot be run.
	Err error
}

// A Ref names an XR in a report.
type Ref struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// Ref returns the XR's type and name.
func (x *XR) Ref() Ref { return Ref{x.APIVersion, x.Kind, x.Namespace, x.Name} }

// CrossplaneField returns the keys that lead to one of the fields that
// Crossplane adds to an XR's spec.
func (x *XR) CrossplaneField(keys ...string) []string {
	if x.Legacy {
		return append([]string{"spec"}, keys...)
	}
	return append([]string{"spec", "crossplane"}, keys...)
}

// setting reads one of those fields, wherever the file has it.
func (x *XR) setting(keys ...string) wire.Value {
	if value := x.At("spec", "crossplane").At(keys...); value.Exists() {
		return value
	}
	return x.At("spec").At(keys...)
}

func hasLegacyFields(d *manifest.Document) bool {
	return slices.ContainsFunc(
		[]string{"compositionRef", "compositionSelector", "compositionRevisionRef", "compositionRevisionSelector", "compositionUpdatePolicy", "claimRef"},
		func(field string) bool { return d.At("spec", field).Exists() })
}

// isXR takes a nested XR with no Composition for a composed resource only, so
// that its parent can be looked at by itself.
func (f *Fleet) isXR(d *manifest.Document) bool {
	return d.APIVersion != "" && d.Kind != "" && (f.hasComposition(d) || (f.looksLikeXR(d) && d.Annotation(KeyAnnotation) == ""))
}

func (f *Fleet) hasComposition(d *manifest.Document) bool {
	composes := func(c *Composition) bool { return c.composes(d) }
	return slices.ContainsFunc(f.Compositions, composes) || slices.ContainsFunc(f.Revisions, composes)
}

func (f *Fleet) looksLikeXR(d *manifest.Document) bool {
	if definition := f.definitions[kindOf(d)]; definition != nil && definition.Composite {
		return true
	}
	return (d.At("spec", "crossplane").Kind() == wire.Object || hasLegacyFields(d)) && !f.isClaim(d)
}

func (f *Fleet) isClaim(d *manifest.Document) bool {
	return f.claimKinds[kindOf(d)] || (d.Namespace != "" && d.At("spec", "resourceRef").Exists() && hasLegacyFields(d))
}

func (f *Fleet) newXR(d *manifest.Document) *XR {
	f.use(d)
	x := &XR{Document: d, Resources: map[string]*manifest.Document{}}
	definition := f.definitions[kindOf(d)]
	x.Legacy = !d.At("spec", "crossplane").Exists() &&
		(hasLegacyFields(d) || d.At("spec", "resourceRefs").Exists() || (definition != nil && definition.Composite && definition.Legacy))
	if d.Name == "" {
		x.Err = fmt.Errorf("the XR at %s has no metadata.name", d.Locate(nil))
		return x
	}
	if x.Composition, x.Err = f.choose(x); x.Err != nil {
		return x
	}
	if d.Annotation("crossplane.io/paused") == "true" {
		x.Notes = append(x.Notes, "Crossplane will change nothing until the annotation crossplane.io/paused is removed")
	}
	x.Stored, x.Err = f.store(x)
	return x
}

func (f *Fleet) store(x *XR) (*structpb.Struct, error) {
	object := x.Map()
	if definition := f.definitions[kindOf(x.Document)]; definition != nil {
		schema, _ := definition.Schema(x.APIVersion)
		schema.ApplyDefaults(object)
	}
	stored, err := wire.Pack(object)
	setDefault := func(value string, keys ...string) {
		if err == nil && x.At(keys...).Text() == "" {
			stored, err = wire.With(stored, value, keys...)
		}
	}
	// "crossplane render" makes up the same UID, so that names made from it agree.
	seed := kschema.FromAPIVersionAndKind(x.APIVersion, x.Kind).String() + "\x00" + x.Namespace + "\x00" + x.Name
	setDefault(uuid.NewSHA1(uuid.Nil, []byte(seed)).String(), "metadata", "uid")
	setDefault(x.Name, "metadata", "labels", CompositeLabel)
	setDefault(x.Composition.CompositionName(), x.CrossplaneField("compositionRef", "name")...)
	if err != nil {
		return nil, fmt.Errorf("the XR at %s is malformed: %w", x.Locate(nil), err)
	}
	return stored, nil
}

func (f *Fleet) assignTitles() {
	namesakes := map[string]int{}
	for _, x := range f.XRs {
		namesakes[x.FullName()]++
	}
	for _, x := range f.XRs {
		if x.Title = x.FullName(); x.Name == "" || namesakes[x.FullName()] > 1 {
			x.Title = x.String()
		}
	}
}

// withoutRenderedXRs lets the output of render be given back as observed state.
// That holds each XR again, with nothing in its spec but its resourceRefs.
func withoutRenderedXRs(documents []*manifest.Document) []*manifest.Document {
	rendered, written := map[*manifest.Document]bool{}, map[id]bool{}
	for _, d := range documents {
		if hasOnly(d.At("spec"), "resourceRefs") || (hasOnly(d.At("spec"), "crossplane") && hasOnly(d.At("spec", "crossplane"), "resourceRefs")) {
			rendered[d] = true
		} else {
			written[idOf(d)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(documents), func(d *manifest.Document) bool { return rendered[d] && written[idOf(d)] })
}

func hasOnly(object wire.Value, field string) bool {
	for key := range object.Fields() {
		if key != field {
			return false
		}
	}
	return object.At(field).Exists()
}
