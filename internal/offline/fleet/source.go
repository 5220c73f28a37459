package fleet

import (
	"cmp"
	"slices"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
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

// A Lookup finds objects for one run of one XR's pipeline. It looks among the Fleet's documents, and then in its Source.
type Lookup struct {
	Fleet *Fleet
	// Err is the first error of the Source, or the first clash between documents of one name. If it is set, the run went on
	// with objects that may be the wrong ones, and must fail.
	Err error
}

// Get is like Fleet.Get.
func (l *Lookup) Get(apiVersion, kind, namespace, name string) *manifest.Document {
	if d := l.Fleet.Get(apiVersion, kind, namespace, name); d != nil {
		l.Err = cmp.Or(l.Err, l.Fleet.Clash(d))
		return d
	}
	if name == "" {
		return nil
	}
	if found := l.find(RequiredResource{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name}); len(found) > 0 {
		return found[0]
	}
	return nil
}

// List is like Fleet.List. A document hides the Source's object of the same name, even if their labels differ.
func (l *Lookup) List(apiVersion, kind, namespace string, labels map[string]string) []*manifest.Document {
	found := l.Fleet.List(apiVersion, kind, namespace, labels)
	for _, d := range found {
		l.Err = cmp.Or(l.Err, l.Fleet.Clash(d))
	}
	for _, d := range l.find(RequiredResource{APIVersion: apiVersion, Kind: kind, Namespace: namespace, MatchLabels: labels}) {
		if l.Fleet.Get(apiVersion, kind, d.Namespace, d.Name) == nil {
			found = append(found, d)
		}
	}
	slices.SortStableFunc(found, func(a, b *manifest.Document) int { return cmp.Compare(a.FullName(), b.FullName()) })
	return found
}

func (l *Lookup) find(want RequiredResource) []*manifest.Document {
	if l.Fleet.Source == nil {
		return nil
	}
	found, err := l.Fleet.Source.Find(want)
	l.Err = cmp.Or(l.Err, err)
	return found
}
