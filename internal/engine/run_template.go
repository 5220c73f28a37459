package engine

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine/naming"
	"github.com/function-versioned/function-versioned/internal/engine/readiness"
)

func (r *run) runTemplate(t *template) error {
	targets, err := r.targetsOf(t)
	if errors.Is(err, errLoopIsOff) {
		r.index.LoopIsOff(t.Name, sync.OnceValue(func() map[string]bool { return r.itemNames(t) }))
	} else if targets == nil { // An empty source gives an empty slice.
		r.index.LoopIsUndecided(t.Name)
		r.noteLoopWithoutItems(t, errors.Is(err, errHeldBack))
	}
	if errors.Is(err, errLoopIsOff) || errors.Is(err, errHeldBack) {
		r.skippedLoops[t.Name] = true
		return nil
	}
	if err != nil {
		return err
	}
	for _, target := range targets {
		switch err := r.runTarget(target); {
		case errors.Is(err, errHeldBack):
			r.noteHeldBack(target)
		case err != nil:
			return err
		case target.doc == nil: // It is switched off.
			target.name, target.key = "", "" // They may be long, and the loop holds on to its targets.
			continue
		}
		r.targets = append(r.targets, target)
	}
	return nil
}

func (r *run) findObserved(target *patchTarget, key string) {
	observed, exists := r.req.GetObserved().GetResources()[key]
	target.key, target.exists, target.observed = key, exists, r.reader.Read(observed.GetResource())
}

func (r *run) runTarget(target *patchTarget) error {
	if err := cmp.Or(r.ctx.Err(), r.nameItem(target)); err != nil {
		return err
	}
	key, err := r.claim(target)
	if err != nil {
		return r.errorAt(target, target.at, err)
	}
	r.findObserved(target, key)
	if wanted, err := r.shouldCompose(target); !wanted {
		r.switchedOff[target.name] = true
		return err
	}
	composed, err := r.startResource(target)
	if composed == nil {
		return err
	}
	if len(target.dependsOn) > 0 && !target.exists && !r.unblocked[target.template] {
		r.anyHeldBack, r.waiting, r.withheldKeys = true, append(r.waiting, target), append(r.withheldKeys, key)
		return errHeldBack
	}
	target.doc = composed.doc
	marks := r.index.Marks(&target.Template, target.name)
	if target.base == nil {
		marks = naming.MarksOn(target.doc.open())
	}
	if target.exists {
		if err := r.useObserved(target, composed); err != nil {
			return err
		}
	}
	if err := r.applyAll(target, target.patches, unstated); err != nil {
		return err
	}
	if err := cmp.Or(target.CheckKind(target.observed, target.doc.root()), marks.Put(target.doc.root())); err != nil {
		return r.errorAt(target, target.at, err)
	}
	if r.composed[key] == nil {
		if err := r.budget.SpendOnName(key); err != nil {
			return r.errorAt(target, target.at, err)
		}
	}
	r.composed[key] = composed
	return nil
}

// claim returns the key of the target's resource. A loop's item may not have the same
// name as another resource, even if a condition switches one of them off for now.
func (r *run) claim(target *patchTarget) (string, error) {
	key, err := r.index.Claim(&target.Template, target.name)
	if err != nil || target.base == nil {
		return key, err
	}
	rival := r.claimed[key]
	_, ofEarlierStep := r.req.GetDesired().GetResources()[key]
	if target.Unnamed && ofEarlierStep {
		return "", fmt.Errorf("an earlier step has composed %s: give the templates of one of the two steps names", key)
	}
	if target.IsLoop && (rival != nil || ofEarlierStep) || rival != nil && rival.IsLoop {
		return "", fmt.Errorf("the name %q clashes with that of another resource", target.name)
	}
	r.claimed[key] = target.template
	return key, nil
}

// shouldCompose evaluates the template's condition. A condition that fails is never
// treated as false, because false would delete the resource.
func (r *run) shouldCompose(target *patchTarget) (bool, error) {
	wanted, err := r.evaluateCondition(target, target.condition)
	if err == nil {
		if !wanted {
			r.traceTemplate(target, "its condition is false")
		}
		return wanted, nil
	}
	err = r.errorAt(target, target.at.Field("condition"), err)
	if isMissing(err) && !target.exists {
		r.traceTemplate(target, "its condition reads a field that is not set")
		return false, r.holdBack(err)
	}
	return false, err
}

