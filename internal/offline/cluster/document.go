package cluster

import (
	"path"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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
