package pipeline

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// prepareApply does what Crossplane does between the last step and applying the composed resources. It returns an error if
// Crossplane would refuse one of them.
func (r *run) prepareApply() error {
	desired := r.outcome.Desired
	resources := maps.Clone(desired.GetResources())
	for _, key := range slices.Sorted(maps.Keys(resources)) {
		object := resources[key].GetResource()
		if wire.Read(object).At("apiVersion").Text() == "" || wire.Read(object).At("kind").Text() == "" {
			return fmt.Errorf("the composed resource %q has no apiVersion or no kind", key)
		}
		if r.options.AsAnswered {
			continue
		}
		if err := r.checkName(key, object); err != nil {
			return err
		}
		if err := r.checkScope(key, object); err != nil {
			return err
		}
		resources[key] = r.withoutIgnoredNames(key, resources[key])
	}
	r.outcome.Desired = wire.ShallowCopy(desired)
	r.outcome.Desired.Resources = resources
	if !r.options.AsAnswered {
		r.outcome.Desired.Composite = r.withPublishedDetails(desired.GetComposite())
	}
	return nil
}

func (r *run) checkName(key string, object *structpb.Struct) error {
	if r.xr.Resources[key] != nil {
		return nil
	}
	name := r.xr.NameOf(key, object).Name
	checked := name
	if manifest.Group(wire.Read(object).At("apiVersion").Text()) == "rbac.authorization.k8s.io" {
		checked = strings.ReplaceAll(name, ":", "")
	}
	if len(validation.IsDNS1123Subdomain(checked)) > 0 {
		return fmt.Errorf("the composed resource %q has the name %q, which Crossplane refuses: a name has up to 253 lower-case letters, "+
			"digits, dashes and dots, and starts and ends with a letter or digit (RFC 1123)", key, name)
	}
	return nil
}

func (r *run) checkScope(key string, object *structpb.Struct) error {
	resource, existing := wire.Read(object), r.xr.Resources[key]
	apiVersion, kind := resource.At("apiVersion").Text(), resource.At("kind").Text()
	if existing != nil && existing.Kind == kind {
		return nil
	}
	// Crossplane looks at the scope only if the resource has no namespace of its own.
	if existing != nil && existing.Namespace != "" || existing == nil && resource.At("metadata", "namespace").Text() != "" {
		return nil
	}
	if r.xr.Namespace != "" && scopeOf(r.xr, apiVersion, kind) == schema.Cluster {
		return fmt.Errorf("the composed resource %q is a %s, which is cluster-scoped, and a namespaced XR cannot compose that", key, kind)
	}
	return nil
}

// scopeOf returns the scope of a kind, or "" if that is not known, or its nearest definitions disagree.
func scopeOf(xr *fleet.XR, apiVersion, kind string) string {
	scope := schema.BuiltInScope(apiVersion, kind)
	if scope != "" {
		return scope
	}
	for i, definition := range xr.Definitions(apiVersion, kind) {
		if i > 0 && definition.Scope != scope {
			return ""
		}
		scope = definition.Scope
	}
	return scope
}

// withPublishedDetails removes the connection details that the XRD does not let through.
func (r *run) withPublishedDetails(composite *fnv1.Resource) *fnv1.Resource {
	published := maps.Clone(composite.GetConnectionDetails())
	for _, name := range slices.Sorted(maps.Keys(published)) {
		if !r.xr.Publishes(name) {
			r.outcome.notef("the connection detail %q is not published, as it is not among the XRD's connectionSecretKeys", name)
			delete(published, name)
		}
	}
	if len(published) == len(composite.GetConnectionDetails()) {
		return composite
	}
	composite = wire.ShallowCopy(composite)
	composite.ConnectionDetails = published
	return composite
}

// withoutIgnoredNames removes the name and namespace of a desired resource where Crossplane ignores them. A comparison of two
// outcomes then shows no rename that would never happen.
func (r *run) withoutIgnoredNames(key string, resource *fnv1.Resource) *fnv1.Resource {
	metadata := wire.Read(resource.GetResource()).At("metadata")
	var ignored []string
	if r.xr.Resources[key] != nil {
		ignored = []string{"name", "generateName", "namespace"}
	} else if r.xr.Namespace != "" {
		ignored = []string{"namespace"}
	} else if object := wire.Read(resource.GetResource()); metadata.At("namespace").Text() != "" &&
		scopeOf(r.xr, object.At("apiVersion").Text(), object.At("kind").Text()) == schema.Cluster {
		ignored = []string{"namespace"}
		r.outcome.notef("the composed resource %q is cluster-scoped, so its namespace is ignored", key)
	}
	if !slices.ContainsFunc(ignored, func(field string) bool { return metadata.At(field).Exists() }) {
		return resource
	}
	actual := r.xr.NameOf(key, resource.GetResource())
	if name := metadata.At("name").Text(); name != "" && name != actual.Name {
		r.outcome.notef("the composed resource %q keeps its name, as Crossplane never renames one that exists", key)
	}
	if namespace := metadata.At("namespace").Text(); namespace != "" && namespace != actual.Namespace && r.xr.Namespace != "" {
		r.outcome.notef("the composed resource %q is put in the XR's namespace, and not in the one that it asks for", key)
	} else if namespace != "" && namespace != actual.Namespace && actual.Namespace != "" {
		r.outcome.notef("the composed resource %q keeps its namespace, as Crossplane never moves one that exists", key)
	}
	kept := wire.ShallowCopy(resource)
	rest := wire.Read(wire.Without(metadata.Struct(), ignored...)).Decode()
	kept.Resource, _ = wire.With(resource.GetResource(), rest, "metadata") // The value has just been decoded.
	return kept
}
