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
	// laterDigests are those of a later step's anonymous templates. It is nil unless such a step is known to exist.
	laterDigests []string

	// These hold only the resources whose name is not their key.
	names map[string]string
	keys  map[string]string
	// arriving holds the old name of each resource that moves in this call,
	// until a template claims the new one.
	arriving map[string]string
	// recovered holds the keys of the resources that Recover has renamed in this call.
	recovered map[string]bool

	// edited holds the anonymous templates that have changed since they composed their resources.
	edited []Template

	// hasHistory is false if no observed resource has ever had another name.
	hasHistory bool

	// These describe the run so far, for CheckMoves and Recover.
	claims         []claim
	offLoops       map[string]ItemNames // Their condition is false.
	undecidedLoops map[string]bool      // Their source is not set.

	// These are worked out when they are first needed, so that no question takes a pass over all resources or templates.
	items        map[itemKind]int // How many resources may be items of each loop.
	movedDigests map[string]int   // See checkOrder.
	namedWitness *Template        // See wasAlwaysNamed.
}

// existing returns the observed resource with a key. It is Missing if there is none.
func (x *Index) existing(key string) wire.Value { return wire.Read(x.observed[key].GetResource()) }

func (x *Index) isBeingDeleted(key string) bool { return x.existing(key).IsBeingDeleted() }

// Resolve works out the name of every resource in the request. It fails if
// continuing might delete a resource by mistake.
func (p *Plan) Resolve(req *fnv1.RunFunctionRequest) (*Index, error) { return p.resolve(req, nil) }

// ResolveBeforeAnonymousStep is Resolve for a step that is known to be followed by one with anonymous templates. Later
// holds those templates, as written, and may be empty if they are not known. It never returns an UnadoptedError.
func (p *Plan) ResolveBeforeAnonymousStep(req *fnv1.RunFunctionRequest, later []any) (*Index, error) {
	digests := make([]string, len(later))
	for i, template := range later {
		raw, _ := template.(map[string]any)
		digests[i] = digest(raw)
	}
	return p.resolve(req, digests)
}

func (p *Plan) resolve(req *fnv1.RunFunctionRequest, laterDigests []string) (*Index, error) {
	x := &Index{
		laterDigests: laterDigests,
		plan:         p, observed: req.GetObserved().GetResources(), desired: req.GetDesired().GetResources(),
		names: map[string]string{}, keys: map[string]string{}, arriving: map[string]string{},
		recovered: map[string]bool{}, offLoops: map[string]ItemNames{}, undecidedLoops: map[string]bool{},
		claims: make([]claim, 0, len(p.templates)),
	}
	for key, r := range x.desired {
		if name := wire.Read(r.GetResource()).Annotation(annotation.Template); name != "" && name != key {
			x.names[key] = name
		}
	}
	observed := slices.AppendSeq(make([]string, 0, len(x.observed)), maps.Keys(x.observed))
	slices.Sort(observed)
	for _, key := range observed {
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
	var marks [3]wire.Value
	x.existing(key).At("metadata", "annotations").Pick([]string{annotation.Template, annotation.Aliases, annotation.Formerly}, marks[:])
	known := cmp.Or(marks[0].Text(), key)
	if known != key || marks[1].Exists() || marks[2].Exists() {
		x.hasHistory = true
	}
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
	} else if known != key && x.returnsToKey(key, known) {
		known = key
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
		x.rename(key, name)
	}
	return nil
}

// rolledBackName returns the latest of a resource's earlier names that the input
// has again, if any.
func (x *Index) rolledBackName(key string) string {
	for _, name := range slices.Backward(append([]string{key}, namesIn(x.existing(key), annotation.Formerly)...)) {
		if x.plan.wants(x.plan.moved(name)) && (name == key || x.observed[name] == nil) {
			return name
		}
	}
	return ""
}

// returnsToKey reports whether a resource goes back to its key although its name
// starts like the items of a loop, as subnet-private-a does like those of subnet.
//
// For a resource that was renamed by an entry of its own in moved, the frozen
// answer is a Fatal result from Claim. So this applies only to what Recover renamed.
func (x *Index) returnsToKey(key, name string) bool {
	p := x.plan
	_, isSingle := p.single[name]
	isItem := p.loops[x.existing(key).Annotation(annotation.Loop)]
	return !isSingle && !isItem && p.moved(name) == name && p.moved(key) == key && p.wants(key) && x.wasRecovered(key)
}

// link records that name stands for the resource with a key. If another resource has
// that name too, the one that is not being deleted gets it.
func (x *Index) link(key, name string) error {
	rival, contested := x.keys[name]
	if !contested && x.Name(name) == name {
		rival, contested = name, x.observed[name] != nil || x.desired[name] != nil
	}
	switch {
	case !contested, x.desired[rival] == nil && x.isBeingDeleted(rival):
		x.keys[name] = key
	case x.plan.wants(name) && !x.isBeingDeleted(key):
		return errBothWouldBe(rival, key, name)
	default:
		x.rename(key, key)
	}
	return nil
}

func errBothWouldBe(rival, key, name string) error {
	return fmt.Errorf("the resources %q and %q both exist, and both would be %q: one would be deleted. "+
		"Give each a template of its own, or delete the one that should go", rival, key, name)
}

// Name returns what templates and expressions call the resource with a key.
func (x *Index) Name(key string) string { return cmp.Or(x.names[key], key) }

// Key returns the key of the resource with a name, whether or not it exists.
func (x *Index) Key(name string) string { return cmp.Or(x.keys[name], name) }

// Claim returns the key for a name that t is about to run under, and notes that the name is in use.
func (x *Index) Claim(t *Template, name string) (string, error) {
	if to, ok := x.plan.moves[name]; ok {
		return "", fmt.Errorf("%q is moved to %q, but is still an item of the loop", name, to)
	}
	key, hasBase := x.Key(name), t.Kind != ""
	if holder := x.Name(key); hasBase && holder != name {
		return "", fmt.Errorf("the name %q is the key of the resource that is now called %q: choose another name", name, holder)
	}
	if hasBase {
		delete(x.arriving, name)
		x.claims = append(x.claims, claim{name: name, key: key, template: t})
	}
	return key, nil
}

// ItemNames returns the names that the items of a loop would have if it were switched on.
type ItemNames func() map[string]bool

// LoopIsOff notes that a loop's condition is false, so its resources are meant to be deleted.
func (x *Index) LoopIsOff(loop string, items ItemNames) { x.offLoops[loop] = items }

// LoopIsUndecided notes that a loop's items are not known, because its source is not set.
func (x *Index) LoopIsUndecided(loop string) { x.undecidedLoops[loop] = true }

// isInOffLoop reports whether a name is that of an item which is switched off. To start like one is not enough: it may be misspelt.
func (x *Index) isInOffLoop(name string) bool {
	items := x.offLoops[x.plan.loopOf(name)]
	return items != nil && items()[name]
}

// CheckMoves fails if a resource was moved to a name that nothing claimed.
func (x *Index) CheckMoves() error {
	// A second run, after Recover, need not check these moves again.
	defer clear(x.arriving)
	for _, name := range slices.Sorted(maps.Keys(x.arriving)) {
		if x.isBeingDeleted(x.Key(name)) || x.isInOffLoop(name) {
			continue
		}
		why := "the loop has no such item"
		if _, isSingle := x.plan.single[name]; isSingle {
			why = "that template has no base"
		}
		return fmt.Errorf("%q is moved to %q, but %s, so the resource would be deleted", x.arriving[name], name, why)
	}
	return nil
}
