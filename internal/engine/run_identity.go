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
	if !r.rules.RefusesSharedObjects {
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
		case r.composed[key].doc.object != nil || r.composed[other].doc.object != nil:
			return r.sharedObjectError(id, other, key)
		}
	}
	return nil
}

func (r *run) identityOf(key string) identity {
	doc := r.composed[key].doc
	id := identity{kind: doc.text("kind")}
	if group, _, hasGroup := strings.Cut(doc.text("apiVersion"), "/"); hasGroup {
		id.group = group
	}
	// Crossplane keeps the name and namespace of a resource that exists, whatever the answer says.
	observed := wire.Read(r.req.GetObserved().GetResources()[key].GetResource()).At("metadata")
	if id.name = observed.At("name").Text(); id.name != "" {
		id.namespace = observed.At("namespace").Text()
	} else {
		id.name, id.namespace = doc.text("metadata", "name"), doc.text("metadata", "namespace")
	}
	return id
}

func (r *run) sharedObjectError(id identity, keys ...string) error {
	object := fmt.Sprintf("the %s %q", id.kind, strings.TrimPrefix(id.namespace+"/"+id.name, "/"))
	var owners []string
	for _, key := range keys {
		owner, mayShow := r.describeOwner(key, id)
		if owners = append(owners, owner); !mayShow {
			object = fmt.Sprintf("one %s, whose name is withheld as it may show a secret", id.kind)
		}
	}
	return fmt.Errorf("%s both compose %s: give each its own metadata.name", strings.Join(owners, " and "), object)
}

// describeOwner says what composed the resource with a key, and whether a message may show the name that it gave the object.
func (r *run) describeOwner(key string, id identity) (owner string, mayShow bool) {
	metadata := slices.Concat(flow.Resource(r.index.Name(key)), fieldpath.At("metadata"))
	mayShow = r.secrets().Touching(metadata.Field("name"), metadata.Field("namespace")) == flow.Nothing
	i := slices.IndexFunc(r.targets, func(target *patchTarget) bool { return target.key == key })
	switch {
	case i < 0 && key == r.secretKey():
		return "the connection Secret", mayShow
	case i < 0:
		return fmt.Sprintf("resource %q of an earlier step", key), mayShow
	case r.targets[i].item == nil:
		return r.targets[i].owner, mayShow
	}
	t, item := r.targets[i].template, r.targets[i].item
	showsKey := strings.Contains(id.name, item.key) && !r.mayShowKey(t, item.key)
	return fmt.Sprintf("item %s of %s", r.itemLabel(t, item), t.owner), mayShow && !showsKey
}
