package engine

import (
	"reflect"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A lookahead lets a template see what later ones write to the environment. A
// rehearsal runs only those writes, before the real run.
type lookahead struct {
	writes []environmentWrite // In order. Empty if no template could see any.
	// chained says that an expression over the environment decides what is
	// written to it, so one rehearsal may lead to more in the next.
	chained bool
}

type environmentWrite struct {
	template int
	path     fieldpath.Path
}

// maxRehearsals ends a chain of conditions that never settles.
const maxRehearsals = 8

func planLookahead(templates []*template) lookahead {
	var l lookahead
	readBefore := false
	for _, t := range templates {
		decides := t.condition.Uses(expression.Environment) || t.loop != nil && t.loop.expression.Uses(expression.Environment)
		reads := false
		each(t.patches, func(p *patch) {
			decides = decides || p.condition.Uses(expression.Environment)
			reads = reads || p.from == inEnvironment || p.expression.Uses(expression.Environment)
			if p.to != inEnvironment {
				return
			}
			if t.writesEnvironment = true; readBefore {
				l.writes = append(l.writes, environmentWrite{t.index, p.target.Path})
			}
		})
		l.chained = l.chained || decides && t.writesEnvironment
		readBefore = readBefore || reads || decides
	}
	return l
}

// isWrittenLater reports whether a template after u's may write at p.
func (c *call) isWrittenLater(u *unit, p fieldpath.Path) bool {
	if c.foreseen == nil || u.template == nil {
		return false
	}
	for _, w := range slices.Backward(c.lookahead.writes) {
		if w.template <= u.index {
			break
		}
		if w.path.MayOverlap(p) {
			return true
		}
	}
	return false
}

// rehearse works out the environment as the last template will leave it.
func (c *call) rehearse() error {
	if len(c.lookahead.writes) == 0 {
		return nil
	}
	// The real run gets all of each limit, whatever the rehearsals took.
	defer func() { c.budget, c.session = limit.Budget{}, nil }()
	for range maxRehearsals {
		r := c.newRun()
		if err := r.patchEnvironment(); err != nil {
			return err
		}
		for _, t := range c.templates {
			// Any other failure is for the real run to report, if it recurs.
			if err := r.rehearseTemplate(t); limit.Passed(err) || c.ctx.Err() != nil {
				return err
			}
		}
		before := c.foreseen
		if c.foreseen = r.environment.open(); !c.lookahead.chained || reflect.DeepEqual(before, c.foreseen) {
			break
		}
	}
	return nil
}

func (r *run) rehearseTemplate(t *template) error {
	if !t.writesEnvironment {
		return nil
	}
	units, err := r.unitsOf(t)
	for _, u := range units {
		u.rehearsing = true
		r.locate(u, r.index.Key(u.name))
		wanted, unitErr := r.holds(u, t.condition)
		if wanted && u.exists {
			unitErr = r.applyAll(u, t.patches, unstated)
		}
		if limit.Passed(unitErr) {
			return unitErr
		}
	}
	return err
}

// A foresight is the environment, or an object in it, as an expression sees it.
type foresight struct {
	call  *call
	unit  *unit
	path  fieldpath.Path
	now   expression.Object
	later map[string]any
}

func (f foresight) Get(key string) (any, bool) {
	path := f.path.Below(fieldpath.Segment{Key: key})
	later, comes := f.later[key]
	now, found := f.now.Get(key)
	if !comes || !f.call.isWrittenLater(f.unit, path) {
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
			return foresight{call: f.call, unit: f.unit, path: path, now: object, later: later}, true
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

func (f foresight) Keys() []string {
	keys := f.now.Keys()
	for key := range f.later {
		if _, found := f.Get(key); found {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