// startResource returns the resource as it is before the patches, or nil if there is none to patch.
func (r *run) startResource(target *patchTarget) (*resource, error) {
	before := r.composed[target.key]
	if before == nil {
		before = r.earlierResource(target.key)
	}
	switch {
	case target.base != nil:
		if err := r.spendOnCopy(target.base, target.baseSize); err != nil {
			return nil, r.errorAt(target, target.at.Field("base"), err)
		}
		return &resource{doc: r.copyBase(target.template)}, nil
	case before == nil:
		return nil, r.nothingToPatch(target)
	}
	size := before.doc.size()
	if err := r.budget.Scan(size); err != nil {
		return nil, r.errorAt(target, target.at, err)
	}
	composed := &resource{doc: before.doc}
	// A template that is held back must leave the resource as it was.
	if !target.exists && mayHoldBack(target.patches) {
		if err := cmp.Or(r.budget.Use(size), r.reserveCopy(before.doc.object, size)); err != nil {
			return nil, err
		}
		composed.doc = before.doc.clone()
	}
	if r.rules.KeepsEarlierReadiness && !target.hasChecks {
		composed.ready, composed.failedChecks = before.ready, before.failedChecks
	}
	return composed, nil
}

func (c *call) copyBase(t *template) *document {
	doc := &document{normalized: true, hasValidType: true}
	if t.encodedBase != nil {
		doc.draft = c.drafts.New(t.encodedBase)
	} else {
		doc.object = value.CloneObject(t.base)
	}
	return doc
}

func mayHoldBack(patches []*patch) (may bool) {
	walkPatches(patches, func(p *patch) { may = may || p.sourcePolicy == required })
	return may
}

// nothingToPatch is for a template with no base, whose resource no earlier template or step has composed. It returns nil
// if the template is simply skipped.
func (r *run) nothingToPatch(target *patchTarget) error {
	mayWait := r.rules.SkipsPatchesOfHeldBack && !target.exists
	switch {
	case mayWait && r.isHeldBack(target.name):
		r.traceTemplate(target, "the resource that it patches is held back")
		return errHeldBack
	case r.isSwitchedOff(target.name):
		return nil
	}
	err := r.errorAt(target, target.at, fmt.Errorf("it has no base, and no earlier template or step composed %q", target.name))
	// A step that holds a resource back says only that the XR is not ready. A Fatal result here would also stop Crossplane
	// from creating whatever that resource is waiting for.
	if mayWait && r.req.GetDesired().GetComposite().GetReady() == fnv1.Ready_READY_FALSE {
		r.traceTemplate(target, "an earlier step may be holding its resource back")
		return r.holdBack(err)
	}
	return err
}

func (r *run) isSwitchedOff(name string) bool {
	return r.switchedOff[name] || r.names.IsItemOfAny(r.skippedLoops, name)
}

// useObserved takes the name, connection details and readiness from a resource that exists.
func (r *run) useObserved(target *patchTarget, composed *resource) error {
	composed.observedName = nameAndNamespace(target.observed)
	r.keepIdentity(target.doc, composed.observedName)
	if err := r.extractDetails(target); err != nil {
		return err
	}
	if r.rules.KeepsEarlierUnreadiness && (composed.failedChecks || composed.ready == fnv1.Ready_READY_FALSE) {
		return nil
	}
	for i, check := range target.checks {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		passes, err := check.Passes(target.observed, r.rules.Paths, target.bind)
		if err != nil {
			err = r.errorAt(target, target.at.Field("readinessChecks").Index(i), err)
			if errors.Is(err, readiness.ErrNothingToMatch) {
				return err
			}
			r.warn(err)
		}
		if !passes {
			composed.failedChecks = target.hasChecks
			return nil
		}
	}
	composed.ready = fnv1.Ready_READY_TRUE
	return nil
}

// keepIdentity keeps an existing resource's name and namespace, whatever its base says.
func (r *run) keepIdentity(doc *document, observed [2]string) {
	root := doc.root()
	for i, text := range observed {
		if path := identityFields[i]; text != "" {
			_ = r.rules.Paths.Set(root, path, text, nil) // It fails only if the metadata is not an object, which is left so.
		} else {
			fieldpath.Remove(fieldpath.Below(root, "metadata"), path[1].Key)
		}
	}
}
