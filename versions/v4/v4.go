// Package v4 is the logic in which an ordinary input gets no wrong value, deletion or endless wait without a result that says so.
// It is frozen: correct a fault in a new version, never here.
package v4

import (
	"time"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/versions/internal/successor"
	v3 "github.com/function-versioned/function-versioned/versions/v3"
)

// New returns the version v4. Its answers last ttl, unless an input says otherwise.
func New(ttl time.Duration) dispatch.Version { return definition().New(ttl) }

func definition() successor.Definition {
	return successor.Definition{
		Name:        "v4",
		Summary:     "Knows when Kubernetes' own kinds are ready, and corrects or refuses what v3 gets wrong in silence.",
		Predecessor: v3.New,
		Changes:     changes(),
	}
}
