package engine

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/engine/transform"
)

// errNull says that a condition or a loop's source is null. That counts as not set.
var errNull = errors.New("its value is null")

// isMissing reports whether err only says that a source is not set.
func isMissing(err error) bool {
	if err == nil {
		return false
	}
	_, inExpression := errors.AsType[*expression.MissingError](err)
	return inExpression || fieldpath.IsMissing(err) || errors.Is(err, errNull)
}

// applyAll applies a template's patches, or those of a set that it uses.
func (r *run) applyAll(target *patchTarget, patches []*patch, inherited onConflict) error {
	for _, p := range patches {
		var err error
		switch {
		case p.set != nil:
			err = r.applySet(target, p, inherited)
		case target.inDryRun && p.to != inEnvironment:
		case p.from == inComposed && !target.exists:
			r.traceSkip(target, p, "the resource does not exist yet")
		default:
			if err = r.apply(target, p, inherited); err != nil {
				err = r.handlePatchError(target, p, inherited, err)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) applySet(target *patchTarget, use *patch, inherited onConflict) error {
	applies, err := r.appliesToXR(target, use)
	if !applies {
		if isMissing(err) {
			r.traceSkip(target, use, err.Error())
		}
		return r.handlePatchError(target, use, inherited, err)
	}
	if use.set.size.patches == 0 {
		return nil
	}
	return r.applyAll(target, use.set.patches, cmp.Or(use.onConflict, inherited))
}

// handlePatchError decides whether a patch's error is ignored, is a warning, holds the resource back or is Fatal.
func (r *run) handlePatchError(target *patchTarget, p *patch, inherited onConflict, err error) error {
	switch {
	case err == nil:
		return nil
	case !isMissing(err):
		return r.patchError(target, p, err)
	case p.sourcePolicy != required:
		return nil
	case !target.exists:
		return r.holdBack(r.patchError(target, p, fmt.Errorf("the source is Required, but %w", err)))
	}
	outcome := "the patch is skipped, as the resource exists"
	if r.rules.KeepsObservedValues {
		kept, keepErr := r.keepObserved(target, p, cmp.Or(p.onConflict, inherited))
		if keepErr != nil {
			return r.patchError(target, p, keepErr)
		}
		if kept {
			outcome = "the field keeps its observed value"
		}
	}
	r.warn(r.patchError(target, p, fmt.Errorf("the source is Required, but %w, so %s", err, outcome)))
	return nil
}

// appliesToXR evaluates a patch's include, exclude and condition.
func (r *run) appliesToXR(target *patchTarget, p *patch) (bool, error) {
	if (p.include != nil || p.exclude != nil) && r.subject == nil {
		r.subject = new(filter.SubjectOf(r.xr))
	}
	switch {
	case p.exclude != nil && p.exclude.Matches(*r.subject):
		r.traceSkip(target, p, "the XR is excluded")
		return false, nil
	case p.include != nil && !p.include.Matches(*r.subject):
		r.traceSkip(target, p, "the XR is not included")
		return false, nil
	}
	holds, err := r.evaluateCondition(target, p.condition)
	if err != nil {
		return false, fmt.Errorf("in its condition, %w", err)
	}
	if !holds {
		r.traceSkip(target, p, "its condition is false")
	}
	return holds, nil
}

// apply applies one patch. If its source is missing, it returns an error for the caller to judge.
func (r *run) apply(target *patchTarget, p *patch, inherited onConflict) (err error) {
	if r.trace != nil {
		defer func() {
			if isMissing(err) {
				r.traceSkip(target, p, err.Error())
			}
		}()
	}
	if p.isConditional() {
		if applies, err := r.appliesToXR(target, p); !applies {
			return err
		}
	}
	if p.errBeforeRead != nil {
		return p.errBeforeRead
	}
	if err := r.ctx.Err(); err != nil {
		return err
	}
	read, err := r.read(target, p)
	if err != nil {
		return err
	}
	v, err := p.transforms.Apply(read, &r.budget)
	if errors.Is(err, transform.ErrUnmatched) {
		r.traceSkip(target, p, transform.ErrUnmatched.Error())
		return nil
	}
	if err != nil {
		return r.quoteValue(target, p, read, err)
	}
	if p.errAfterRead != nil || p.toPath.Mistake != nil {
		return cmp.Or(p.errAfterRead, p.toPath.Mistake)
	}
	if p.policy.OneItem {
		v = []any{v}
	}
	w := pendingWrite{target: target, patch: p, value: v, policy: p.policy, onConflict: cmp.Or(p.onConflict, inherited)}
	if target.item != nil && p.isSharedByItems && w.onConflict == unstated && r.competes(sharedWrite{loop: target.template, patch: p}, v) {
		r.warn(r.patchError(&patchTarget{template: target.template}, p, fmt.Errorf("%w, or use the policy Append", errItemsCompete)))
	}
	return r.write(&w)
}
