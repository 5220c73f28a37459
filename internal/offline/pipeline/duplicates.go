package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// DuplicateObjects returns a warning for each object that the XR composes under a second key. Crossplane applies both in turn.
func (o *Outcome) DuplicateObjects(xr *fleet.XR) []string {
	type id struct{ group, kind, namespace, name string }
	var warnings []string
	firstKeys, resources := map[id]string{}, o.Desired.GetResources()
	for _, key := range slices.Sorted(maps.Keys(resources)) {
		r := wire.Read(resources[key].GetResource())
		metadata := r.At("metadata")
		if existing := xr.Resources[key]; existing != nil {
			metadata = existing.At("metadata") // A resource that exists keeps its name.
		}
		// All resources of a namespaced XR are in its namespace.
		namespace := cmp.Or(xr.Namespace, metadata.At("namespace").Text())
		object := id{manifest.Group(r.At("apiVersion").Text()), r.At("kind").Text(), namespace, metadata.At("name").Text()}
		if first, taken := firstKeys[object]; !taken {
			firstKeys[object] = key
		} else if object.name != "" {
			warnings = append(warnings, o.Secrets.Message(fmt.Sprintf(
				"%q and %q are the same object, %s %s, so they overwrite each other on every reconcile", first, key, object.kind, object.name)))
		}
	}
	return warnings
}
