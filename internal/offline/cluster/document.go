package cluster

import (
	"path"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// An id names an object in all of its API versions.
type id struct{ group, kind, namespace, name string }

func idOf(d *manifest.Document) id { return id{d.Group(), d.Kind, d.Namespace, d.Name} }

func newDocument(object *unstructured.Unstructured) (*manifest.Document, error) {
	origin := "<cluster>/" + path.Join(object.GetKind(), object.GetNamespace(), object.GetName())
	if object.GetAPIVersion() != crossplaneAPI || object.GetKind() != "Composition" {
		return manifest.FromObject(origin, object.Object)
	}
	// Messages point into Compositions, so these get the lines that "kubectl get -o yaml" prints.
	object.SetManagedFields(nil)
	text, err := yaml.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	documents, err := manifest.Parse(origin, text)
	if err != nil {
		return manifest.FromObject(origin, object.Object)
	}
	return documents[0], nil
}

// An item is a document in the form that the pager collects. The decoded objects of a large list would not fit in memory.
type item struct {
	metav1.TypeMeta
	document *manifest.Document
}

// DeepCopyObject implements runtime.Object. A document never changes.
func (i *item) DeepCopyObject() runtime.Object { return new(*i) }

func packPage(page *unstructured.UnstructuredList) (runtime.Object, error) {
	packed := &internalversion.List{ListMeta: metav1.ListMeta{Continue: page.GetContinue(), ResourceVersion: page.GetResourceVersion()}}
	for i := range page.Items {
		d, err := newDocument(&page.Items[i])
		if err != nil {
			return nil, err
		}
		packed.Items = append(packed.Items, &item{document: d})
	}
	return packed, nil
}

func documentsIn(list runtime.Object) (documents []*manifest.Document, err error) {
	err = meta.EachListItem(list, func(object runtime.Object) error {
		if item, ok := object.(*item); ok {
			documents = append(documents, item.document)
		}
		return nil
	})
	return documents, err
}
