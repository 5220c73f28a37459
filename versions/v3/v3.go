// Package v3 is the logic that adds an order of creation and lists from loops to v2, and removes the traps in its
// expressions. It is frozen: correct a fault in a new version, never here.
package v3

import (
	"time"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/versions/internal/successor"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

// New returns the version v3. Its answers last ttl, unless an input says otherwise.
func New(ttl time.Duration) dispatch.Version { return definition().New(ttl) }

func definition() successor.Definition {
	return successor.Definition{
		Name:        "v3",
		Summary:     "Adds an order of creation and lists from loops, and removes the traps in v2's expressions.",
		Predecessor: v2.New,
		Changes:     changes(),
	}
}
