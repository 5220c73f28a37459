package rollout

import (
	"cmp"
	"fmt"
	"time"

	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/decision/window"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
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
	AwaitingRecord Reason = "AwaitingRecord"
	Blocked        Reason = "Blocked"
)

// Settled reports whether the XR runs what it is meant to.
func (r Reason) Settled() bool { return r == RolledOut || r == Pinned }

// A Situation is all that a decision depends on, beside the Plan.
type Situation struct {
	XR       composite.XR
	Target   string
	Recorded string // The present version by the XR's records. It is empty if there are none.
	// AlsoRecorded is another version that some of the resources have, because a move was applied only in part.
	AlsoRecorded string
	// Remembered is the version that the XR last ran, if the resources that had its record are gone.
	Remembered string
	Now        time.Time

	// Known is what Crossplane has fetched, and Lookups are the queries that were made before this decision.
	Known   lookup.Known
	Lookups lookup.Log
	// Trial is zero until a Decision's move has been tried.
	Trial Trial
	// Stay keeps the XR from moving, for a preview.
	Stay bool
}

// A Trial is the result of trying a move.
type Trial struct {
	Objection string // Why the move must not happen, if it must not.
	Detail    string // It goes in the Warning but not in the condition, as a version's words may differ each time.
	Fatal     bool   // The objection is that the new version is Fatal.
	Empty     bool   // The new version's answer has no resource that could carry the record.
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
}

// A decider makes one Decision.
type decider struct {
	*Plan
	Situation

	d   Decision
	err error
}

// Decide applies the plan to one XR at one time. It fails if something that it needs from the cluster cannot be had.
func (p *Plan) Decide(s Situation) (Decision, error) {
	present := cmp.Or(s.Recorded, s.Remembered, p.from)
	x := decider{Plan: p, Situation: s, d: Decision{Lookups: s.Lookups, Present: present, Version: present}}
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
		x.moveTo(pin, Pinned, "pinned by the annotation "+annotation.Pin)
	case present == x.Target:
		x.moveTo(present, RolledOut, "the target of the rollout")
	default:
		if reason, why := x.hold(); reason != "" {
			x.stay(reason, x.Target+" "+why)
		} else if badPin {
			x.stay(Blocked, x.Target+" awaits a valid value, or none, in the annotation "+annotation.Pin)
		} else {
			x.moveTo(x.Target, RolledOut, "the target of the rollout")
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

// hold returns what keeps the XR from the target, if anything does, and notes when that may end.
func (x *decider) hold() (Reason, string) {
	if x.paused {
		return Paused, "awaits the end of the rollout's pause"
	}
	subject := filter.SubjectOf(x.XR.Object)
	if x.exclude.Matches(subject) {
		return Excluded, "is held back, as the rollout excludes this XR"
	}
	wave := x.waveOf(subject)
	if wave == nil {
		return AwaitingWave, "awaits a wave that admits this XR"
	}
	opens := wave.notBefore
	if wave.minAge > 0 {
		created := x.revisionCreated()
		if created.IsZero() {
			return AwaitingWave, fmt.Sprintf("awaits %s, which opens once the XR's CompositionRevision is %s old", wave.title, wave.minAge)
		}
		opens = later(opens, created.Add(wave.minAge))
	}
	if x.Now.Before(opens) {
		x.planVisit(opens)
		return AwaitingWave, fmt.Sprintf("awaits %s, which opens at %s", wave.title, instant(opens))
	}
	if x.XR.IsNew() && !x.Trial.Empty {
		return "", ""
	}
	span, ok := x.planVisit(x.Now)
	switch {
	case !ok:
		return AwaitingWindow, "awaits a valid window for this XR"
	case x.Now.Before(span.Start):
		return AwaitingWindow, fmt.Sprintf("awaits the window from %s to %s", instant(span.Start), instant(span.End))
	case x.Trial.Empty:
		return AwaitingRecord, "awaits a resource of its own that can carry the record"
	case x.Recorded == "":
		x.d.Revisit = min(cmp.Or(x.d.Revisit, recordDelay), recordDelay)
		return AwaitingRecord, "awaits the record of " + x.d.Present + " on the XR's resources"
	}
	return "", ""
}

// revisionCreated returns when the XR's revision was created. It is zero if the revision has not been fetched yet, or if
// it was made for a local render and has no such time.
func (x *decider) revisionCreated() time.Time {
	var revision wire.Value
	revision, x.err = x.d.Lookups.CurrentRevision(x.Known, x.XR)
	created, _ := time.Parse(time.RFC3339, revision.At("metadata", "creationTimestamp").Text())
	return created
}

// planVisit returns the XR's first window that ends after earliest, and sets the TTL that brings Crossplane back in
// it. If the XR's window is not valid, it warns and returns false.
func (x *decider) planVisit(earliest time.Time) (window.Span, bool) {
	span, err := x.windows.at(x.XR.Object, earliest)
	if err != nil {
		x.warnf("the XR stays on %s until its window is valid: %v", x.d.Present, err)
		return span, false
	}
	chance := window.Span{Start: later(span.Start, earliest), End: span.End}
	if chance.Start.After(x.Now) {
		x.d.NextWindow = chance.Start.UTC()
	} else if next, err := x.windows.at(x.XR.Object, span.End); err == nil && !next.Start.After(span.End) {
		// Where windows overlap, one of them is always about to end. That is no reason to hurry.
		chance.End = next.End
	}
	x.d.Revisit = revisit(x.Now, chance)
	return span, true
}

func (x *decider) moveTo(version string, reason Reason, why string) {
	switch {
	case x.Stay && version != x.d.Present:
		x.stay(Paused, "this preview makes no move")
	case x.Trial.Objection != "":
		x.block(x.Trial)
	default:
		x.d.Version, x.d.Reason, x.d.Message, x.d.Revisit = version, reason, version+" is running, "+why, 0
	}
}

func (x *decider) block(trial Trial) {
	x.warnf("the XR stays on %s, as %s: %s", x.d.Present, trial.Objection, trial.Detail)
	x.stay(Blocked, "the move is blocked, as "+trial.Objection)
}

func (x *decider) stay(reason Reason, why string) {
	x.d.Reason, x.d.Message = reason, x.d.Present+" is running; "+why
}

func (x *decider) warnf(format string, args ...any) {
	x.d.Warnings = append(x.d.Warnings, fmt.Sprintf(format, args...))
}

func instant(t time.Time) string { return t.UTC().Format(time.RFC3339) }
