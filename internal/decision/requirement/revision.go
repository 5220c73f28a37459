package requirement

import (
	"context"
	"errors"
	"fmt"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// ErrPending means that Crossplane must call again with what is required.
var ErrPending = errors.New("requirements have not been answered yet")

// A Revision is the XR's CompositionRevision.
type Revision struct {
	// Object is missing if there is no revision to be had.
	Object wire.Value
	// Requirements must be in every answer, or the next call would lack Object.
	Requirements *fnv1.Requirements
}

// FindRevision returns the XR's revision, or its Requirements and ErrPending.
func FindRevision(ctx context.Context, req *fnv1.RunFunctionRequest) (Revision, error) {
	spec := wire.Read(req.GetObserved().GetComposite().GetResource()).At("spec")
	name, composition := reference(spec, "compositionRevisionRef"), reference(spec, "compositionRef")
	if name == "" && composition == "" {
		return Revision{}, nil
	}
	key, selector := revisionSelector(name, composition)

	// Asking in the spelling that was answered keeps the requirements stable.
	// Otherwise, use the old one unless the core says that it knows the new.
	current := &fnv1.Requirements{Resources: map[string]*fnv1.ResourceSelector{key: selector}}
	old := &fnv1.Requirements{ExtraResources: current.GetResources()}
	if object, ok := findRevision(req.GetRequiredResources(), key, name); ok {
		return found(object, name, current)
	}
	if object, ok := findRevision(req.GetExtraResources(), key, name); ok { //nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
		return found(object, name, old)
	}
	switch {
	case !CanAsk(ctx) && name == "":
		return Revision{}, nil
	case !CanAsk(ctx):
		return Revision{}, fmt.Errorf("cannot fetch CompositionRevision %q, as that needs Crossplane 1.17 or later: set logicVersion in the input, and use no minAge", name)
	case can(req, fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES):
		return Revision{Requirements: current}, ErrPending
	default:
		return Revision{Requirements: old}, ErrPending
	}
}

// reference reads a name from either shape of XR.
func reference(spec wire.Value, field string) string {
	if name := spec.At("crossplane", field, "name").Text(); name != "" {
		return name
	}
	return spec.At(field, "name").Text()
}

// revisionSelector puts the name in the key. Under one fixed key, "not found"
// for the XR's last revision would be taken for this one's, and a Fatal result
// would keep Crossplane from ever fetching anew.
func revisionSelector(name, composition string) (string, *fnv1.ResourceSelector) {
	selector := &fnv1.ResourceSelector{ApiVersion: "apiextensions.crossplane.io/v1", Kind: "CompositionRevision"}
	if name != "" {
		selector.Match = &fnv1.ResourceSelector_MatchName{MatchName: name}
		return revisionPrefix + name, selector
	}
	// A local render names no revision, but makes one from the Composition file.
	labels := map[string]string{"crossplane.io/composition-name": composition}
	selector.Match = &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: labels}}
	return revisionPrefix + "of/" + composition, selector
}

// findRevision reports whether the answers settle the matter, which another
// revision than the one named does not.
func findRevision(answers map[string]*fnv1.Resources, key, name string) (wire.Value, bool) {
	answer, answered := answers[key]
	if name == "" {
		return latest(answer), answered
	}
	for key, answer := range answers {
		if !strings.HasPrefix(key, revisionPrefix) {
			continue
		}
		for _, item := range answer.GetItems() {
			if object := wire.Read(item.GetResource()); object.At("metadata", "name").Text() == name {
				return object, true
			}
		}
	}
	return wire.Value{}, answered && len(answer.GetItems()) == 0
}

// latest returns the revision that Crossplane would give a new XR.
func latest(revisions *fnv1.Resources) wire.Value {
	var best wire.Value
	var highest float64
	for _, item := range revisions.GetItems() {
		object := wire.Read(item.GetResource())
		if number, _ := object.At("spec", "revision").Decode().(float64); !best.Exists() || number > highest {
			best, highest = object, number
		}
	}
	return best
}

func found(object wire.Value, name string, r *fnv1.Requirements) (Revision, error) {
	if name != "" && !object.Exists() {
		return Revision{}, fmt.Errorf("CompositionRevision %q, which the XR names, was not found", name)
	}
	return Revision{Object: object, Requirements: r}, nil
}
