package engine

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
)

// errNull is a condition or a loop's source that is null, and so not set.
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
func (r *run) applyAll(u *unit, patches []*patch, inherited onConflict) error {
	for _, p := range patches {
		var err error
		switch {
		case p.set != nil:
			err = r.applySet(u, p, inherited)
		case u.rehearsing && p.to != inEnvironment:
		case p.from == inComposed && !u.exists:
			r.traceSkip(u, p, "the resource does not exist yet")
		default:
			err = r.settle(u, p, inherited, r.apply(u, p, inherited))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) applySet(u *unit, use *patch, inherited onConflict) error {
	applies, err := r.admits(u, use)
	if !applies {
		if isMissing(err) {
			r.traceSkip(u, use, err.Error())
		}
		return r.settle(u, use, inherited, err)
	}
	if use.set.size.patches == 0 {
		return nil
	}
	return r.applyAll(u, use.set.patches, cmp.Or(use.onConflict, inherited))
}

// settle decides what a patch's error means for its template.
func (r *run) settle(u *unit, p *patch, inherited onConflict, err error) error {
	switch {
	case err == nil:
		return nil
	case !isMissing(err):
		return r.failure(u, p, err)
	case p.need != required:
		return nil
	case !u.exists:
		return r.holdBack(r.failure(u, p, fmt.Errorf("the source is Required, but %w", err)))
	}
	outcome := "the patch is skipped, as the resource exists"
	if r.rules.KeepsObservedValues {
		kept, keepErr := r.keepObserved(u, p, cmp.Or(p.onConflict, inherited))
		if keepErr != nil {
			return r.failure(u, p, keepErr)
		}
		if kept {
			outcome = "the field keeps its observed value"
		}
	}
	r.warn(r.failure(u, p, fmt.Errorf("the source is Required, but %w, so %s", err, outcome)))
	return nil
}

// admits reports whether a patch, or the use of a set, is meant for this XR.
func (r *run) admits(u *unit, p *patch) (bool, error) {
	if (p.include != nil || p.exclude != nil) && r.subject == nil {
		r.subject = new(filter.SubjectOf(r.xr))
	}
	switch {
	case p.exclude != nil && p.exclude.Matches(*r.subject):
		r.traceSkip(u, p, "the XR is excluded")
		return false, nil
	case p.include != nil && !p.include.Matches(*r.subject):
		r.traceSkip(u, p, "the XR is not included")
		return false, nil
	}
	holds, err := r.holds(u, p.condition)
	if err != nil {
		return false, fmt.Errorf("in its condition, %w", err)
	}
	if !holds {
		r.traceSkip(u, p, "its condition is false")
	}
	return holds, nil
}

// apply applies one patch. What a missing source means is for the caller to say.
func (r *run) apply(u *unit, p *patch, inherited onConflict) (err error) {
	if r.trace != nil {
		defer func() {
			if isMissing(err) {
				r.traceSkip(u, p, err.Error())
			}
		}()
	}
	if applies, err := r.admits(u, p); !applies {
		return err
	}
	if err := cmp.Or(p.failsAtOnce, r.ctx.Err()); err != nil {
		return err
	}
	read, err := r.read(u, p)
	if err != nil {
		return err
	}
	v, err := p.transforms.Apply(read, &r.budget)
	if err != nil {
		return r.quoteValue(u, p, read, err)
	}
	if err := cmp.Or(p.failsOnceRead, p.target.Mistake); err != nil {
		return err
	}
	return r.write(&change{unit: u, patch: p, value: v, policy: p.policy, onConflict: cmp.Or(p.onConflict, inherited)})
}
