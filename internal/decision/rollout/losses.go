package rollout

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Comparison holds what two editions compose for one XR.
type Comparison struct {
	Kept     composite.Resources // By the present edition.
	Proposed composite.Resources // By the other.

	observed composite.Resources
}

// A Loss is a live resource that would be deleted, or replaced by one of another kind.
type Loss struct {
	Key string
	// From and To are empty for a deletion.
	From, To schema.GroupKind
}

// Losses returns what the XR would lose by the proposed answer, less what these names or its own annotation allow.
func (m Comparison) Losses(xr composite.XR, allowed []string) []Loss {
	m.observed, allowed = xr.Resources, slices.Concat(allowed, xr.AllowedDeletions())
	var losses []Loss
	for _, key := range slices.Sorted(maps.Keys(m.Kept)) {
		if loss, isLost := m.loss(key); isLost && xr.HasLive(key) && !m.allows(allowed, key) {
			losses = append(losses, loss)
		}
	}
	return losses
}

// HowToAllow ends a message about losses.
const HowToAllow = "to allow that, name each in rollout.allowDeletions or the XR's annotation " + annotation.AllowDeletions

// Describe says what an edition "would" do. A key may come from a secret, so show gives it as it may be shown.
func Describe(losses []Loss, show func(key string) string) string {
	const maxListed = 10 // An event cannot hold much more.
	var parts []string
	for _, l := range losses[:min(len(losses), maxListed)] {
		if l.From == l.To {
			parts = append(parts, fmt.Sprintf("delete resource %q", show(l.Key)))
		} else {
			parts = append(parts, fmt.Sprintf("change the kind of resource %q from %s to %s", show(l.Key), l.From, l.To))
		}
	}
	if len(losses) > maxListed {
		parts = append(parts, fmt.Sprintf("and harm %d more", len(losses)-maxListed))
	}
	return strings.Join(parts, ", ")
}

func (m Comparison) loss(key string) (Loss, bool) {
	proposed, stays := m.Proposed[key]
	if !stays {
		return Loss{Key: key}, true
	}
	// If the present edition changes the kind too, staying would not prevent it.
	from, to := kindOf(m.observed[key]), kindOf(proposed)
	return Loss{key, from, to}, to != from && to != kindOf(m.Kept[key])
}

func (m Comparison) allows(allowed []string, key string) bool {
	names, inLoop := []string{"*", key}, false
	for _, r := range []*fnv1.Resource{m.observed[key], m.Kept[key], m.Proposed[key]} {
		object := wire.Read(r.GetResource())
		names = append(names, object.Annotation(annotation.Template), object.Annotation(annotation.Loop))
		inLoop = inLoop || object.At("metadata", "annotations", annotation.Loop).Exists()
	}
	return slices.ContainsFunc(allowed, func(name string) bool {
		return slices.Contains(names, name) || !inLoop && strings.HasPrefix(key, name+"-") && m.proposesLoop(name)
	})
}

// proposesLoop reports whether the other edition has a loop of this name. The loop may replace templates whose resources
// have no loop annotation yet.
func (m Comparison) proposesLoop(name string) bool {
	for _, r := range m.Proposed {
		if wire.Read(r.GetResource()).Annotation(annotation.Loop) == name {
			return true
		}
	}
	return false
}

func kindOf(r *fnv1.Resource) schema.GroupKind {
	return composite.TypeOf(wire.Read(r.GetResource())).GroupKind()
}
