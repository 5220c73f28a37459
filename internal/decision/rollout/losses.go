package rollout

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Move holds what two versions compose for one XR.
type Move struct {
	To       string
	Kept     composite.Resources // By the present version.
	Proposed composite.Resources // By To.

	observed composite.Resources
}

// maxListed keeps an objection within what an event can hold.
const maxListed = 10

// Judge objects to a move that would delete a resource or change its kind, unless the plan or the XR allows that.
func (p *Plan) Judge(xr composite.XR, m Move) Trial {
	m.observed = xr.Resources
	allowed := slices.Concat(p.allowDeletions, xr.AllowedDeletions())
	var losses, keys []string
	for _, key := range slices.Sorted(maps.Keys(m.Kept)) {
		if loss := m.loss(key); loss != "" && !m.allows(allowed, key) {
			losses, keys = append(losses, loss), append(keys, key)
		}
	}
	if len(losses) == 0 {
		return Trial{Empty: len(m.Proposed) == 0}
	}
	if len(losses) > maxListed {
		losses = append(losses[:maxListed], fmt.Sprintf("and harm %d more", len(losses)-maxListed))
	}
	return Trial{
		Objection: m.To + " would " + strings.Join(losses, ", "),
		Detail:    "to allow that, name each in rollout.allowDeletions or the XR's annotation " + annotation.AllowDeletions,
		Deletions: keys,
	}
}

// Guard returns an error if an XR that does not move would still lose a resource. That happens when its record is missing
// or wrong, so that the edition which it is taken to run is not the one that composed those resources.
func (p *Plan) Guard(xr composite.XR, m Move, target edition.Name) error {
	trial := p.Judge(xr, m)
	if trial.Objection == "" {
		return nil
	}
	return fmt.Errorf("%s. Those resources have no record of that edition, so the XR has lost its record or missed an edit. "+
		"Nothing is applied to it until its turn in the rollout, or until it is annotated with %s=%s. A move still deletes nothing: %s",
		trial.Objection, annotation.Pin, target, trial.Detail)
}

func (m Move) loss(key string) string {
	observed, exists := m.observed[key]
	if !exists || wire.Read(observed.GetResource()).IsBeingDeleted() {
		return ""
	}
	proposed, stays := m.Proposed[key]
	if !stays {
		return fmt.Sprintf("delete resource %q", key)
	}
	// If the present version changes the kind too, staying would not prevent it.
	if kind := kindOf(proposed); kind != kindOf(observed) && kind != kindOf(m.Kept[key]) {
		return fmt.Sprintf("change the kind of resource %q from %s to %s", key, kindOf(observed), kind)
	}
	return ""
}

func (m Move) allows(allowed []string, key string) bool {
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

// proposesLoop reports whether the new version has a loop of this name. The loop may replace templates whose resources
// have no loop annotation yet.
func (m Move) proposesLoop(name string) bool {
	for _, r := range m.Proposed {
		if wire.Read(r.GetResource()).Annotation(annotation.Loop) == name {
			return true
		}
	}
	return false
}

// kindOf leaves out the API version, because every version of a kind serves the same objects.
func kindOf(r *fnv1.Resource) schema.GroupKind {
	object := wire.Read(r.GetResource())
	return schema.FromAPIVersionAndKind(object.At("apiVersion").Text(), object.At("kind").Text()).GroupKind()
}
