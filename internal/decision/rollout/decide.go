package rollout

import (
	"cmp"
	"fmt"
	"time"

	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/decision/window"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// A Reason says where an XR stands in a rollout.
type Reason string

// The reasons. Of those for waiting, from Paused on, the first that applies is given.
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
	XR       XR
	Target   string
	Recorded string // The present version by the XR's records. Empty if it has none.
	Now      time.Time

	// RevisionCreated is zero until a Decision has asked for it.
	RevisionCreated time.Time
	// Trial is zero until a Decision's move has been tried.
	Trial Trial
}

// A Trial is what came of trying a move.
type Trial struct {
	Objection string // Why the move must not happen, if it must not.
	Detail    string // For the Warning alone, as a version's own words may differ each time.
	Empty     bool   // The new version's answer holds nothing that could carry the record.
}

// A Decision says which version an XR runs now. If that is not Present, the
// caller must try the move and decide again with the Trial.
type Decision struct {
	Present, Version string
	Reason           Reason
	Message          string // It starts with Version, and is the same on every reconcile.
	Warnings         []string

	// NeedsRevision asks to be decided again with RevisionCreated.
	NeedsRevision bool
	// NextWindow is when a waiting XR may next move. Zero if that is not known.
	NextWindow time.Time
	// Revisit is the longest TTL that misses no chance to move. Zero is no limit.
	Revisit time.Duration
}

// Decide applies the plan to one XR at one time.
func (p *Plan) Decide(s Situation) Decision {
	present := cmp.Or(s.Recorded, p.from)
	d := Decision{Present: present, Version: present}

	pin, hasPin := s.XR.Pin()
	badPin := hasPin && pin != p.from && pin != s.Target && pin != present
	if badPin {
		d.warnf("annotation %s is %.100q, which is not the rollout's from (%s), its target (%s) or the present version: the XR stays on %s",
			annotation.Pin, pin, p.from, s.Target, present)
	}

	switch {
	case hasPin && !badPin:
		return d.moveTo(pin, s.Trial, Pinned, "pinned by the annotation "+annotation.Pin)
	case present == s.Target:
		return d.moveTo(present, s.Trial, RolledOut, "the target of the rollout")
	}

	if reason, why := p.hold(s, &d); reason != "" {
		return d.stay(reason, s.Target+" "+why)
	}
	if badPin {
		return d.stay(Blocked, s.Target+" awaits a valid value, or none, in the annotation "+annotation.Pin)
	}
	return d.moveTo(s.Target, s.Trial, RolledOut, "the target of the rollout")
}

// hold returns what keeps the XR from the target, if anything does, and notes
// in d when that may end.
func (p *Plan) hold(s Situation, d *Decision) (Reason, string) {
	if p.paused {
		return Paused, "awaits the end of the rollout's pause"
	}
	subject := filter.SubjectOf(s.XR.object)
	if p.exclude.Matches(subject) {
		return Excluded, "is held back, as the rollout excludes this XR"
	}
	wave := p.waveOf(subject)
	if wave == nil {
		return AwaitingWave, "awaits a wave that admits this XR"
	}
	opens, known := wave.opens(s.RevisionCreated)
	if !known {
		d.NeedsRevision = true
		return AwaitingWave, fmt.Sprintf("awaits %s, which opens once the XR's CompositionRevision is %s old", wave.title, wave.minAge)
	}
	if s.Now.Before(opens) {
		p.planVisit(s, opens, d)
		return AwaitingWave, fmt.Sprintf("awaits %s, which opens at %s", wave.title, instant(opens))
	}
	if s.XR.isNew && !s.Trial.Empty {
		return "", ""
	}
	span, ok := p.planVisit(s, s.Now, d)
	switch {
	case !ok:
		return AwaitingWindow, "awaits a valid window for this XR"
	case s.Now.Before(span.Start):
		return AwaitingWindow, fmt.Sprintf("awaits the window from %s to %s", instant(span.Start), instant(span.End))
	case s.Trial.Empty:
		return AwaitingRecord, "awaits a resource of its own that can carry the record"
	case s.Recorded == "":
		d.Revisit = min(cmp.Or(d.Revisit, recordDelay), recordDelay)
		return AwaitingRecord, "awaits the record of " + d.Present + " on the XR's resources"
	}
	return "", ""
}

// planVisit returns the XR's first window that ends after earliest, and notes
// in d how to meet it. It warns, and returns false, if the window is not valid.
func (p *Plan) planVisit(s Situation, earliest time.Time, d *Decision) (window.Span, bool) {
	span, err := p.windows.at(s.XR.object, earliest)
	if err != nil {
		d.warnf("the XR stays on %s until its window is valid: %v", d.Present, err)
		return span, false
	}
	chance := window.Span{Start: later(span.Start, earliest), End: span.End}
	if chance.Start.After(s.Now) {
		d.NextWindow = chance.Start.UTC()
	} else if next, err := p.windows.at(s.XR.object, span.End); err == nil && !next.Start.After(span.End) {
		// Where windows overlap one is always about to end, which is no reason to hurry.
		chance.End = next.End
	}
	d.Revisit = revisit(s.Now, chance)
	return span, true
}

func (d Decision) moveTo(version string, trial Trial, reason Reason, why string) Decision {
	if trial.Objection != "" {
		d.warnf("the XR stays on %s, as %s: %s", d.Present, trial.Objection, trial.Detail)
		return d.stay(Blocked, "the move is blocked, as "+trial.Objection)
	}
	d.Version, d.Reason, d.Message, d.Revisit = version, reason, version+" is running, "+why, 0
	return d
}

func (d Decision) stay(reason Reason, why string) Decision {
	d.Reason, d.Message = reason, d.Present+" is running; "+why
	return d
}

func (d *Decision) warnf(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

func instant(t time.Time) string { return t.UTC().Format(time.RFC3339) }
