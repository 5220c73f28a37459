package rollout

import (
	"cmp"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/window"
)

const (
	// minRevisit keeps an XR from being reconciled ever faster as a start nears.
	minRevisit = time.Second
	// progressDelay is how soon an XR that is Progressing is judged again, should no change to a resource wake it.
	progressDelay = 30 * time.Second
	// gateDelay is how soon an XR looks at its canaries, or at the pause label, again. Before 2.4, Crossplane does not
	// reconcile an XR when an object that it required changes.
	gateDelay = time.Minute
)

// RevisitFor returns the longest TTL for an XR of this health, or zero for no limit. A deadline wakes nobody.
func RevisitFor(reason health.Reason) time.Duration {
	switch reason {
	case health.Progressing:
		return progressDelay
	case health.Unhealthy:
		return gateDelay
	default:
		return 0
	}
}

// Sooner returns the shorter of two TTLs, where zero is no limit.
func Sooner(a, b time.Duration) time.Duration { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// revisit returns the longest TTL that brings Crossplane back before chance
// ends, although it requeues up to 10% early or late. A visit that comes early
// gets a shorter TTL in turn. A chance with no end is open for good.
func revisit(now time.Time, chance window.Span) time.Duration {
	wait := chance.Start.Sub(now)
	if chance.End.IsZero() {
		if wait <= 0 {
			return 0
		}
		return max(wait, minRevisit)
	}
	// Aim no later than the middle, to leave time for a queue or a second try.
	half := chance.End.Sub(chance.Start) / 2
	if wait <= 0 {
		return max(half, minRevisit)
	}
	middleIfLate := chance.Start.Add(half).Sub(now) / 11 * 10
	return max(min(wait, middleIfLate), min(minRevisit, half)).Truncate(time.Millisecond)
}
