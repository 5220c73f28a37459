package naming

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// An Index maps between names and keys for one request.
type Index struct {
	plan              *Plan
	observed, desired map[string]*fnv1.Resource

	// These hold only the resources whose name is not their key.
	names map[string]string
	keys  map[string]string
	// arriving holds the old name of each resource that moves in this call,
	// until a template claims the new one.
	arriving map[string]string
}

// existing is Missing if no resource has the key.
func (x *Index) existing(key string) wire.Value { return wire.Read(x.observed[key].GetResource()) }

func (x *Index) isGoing(key string) bool { return x.existing(key).IsBeingDeleted() }

// Resolve names every resource in the request. It fails where going on might
// cost a resource.
func (p *Plan) Resolve(req *fnv1.RunFunctionRequest) (*Index, error) {
	x := &Index{
		plan: p, observed: req.GetObserved().GetResources(), desired: req.GetDesired().GetResources(),
		names: map[string]string{}, keys: map[string]string{}, arriving: map[string]string{},
	}
	for key, r := range x.desired {
		if name := wire.Read(r.GetResource()).Annotation(annotation.Template); name != "" && name != key {
			x.names[key] = name
		}
	}
	for _, key := range slices.Sorted(maps.Keys(x.observed)) {
		if err := x.nameObserved(key); err != nil {
			return nil, err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(x.names)) {
		if err := x.link(key, x.names[key]); err != nil {
			return nil, err
		}
	}
	return x, nil
}

func (x *Index) nameObserved(key string) error {
	p := x.plan
	known := cmp.Or(x.existing(key).Annotation(annotation.Template), key)
	if _, ofEarlierStep := x.desired[key]; ofEarlierStep {
		if name := p.moved(known); name != x.Name(key) && name != key && p.single[name] {
			return fmt.Errorf("template %q has the key %q, which an earlier step now uses for another resource", name, key)
		}
		return nil
	}
	index, isAnonymous := anonymousIndex(key)
	if isAnonymous && p.anonymous {
		return x.checkOrder(key, index)
	}
	if known != key && !p.wants(p.moved(known)) {
		known = cmp.Or(x.rolledBackName(key), known)
	}
	name := p.moved(known)
	if name != known {
		x.arriving[name] = known
	}
	if isAnonymous && name == key && !p.wants(key) {
		var err error
		if name, err = x.adopt(key, index); err != nil {
			return err
		}
	}
	if name != key {
		x.names[key] = name
	}
	return nil
}

// rolledBackName returns the latest of a resource's earlier names that the input
// has again, if any.
func (x *Index) rolledBackName(key string) string {
	for _, name := range slices.Backward(append([]string{key}, formerNames(x.existing(key))...)) {
		if x.plan.wants(x.plan.moved(name)) && (name == key || x.observed[name] == nil) {
			return name
		}
	}
	return ""
}

// link gives name its key, unless another resource has a better claim.
func (x *Index) link(key, name string) error {
	rival, contested := x.keys[name]
	if !contested && x.Name(name) == name {
		rival, contested = name, x.observed[name] != nil || x.desired[name] != nil
	}
	switch {
	case !contested, x.desired[rival] == nil && x.isGoing(rival):
		x.keys[name] = key
	case x.plan.wants(name) && !x.isGoing(key):
		return fmt.Errorf("the resources %q and %q both exist, and both would be %q: one would be deleted. "+
			"Give each a template of its own, or delete the one that should go", rival, key, name)
	default:
		delete(x.names, key)
	}
	return nil
}

// Name returns what templates and expressions call the resource with a key.
func (x *Index) Name(key string) string { return cmp.Or(x.names[key], key) }

// Key returns the key of the resource with a name, whether or not it exists.
func (x *Index) Key(name string) string { return cmp.Or(x.keys[name], name) }

// Claim is Key for a template that is about to run.
func (x *Index) Claim(name string, hasBase bool) (string, error) {
	if to, ok := x.plan.moves[name]; ok {
		return "", fmt.Errorf("%q is moved to %q, but is still an item of the loop", name, to)
	}
	key := x.Key(name)
	if holder := x.Name(key); hasBase && holder != name {
		return "", fmt.Errorf("the name %q is the key of the resource that is now called %q: choose another name", name, holder)
	}
	delete(x.arriving, name)
	return key, nil
}

// Dismiss gives up the moves into a loop that is switched off.
func (x *Index) Dismiss(loop string) {
	maps.DeleteFunc(x.arriving, func(name, _ string) bool { return IsItemName(loop, name) })
}

// CheckMoves fails if a resource was moved to a name that nothing claimed.
func (x *Index) CheckMoves() error {
	for _, name := range slices.Sorted(maps.Keys(x.arriving)) {
		if !x.isGoing(x.Key(name)) {
			return fmt.Errorf("%q is moved to %q, but the loop has no such item, so the resource would be deleted", x.arriving[name], name)
		}
	}
	return nil
}

// LoopHasResources reports whether any resource may be an item of the loop.
func (x *Index) LoopHasResources(loop Template) bool {
	for key := range x.observed {
		name := x.Name(key)
		_, isSingle := x.plan.single[name]
		if isSingle || x.isGoing(key) || !IsItemName(loop.Name, name) {
			continue
		}
		// One with no mark may have been a template of its own until now.
		mark := x.existing(key).Annotation(annotation.Loop)
		unmarkedMatch := mark == "" && x.desired[key] == nil && x.existing(key).At("kind").Text() == loop.Kind
		if mark == loop.Name || unmarkedMatch {
			return true
		}
	}
	return false
}
