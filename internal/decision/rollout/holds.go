package rollout

import (
	"cmp"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/window"
)

// holds lists all that can keep an XR from a destination, in order. The first that applies gives the XR's reason. Each way
// of hurrying is only a set of holds that it skips. A move that passes them all must still pass the trial.
//
// The holds that watch other XRs come after the window, because each change to a watched XR reconciles all who watch it.
func holds() []rule {
	const (
		noWait = Pin | Unheld | AtOnce
		undo   = noWait | Back | RollBack | Upgrade
	)
	return []rule{
		{holdByPin, Pin},
		{holdByRemovedRollout, Pin | Upgrade},
		{holdByPause, noWait},
		{holdByExclusion, noWait},
		{holdByWithdrawal, Pin | AtOnce | Upgrade},
		{holdByWave, undo | Expedited | FirstFix},
		{holdByApproval, undo},
		{holdByWindow, undo | Expedited | FirstFix | Start},
		{holdBySoak, undo | Expedited | FirstFix | Start},
		{holdByHalt, undo},
		{holdByGate, undo}, // It asks less of an Expedited move, and of a FirstFix.
		{holdBySpread, undo | Expedited | FirstFix | Start},
	}
}

// A Haste says why an XR moves. The zero value is that its turn has come.
type Haste uint

// The ways of hurrying.
const (
	Pin       Haste = 1 << iota
	Back            // An Unhealthy XR returns to an edition on which it was Healthy.
	RollBack        // An XR has been regressed for rollBackAfter.
	Expedited       // The rollout's expedite names the target.
	FirstFix        // An XR that has never been Healthy takes the first edit since its creation.
	Start           // A new XR takes its first edition.
	Upgrade         // An XR takes a newer default version. The trial allows that only if it changes nothing live.
	Unheld          // The rollout has edits: false, and the edit keeps the logic version.
	AtOnce          // The step has no rollout.
)

// A rule's check changes nothing. If it needs an object that has not been fetched, it names that in the Situation's Lookups
// and passes, so that the later rules can ask in the same round.
type rule struct {
	check     func(*decider, Move) Hold
	skippedBy Haste
}

// A Reason says where an XR stands in a rollout.
type Reason string

// The reasons. Those from Paused on are reasons for waiting.
const (
	RolledOut        Reason = "RolledOut"
	Pinned           Reason = "Pinned"
	Paused           Reason = "Paused"
	Excluded         Reason = "Excluded"
	Withdrawn        Reason = "Withdrawn"
	RolledBack       Reason = "RolledBack"
	AwaitingWave     Reason = "AwaitingWave"
	AwaitingApproval Reason = "AwaitingApproval"
	AwaitingWindow   Reason = "AwaitingWindow"
	FinishingSoak    Reason = "FinishingSoak"
	Halted           Reason = "Halted"
	AwaitingHealth   Reason = "AwaitingHealth"
	AwaitingChoice   Reason = "AwaitingChoice"
	Blocked          Reason = "Blocked"
)

// A Hold is what keeps an XR from an edition. One that has no Reason lets it pass.
type Hold struct {
	Reason Reason
	// Why follows the name of the Edition, as in "v2@3fa9c1d2e4b5 awaits the window". It is the same on every reconcile.
	Why     string
	Edition edition.Name
	Warning string

	// Next is when the XR may next move. It is zero if that is not known.
	Next time.Time
	// Revisit is the longest TTL that misses no chance to move. Zero is no limit.
	Revisit time.Duration

	// Gate is set if a gate was judged, and Regressions if they halt the XR.
	Gate        *GateStatus
	Regressions []Regression

	// isAboutEdition is whether the XR may be free to take some other edition.
	isAboutEdition bool
	// open is the time in which a rule that passes has been doing so, and will. Either end may be zero.
	open window.Span
}

// Holds reports whether the XR must wait.
func (h Hold) Holds() bool { return h.Reason != "" }

// String says what waits, and for what.
func (h Hold) String() string { return strings.TrimSpace(string(h.Edition) + " " + h.Why) }

// firstHold applies the table to a move.
func (x *decider) firstHold(m Move) Hold {
	var passed Hold
	for _, r := range holds() {
		if m.Haste&r.skippedBy != 0 {
			continue
		}
		h := r.check(x, m)
		h.Edition, h.Gate, h.Revisit = m.To.Name, cmp.Or(h.Gate, passed.Gate), Sooner(h.Revisit, passed.Revisit)
		if passed = h; h.Holds() {
			break
		}
		m.open = window.Span{Start: later(m.open.Start, h.open.Start), End: cmp.Or(m.open.End, h.open.End)}
	}
	return passed
}
