package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// maxNamedOwners is how many XRs a list's selector may name. For more, it selects the resources of all XRs.
const maxNamedOwners = 20

// A reference is one entry of an XR's resourceRefs, and what was found for it.
type reference struct {
	fleet.RequiredResource
	owner *manifest.Document

	found *manifest.Document
	err   error
}

// readResources adds the composed resources of some XRs to the set, and those of the XRs nested in them. It returns why
// some XRs' resources could not be read. namespace is the one that the command is narrowed to, if any.
func (r *Reader) readResources(xrs []*manifest.Document, namespace string, set *documentSet) map[id]error {
	failures, visited := map[id]error{}, map[*manifest.Document]bool{}
	for len(xrs) > 0 {
		var references []*reference
		for _, xr := range xrs {
			if !visited[xr] {
				visited[xr], references = true, append(references, referencesOf(xr)...)
			}
		}
		r.Progress.Expect(len(references))
		batches := batchByKind(references, namespace)
		inParallel(len(batches), func(i int) { r.resolve(batches[i]) })

		xrs = nil
		for _, ref := range references {
			switch owner := idOf(ref.owner); {
			case ref.err != nil:
				failures[owner] = cmp.Or(failures[owner], fmt.Errorf("cannot read its composed %s: %w", ref.Kind, ref.err))
			case ref.found != nil && !set.known[idOf(ref.found)]:
				set.add(ref.found)
				xrs = append(xrs, ref.found)
			}
		}
	}
	return failures
}

func referencesOf(xr *manifest.Document) []*reference {
	var references []*reference
	for _, list := range []wire.Value{xr.At("spec", "crossplane", "resourceRefs"), xr.At("spec", "resourceRefs")} {
		for ref := range list.Items() {
			want := fleet.RequiredResource{
				APIVersion: ref.At("apiVersion").Text(), Kind: ref.At("kind").Text(),
				Namespace: cmp.Or(xr.Namespace, ref.At("namespace").Text()), Name: ref.At("name").Text(),
			}
			if want.Name != "" {
				references = append(references, &reference{RequiredResource: want, owner: xr})
			}
		}
	}
	return references
}

// A batch is the references that one list can answer.
type batch struct {
	batchKey
	references []*reference
}

type batchKey struct{ apiVersion, kind, namespace string }

// batchByKind lists within the command's namespace where it can, since the user may have no rights beyond it.
func batchByKind(references []*reference, namespace string) []*batch {
	batches := map[batchKey]*batch{}
	for _, ref := range references {
		key := batchKey{apiVersion: ref.APIVersion, kind: ref.Kind}
		if ref.Namespace == namespace {
			key.namespace = namespace
		}
		if batches[key] == nil {
			batches[key] = &batch{batchKey: key}
		}
		batches[key].references = append(batches[key].references, ref)
	}
	return slices.Collect(maps.Values(batches))
}

// selector leaves out what no XR composed, such as most of a cluster's ConfigMaps and Secrets.
func (b *batch) selector() string {
	owners := map[string]bool{}
	for _, ref := range b.references {
		owners[cmp.Or(ref.owner.Label(fleet.CompositeLabel), ref.owner.Name)] = true
	}
	if len(owners) <= maxNamedOwners {
		if named, err := labels.NewRequirement(fleet.CompositeLabel, selection.In, slices.Sorted(maps.Keys(owners))); err == nil {
			return named.String()
		}
	}
	return fleet.CompositeLabel
}

func (r *Reader) resolve(b *batch) {
	listed := &answer{}
	res, err := r.client.resource(r.ctx, b.apiVersion, b.kind)
	if err == nil {
		listed, err = r.ask(query{resource: res, namespace: res.scope(b.namespace), selector: b.selector()})
	}
	// A role often allows Secrets only by name, or in some namespaces.
	if isForbidden(err) && res.isSecret() {
		err = nil
	}
	for _, ref := range b.references {
		if ref.found, ref.err = listed.get(res.scope(ref.Namespace), ref.Name), err; ref.found == nil && err == nil {
			// It may have lost its label. Crossplane would still find it, by name.
			var found []*manifest.Document
			if found, ref.err = r.Find(ref.RequiredResource); len(found) > 0 {
				ref.found = found[0]
			}
		}
		r.Progress.Step()
	}
}
