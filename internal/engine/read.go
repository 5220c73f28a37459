package engine

import (
	"fmt"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/value"
)

// read gets a patch's value, which must not be changed.
func (r *run) read(u *unit, p *patch) (any, error) {
	switch {
	case p.expression != nil:
		return r.evaluate(u, p.expression, p)
	case p.combine != nil:
		return r.combine(u, p)
	case p.from == inInput:
		return p.value, nil
	}
	return r.readField(u, p.from, p.sources[0])
}

func (r *run) combine(u *unit, p *patch) (any, error) {
	values := make([]any, len(p.sources))
	for i, s := range p.sources {
		v, err := r.readField(u, p.from, s)
		if err == nil {
			err = r.budget.Spend(value.Size(v))
		}
		if err != nil {
			return nil, err
		}
		values[i] = v
	}
	text, err := p.combine.Apply(r.budget.Left(), values...)
	if err != nil {
		return nil, fmt.Errorf("combine: %w", err)
	}
	return text, nil
}

func (r *run) readField(u *unit, from place, s source) (any, error) {
	if s.Mistake != nil {
		return nil, s.Mistake
	}
	path, paths := u.bind(s.Path), r.rules.Paths
	switch from {
	case inComposed:
		return paths.Read(u.observed, path)
	case inEnvironment:
		return r.readEnvironment(u, path)
	case inItem:
		return paths.Get(u.item.object(), path)
	default:
		return r.readComposite(s, path)
	}
}

type fieldValue struct {
	value any // Never changed: a write makes a copy.
	err   error
}

func (c *call) readComposite(s source, bound fieldpath.Path) (any, error) {
	read := c.remembered[s.slot]
	if read == nil {
		read = &fieldValue{}
		if read.value, read.err = c.rules.Paths.Read(c.xr, bound); !s.Path.HasKeyVariable() {
			c.remembered[s.slot] = read
		}
	}
	return read.value, read.err
}
