package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine/transform"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// read gets a patch's value, which must not be changed.
func (r *run) read(u *unit, p *patch) (any, value.Privacy, error) {
	switch {
	case p.expression != nil:
		return r.evaluate(u, p.expression)
	case p.combine != nil:
		return r.combine(u, p)
	case p.from == inInput:
		return p.value, value.Public, nil
	}
	return r.readField(u, p.from, p.sources[0])
}

func (r *run) combine(u *unit, p *patch) (any, value.Privacy, error) {
	values, privacy := make([]any, len(p.sources)), value.Public
	for i, s := range p.sources {
		v, ofValue, err := r.readField(u, p.from, s)
		if err == nil {
			err = r.budget.Spend(value.Size(v))
		}
		if err != nil {
			return nil, privacy, err
		}
		values[i], privacy = v, max(privacy, ofValue)
	}
	text, err := p.combine.Apply(r.budget.Left(), values...)
	if err != nil {
		return nil, privacy, fmt.Errorf("combine: %w", err)
	}
	return text, privacy, nil
}

func (r *run) readField(u *unit, from place, s source) (any, value.Privacy, error) {
	if s.Mistake != nil {
		return nil, value.Public, s.Mistake
	}
	path, paths := u.bind(s.Path), r.rules.Paths
	switch from {
	case inComposed:
		v, err := paths.Read(u.observed, path)
		return v, r.privacyAt(u.observed, path), err
	case inEnvironment:
		v, err := r.readEnvironment(u, path)
		return v, r.environmentPrivacy(path), err
	case inItem:
		v, err := paths.Get(u.item.object(), path)
		return v, u.item.privacy, err
	default:
		v, err := r.readComposite(s, path)
		return v, value.Public, err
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

// privacyAt is never Public: a resource of any kind may hold what a Secret did.
// A Secret counts wherever it is on the path, as some kinds embed one.
func (r *run) privacyAt(resource wire.Value, path fieldpath.Path) value.Privacy {
	for i := 0; resource.Exists(); i++ {
		if resource.At("kind").Text() == "Secret" {
			return value.Secret
		}
		if i == len(path) {
			break
		}
		resource, _ = r.rules.Paths.Find(resource, path[i:i+1])
	}
	return value.Private
}

// mayFillSecret goes by the path alone, so as to cover embedded Secrets.
func (p *patch) mayFillSecret() bool {
	return len(p.transforms) > 0 && slices.ContainsFunc(p.target.Path, func(s fieldpath.Segment) bool { return value.IsSecretData(s.Key) })
}

// transform applies a chain, whose error quotes the value that failed if it may.
func (r *run) transform(chain transform.Chain, v any, mayQuote bool) (any, error) {
	const longestShown = 80
	v, err := chain.Apply(v, &r.budget)
	if err == nil {
		return v, nil
	}
	if failed, ok := errors.AsType[*transform.Error](err); ok && mayQuote && !limit.Passed(err) {
		if text, isScalar := value.Text(failed.Input); isScalar {
			return nil, fmt.Errorf("%w (the value is %.*q)", err, longestShown, text)
		}
	}
	return nil, err
}
