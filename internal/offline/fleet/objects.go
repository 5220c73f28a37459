package fleet

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const packageGroup = "pkg.crossplane.io"

// An id names an object. It leaves out the API version, because an object is the same in all of them.
type id struct {
	groupKind
	namespace, name string
}

func idOf(d *manifest.Document) id { return id{kindOf(d), d.Namespace, d.Name} }

// objects holds documents by name and by kind. A repository may have different documents of one name, such as two examples.
// All of them are kept.
type objects struct {
	documents []*manifest.Document
	byID      map[id][]*manifest.Document
	byKind    map[groupKind]*objectsOfKind
	digests   map[[sha256.Size]byte]*manifest.Document // Of the documents that share their id with another.
	// files has the files in which a document counts as being, unless that is just its own. An exact copy adds one.
	files map[*manifest.Document][]string
}

type objectsOfKind struct {
	documents []*manifest.Document
	index     func() *labelIndex[*manifest.Document]
}

func newObjects() objects {
	return objects{
		byID: map[id][]*manifest.Document{}, byKind: map[groupKind]*objectsOfKind{},
		digests: map[[sha256.Size]byte]*manifest.Document{}, files: map[*manifest.Document][]string{},
	}
}

func (o *objects) filesOf(d *manifest.Document) []string {
	if files := o.files[d]; files != nil {
		return files
	}
	return []string{d.Locate(nil).File}
}

// add adds d, and returns false if it is an exact copy of a document that is already there.
func (o *objects) add(d *manifest.Document) bool {
	if namesakes := o.byID[idOf(d)]; len(namesakes) > 0 {
		if len(namesakes) == 1 {
			o.digests[digestOf(namesakes[0])] = namesakes[0]
		}
		digest := digestOf(d)
		if same := o.digests[digest]; same != nil {
			o.files[same] = append(o.filesOf(same), d.Locate(nil).File)
			return false
		}
		o.digests[digest] = d
	}
	if d.Name != "" {
		o.byID[idOf(d)] = append(o.byID[idOf(d)], d)
	}
	kind := o.byKind[kindOf(d)]
	if kind == nil {
		kind = newObjectsOfKind()
		o.byKind[kindOf(d)] = kind
	}
	o.documents, kind.documents = append(o.documents, d), append(kind.documents, d)
	return true
}

func digestOf(d *manifest.Document) [sha256.Size]byte {
	return sha256.Sum256(d.At().AppendCanonical(nil))
}

func newObjectsOfKind() *objectsOfKind {
	kind := &objectsOfKind{}
	kind.index = sync.OnceValue(func() *labelIndex[*manifest.Document] {
		byName := func(a, b *manifest.Document) int { return cmp.Compare(a.FullName(), b.FullName()) }
		sorted := slices.SortedStableFunc(slices.Values(kind.documents), byName)
		return newLabelIndex(sorted, func(d *manifest.Document) map[string]string {
			return inNamespace(d.Namespace, labelsOf(d.At()))
		})
	})
	return kind
}

// inNamespace adds a namespace to labels, under a key that no real label can have. One index then serves for both.
func inNamespace(namespace string, labels map[string]string) map[string]string {
	if namespace == "" {
		return labels
	}
	all := map[string]string{" namespace": namespace}
	maps.Copy(all, labels)
	return all
}

// Get returns an object, or nil.
func (f *Fleet) Get(apiVersion, kind, namespace, name string) *manifest.Document {
	found := f.byID[id{newGroupKind(apiVersion, kind), namespace, name}]
	if len(found) == 0 {
		return nil
	}
	f.use(found[0])
	return found[0]
}

// List returns the objects of a kind that have all of the given labels, sorted by namespace and name. An empty namespace
// stands for all namespaces.
func (f *Fleet) List(apiVersion, kind, namespace string, labels map[string]string) []*manifest.Document {
	all := f.byKind[newGroupKind(apiVersion, kind)]
	if all == nil {
		return nil
	}
	found := slices.Collect(all.index().matching(inNamespace(namespace, labels)))
	for _, d := range found {
		f.use(d)
	}
	return found
}

// clash returns an error if a different document has the same kind and name as d. Either of them might be meant.
func (o *objects) clash(d *manifest.Document) error {
	if namesakes := o.byID[idOf(d)]; len(namesakes) > 1 {
		return clashError(d.String(), namesakes)
	}
	return nil
}

func isFromCluster(d *manifest.Document) bool {
	return d.At("metadata", "uid").Exists() || d.At("metadata", "resourceVersion").Exists()
}

// firstFew lists the first items by name, and counts the others.
func firstFew[T any](items []T, name func(T) string) string {
	const shown = 5
	var names []string
	for _, item := range items[:min(shown, len(items))] {
		names = append(names, name(item))
	}
	if len(items) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(items)-shown))
	}
	return strings.Join(names, ", ")
}

func textMap(object wire.Value) map[string]string {
	texts := map[string]string{}
	for key, value := range object.Fields() {
		texts[key] = value.Text()
	}
	return texts
}

func labelsOf(object wire.Value) map[string]string { return textMap(object.At("metadata", "labels")) }
