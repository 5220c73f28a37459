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

// A hold is what keeps an XR from the target. The zero value is none.
type hold struct {
	reason Reason
	why    string // It follows the target's name, as in "v2 awaits the window".
}

func (h hold) holds() bool { return h.reason != "" }

// A turn works out whether one XR may move now. Each of its await methods returns a hold, and notes in the Decision when
// that may end.
type turn struct {
	*Plan

	xr      composite.XR
	now     time.Time
	known   lookup.Known
	subject filter.Subject // It is set by awaitRollout.

	// running starts the Decision's message, given the name of a version or an edition.
	running func(name string) string

	d   Decision
	err error
}

func (p *Plan) newTurn(c Circumstances, present string, running func(string) string) turn {
	return turn{
		Plan: p, xr: c.XR, now: c.Now, known: c.Known, running: running,
		d: Decision{Lookups: c.Lookups, Present: present, Version: present},
	}
}

// A slot is an XR's place in its open wave.
type slot struct {
	wave   *wave
	opened time.Time   // When the wave opened. It may be zero.
	window window.Span // It is zero if the XR needs no window.
}

// awaitRollout holds an XR while the rollout is paused, or excludes it.
func (t *turn) awaitRollout() hold {
	if t.paused {
		return hold{Paused, "awaits the end of the rollout's pause"}
	}
	if t.subject = filter.SubjectOf(t.xr.Object); t.exclude.Matches(t.subject) {
		return hold{Excluded, "is held back, as the rollout excludes this XR"}
	}
	return hold{}
}

// awaitSlot holds an XR until its wave has opened and, if it needs one, its window too.
func (t *turn) awaitSlot(needsWindow bool) (slot, hold) {
	w := t.waveOf(t.subject)
	if w == nil {
		return slot{}, hold{AwaitingWave, "awaits a wave that admits this XR"}
	}
	s := slot{wave: w, opened: w.notBefore}
	if w.minAge > 0 {
		created := t.revisionCreated()
		if created.IsZero() {
			return s, hold{AwaitingWave, fmt.Sprintf("awaits %s, which opens once the XR's CompositionRevision is %s old", w.title, w.minAge)}
		}
		s.opened = later(s.opened, created.Add(w.minAge))
	}
	if t.now.Before(s.opened) {
		t.planVisit(w, s.opened)
		return s, hold{AwaitingWave, fmt.Sprintf("awaits %s, which opens at %s", w.title, instant(s.opened))}
	}
	if !needsWindow {
		return s, hold{}
	}
	var ok bool
	switch s.window, ok = t.planVisit(w, t.now); {
	case !ok:
		return s, hold{AwaitingWindow, "awaits a valid window for this XR"}
	case t.now.Before(s.window.Start):
		return s, hold{AwaitingWindow, fmt.Sprintf("awaits the window from %s to %s", instant(s.window.Start), instant(s.window.End))}
	}
	return s, hold{}
}

// awaitSpread holds an XR for its share of the wave's spread.
func (t *turn) awaitSpread(s slot) hold {
	if s.wave.spread == 0 {
		return hold{}
	}
	// A revision with no creation time has been made for a preview, of an edit that is about to be applied.
	created := t.revisionCreated()
	if created.IsZero() {
		created = t.now
	}
	start := later(created, later(s.opened, s.window.Start))
	share := func(d time.Duration) time.Time { return start.Add(d / everyone * time.Duration(bucket(t.subject))) }
	due := share(s.wave.spread)
	if end := s.window.End; !end.IsZero() {
		// The end of the window is kept free, because Crossplane may come back late, or have to try again.
		left := max(end.Sub(start), 0)
		if room := left - max(left/10, min(left/2, time.Minute)); due.After(start.Add(room)) {
			due = share(room)
		}
	}
	if !t.now.Before(due) {
		return hold{}
	}
	t.d.NextWindow, t.d.Revisit = due.UTC(), revisit(t.now, window.Span{Start: due, End: s.window.End})
	return hold{AwaitingWave, fmt.Sprintf("awaits this XR's turn in %s, at %s", s.wave.title, instant(due))}
}

// awaitPauseLabel holds an XR while any revision of its Composition has the pause label.
func (t *turn) awaitPauseLabel() hold {
	if t.xr.Composition() == "" {
		return hold{}
	}
	revisions, _ := t.d.Lookups.Find(t.known, lookup.PausedRevisions(t.xr.Composition()))
	if !t.d.Lookups.MustWait() && len(revisions) == 0 {
		return hold{}
	}
	t.revisitWithin(gateDelay)
	return hold{Paused, "awaits the removal of the label " + annotation.Paused + " from the Composition's revisions"}
}

// revisionCreated returns when the XR's revision was created. It is zero if the revision has not been fetched yet, or if
// it was made for a local render and has no such time.
func (t *turn) revisionCreated() time.Time {
	var revision wire.Value
	revision, t.err = t.d.Lookups.CurrentRevision(t.known, t.xr)
	t.d.Lookups.MustWait()
	created, _ := time.Parse(time.RFC3339, revision.At("metadata", "creationTimestamp").Text())
	return created
}

// planVisit returns the XR's first window that ends after earliest, and sets the TTL that brings Crossplane back in
// it. If the XR's window is not valid, it warns and returns false.
func (t *turn) planVisit(w *wave, earliest time.Time) (window.Span, bool) {
	windows := t.windows
	if w.skipWindow {
		windows = nil
	}
	span, err := windows.at(t.xr.Object, earliest)
	if err != nil {
		t.warnf("the XR stays on %s until its window is valid: %v", t.d.Present, err)
		return span, false
	}
	chance := window.Span{Start: later(span.Start, earliest), End: span.End}
	if chance.Start.After(t.now) {
		t.d.NextWindow = chance.Start.UTC()
	} else if next, err := windows.at(t.xr.Object, span.End); err == nil && !next.Start.After(span.End) {
		// Where windows overlap, one of them is always about to end. That is no reason to hurry.
		chance.End = next.End
	}
	t.d.Revisit = revisit(t.now, chance)
	return span, true
}

func (t *turn) revisitWithin(d time.Duration) { t.d.Revisit = min(cmp.Or(t.d.Revisit, d), d) }

func (t *turn) warnf(format string, args ...any) {
	t.d.Warnings = append(t.d.Warnings, fmt.Sprintf(format, args...))
}

func instant(t time.Time) string { return t.UTC().Format(time.RFC3339) }
