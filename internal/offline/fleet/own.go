package fleet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// assignResources gives each XR its composed resources. Crossplane goes by the XR's resourceRefs. Files written by hand often have
// none, so each resource that is left over goes to the XR that its own metadata names.
func (f *Fleet) assignResources() {
	referenced := map[*manifest.Document]bool{}
	for _, x := range f.XRs {
		for ref := range x.setting("resourceRefs").Items() {
			for _, d := range f.referencedBy(x, ref) {
				referenced[d] = true
				f.own(x, d)
				f.noteOtherVersion(x, d, ref.At("apiVersion").Text())
			}
		}
	}
	owners := newOwnerIndex(f.XRs)
	for _, d := range f.documents {
		if referenced[d] {
			continue
		}
		key := d.Annotation(KeyAnnotation)
		if key == "" {
			continue
		}
		if x := owners.ownerOf(d); x != nil && !x.hasLetGoOf(d, key) {
			f.own(x, d)
		}
	}
	for _, x := range f.XRs {
		x.noteMissingResources()
	}
}

// hasLetGoOf reports whether a resource that is not in the XR's resourceRefs is no longer the XR's. If both came from a cluster,
// the list is complete: the resource may be one that Crossplane left running when its key changed its kind.
func (x *XR) hasLetGoOf(d *manifest.Document, key string) bool {
	areFromCluster := x.At("metadata", "resourceVersion").Exists() && d.At("metadata", "resourceVersion").Exists()
	return x.setting("resourceRefs").Exists() && (areFromCluster || x.Resources[key] != nil || d.At().IsBeingDeleted())
}

func (x *XR) noteMissingResources() {
	type kindAndName struct{ kind, name string }
	owned := map[kindAndName]bool{}
	for _, d := range x.Resources {
		owned[kindAndName{d.Kind, d.Name}] = true
	}
	for ref := range x.setting("resourceRefs").Items() {
		if kind, name := ref.At("kind").Text(), ref.At("name").Text(); x.Err == nil && name != "" && !owned[kindAndName{kind, name}] {
			x.notef("a composed %s is in resourceRefs but was not found, so it counts as not existing", kind)
		}
	}
}

// noteOtherVersion notes a resource that is given in another API version than Crossplane reads. kubectl prints the preferred
// version, whose fields may have another shape.
func (f *Fleet) noteOtherVersion(x *XR, d *manifest.Document, version string) {
	if all := f.definitions[kindOf(d)]; d.APIVersion == version || (len(all) > 0 && !all[0].HasConversionWebhook) {
		return
	}
	x.notef("a composed %s is given as %s, but Crossplane reads it as %s, so patches may find other fields: get it in that version",
		d.Kind, d.APIVersion, version)
}

// referencedBy returns the document that an entry of resourceRefs names. It returns several only if it cannot tell which is meant.
func (f *Fleet) referencedBy(x *XR, ref wire.Value) []*manifest.Document {
	version := ref.At("apiVersion").Text()
	want := id{newGroupKind(version, ref.At("kind").Text()), cmp.Or(x.Namespace, ref.At("namespace").Text()), ref.At("name").Text()}
	found := f.byID[want]
	if want.namespace = ""; len(found) == 0 {
		found = f.byID[want] // A file written by hand may leave the namespace to the XR.
	}
	found = slices.DeleteFunc(slices.Clone(found), func(d *manifest.Document) bool {
		controller := controllerOf(d)
		return controller.Exists() && !x.is(controller)
	})
	if len(found) > 1 {
		found = preferring(found, func(d *manifest.Document) bool { return d.APIVersion == version })
		found = nearest(found, x.Document, func(d *manifest.Document) *manifest.Document { return d })
	}
	return found
}

