package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine/naming"
	"github.com/function-versioned/function-versioned/internal/engine/readiness"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// errHeldBack stops the patches of a resource that cannot be created yet.
var errHeldBack = errors.New("held back")

func (r *run) holdBack(why error) error {
	r.heldBack = true
	r.warn(fmt.Errorf("%w, so nothing is created for it yet", why))
	return errHeldBack
}

func (r *run) runTemplate(t *template) error {
	units, err := r.unitsOf(t)
	if errors.Is(err, errLoopIsOff) {
		r.index.LoopIsOff(t.Name)
	} else if units == nil { // An empty source gives an empty slice.
		r.index.LoopIsUndecided(t.Name)
	}
	if errors.Is(err, errLoopIsOff) || errors.Is(err, errHeldBack) {
		r.idleLoops = append(r.idleLoops, t.Name)
		return nil
	}
	if err != nil {
		return err
	}
	for _, u := range units {
		if err := r.runUnit(u); err != nil && !errors.Is(err, errHeldBack) {
			return err
		}
	}
	return nil
}

func (r *run) locate(u *unit, key string) {
	observed, exists := r.req.GetObserved().GetResources()[key]
	u.key, u.exists, u.observed = key, exists, wire.Read(observed.GetResource())
}

func (r *run) runUnit(u *unit) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	key, err := r.claim(u)
	if err != nil {
		return r.errorAt(u, u.at, err)
	}
	r.locate(u, key)
	if wanted, err := r.isWanted(u); !wanted {
		r.switchedOff[u.name] = true
		return err
	}
	composed, err := r.start(u)
	if composed == nil {
		return err
	}
	u.doc = composed.doc
	marks := r.index.Marks(&u.Template, u.name)
	if u.base == nil {
		marks = naming.MarksOn(u.doc.open())
	}
	if u.exists {
		if err := r.observe(u, composed); err != nil {
			return err
		}
	}
	if err := r.applyAll(u, u.patches, unstated); err != nil {
		return err
	}
	if err := cmp.Or(u.CheckKind(u.observed, u.doc.object), marks.Put(u.doc.object)); err != nil {
		return r.errorAt(u, u.at, err)
	}
	r.composed[key] = composed
	return nil
}

// claim returns the key of u's resource. A loop's item shares its name with no
// other resource, whatever their conditions say today.
func (r *run) claim(u *unit) (string, error) {
	key, err := r.index.Claim(&u.Template, u.name)
	if err != nil || u.base == nil {
		return key, err
	}
	rival := r.claimed[key]
	_, ofEarlierStep := r.req.GetDesired().GetResources()[key]
	if u.Unnamed && ofEarlierStep {
		return "", fmt.Errorf("an earlier step has composed %s: give the templates of one of the two steps names", key)
	}
	if u.IsLoop && (rival != nil || ofEarlierStep) || rival != nil && rival.IsLoop {
		return "", fmt.Errorf("the name %q clashes with that of another resource", u.name)
	}
	r.claimed[key] = u.template
	return key, nil
}

// isWanted evaluates the template's condition. One that fails is never false,
// because false deletes.
func (r *run) isWanted(u *unit) (bool, error) {
	wanted, err := r.holds(u, u.condition)
	if err == nil {
		if !wanted {
			r.traceTemplate(u, "its condition is false")
		}
		return wanted, nil
	}
	err = r.errorAt(u, u.at.Field("condition"), err)
	if isMissing(err) && !u.exists {
		r.traceTemplate(u, "its condition reads a field that is not set")
		return false, r.holdBack(err)
	}
	return false, err
}

// start returns the resource before patches, or nil if there is none to patch.
func (r *run) start(u *unit) (*resource, error) {
	before := r.composed[u.key]
	if before == nil {
		before = r.earlierResource(u.key)
	}
	switch {
	case u.base != nil:
		if err := r.budget.Spend(u.baseSize); err != nil {
			return nil, r.errorAt(u, u.at.Field("base"), err)
		}
		return &resource{doc: &document{object: value.CloneObject(u.base), normalized: true}}, nil
	case before == nil && r.isSwitchedOff(u.name):
		return nil, nil
	case before == nil:
		return nil, r.errorAt(u, u.at, fmt.Errorf("it has no base, and no earlier template or step composed %q", u.name))
	}
	if err := r.budget.Scan(value.Size(before.doc.object)); err != nil {
		return nil, r.errorAt(u, u.at, err)
	}
	composed := &resource{doc: before.doc.clone()}
	if r.rules.KeepsEarlierReadiness && !u.hasChecks {
		composed.ready = before.ready
	}
	return composed, nil
}

func (r *run) isSwitchedOff(name string) bool {
	return r.switchedOff[name] || slices.ContainsFunc(r.idleLoops, func(loop string) bool { return naming.IsItemName(loop, name) })
}

// observe takes from a resource that exists what does not depend on patches.
func (r *run) observe(u *unit, composed *resource) error {
	r.keepIdentity(u)
	if err := r.extractDetails(u); err != nil {
		return err
	}
	for i, check := range u.checks {
		passes, err := check.Passes(u.observed, r.rules.Paths, u.bind)
		if err != nil {
			err = r.errorAt(u, u.at.Field("readinessChecks").Index(i), err)
			if errors.Is(err, readiness.ErrNothingToMatch) {
				return err
			}
			r.warn(err)
		}
		if !passes {
			return nil
		}
	}
	composed.ready = fnv1.Ready_READY_TRUE
	return nil
}

// keepIdentity gives the resource the name and namespace that it has, whatever
// its base says.
func (r *run) keepIdentity(u *unit) {
	object, observed := u.doc.open(), u.observed.At("metadata")
	for _, key := range [...]string{"namespace", "name"} {
		text := observed.At(key).Text()
		present, found := object["metadata"]
		if text != "" && (!found || present == nil && r.rules.Paths.NullIsMissing) {
			object["metadata"] = map[string]any{}
		}
		if metadata, ok := object["metadata"].(map[string]any); ok && text != "" {
			metadata[key] = text
		} else {
			delete(metadata, key)
		}
	}
}
