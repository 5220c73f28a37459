package fleet

import (
	"cmp"
	"fmt"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// assignResources gives each XR its composed resources. Crossplane goes by the
// XR's resourceRefs. Files written by hand often have none, so what is left over
// goes by its own word.
func (f *Fleet) assignResources() {
	referenced := map[*manifest.Document]bool{}
	byName := map[string][]*XR{}
	for _, x := range f.XRs {
		byName[x.Name] = append(byName[x.Name], x)
		for _, d := range f.referencedBy(x) {
			referenced[d] = true
			f.own(x, d)
		}
	}
	for _, d := range f.documents {
		key := d.Annotation(KeyAnnotation)
		if referenced[d] || key == "" {
			continue
		}
		x := f.ownerOf(d, byName)
		// An XR that lists its resources has let go of one that is being
		// deleted or has been replaced.
		if x == nil || (x.setting("resourceRefs").Exists() && (x.Resources[key] != nil || d.At().IsBeingDeleted())) {
			continue
		}
		f.own(x, d)
	}
	for _, x := range f.XRs {
		x.noteMissingResources()
	}
}

func (x *XR) noteMissingResources() {
	type kindAndName struct{ kind, name string }
	owned := map[kindAndName]bool{}
	for _, d := range x.Resources {
		owned[kindAndName{d.Kind, d.Name}] = true
	}
	for ref := range x.setting("resourceRefs").Items() {
		if kind, name := ref.At("kind").Text(), ref.At("name").Text(); x.Err == nil && name != "" && !owned[kindAndName{kind, name}] {
			x.Notes = append(x.Notes, fmt.Sprintf("a composed %s is in resourceRefs but not among the files, so it counts as not existing", kind))
		}
	}
}

func (f *Fleet) referencedBy(x *XR) []*manifest.Document {
	var found []*manifest.Document
	for ref := range x.setting("resourceRefs").Items() {
		kind := groupKind{manifest.Group(ref.At("apiVersion").Text()), ref.At("kind").Text()}
		namespace, name := cmp.Or(x.Namespace, ref.At("namespace").Text()), ref.At("name").Text()
		// A file written by hand may leave the namespace to the XR.
		d := cmp.Or(f.byID[id{kind, namespace, name}], f.byID[id{kind, "", name}])
		if name != "" && d != nil && (!controllerOf(d).Exists() || x.is(controllerOf(d))) {
			found = append(found, d)
		}
	}
	return found
}

func controllerOf(d *manifest.Document) wire.Value {
	for owner := range d.At("metadata", "ownerReferences").Items() {
		if owner.At("controller").Decode() == true {
			return owner
		}
	}
	return wire.Value{}
}

// is reports whether an owner reference points at the XR.
func (x *XR) is(owner wire.Value) bool {
	if uid, ownerUID := x.At("metadata", "uid").Text(), owner.At("uid").Text(); uid != "" && ownerUID != "" {
		return uid == ownerUID
	}
	return owner.At("kind").Text() == x.Kind && owner.At("name").Text() == x.Name
}

// ownerOf goes by d's owner references, or else its composite label. With
// neither it belongs to the only XR, as under "crossplane render".
func (f *Fleet) ownerOf(d *manifest.Document, byName map[string][]*XR) *XR {
	var candidates []*XR
	for owner := range d.At("metadata", "ownerReferences").Items() {
		for _, x := range byName[owner.At("name").Text()] {
			if x.is(owner) {
				candidates = append(candidates, x)
			}
		}
	}
	if !d.At("metadata", "ownerReferences").Index(0).Exists() {
		candidates = byName[d.Label(CompositeLabel)]
		if d.Label(CompositeLabel) == "" && len(f.XRs) == 1 {
			candidates = f.XRs
		}
	}
	var found *XR
	for _, x := range candidates {
		if x.Document == d || (x.Namespace != "" && d.Namespace != "" && x.Namespace != d.Namespace) {
			continue
		}
		if found != nil && found != x {
			return nil
		}
		found = x
	}
	return found
}

func (f *Fleet) own(x *XR, d *manifest.Document) {
	f.use(d)
	key := d.Annotation(KeyAnnotation)
	switch other := x.Resources[key]; {
	case x.Err != nil:
	case key == "":
		x.Err = fmt.Errorf("its resource %s (%s) lacks the annotation %s, so Crossplane would call no function", d, d.Locate(nil), KeyAnnotation)
	case other != nil && other != d:
		x.Err = fmt.Errorf("its resources at %s and %s both have the key %q", other.Locate(nil), d.Locate(nil), key)
	default:
		x.Resources[key] = d
		if f.looksLikeXR(d) && !f.hasComposition(d) {
			x.Notes = append(x.Notes, fmt.Sprintf("the nested XR %q is not run, as the files hold no Composition for %s", key, d.Kind))
		}
	}
}

// IsNew reports whether nothing has been composed for the XR yet.
func (x *XR) IsNew() bool {
	return len(x.Resources) == 0 && !x.setting("resourceRefs").Index(0).Exists()
}
