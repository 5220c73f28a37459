package rollout

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/window"
)

// A Situation is all that a decision depends on.
type Situation struct {
	// Step has the XR and the target, and fetches what the decision needs.
	*edition.Step

	Plan *Plan // It is nil if the step has no rollout.
	Now  time.Time

	// Versions are the bundled versions, oldest first. IsDefault is whether nothing names the target's.
	Versions  []string
	IsDefault bool

	// Key and HealthCondition say where this XR, and any other, has the step's record and health.
	Key             record.Key
	HealthCondition string
	// Record says what the XR runs. If IsNew, the step has not run for the XR before, and Record has the target.
	Record record.Record
	IsNew  bool
	// HasResources is whether any live resource has the record.
	HasResources bool
	// IsRecovered is set once this reconcile has shown that the XR is not Unhealthy, whatever its condition says.
	IsRecovered bool
	// CannotRollBack is set once the trial has refused the way back.
	CannotRollBack bool
	// Types returns the types of the resources that the XR composes.
	Types func() []composite.Type

	// These are for previews. Take moves the XR to the target whatever its rollout says. IsForced also passes over a pin, and
	// over a rollout that the XR remembers.
	Take, IsForced bool
}

// A Move takes an XR to a destination.
type Move struct {
	To    edition.Edition
	Haste Haste

	// open is the time in which the rules so far let the XR pass.
	open window.Span
}

// A Decision says what an XR runs now. It is of no use while the Situation's Lookups are pending.
type Decision struct {
	// Move is nil if the XR stays. Otherwise the caller must try the move.
	Move *Move
	// Wait is what keeps the XR from the target, even after the Move. If it does not hold, its Revisit is for a Move that the
	// trial refuses.
	Wait     Hold
	IsPinned bool
	Warnings []string

	// Record is the Situation's, with what the XR has seen since. Stayed and Moved complete it.
	Record record.Record
	// Reported is the XR's health as of its last reconcile.
	Reported health.Reported

	decider    *decider
	mayRecover bool
}

// A decider holds a Situation, and what several rules derive from it.
type decider struct {
	Situation

	subject  filter.Subject
	wave     *wave // It is nil if the XR is in none.
	pin      pin
	reported health.Reported
	// goal is the target, except that an XR keeps its version for an edit if nothing names one.
	goal    edition.Edition
	watches map[*gate]*watch
}

// Decide chooses a destination for one XR at one time, and applies the holds to it.
func Decide(s Situation) Decision {
	x := &decider{Situation: s, goal: s.Target}
	if s.Plan != nil {
		x.subject, x.reported = filter.SubjectOf(s.XR.Object), health.Read(s.XR, s.HealthCondition)
		x.wave = s.Plan.waveOf(x.subject)
	}
	own := slices.Index(s.Versions, s.Record.Name.Version())
	if s.IsDefault && own >= 0 && own < slices.Index(s.Versions, s.Target.Name.Version()) {
		x.goal.Name = s.Target.Name.WithVersion(s.Versions[own])
	}
	x.Record = x.observe()
	x.pin = x.readPin()

	d := x.decide()
	d.decider, d.Record, d.Reported, d.mayRecover = x, x.Record, x.reported, x.mayRecover()
	d.Warnings = slices.DeleteFunc([]string{x.pin.warning, d.Wait.Warning}, func(warning string) bool { return warning == "" })
	return d
}

func (x *decider) decide() Decision {
	isPinned := x.pin.to.Name != ""
	switch present := x.Record.Name; {
	case x.Take && x.IsNew:
		return Decision{Move: &Move{To: x.Target, Haste: Start}}
	case x.Take && x.Plan != nil && present != x.goal.Name:
		return Decision{Move: &Move{To: x.goal, Haste: Pin}}
	case x.IsNew && isPinned:
		return Decision{Move: &Move{To: x.Load(x.pin.to.Source), Haste: Start}, IsPinned: true}
	case x.IsNew:
		return x.start()
	case isPinned && present == x.pin.to.Name:
		return Decision{IsPinned: true}
	case isPinned:
		return Decision{Move: &Move{To: x.pin.to, Haste: Pin}, IsPinned: true}
	}
	if m, isDue := x.rollBack(); isDue && !x.CannotRollBack {
		if h := x.firstHold(m); !h.Holds() {
			return Decision{Move: &m, Wait: rolledBack(x.Record.Name)}
		}
	}
	switch x.Record.Name {
	case x.Target.Name:
		return Decision{}
	case x.goal.Name:
		return x.towards(Move{To: x.Target, Haste: Upgrade})
	}
	d := x.towards(Move{To: x.goal, Haste: x.haste()})
	if d.Move != nil && !d.Wait.Holds() && x.goal.Name != x.Target.Name {
		d.Wait = AwaitsChoice(x.Target.Name)
	}
	return d
}

