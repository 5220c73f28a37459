// Package successor builds a logic version from its predecessor's rules and its
// own named changes.
package successor

import (
	"fmt"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/engine"
)

// A Change is one way in which a version differs from its predecessor. It is the only definition of that difference: the behaviour, the
// output of the versions command, the table in the manual and lint's warning for older versions all come from it.
type Change struct {
	Name, Before, After string

	// Apply sets the rules that make the change. It is nil if the change needs no rule of its own.
	Apply func(*engine.Rules)
	// Refuses is a mistake that the change makes Fatal, if there is one. For older versions, lint warns of it.
	Refuses engine.Mistake
	// Find lists other places where an input meets the old behaviour. It is nil if the input alone does not show that.
	Find func(*engine.Inspection) problem.List
}

// A Definition describes any version but the first.
type Definition struct {
	Name, Summary string
	// Predecessor is the New function of the version before. That version must run on the engine.
	Predecessor func(ttl time.Duration) dispatch.Version
	Changes     []Change
}

// New returns the version. Its answers last ttl, unless an input says otherwise.
func (d Definition) New(ttl time.Duration) dispatch.Version {
	rules := d.Predecessor(ttl).Function.(*engine.Function).Rules() //nolint:forcetypeassert // Any test of the version would panic here.
	rules.FindOldBehaviours = d.findOldBehaviours
	v := dispatch.Version{Name: d.Name, Summary: d.Summary}
	for _, c := range d.Changes {
		v.Changes = append(v.Changes, dispatch.Change{Name: c.Name, Before: c.Before, After: c.After})
		if c.Apply != nil {
			c.Apply(&rules)
		}
		if c.Refuses != 0 {
			rules.Refuses.Add(c.Refuses)
		}
	}
	v.Function = engine.New(rules, ttl)
	return v
}

// With returns the predecessor with only the named changes. Tests use it to find which change causes a difference.
func (d Definition) With(names []string) dispatch.Version {
	d.Changes = slices.DeleteFunc(slices.Clone(d.Changes), func(c Change) bool { return !slices.Contains(names, c.Name) })
	return d.New(time.Minute)
}

func (d Definition) findOldBehaviours(in *engine.Inspection) problem.List {
	var warnings problem.List
	for _, c := range d.Changes {
		found := in.Mistakes[c.Refuses]
		if c.Find != nil {
			found = slices.Concat(found, c.Find(in))
		}
		for _, p := range found {
			p.Kind, p.Message = c.Name, fmt.Sprintf("%s; %s differs (%s)", p.Message, d.Name, c.Name)
			warnings = append(warnings, p)
		}
	}
	return warnings
}
