// Package v2 is the logic that corrects v1's faults, and adds conditions, loops,
// moves and settings for single instances. It is frozen: correct a fault in a
// new version, never here.
package v2

import (
	"time"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/versions/internal/successor"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
)

// New returns the version v2. Its answers last ttl, unless an input says otherwise.
func New(ttl time.Duration) dispatch.Version {
	return successor.Definition{
		Name:        "v2",
		Summary:     "Corrects v1's faults, and adds conditions, loops, moves and settings for single instances.",
		Predecessor: v1.New,
		Changes:     changes(),
	}.New(ttl)
}
