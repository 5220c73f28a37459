package fleet

import (
	"cmp"
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
)

// A Source has the objects that a Fleet's documents lack. A cluster is one: nobody can tell what a function will require
// until it runs, so those objects are read on demand.
type Source interface {
	// Find returns the objects that match. It returns none, and no error, if they do not exist.
	Find(want RequiredResource) ([]*manifest.Document, error)
	// Definition returns the CRD of a kind, or nil.
	Definition(apiVersion, kind string) *schema.Definition
}

// A Lookup finds objects for one run of one XR's pipeline. It looks among the documents, and then in their Source. Of several
// documents of one name, it takes the nearest to the XR, or else to its Composition.
type Lookup struct {
	// Err is the first error of the Source, or the first clash between documents of one name. If it is set, the run went on
	// with objects that may be the wrong ones, and must fail.
	Err error

	xr   *XR
	note func(string)
}

// Lookup returns a Lookup that calls note when it chooses between documents. For an edited XR, it has the edited objects.
func (x *XR) Lookup(note func(string)) *Lookup { return &Lookup{xr: x, note: note} }

// Get is like Fleet.Get.
func (l *Lookup) Get(apiVersion, kind, namespace, name string) *manifest.Document {
	if d := l.xr.fleet.Get(apiVersion, kind, namespace, name); d != nil {
		return l.choose(l.nearestCopiesOf(d))
	}
	if name == "" {
		return nil
	}
	if found := l.find(RequiredResource{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name}); len(found) > 0 {
		return found[0]
	}
	return nil
}

// A Listing is the objects that match one selector. The XRs that ask for the same share it, so it must not be changed.
type Listing struct {
	Documents []*manifest.Document
	// Resources are the same objects, as a function gets them.
	Resources *fnv1.Resources
	// WithSecrets are those of them that hold a Secret.
	WithSecrets []*manifest.Document
}

func newListing(documents []*manifest.Document) *Listing {
	listing := &Listing{Documents: documents, Resources: &fnv1.Resources{}}
	for _, d := range documents {
		listing.Resources.Items = append(listing.Resources.Items, &fnv1.Resource{Resource: d.Object})
		if mask.HoldsSecret(d.Object) {
			listing.WithSecrets = append(listing.WithSecrets, d)
		}
	}
	return listing
}

// List is like Fleet.List. A document hides the Source's object of the same name, even if their labels differ.
func (l *Lookup) List(apiVersion, kind, namespace string, labels map[string]string) []*manifest.Document {
	return slices.Clone(l.Listing(apiVersion, kind, namespace, labels).Documents)
}

// Listing is like List. It spares each of many XRs the work of listing the same objects, such as the canaries of a gate.
func (l *Lookup) Listing(apiVersion, kind, namespace string, labels map[string]string) *Listing {
	key := fmt.Sprintf("%q %q", []string{apiVersion, kind, namespace}, labels)
	if cached, ok := l.xr.fleet.listings.Load(key); ok {
		listing, _ := cached.(*Listing)
		return listing
	}
	found, dependsOnXR := l.list(apiVersion, kind, namespace, labels)
	listing := newListing(found)
	if !dependsOnXR && l.Err == nil {
		l.xr.fleet.listings.Store(key, listing)
	}
	return listing
}

func (l *Lookup) list(apiVersion, kind, namespace string, labels map[string]string) (found []*manifest.Document, dependsOnXR bool) {
	f := l.xr.fleet
	found = slices.DeleteFunc(f.List(apiVersion, kind, namespace, labels), func(d *manifest.Document) bool {
		if len(f.byID[idOf(d)]) <= 1 {
			return false
		}
		dependsOnXR = true
		copies := l.nearestCopiesOf(d)
		if !slices.Contains(copies, d) {
			return true
		}
		if slices.ContainsFunc(copies, func(other *manifest.Document) bool { return !other.HasLabels(labels) }) {
			l.Err = cmp.Or(l.Err, clashError(d.String(), copies))
		}
		return l.choose(copies) != d
	})
	for _, d := range l.find(RequiredResource{APIVersion: apiVersion, Kind: kind, Namespace: namespace, MatchLabels: labels}) {
		if f.Get(apiVersion, kind, d.Namespace, d.Name) == nil {
			found = append(found, d)
		}
	}
	slices.SortStableFunc(found, func(a, b *manifest.Document) int { return cmp.Compare(a.FullName(), b.FullName()) })
	return found, dependsOnXR
}

// Definition returns the XRD or CRD of a kind, or nil.
func (l *Lookup) Definition(apiVersion, kind string) *schema.Definition {
	definitions := l.xr.Definitions(apiVersion, kind)
	if len(definitions) == 0 {
		return nil
	}
	l.Err = cmp.Or(l.Err, checkAlike(documentsOf(definitions)))
	return definitions[0]
}

// Definitions returns the nearest XRDs or CRDs of a kind.
func (x *XR) Definitions(apiVersion, kind string) []*schema.Definition {
	return x.fleet.Definitions(apiVersion, kind, x.source, x.Composition.Document)
}

func documentsOf(definitions []*schema.Definition) []*manifest.Document {
	documents := make([]*manifest.Document, len(definitions))
	for i, definition := range definitions {
		documents[i] = definition.Document
	}
	return documents
}

func (l *Lookup) nearestCopiesOf(d *manifest.Document) []*manifest.Document {
	itself := func(d *manifest.Document) *manifest.Document { return d }
	return nearestCopies(l.xr.fleet, idOf(d), l.xr.fleet.byID[idOf(d)], itself, l.xr.source, l.xr.Composition.Document)
}

// choose returns the first of some equally near copies.
func (l *Lookup) choose(copies []*manifest.Document) *manifest.Document {
	f, d := l.xr.fleet, copies[0]
	f.use(d)
	if err := checkAlike(copies); err != nil {
		l.Err = cmp.Or(l.Err, err)
	} else if len(f.byID[idOf(d)]) > 1 {
		l.note(nearestNote(d))
	}
	return d
}

func (l *Lookup) find(want RequiredResource) []*manifest.Document {
	f := l.xr.fleet
	if f.Source == nil {
		return nil
	}
	found, err := f.Source.Find(want)
	l.Err = cmp.Or(l.Err, err)
	if len(f.deleted) == 0 {
		return found
	}
	return slices.DeleteFunc(slices.Clone(found), func(d *manifest.Document) bool { return f.deleted[idOf(d)] })
}