// nearest returns the items that are nearest to a document.
func nearest[T comparable](items []T, to *manifest.Document, documentOf func(T) *manifest.Document) []T {
	return newNearIndex(items, func(item T) []string { return []string{documentOf(item).Locate(nil).File} }).nearest(to.Locate(nil).File)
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

// An ownerIndex finds the XR of a composed resource that is in no XR's resourceRefs.
type ownerIndex struct {
	byName     map[string][]*XR
	byFullName map[[2]string][]*XR
	only       []*XR // The only XR, if there is just one. The XRs of claims count only if there are no others.
}

func newOwnerIndex(xrs []*XR) ownerIndex {
	index := ownerIndex{byName: map[string][]*XR{}, byFullName: map[[2]string][]*XR{}}
	for _, x := range xrs {
		fullName := [2]string{x.knownNamespace(), x.Name}
		index.byName[x.Name], index.byFullName[fullName] = append(index.byName[x.Name], x), append(index.byFullName[fullName], x)
	}
	if written := preferring(xrs, func(x *XR) bool { return x.Claim == nil }); len(written) == 1 {
		index.only = written
	}
	return index
}

// named returns the XRs of a name that could compose a resource in a namespace.
func (index ownerIndex) named(namespace, name string) []*XR {
	if namespace == "" {
		return index.byName[name]
	}
	return slices.Concat(index.byFullName[[2]string{namespace, name}], index.byFullName[[2]string{"", name}])
}

// ownerOf goes by d's owner references, or else by its composite label. With neither, d belongs to the only XR, as under
// "crossplane render". It returns nil if it cannot tell.
func (index ownerIndex) ownerOf(d *manifest.Document) *XR {
	owners, label := d.At("metadata", "ownerReferences"), d.Label(CompositeLabel)
	var candidates []*XR
	for owner := range owners.Items() {
		for _, x := range index.named(d.Namespace, owner.At("name").Text()) {
			if x.is(owner) {
				candidates = append(candidates, x)
			}
		}
	}
	if !owners.Index(0).Exists() {
		if candidates = index.only; label != "" {
			candidates = index.named(d.Namespace, label)
		}
	}
	candidates = slices.Compact(slices.DeleteFunc(slices.Clone(candidates), func(x *XR) bool {
		return x.Document == d || x.Claim == d || (x.knownNamespace() != "" && d.Namespace != "" && x.Namespace != d.Namespace)
	}))
	if len(candidates) > 1 {
		candidates = nearest(candidates, d, func(x *XR) *manifest.Document { return x.Document })
	}
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

func (f *Fleet) own(x *XR, d *manifest.Document) {
	f.use(d)
	key := d.Annotation(KeyAnnotation)
	switch other := x.Resources[key]; {
	case x.resourcesErr != nil:
	case key == "":
		x.resourcesErr = fmt.Errorf("its resource %s (%s) lacks the annotation %s, so Crossplane would call no function",
			d, d.Locate(nil), KeyAnnotation)
	case other != nil && other != d:
		x.resourcesErr = fmt.Errorf("its resources at %s and %s both have the key %q", other.Locate(nil), d.Locate(nil), key)
	default:
		x.Resources[key] = d
		if nested := f.xrOf[d]; nested == nil && (f.looksLikeXR(d) || f.xrKindOfClaim(d) != "") {
			x.notef("the nested XR %q is not run, as the files hold no Composition for %s", key, d.Kind)
		} else if nested != nil && nested.Parent == nil && !x.descendsFrom(nested) {
			nested.Parent = x
		}
	}
	x.Err = cmp.Or(x.Err, x.resourcesErr)
}

// descendsFrom reports whether x is the other XR, or is nested in it at any depth.
func (x *XR) descendsFrom(other *XR) bool {
	for ; x != nil; x = x.Parent {
		if x == other {
			return true
		}
	}
	return false
}

// HasAllResources reports whether the XR lists its composed resources, and all of them are among the files.
func (x *XR) HasAllResources() bool {
	listed := len(slices.Collect(x.setting("resourceRefs").Items()))
	return listed > 0 && listed == len(x.Resources)
}
