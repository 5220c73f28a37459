package rollout

import (
	"cmp"
	"fmt"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision/window"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// These are the holds that time ends.

func holdByWave(x *decider, _ Move) Hold {
	w := x.wave
	if w == nil {
		return Hold{Reason: AwaitingWave, Why: "awaits a wave that admits this XR"}
	}
	opens := w.notBefore
	if w.minAge > 0 {
		published := x.published()
		if published.IsZero() && !x.Lookups.Pending {
			return Hold{Reason: AwaitingWave, Why: fmt.Sprintf("awaits %s, which opens once the XR's CompositionRevision is %s old", w.title, w.minAge)}
		}
		opens = later(opens, published.Add(w.minAge))
	}
	if !x.Now.Before(opens) {
		return Hold{open: window.Span{Start: opens}}
	}
	h := x.nextWindow(opens)
	h.Reason, h.Why = AwaitingWave, fmt.Sprintf("awaits %s, which opens at %s", w.title, instant(opens))
	return h
}

// published returns when the XR's revision last became the newest. It is zero if the revision has not been fetched yet, or
// if it was made for a local render and has no such time.
func (x *decider) published() time.Time {
	revision, _ := x.Lookups.CurrentRevision(x.XR)
	published := createdAt(revision)
	if len(x.Record.Awaited) > 0 && x.Record.Awaited[0].Revision == x.XR.Revision() {
		published = later(published, x.Record.Awaited[0].ReusedAt)
	}
	return published
}

func createdAt(revision wire.Value) time.Time {
	created, _ := time.Parse(time.RFC3339, revision.At("metadata", "creationTimestamp").Text())
	return created
}

func numberOf(revision wire.Value) int64 { return int64(revision.At("spec", "revision").Number()) }

func holdByWindow(x *decider, _ Move) Hold { return x.nextWindow(x.Now) }

// nextWindow holds the XR until its first window that ends after earliest.
func (x *decider) nextWindow(earliest time.Time) Hold {
	windows := x.Plan.windows
	if x.wave.skipWindow {
		windows = nil
	}
	span, err := windows.at(x.XR.Object, earliest)
	if err != nil {
		warning := fmt.Sprintf("the XR stays on %s until its window is valid: %v", x.Record.Name, err)
		return Hold{Reason: AwaitingWindow, Why: "awaits a valid window for this XR", Warning: warning}
	}
	h, chance := Hold{open: span}, window.Span{Start: later(span.Start, earliest), End: span.End}
	if chance.Start.After(x.Now) {
		h.Reason, h.Why, h.Next = AwaitingWindow, "awaits the window from "+instant(span.Start), chance.Start.UTC()
		if !span.End.IsZero() {
			h.Why += " to " + instant(span.End)
		}
	} else if next, err := windows.at(x.XR.Object, span.End); err == nil && !span.End.IsZero() && !next.Start.After(span.End) {
		// Where windows overlap, one of them is always about to end. That is no reason to hurry.
		chance.End = next.End
	}
	h.Revisit = revisit(x.Now, chance)
	return h
}

// holdBySpread holds an XR for its share of the wave's spread.
func holdBySpread(x *decider, m Move) Hold {
	if x.wave.spread == 0 {
		return Hold{}
	}
	start := m.open.Start
	// Later edits must not put off the move to an older edition.
	if m.To.Name == x.goal.Name {
		// A revision with no creation time has been made for a preview, of an edit that is about to be applied.
		if start = later(start, cmp.Or(x.published(), x.Now)); x.Lookups.Pending {
			return Hold{}
		}
	}
	share := func(d time.Duration) time.Time { return start.Add(d / everyone * time.Duration(bucket(x.subject))) }
	due := share(x.wave.spread)
	if end := m.open.End; !end.IsZero() {
		// The end of the window is kept free, because Crossplane may come back late, or have to try again.
		left := max(end.Sub(start), 0)
		if room := left - max(left/10, min(left/2, time.Minute)); due.After(start.Add(room)) {
			due = share(room)
		}
	}
	if !x.Now.Before(due) {
		return Hold{}
	}
	return Hold{
		Reason: AwaitingWave, Why: fmt.Sprintf("awaits this XR's turn in %s, at %s", x.wave.title, instant(due)),
		Next: due.UTC(), Revisit: revisit(x.Now, window.Span{Start: due, End: m.open.End}), isAboutEdition: true,
	}
}

func instant(t time.Time) string { return t.UTC().Format(time.RFC3339) }
