package engine

import (
	"reflect"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// maxDryRuns ends a chain of conditions that never settles.
const maxDryRuns = 8

// isWrittenLater reports whether a template after the target's may write to p.
func (c *call) isWrittenLater(target *patchTarget, p fieldpath.Path) bool {
	return c.futureEnvironment != nil && target.template != nil && c.lookahead.writes.overlapsAfter(p, target.index)
}

// dryRun works out what the environment will hold after the last template.
func (c *call) dryRun() error {
	if c.lookahead.writes == nil {
		return nil
	}
	// The real run gets the whole of each limit, however much the dry runs used.
	defer func() { c.budget, c.session = limit.Budget{Meter: c.budget.Meter}, nil }()
	for range maxDryRuns {
		r := c.newRun()
		if err := r.patchEnvironment(); err != nil {
			return err
		}
		for _, t := range c.templates {
			// The real run reports any other failure, if it happens there too.
			if err := r.dryRunTemplate(t); limit.Exceeded(err) || c.ctx.Err() != nil {
				return err
			}
		}
		before := c.futureEnvironment
		if c.futureEnvironment = r.environment.open(); !c.lookahead.chained || reflect.DeepEqual(before, c.futureEnvironment) {
			break
		}
	}
	return nil
}

func (r *run) dryRunTemplate(t *template) error {
	if !t.writesEnvironment {
		return nil
	}
	targets, err := r.targetsOf(t)
	for _, target := range targets {
		if err := r.nameItem(target); err != nil {
			return err
		}
		target.inDryRun = true
		r.findObserved(target, r.index.Key(target.name))
		wanted, targetErr := r.evaluateCondition(target, t.condition)
		if wanted && target.exists {
			targetErr = r.applyAll(target, t.patches, unstated)
		}
		if limit.Exceeded(targetErr) {
			return targetErr
		}
		*target = patchTarget{} // Free its name.
	}
	return err
}

// A futureView is the environment, or an object in it, as an expression sees it. It
// has the present fields, and those that later templates will add.
type futureView struct {
	call   *call
	target *patchTarget
	path   fieldpath.Path
	now    expression.Object
	later  map[string]any
}

func (f futureView) Get(key string) (any, bool) {
	path := f.path.Below(fieldpath.Segment{Key: key})
	later, comes := f.later[key]
	now, found := f.now.Get(key)
	if !comes || !f.call.isWrittenLater(f.target, path) {
		return now, found
	}
	object, isObject := expression.AsObject(now)
	if v, ok := now.(wire.Value); ok && !isObject {
		now = v.Decode()
	}
	switch later := later.(type) {
	case map[string]any:
		if now == nil {
			object, isObject = expression.AsObject(map[string]any{}) // So that only later templates' fields show.
		}
		if isObject {
			return futureView{call: f.call, target: f.target, path: path, now: object, later: later}, true
		}
	case []any:
		if list, ok := now.([]any); ok || now == nil {
			return slices.Concat(list, later[min(len(list), len(later)):]), true
		}
	}
	if found {
		return now, true
	}
	return later, true
}

func (f futureView) Keys() []string {
	keys := f.now.Keys()
	for key := range f.later {
		if _, found := f.Get(key); found {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
