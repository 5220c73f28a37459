package naming

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/annotation"
	"github.com/function-versioned/function-versioned/internal/wire"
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

func metadata(r *fnv1.Resource) wire.Value { return wire.Read(r.GetResource()).At("metadata") }

func annotationOf(r *fnv1.Resource, key string) string {
	return metadata(r).At("annotations", key).Text()
}

func isGoing(r *fnv1.Resource) bool { return metadata(r).At("deletionTimestamp").Text() != "" }

// Resolve names every resource in the request. It fails where going on might
// cost a resource.
func (p *Plan) Resolve(req *fnv1.RunFunctionRequest) (*Index, error) {
	x := &Index{
		plan: p, observed: req.GetObserved().GetResources(), desired: req.GetDesired().GetResources(),
		names: map[string]string{}, keys: map[string]string{}, arriving: map[string]string{},
	}
	for key, r := range x.desired {
		if name := annotationOf(r, annotation.Template); name != "" && name != key {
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
	known := cmp.Or(annotationOf(x.observed[key], annotation.Template), key)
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
	if known != key && !p.wants(p.moved(known)) && p.wants(p.moved(key)) {
		known = key // The renaming was rolled back.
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

// link gives name its key, unless another resource has a better claim.
func (x *Index) link(key, name string) error {
	rival, contested := x.keys[name]
	if !contested && x.Name(name) == name {
		rival, contested = name, x.observed[name] != nil || x.desired[name] != nil
	}
	switch {
	case !contested, x.desired[rival] == nil && isGoing(x.observed[rival]):
		x.keys[name] = key
	case x.plan.wants(name) && !isGoing(x.observed[key]):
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
	maps.DeleteFunc(x.arriving, func(name, _ string) bool { return strings.HasPrefix(name, ItemName(loop, "")) })
}

// CheckMoves fails if a resource was moved to a name that nothing claimed.
func (x *Index) CheckMoves() error {
	for _, name := range slices.Sorted(maps.Keys(x.arriving)) {
		if !isGoing(x.observed[x.Key(name)]) {
			return fmt.Errorf("%q is moved to %q, but the loop has no such item, so the resource would be deleted", x.arriving[name], name)
		}
	}
	return nil
}

// LoopHasResources reports whether any resource may be an item of the loop.
func (x *Index) LoopHasResources(loop Template) bool {
	for key, r := range x.observed {
		name := x.Name(key)
		_, isSingle := x.plan.single[name]
		if isSingle || isGoing(r) || !strings.HasPrefix(name, ItemName(loop.Name, "")) {
			continue
		}
		// One with no mark may have been a template of its own until now.
		mark := annotationOf(r, annotation.Loop)
		unmarkedMatch := mark == "" && x.desired[key] == nil && wire.Read(r.GetResource()).At("kind").Text() == loop.Kind
		if mark == loop.Name || unmarkedMatch {
			return true
		}
	}
	return false
}
