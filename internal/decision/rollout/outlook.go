package rollout

import (
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
)

// An Outlook is what lies ahead of an XR. A Decision stops at the first hold, so it says nothing about the gate of an XR that
// waits for its window. The commands want to know that too.
type Outlook struct {
	// Gates has the gate's verdict on the target, and then on each other edition that its canaries remember, the latest first.
	// It leaves out withdrawn editions, and is empty if the XR is behind no gate.
	Gates []GateStatus
	// IsShut is whether so many canaries are Unhealthy that the gate passes no edition, not even a proven one.
	IsShut bool
	// Meanwhile is the proven edition that the XR takes in its turn, unless the target is proven by then. It may be empty.
	Meanwhile edition.Name
	// RollsBackAt is when rollBackAfter will have passed for a regressed XR. It may be zero.
	RollsBackAt time.Time
}

// Outlook looks past the Decision. Like Decide, it names what it lacks in the Situation's Lookups.
func (d Decision) Outlook() Outlook {
	x, o := d.decider, Outlook{}
	if x.Plan == nil {
		return o
	}
	stays := x.Record.Stays()
	if i := slices.IndexFunc(stays, record.Stay.HasRegressed); i >= 0 && x.Plan.rollBackAfter != nil {
		o.RollsBackAt = later(stays[i].RegressedAt, x.Record.Since).Add(*x.Plan.rollBackAfter)
	}
	w := x.watch(x.gate())
	if w == nil || w.isTooLarge {
		return o
	}
	names := []edition.Name{x.goal.Name}
	for _, source := range w.editionsAfter("", true) {
		if !x.same(source.Name, x.goal.Name) {
			names = append(names, x.inOwnVersion(source.Name))
		}
	}
	for _, name := range slices.DeleteFunc(names, x.isWithdrawn) {
		o.Gates = append(o.Gates, w.judge(name, w.terms()))
	}
	o.IsShut, o.Meanwhile = w.isShut(), x.meanwhile(w)
	return o
}

func (x *decider) meanwhile(w *watch) edition.Name {
	isInTurn := !x.IsNew && x.Record.Name != x.goal.Name && !x.pin.isSet && x.haste() == 0 && !holdByExclusion(x, Move{}).Holds()
	mayTake := func(name edition.Name) bool {
		return !x.isWithdrawn(name) && (x.wave.approved == "" || x.same(x.wave.approved, name))
	}
	if !isInTurn || mayTake(x.goal.Name) && w.judge(x.goal.Name, w.terms()).IsOpen(x.Now) {
		return ""
	}
	if proven := x.provenEditions(w, mayTake); len(proven) > 0 {
		return proven[0].Name
	}
	return ""
}
