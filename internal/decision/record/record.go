// Package record keeps track of the version that an XR runs, in an annotation
// on its composed resources. Nothing on the XR would do: Crossplane drops
// desired metadata, loses conditions on a failure, and writes status only after
// the resources.
package record

import (
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Key is the annotation that holds one pipeline step's record.
type Key string

// KeyFor returns the key of a step with this recordName, which may be empty.
func KeyFor(recordName string) Key {
	if recordName == "" {
		return annotation.LogicVersion
	}
	return Key(annotation.LogicVersion + "." + recordName)
}

// On returns the version recorded on r. It returns "" for a resource that is
// being deleted, since no move will ever bring that record up to date.
func (k Key) On(r *fnv1.Resource) string {
	object := wire.Read(r.GetResource())
	if object.IsBeingDeleted() {
		return ""
	}
	return object.Annotation(string(k))
}

// Read returns the different versions recorded in s, sorted.
func (k Key) Read(s *fnv1.State) []string {
	var versions []string
	for _, r := range s.GetResources() {
		if v := k.On(r); v != "" && !slices.Contains(versions, v) {
			versions = append(versions, v)
		}
	}
	slices.Sort(versions)
	return versions
}

// Write returns s with version recorded on every resource, and leaves s as it is.
func (k Key) Write(s *fnv1.State, version string) (*fnv1.State, error) {
	if len(s.GetResources()) == 0 {
		return s, nil
	}
	var failure error
	var failed string
	written := wire.ShallowCopy(s)
	written.Resources = make(map[string]*fnv1.Resource, len(s.GetResources()))
	for name, r := range s.GetResources() {
		object, err := wire.With(r.GetResource(), version, "metadata", "annotations", string(k))
		// Of several failures, report the same one every time.
		if err != nil && (failure == nil || name < failed) {
			failure, failed = err, name
		}
		r = wire.ShallowCopy(r)
		r.Resource = object
		written.Resources[name] = r
	}
	if failure != nil {
		return nil, fmt.Errorf("cannot record the logic version on resource %q: %w", failed, failure)
	}
	return written, nil
}

// Present returns the version that an XR with these records runs, or "" if it
// has none. The target wins, so that a move that was applied in part finishes
// and does not undo itself. Otherwise the latest of bundled does.
func Present(recorded []string, target string, bundled []string) string {
	if len(recorded) == 0 {
		return ""
	}
	if slices.Contains(recorded, target) {
		return target
	}
	return slices.MaxFunc(recorded, func(a, b string) int {
		return slices.Index(bundled, a) - slices.Index(bundled, b)
	})
}
