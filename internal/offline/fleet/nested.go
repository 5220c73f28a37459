package fleet

import (
	"cmp"
	"errors"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Nesting is a desired resource that may be an XR, or a claim.
type Nesting struct {
	Parent  *XR
	Key     string
	Desired *structpb.Struct

	// Earlier is what the parent desired before a change, or nil. A field that is only there gets removed from an existing XR.
	Earlier *structpb.Struct
	// Edit is nil, or has the Compositions and other objects that the nested XR gets.
	Edit *Edit
}

// ExistingNested returns the XR that a parent has composed under a key, as the documents have it. It returns nil if there is none.
func (f *Fleet) ExistingNested(parent *XR, key string) *XR {
	if x := f.xrOf[parent.Resources[key]]; x != nil && x.Parent != nil && x.Parent == parent.Original {
		return x
	}
	return nil
}

// Nested returns the XR that there would be once Crossplane had applied a desired resource, or nil if that is no XR or claim.
// A nested XR that exists keeps its resources, and the fields that its parent does not set. The error says why a new one
// cannot be followed, such as that its Composition is not given.
func (f *Fleet) Nested(n Nesting) (*XR, error) {
	world, compositions, desired := f, f.catalog, wire.Read(n.Desired)
	if n.Edit != nil {
		world, compositions = n.Edit.next, n.Edit.catalog()
	}
	kind := newGroupKind(desired.At("apiVersion").Text(), desired.At("kind").Text())
	if !compositions.composes(kind) && world.xrd(kind) == nil && world.claimKinds[kind] == "" {
		return nil, nil
	}
	existing := f.ExistingNested(n.Parent, n.Key)
	if old := n.Parent.Resources[n.Key]; old != nil && kindOf(old) != kind {
		existing = nil
	} else if old != nil && f.xrOf[old] == nil && len(f.byID[idOf(old)]) > 0 {
		return nil, nil // It is among the documents but its Composition is not, and the parent has a note that says so.
	}
	d, claim, err := world.applyNested(n, existing)
	if err != nil {
		return nil, err
	}
	x := world.newXR(d, claim, cmp.Or(existing, n.Parent).source, compositions)
	x.Parent = n.Parent
	if existing == nil && errors.Is(x.Err, errNoComposition) {
		return nil, x.Err
	}
	if existing != nil {
		x.Original, x.Title, x.Resources, x.Claim, x.file = existing, existing.Title, existing.Resources, existing.Claim, existing.file
		x.Err, x.Notes = cmp.Or(x.Err, existing.resourcesErr), existing.Notes
	} else {
		x.file = n.Parent.file
	}
	return x, nil
}

// applyNested returns the document of a nested XR after an apply. If the parent composes a claim, it returns that too.
func (f *Fleet) applyNested(n Nesting, existing *XR) (xr, claim *manifest.Document, err error) {
	applied, claim, err := f.appliedXR(n, n.Desired)
	if err != nil {
		return nil, nil, err
	}
	if existing == nil {
		xr, err = n.Parent.WithObject(apply(nil, applied, nil))
		return xr, claim, err
	}
	var earlier map[string]any
	if n.Earlier != nil {
		if earlier, _, err = f.appliedXR(n, n.Earlier); err != nil {
			return nil, nil, err
		}
	}
	object := apply(existing.Map(), applied, earlier)
	if metadata, ok := object["metadata"].(map[string]any); ok {
		metadata["name"] = existing.Name // For a claim, applied has the name that we would make up.
	}
	xr, err = existing.WithObject(object)
	return xr, claim, err
}

// appliedXR returns the fields that Crossplane would apply to a nested XR, either directly or through its claim.
func (f *Fleet) appliedXR(n Nesting, desired *structpb.Struct) (xr map[string]any, claim *manifest.Document, err error) {
	resource, err := n.Parent.Composed(n.Key, desired)
	if err != nil {
		return nil, nil, err
	}
	delete(resource.Object, "status") // The API server ignores it.
	if f.claimKinds[newGroupKind(resource.GetAPIVersion(), resource.GetKind())] == "" {
		return resource.Object, nil, nil
	}
	if claim, err = n.Parent.WithObject(resource.Object); err != nil {
		return nil, nil, err
	}
	return f.xrObject(claim), claim, nil
}

// apply changes live as a server-side apply would, and returns it. Objects are merged, and other values are replaced. A field is
// removed if it is null in applied, or if it was applied earlier and no longer is.
func apply(live, applied, earlier map[string]any) map[string]any {
	if live == nil {
		live = map[string]any{}
	}
	for key, old := range earlier {
		if _, isKept := applied[key]; isKept {
			continue
		}
		// Others may have set fields in the same object, as Crossplane does in spec.
		oldObject, wasObject := old.(map[string]any)
		if below, isObject := live[key].(map[string]any); !wasObject || !isObject || len(apply(below, nil, oldObject)) == 0 {
			delete(live, key)
		}
	}
	for key, value := range applied {
		switch value := value.(type) {
		case nil:
			delete(live, key)
		case map[string]any:
			below, _ := live[key].(map[string]any)
			old, _ := earlier[key].(map[string]any)
			live[key] = apply(below, value, old)
		default:
			live[key] = value
		}
	}
	return live
}

// MayReachNested reports whether an edit changes a Composition or an XRD, and an input of the XR names the kind of an XR or claim.
func (e *Edit) MayReachNested(x *XR) bool {
	if len(e.Compositions) == 0 && !e.changesDefinitions {
		return false
	}
	f := e.fleet
	var names func(wire.Value) bool
	names = func(value wire.Value) bool {
		kind := newGroupKind(value.At("apiVersion").Text(), value.At("kind").Text())
		found := f.catalog.composes(kind) || f.claimKinds[kind] != ""
		for _, field := range value.Fields() {
			found = found || names(field)
		}
		for item := range value.Items() {
			found = found || names(item)
		}
		return found
	}
	return slices.ContainsFunc(x.Composition.Steps, func(step *Step) bool { return names(wire.Read(step.Input)) })
}

// WithStatus returns an XR as it is once Crossplane has applied a desired status, in place of one that it applied earlier.
func (x *XR) WithStatus(applied, earlier map[string]any) *XR {
	next := *x
	status, _ := wire.Read(x.Stored).At("status").Decode().(map[string]any)
	if status = apply(status, applied, earlier); len(status) > 0 || x.At("status").Exists() {
		next.Stored, next.Err = wire.With(x.Stored, status, "status")
	}
	return &next
}
