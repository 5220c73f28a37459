package rollout

import (
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// An XR is what a rollout reads of a composite resource.
type XR struct {
	object wire.Value
	isNew  bool
}

// ReadXR reads the XR from a request's observed state.
func ReadXR(observed *fnv1.State) XR {
	object := wire.Read(observed.GetComposite().GetResource())
	return XR{object: object, isNew: len(observed.GetResources()) == 0 && !hasResourceRefs(object.At("spec"))}
}

// hasResourceRefs tells an XR whose resources are out of sight for a moment
// from one that has never had any.
func hasResourceRefs(spec wire.Value) bool {
	return spec.At("crossplane", "resourceRefs").Index(0).Exists() || spec.At("resourceRefs").Index(0).Exists()
}

// IsNew reports whether the XR has composed nothing yet.
func (x XR) IsNew() bool { return x.isNew }

// Pin returns the value of the XR's pin annotation, and whether it has one.
func (x XR) Pin() (string, bool) {
	pin := x.object.At("metadata", "annotations", annotation.Pin)
	return pin.Text(), pin.Exists()
}

func (x XR) allowedDeletions() []string {
	var names []string
	for name := range strings.SplitSeq(x.object.Annotation(annotation.AllowDeletions), ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}
