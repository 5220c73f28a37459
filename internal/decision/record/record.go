// Package record keeps track of what an XR runs, in annotations on its composed resources.
//
// Nothing on the XR itself would do as well. Crossplane ignores metadata on the desired XR, loses conditions when a
// pipeline fails, and writes status only after the resources. An annotation is applied together with its resource, so it
// says what really ran. The XR's LogicVersion condition is read only when no resource has a record: see condition.go.
//
// All that is written here is stored data, which every later release must read: see docs/compatibility.md.
package record

import (
	"encoding/json"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Step reads and writes one pipeline step's record, for one request.
type Step struct {
	xr       composite.XR
	received *fnv1.State // The desired state that the step was given.
	suffix   string      // It ends each of the step's keys.
}

// ForStep returns the record of a step. The step's recordName may be empty.
func ForStep(recordName string, xr composite.XR, received *fnv1.State) Step {
	return Step{xr: xr, received: received, suffix: Suffix(recordName)}
}

// Suffix returns what a recordName adds to the keys of annotations, and to the type of a condition.
func Suffix(recordName string) string {
	if recordName == "" {
		return ""
	}
	return "." + recordName
}

// Key returns the annotation that holds the step's logic version.
func (s Step) Key() string { return annotation.LogicVersion + s.suffix }

// WrittenEarlier reports whether an earlier step of the pipeline has written or claimed a record under the same key.
func (s Step) WrittenEarlier() bool {
	for _, r := range s.received.GetResources() {
		if s.IsOn(r) {
			return true
		}
	}
	return wire.Read(s.received.GetComposite().GetResource()).Annotation(annotation.Claimed+s.suffix) != ""
}

// IsOn reports whether a resource has a record under the step's key, and is not being deleted.
func (s Step) IsOn(r *fnv1.Resource) bool {
	object := wire.Read(r.GetResource())
	return object.Annotation(s.Key()) != "" && !object.IsBeingDeleted()
}

// Write returns desired with the version recorded on every resource, and also the edition unless that is nil. It leaves
// desired as it is.
func (s Step) Write(desired *fnv1.State, version string, edition *Edition, inRollout bool) (*fnv1.State, error) {
	if len(desired.GetResources()) == 0 && inRollout {
		return s.claim(desired, version), nil
	}
	if len(desired.GetResources()) == 0 {
		return desired, nil
	}
	var annotations wire.Fields
	annotations.Add(s.Key(), version)
	if w, needed := s.writer(version, inRollout); needed {
		annotations.Add(annotation.RecordedBy+s.suffix, encode(w))
	}
	if edition != nil {
		annotations.Add(annotation.Edition+s.suffix, encode(*edition))
	}
	return annotate(desired, annotations)
}

// claim keeps a later step from writing its own version under this step's key, while this step has no resource to put
// the record on. The claim goes on the desired XR, whose metadata later steps can see but Crossplane ignores.
func (s Step) claim(desired *fnv1.State, version string) *fnv1.State {
	object, err := wire.With(desired.GetComposite().GetResource(), version, "metadata", "annotations", annotation.Claimed+s.suffix)
	if err != nil {
		// The desired XR's metadata is malformed. Crossplane ignores that, so it is no reason to fail.
		return desired
	}
	desired = wire.ShallowCopy(desired)
	desired.Composite = wire.ShallowCopy(desired.GetComposite())
	desired.Composite.Resource = object
	return desired
}

func annotate(desired *fnv1.State, annotations wire.Fields) (*fnv1.State, error) {
	var failure error
	var failed string
	written := wire.ShallowCopy(desired)
	written.Resources = make(map[string]*fnv1.Resource, len(desired.GetResources()))
	for name, r := range desired.GetResources() {
		object, err := wire.WithFields(r.GetResource(), annotations, "metadata", "annotations")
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

// encode returns an annotation's value. The types that it is given hold only text and numbers, so it cannot fail.
func encode[T writer | Edition](v T) string {
	text, _ := json.Marshal(v)
	return string(text)
}
