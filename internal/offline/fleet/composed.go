package fleet

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Composed returns a desired resource as Crossplane would apply it: with its name, its namespace, and the metadata that ties
// it to the XR.
func (x *XR) Composed(key string, desired *structpb.Struct) (*unstructured.Unstructured, error) {
	resource := &unstructured.Unstructured{Object: wire.Read(desired).DecodeObject()}
	switch resource.Object["metadata"].(type) {
	case map[string]any:
	case nil:
		delete(resource.Object, "metadata")
	default:
		return nil, fmt.Errorf("the metadata of the composed resource %q is not an object", key)
	}
	name := x.NameOf(key, desired)
	resource.SetNamespace(name.Namespace)
	resource.SetName(name.Name)
	resource.SetGenerateName(name.GenerateName)

	stored := wire.Read(x.Stored)
	labels := map[string]any{CompositeLabel: x.rootName()}
	for _, label := range []string{claimNameLabel, claimNamespaceLabel} {
		if value := stored.At("metadata", "labels", label).Text(); value != "" {
			labels[label] = value
		}
	}
	addMetadata(resource, "labels", labels)
	addMetadata(resource, "annotations", map[string]any{KeyAnnotation: key})

	controller := metav1.OwnerReference{
		APIVersion: stored.At("apiVersion").Text(), Kind: x.Kind, Name: x.Name, UID: types.UID(x.uid()),
		Controller: new(true), BlockOwnerDeletion: new(true),
	}
	others := slices.DeleteFunc(resource.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == controller.UID })
	resource.SetOwnerReferences(append(others, controller))
	return resource, nil
}

// A ResourceName holds the fields of a composed resource that Crossplane decides once, and never changes.
type ResourceName struct{ Namespace, Name, GenerateName string }

// NameOf returns the name that Crossplane would give a desired resource. One that exists keeps its name and namespace.
func (x *XR) NameOf(key string, desired *structpb.Struct) ResourceName {
	metadata := wire.Read(desired).At("metadata")
	if existing := x.Resources[key]; existing != nil {
		metadata = existing.At("metadata")
	}
	name := ResourceName{cmp.Or(x.Namespace, metadata.At("namespace").Text()), metadata.At("name").Text(), metadata.At("generateName").Text()}
	if name.Name == "" {
		name.GenerateName = cmp.Or(name.GenerateName, x.rootName()+"-")
		name.Name = generatedName(name.GenerateName, x.uid(), key)
	}
	return name
}

func (x *XR) uid() string { return wire.Read(x.Stored).At("metadata", "uid").Text() }

// rootName returns the name of the outermost XR, which Crossplane hands down to nested XRs in a label.
func (x *XR) rootName() string {
	return wire.Read(x.Stored).At("metadata", "labels", CompositeLabel).Text()
}

// generatedName returns the name that Crossplane 2 gives a new resource.
func generatedName(prefix, xrUID, key string) string {
	digest := sha256.Sum256([]byte(xrUID + key))
	suffix := fmt.Sprintf("-%x", digest[:6])
	prefix = strings.TrimSuffix(prefix, "-")
	return prefix[:min(len(prefix), validation.DNS1123LabelMaxLength-len(suffix))] + suffix
}

// addMetadata adds to an object's labels or annotations. The library's setters would drop them all if one were not a string.
func addMetadata(resource *unstructured.Unstructured, field string, added map[string]any) {
	existing, _, _ := unstructured.NestedFieldNoCopy(resource.Object, "metadata", field)
	all, _ := existing.(map[string]any)
	if all == nil {
		all = map[string]any{}
	}
	maps.Copy(all, added)
	_ = unstructured.SetNestedMap(resource.Object, all, "metadata", field) // metadata is known to be an object.
}
