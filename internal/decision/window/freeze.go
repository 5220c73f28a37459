package window

import (
	"slices"
	"time"
)

// Freezes are times in which every window is shut. They may overlap, and be in any order.
type Freezes []Span

// Around is Schedule.At with the freezes cut out. A nil Schedule is always open, so its spans may lack a start or an end.
func (f Freezes) Around(s *Schedule, t time.Time) (Span, bool) {
	// Each pass but the last gets past one freeze.
	for {
		var span Span
		if s != nil {
			var ok bool
			if span, ok = s.At(t); !ok {
				return span, false
			}
		}
		if span.Start.After(t) {
			t = span.Start
		}
		frozen := slices.IndexFunc(f, func(freeze Span) bool { return !t.Before(freeze.Start) && t.Before(freeze.End) })
		if frozen < 0 {
			return f.trim(span, t), true
		}
		t = f[frozen].End
	}
}

// trim returns the part of a span that t is in, between one freeze and the next.
func (f Freezes) trim(span Span, t time.Time) Span {
	for _, freeze := range f {
		if !freeze.End.After(t) && freeze.End.After(span.Start) {
			span.Start = freeze.End
		}
		if freeze.Start.After(t) && (span.End.IsZero() || freeze.Start.Before(span.End)) {
			span.End = freeze.Start
		}
	}
	return span
}
