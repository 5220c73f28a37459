package rollout

import (
	"cmp"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// A Reason says where an XR stands in a rollout.
type Reason string

// The reasons. Those from Paused on are reasons for waiting, and the first that applies is given.
const (
	RolledOut      Reason = "RolledOut"
	Pinned         Reason = "Pinned"
	Paused         Reason = "Paused"
	Excluded       Reason = "Excluded"
	AwaitingWave   Reason = "AwaitingWave"
	AwaitingWindow Reason = "AwaitingWindow"
	AwaitingHealth Reason = "AwaitingHealth"
	AwaitingRecord Reason = "AwaitingRecord"
	Blocked        Reason = "Blocked"
)

// Settled reports whether the XR runs what it is meant to.
func (r Reason) Settled() bool { return r == RolledOut || r == Pinned }

// Circumstances are what every decision depends on, whether it is between versions or between editions.
type Circumstances struct {
	XR  composite.XR
	Now time.Time

	// Known is what Crossplane has fetched, and Lookups are the queries that were made before this decision.
	Known   lookup.Known
	Lookups lookup.Log
	// Trial is zero until a Decision's move has been tried.
	Trial Trial
	// Stay keeps the XR from moving, for a preview.
	Stay bool
}

// A Situation is all that a decision between versions depends on, beside the Plan.
type Situation struct {
	Circumstances

	Target   string
	Recorded string // The present version by the XR's records. It is empty if there are none.
	// AlsoRecorded is another version that some of the resources have, because a move was applied only in part.
	AlsoRecorded string
	// Remembered is the version that the XR last ran, if the resources that had its record are gone.
	Remembered string
}

// A Trial is the result of trying a move.
type Trial struct {
	Objection string // Why the move must not happen, if it must not.
	Detail    string // It goes in the Warning but not in the condition, as a version's words may differ each time.
	Fatal     bool   // The objection is that the new version is Fatal.
	Empty     bool   // The new version's answer has no resource that could carry the record.
	// Deletions are the keys of the resources that the objection is about, if allowing their deletion would end it.
	Deletions []string
	// PresentWorks is whether the XR could go on running what it has. Only a decision between editions reads it.
	PresentWorks bool
}

// A Decision says which version an XR runs now. If Lookups is pending, the caller must fetch those and decide again.
// Otherwise, if TryFrom is set, the caller must try the move from it to Version, and decide again with the Trial.
type Decision struct {
	Lookups lookup.Log

	TryFrom string

	Present, Version string
	Reason           Reason
	Message          string // It starts with Version, and is the same on every reconcile.
	Warnings         []string

	// NextWindow is when a waiting XR may next move. It is zero if that is not known.
	NextWindow time.Time
	// Revisit is the longest TTL that misses no chance to move. Zero is no limit.
	Revisit time.Duration
	// Gate is nil unless a gate was judged.
	Gate *GateStatus
}

// A decider makes one Decision between versions.
type decider struct {
	turn
	Situation
}

// Decide applies the plan to one XR at one time. It fails if something that it needs from the cluster cannot be had.
func (p *Plan) Decide(s Situation) (Decision, error) {
	present := cmp.Or(s.Recorded, s.Remembered, p.from)
	x := decider{turn: p.newTurn(s.Circumstances, present, runningVersion), Situation: s}
	if s.AlsoRecorded != "" {
		// Whatever has been tried is the rest of the earlier move, unless the XR is due for a new one.
		untried := x
		untried.Trial = Trial{}
		if untried.decide(); untried.d.Version == present {
			untried.finishMove(s.Trial)
			return untried.d, untried.err
		}
	}
	x.decide()
	if x.d.Version != present {
		x.d.TryFrom = present
	}
	return x.d, x.err
}

func (x *decider) decide() {
	present := x.d.Present
	pin, hasPin := x.XR.Pin()
	badPin := hasPin && pin != x.from && pin != x.Target && pin != present
	if badPin {
		x.warnf("annotation %s is %.100q, which is not the rollout's from (%s), its target (%s) or the present version: the XR stays on %s",
			annotation.Pin, pin, x.from, x.Target, present)
	}

	switch {
	case hasPin && !badPin:
		x.moveTo(pin, Pinned, byPin)
	case present == x.Target:
		x.moveTo(present, RolledOut, byRollout)
	default:
		if h := x.await(); h.holds() {
			x.stay(h.reason, x.Target+" "+h.why)
		} else if badPin {
			x.stay(Blocked, x.Target+" "+awaitsValidPin)
		} else {
			x.moveTo(x.Target, RolledOut, byRollout)
		}
	}
}

// finishMove is for an XR whose resources record two versions. It runs the present one whatever the window says. But the
// Composition may have gone back since the move began, and then that direction has never been tried.
func (x *decider) finishMove(trial Trial) {
	x.d.TryFrom = x.AlsoRecorded
	if trial.Objection != "" && !trial.Fatal {
		x.d.Present, x.d.Version = x.AlsoRecorded, x.AlsoRecorded
		x.block(trial)
	}
}

// await returns what keeps the XR from the target, if anything does.
func (x *decider) await() hold {
	if h := x.awaitRollout(); h.holds() {
		return h
	}
	// A new XR has nothing that a move could interrupt.
	isNew := x.XR.IsNew() && !x.Trial.Empty
	s, h := x.awaitSlot(!isNew)
	switch {
	case h.holds() || isNew:
		return h
	case x.Trial.Empty:
		return hold{AwaitingRecord, awaitsResource}
	case x.Recorded == "":
		x.revisitWithin(recordDelay)
		return hold{AwaitingRecord, "awaits the record of " + x.d.Present + " on the XR's resources"}
	}
	return x.awaitSpread(s)
}

func (x *decider) moveTo(version string, reason Reason, why string) {
	switch {
	case x.Stay && version != x.d.Present:
		x.stay(Paused, makesNoMove)
	case x.Trial.Objection != "":
		x.block(x.Trial)
	default:
		x.settle(version, reason, why)
	}
}

func runningVersion(version string) string { return version + " is running" }
