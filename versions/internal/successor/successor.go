// Package successor builds a logic version from its predecessor's rules and its
// own named changes.
package successor

import (
	"time"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/engine"
)

// A Change is one way in which a version differs from its predecessor. The
// versions command prints Name, Before and After.
type Change struct {
	Name, Before, After string
	// Apply sets the rules that make the change. It is nil if the change needs no rule of its own.
	Apply func(*engine.Rules)
}

// A Definition describes any version but the first.
type Definition struct {
	Name, Summary string
	// Predecessor is the New function of the version before. That version must run on the engine.
	Predecessor func(ttl time.Duration) dispatch.Version
	Changes     []Change
	// Pitfalls replaces the predecessor's lint warnings, which describe that
	// version's faults. It may be nil.
	Pitfalls func(*v1beta1.Resources) problem.List
}

// New returns the version. Its answers last ttl, unless an input says otherwise.
func (d Definition) New(ttl time.Duration) dispatch.Version {
	rules := d.Predecessor(ttl).Function.(*engine.Function).Rules() //nolint:forcetypeassert // Any test of the version would panic here.
	rules.Pitfalls = d.Pitfalls
	v := dispatch.Version{Name: d.Name, Summary: d.Summary}
	for _, c := range d.Changes {
		v.Changes = append(v.Changes, dispatch.Change{Name: c.Name, Before: c.Before, After: c.After})
		if c.Apply != nil {
			c.Apply(&rules)
		}
	}
	v.Function = engine.New(rules, ttl)
	return v
}
