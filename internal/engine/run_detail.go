package engine

import (
	"cmp"
	"errors"

	"github.com/function-versioned/function-versioned/internal/engine/transform"
)

func (r *run) extractDetails(target *patchTarget) error {
	for i := range target.details {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		d := &target.details[i]
		v, found := r.readDetail(target, d)
		if !found {
			continue // It may appear in a later reconcile.
		}
		v, err := d.transforms.Apply(v, &r.budget)
		if errors.Is(err, transform.ErrUnmatched) {
			continue
		}
		if err != nil {
			return r.errorAt(target, d.at, err)
		}
		b, err := transform.Bytes(v)
		if err = cmp.Or(err, r.budget.Spend(len(b))); err != nil {
			return r.errorAt(target, d.at, err)
		}
		name := target.bindText(d.name)
		if target.item != nil && name == d.name && r.rules.WarnsOfCompetingItems && r.competes(sharedWrite{detail: d}, b) {
			r.warn(r.errorAt(&patchTarget{template: target.template}, d.at, errItemsCompete))
		}
		if _, isKnown := r.details[name]; !isKnown {
			if err := r.budget.SpendOnName(name); err != nil {
				return r.errorAt(target, d.at, err)
			}
		}
		r.details[name] = b
	}
	return nil
}

func (r *run) readDetail(target *patchTarget, d *detail) (any, bool) {
	switch d.kind {
	case fromSecretKey:
		b, found := r.req.GetObserved().GetResources()[target.key].GetConnectionDetails()[target.bindText(d.secretKey)]
		return string(b), found
	case fromFieldPath:
		v, err := r.readField(target, inComposed, &d.path)
		return v, err == nil
	}
	return d.value, true
}
