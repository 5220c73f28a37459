// Package v2 is the logic that corrects v1's faults, and adds conditions, loops,
// moves and settings for single instances. It is frozen: correct a fault in a
// new version, never here.
package v2

import (
	"time"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/engine"
)

// New returns the version v2. Its answers last ttl, unless an input says otherwise.
func New(ttl time.Duration) dispatch.Version {
	v := dispatch.Version{
		Name:    "v2",
		Summary: "Corrects v1's faults, and adds conditions, loops, moves and settings for single instances.",
	}
	var rules engine.Rules
	for _, c := range changes() {
		v.Changes = append(v.Changes, dispatch.Change{Name: c.name, Before: c.before, After: c.after})
		if c.apply != nil {
			c.apply(&rules)
		}
	}
	v.Function = engine.New(rules, ttl)
	return v
}
