package engine

import (
	"fmt"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/value"
)

// read returns a patch's value. The value may be shared, so the caller must not change it.
func (r *run) read(target *patchTarget, p *patch) (any, error) {
	switch {
	case p.expression != nil:
		return r.evaluate(target, p.expression, p)
	case p.combine != nil:
		return r.combine(target, p)
	case p.from == inInput:
		return p.value, nil
	}
	return r.readField(target, p.from, &p.sources[0])
}

func (r *run) combine(target *patchTarget, p *patch) (any, error) {
	values := make([]any, 0, 4)
	for i := range p.sources {
		v, err := r.readField(target, p.from, &p.sources[i])
		if err == nil {
			err = r.budget.Spend(value.Size(v))
		}
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	text, err := p.combine.Apply(r.budget.Left(), values...)
	if err != nil {
		return nil, fmt.Errorf("combine: %w", err)
	}
	return text, nil
}

func (r *run) readField(target *patchTarget, from place, s *inputPath) (any, error) {
	if s.Mistake != nil {
		return nil, s.Mistake
	}
	path, paths := target.bind(s.Path), r.rules.Paths
	switch from {
	case inComposed:
		return paths.Read(target.observed, path)
	case inEnvironment:
		return r.readEnvironment(target, path)
	case inItem:
		return paths.Get(target.item.object(), path)
	default:
		return r.readComposite(s, path)
	}
}

type fieldValue struct {
	isRead bool
	value  any // It is never changed, because a write makes a copy.
	err    error
}

func (c *call) readComposite(s *inputPath, bound fieldpath.Path) (any, error) {
	read := &c.xrFields[s.slot]
	if !read.isRead {
		read.value, read.err = c.rules.Paths.Read(c.xr, bound)
		read.isRead = !s.Path.HasKeyVariable()
	}
	return read.value, read.err
}