// AwaitsChoice returns what keeps an XR from a newer default version.
func AwaitsChoice(target edition.Name) Hold {
	return Hold{Reason: AwaitingChoice, Edition: target, Why: "awaits your choice, unless it changes nothing that is live"}
}

// towards makes a move if nothing holds it. Otherwise the XR may take an older edition meanwhile.
func (x *decider) towards(m Move) Decision {
	wait := x.firstHold(m)
	if !wait.Holds() {
		return Decision{Move: &m, Wait: wait}
	}
	if !wait.isAboutEdition || x.wave == nil {
		return Decision{Wait: wait}
	}
	if approved := x.wave.approved; approved != "" {
		return x.towardsApproved(x.inOwnVersion(approved), wait)
	}
	for _, to := range x.olderDestinations() {
		m := Move{To: to}
		switch h := x.firstHold(m); {
		case !h.Holds():
			return Decision{Move: &m, Wait: wait}
		case !h.Next.IsZero() && (wait.Next.IsZero() || h.Next.Before(wait.Next)):
			h.Gate = cmp.Or(wait.Gate, h.Gate)
			wait = h
		}
	}
	return Decision{Wait: wait}
}

// towardsApproved is for a wave that takes only one edition, given what keeps it from the target.
func (x *decider) towardsApproved(approved edition.Name, wait Hold) Decision {
	if !approved.IsValid() || approved == x.goal.Name || approved == x.Record.Name {
		return Decision{Wait: wait}
	}
	// Finding its revision may take the canaries, so the holds come first.
	if h := x.firstHold(Move{To: edition.Edition{Source: edition.Source{Name: approved}}}); h.Holds() {
		return Decision{Wait: h}
	}
	if to, ok := x.findApproved(approved); ok {
		return Decision{Move: &Move{To: to}, Wait: wait}
	}
	return Decision{Wait: wait}
}

// haste says why the XR need not wait its turn for the goal, if there is a reason.
func (x *decider) haste() Haste {
	r, i := x.Record, x.placeInHistory(x.goal.Name)
	// Some failures to apply an answer erase the condition.
	isUnhealthy := !x.IsRecovered && (x.reported.Is(health.Unhealthy, r.Name) || x.reported.Edition == "" && health.FailedToApply(x.XR))
	switch {
	case x.Plan == nil:
		return AtOnce
	case !x.Plan.holdsEdits && x.goal.Name.Version() == r.Name.Version():
		return Unheld
	case isUnhealthy && i >= 0 && r.Earlier[i].WasHealthy:
		return Back
	case x.same(x.Plan.expedite, x.goal.Name):
		return Expedited
	case r.CreatedFor != "" && !x.same(r.CreatedFor, x.goal.Name) && !r.WasHealthy && (isUnhealthy || !x.HasResources && !x.IsRecovered):
		return FirstFix
	}
	return 0
}

// rollBack returns the way back of an XR that has been regressed for too long.
func (x *decider) rollBack() (Move, bool) {
	r := x.Record
	if x.Plan == nil || x.Plan.rollBackAfter == nil || x.IsRecovered || !x.reported.Is(health.Unhealthy, r.Name) || r.Undone > 0 {
		return Move{}, false
	}
	stays := r.Stays()
	i := slices.IndexFunc(stays, record.Stay.HasRegressed)
	// A fix that the XR has taken since gets as much time.
	if i < 0 || x.Now.Sub(later(stays[i].RegressedAt, r.Since)) < *x.Plan.rollBackAfter {
		return Move{}, false
	}
	back, ok := r.WayBack(x.isWithdrawn)
	if !ok || x.same(back.Name, x.goal.Name) {
		return Move{}, false
	}
	return Move{To: x.Load(back), Haste: RollBack}, true
}

// same compares editions. If nothing names the version, XRs may run different ones, so only the inputs count.
func (x *decider) same(a, b edition.Name) bool {
	return a == b || x.IsDefault && a.IsValid() && a.Digest() == b.Digest()
}

// inOwnVersion returns what another XR's edition is for this one.
func (x *decider) inOwnVersion(name edition.Name) edition.Name {
	if x.IsDefault && name.IsValid() {
		return name.WithVersion(x.goal.Name.Version())
	}
	return name
}

// placeInHistory returns the index of an edition among the XR's earlier stays, or -1.
func (x *decider) placeInHistory(name edition.Name) int {
	return slices.IndexFunc(x.Record.Earlier, func(s record.Stay) bool { return x.same(s.Name, name) })
}
