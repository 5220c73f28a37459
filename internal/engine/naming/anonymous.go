package naming

import (
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const howToReorder = "Templates with no name can only be appended to. Restore the list, give every template a name " +
	"and change nothing else, let each XR reconcile, and then reorder or remove them"

// checkOrder fails if anonymous templates were reordered or removed. The resource
// at an index would then get another template's content, or be deleted.
func (x *Index) checkOrder(key string, index int) error {
	templates := x.plan.templates
	if x.isBeingDeleted(key) {
		return nil
	}
	if index >= len(templates) {
		return fmt.Errorf("%s exists, but there are only %d templates, so one was removed. %s", key, len(templates), howToReorder)
	}
	mark := x.existing(key).Annotation(annotation.Digest)
	if mark == "" || mark == templates[index].Digest {
		return nil
	}
	if x.movedDigests == nil {
		// For each digest, find the first template that has it although its resource does not.
		x.movedDigests = map[string]int{}
		for i, t := range slices.Backward(templates) {
			if x.existing(t.Name).Annotation(annotation.Digest) != t.Digest {
				x.movedDigests[t.Digest] = i
			}
		}
	}
	if i, moved := x.movedDigests[mark]; moved {
		return fmt.Errorf("the template of %s has moved from index %d to %d. %s", key, index, i, howToReorder)
	}
	x.edited = append(x.edited, templates[index])
	return nil
}

// CheckKind refuses to let an anonymous template change its resource's kind.
func (t *Template) CheckKind(observed wire.Value, composed any) error {
	if !t.Unnamed || observed.At("kind").Text() == "" {
		return nil
	}
	apiVersion, _ := fieldpath.Below(composed, "apiVersion").(string)
	kind, _ := fieldpath.Below(composed, "kind").(string)
	is := schema.FromAPIVersionAndKind(observed.At("apiVersion").Text(), observed.At("kind").Text()).GroupKind()
	if wanted := schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind(); is != wanted {
		return fmt.Errorf("its resource is a %s, and would be replaced by a %s. %s", is, wanted, howToReorder)
	}
	return nil
}

// adopt returns the name of a resource that an anonymous template may have
// composed, now that the templates have names.
func (x *Index) adopt(key string, index int) (string, error) {
	templates := x.plan.templates
	mark := x.existing(key).Annotation(annotation.Digest)
	switch {
	case mark == "", index < len(x.laterDigests) && x.laterDigests[index] == mark:
		return key, nil
	case index < len(templates) && templates[index].Digest == mark:
		return templates[index].Name, nil
	case x.isBeingDeleted(key) || x.laterDigests != nil || x.wasAlwaysNamed():
		return key, nil
	}
	return "", &UnadoptedError{key: key, index: index}
}

// An UnadoptedError says that an anonymous template composed a resource, and none of this step's templates matches it.
// Either the templates were named and edited at once, or the resource belongs to a later step.
type UnadoptedError struct {
	key   string
	index int
}

func (e *UnadoptedError) Error() string {
	return fmt.Sprintf("%s was composed by a template with no name, and resources[%d] is not that template with a name added. "+
		"Add the names and change nothing else until each XR has reconciled, or name that template %[1]q", e.key, e.index)
}

// MayAdopt reports whether a template has a name, but otherwise equals the one that composed the anonymous resource at its index.
func (p *Plan) MayAdopt(req *fnv1.RunFunctionRequest) bool {
	if p.anonymous {
		return false
	}
	for key, r := range req.GetObserved().GetResources() {
		i, isAnonymous := anonymousIndex(key)
		if isAnonymous && i < len(p.templates) && req.GetDesired().GetResources()[key] == nil &&
			wire.Read(r.GetResource()).Annotation(annotation.Digest) == p.templates[i].Digest {
			return true
		}
	}
	return false
}

// SharesAKindWithAnonymous reports whether a template has the same kind as some anonymous resource that exists.
func (p *Plan) SharesAKindWithAnonymous(req *fnv1.RunFunctionRequest) bool {
	kinds := map[string]bool{}
	for key, r := range req.GetObserved().GetResources() {
		if _, isAnonymous := anonymousIndex(key); isAnonymous {
			kinds[wire.Read(r.GetResource()).At("kind").Text()] = true
		}
	}
	return slices.ContainsFunc(p.templates, func(t Template) bool { return kinds[t.Kind] })
}

// wasAlwaysNamed reports whether this step's templates had names before this call.
// If so, the anonymous resources that it observes belong to a later step. We assume
// that they had if the step composes nothing, or already has a resource under one of its names.
func (x *Index) wasAlwaysNamed() bool {
	hasResource := func(t Template) bool {
		_, isAnonymous := anonymousIndex(t.Name)
		return t.Kind != "" && !isAnonymous && (x.observed[t.Name] != nil || t.IsLoop && x.LoopHasResources(t))
	}
	// This is asked for each anonymous resource, and the template that last decided it nearly always does so again.
	if !x.plan.composes || x.namedWitness != nil && hasResource(*x.namedWitness) {
		return true
	}
	i := slices.IndexFunc(x.plan.templates, hasResource)
	if i >= 0 {
		x.namedWitness = &x.plan.templates[i]
	}
	return i >= 0
}
