package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// An identity says which Kubernetes object a composed resource is. It has no API version, because all versions of a kind
// serve the same objects.
type identity struct{ group, kind, namespace, name string }

// checkObjectsDiffer fails if two keys stand for one object. Crossplane would apply both, and each would undo the other in
// every reconcile. If earlier steps composed both and this one touched neither, that is left to those steps.
func (r *run) checkObjectsDiffer() error {
	if !r.rules.RefusesSharedObjects || r.observedNamesDiffer() {
		return nil
	}
	xrNamespace := r.xr.At("metadata", "namespace").Text()
	keys := make(map[identity]string, len(r.composed))
	for _, key := range slices.Sorted(maps.Keys(r.composed)) {
		id := r.identityOf(key)
		id.namespace = cmp.Or(xrNamespace, id.namespace) // Crossplane puts a namespaced XR's resources in its own namespace.
		other, taken := keys[id]
		switch {
		case id.name == "": // Crossplane will generate a name.
		case !taken:
			keys[id] = key
		case !r.composed[key].doc.isAsReceived() || !r.composed[other].doc.isAsReceived():
			return r.sharedObjectError(id, other, key)
		}
	}
	return nil
}

// observedNamesDiffer is a short cut for an XR at rest. It reports whether every resource exists, under a name of its own.
func (r *run) observedNamesDiffer() bool {
	names := make([]string, 0, len(r.composed))
	for _, c := range r.composed {
		names = append(names, c.observedName[0])
	}
	slices.Sort(names)
	return !slices.Contains(names, "") && len(slices.Compact(names)) == len(r.composed)
}

func (r *run) identityOf(key string) identity {
	doc := r.composed[key].doc
	id := identity{kind: doc.text("kind")}
	if group, _, hasGroup := strings.Cut(doc.text("apiVersion"), "/"); hasGroup {
		id.group = group
	}
	// Crossplane keeps the name and namespace of a resource that exists, whatever the answer says.
	observed := nameAndNamespace(wire.Read(r.req.GetObserved().GetResources()[key].GetResource()))
	if id.name, id.namespace = observed[0], observed[1]; id.name == "" {
		id.name, id.namespace = doc.text("metadata", "name"), doc.text("metadata", "namespace")
	}
	return id
}

func (r *run) sharedObjectError(id identity, a, b string) error {
	object := fmt.Sprintf("one %s, whose name is withheld as it may show a secret", id.kind)
	if (r.hasPublicName(a, id) || r.hasPublicName(b, id)) && !r.hasSecretName(a) && !r.hasSecretName(b) && !r.holdsSecret(id.name) {
		object = fmt.Sprintf("the %s %q", id.kind, strings.TrimPrefix(id.namespace+"/"+id.name, "/"))
	}
	return fmt.Errorf("%s and %s both compose %s: give each its own metadata.name", r.ownerOf(a), r.ownerOf(b), object)
}

// ownerOf says, for a message, what composed the resource with a key.
func (r *run) ownerOf(key string) string {
	i := slices.IndexFunc(r.targets, func(target *patchTarget) bool { return target.key == key })
	switch {
	case i < 0 && key == r.secretKey():
		return "the connection Secret"
	case i < 0:
		return fmt.Sprintf("resource %q of an earlier step", key)
	case r.targets[i].item == nil:
		return r.targets[i].owner
	}
	t, item := r.targets[i].template, r.targets[i].item
	return fmt.Sprintf("item %s of %s", r.itemLabel(t, item), t.owner)
}

// hasPublicName reports whether a resource's name is in the XR's resourceRefs already, or was made only from the input and the XR.
func (r *run) hasPublicName(key string, id identity) bool {
	if r.req.GetObserved().GetResources()[key] != nil {
		return true
	}
	hasBase, public := false, true
	for _, target := range r.targets {
		if target.key != key {
			continue
		}
		hasBase = hasBase || target.base != nil
		walkPatches(target.patches, func(p *patch) {
			if p.to == inComposed && slices.ContainsFunc(identityFields, p.toPath.Path.MayOverlap) {
				f := target.flowOf(p)
				f.Computed = f.Computed || p.from == inItem && target.loop.expression != nil
				public = public && r.mayShowIn(id.namespace+"/"+id.name, f)
			}
		})
	}
	return hasBase && public
}

func (r *run) hasSecretName(key string) bool {
	return slices.ContainsFunc(identityFields, func(field fieldpath.Path) bool {
		return r.secrets().Touching(slices.Concat(flow.Resource(r.index.Name(key)), field)) != flow.Nothing
	})
}

//nolint:gochecknoglobals // It never changes.
var identityFields = []fieldpath.Path{fieldpath.At("metadata", "name"), fieldpath.At("metadata", "namespace")}

// nameAndNamespace reads the identityFields of an object.
func nameAndNamespace(object wire.Value) [2]string {
	var fields [2]wire.Value
	object.At("metadata").Pick([]string{"name", "namespace"}, fields[:])
	return [2]string{fields[0].Text(), fields[1].Text()}
}
