// Package window works out when recurring maintenance windows are open.
//
// A window starts by the wall clock of its zone and lasts for elapsed time. If
// the clock skips 02:00-03:00, a start of 02:30 happens at 03:30. If it repeats
// that hour, the start is the first 02:30; an hourly schedule has both.
package window

import (
	"time"

	"github.com/robfig/cron/v3"
)

// A Span is one occurrence of a window. Its end is excluded.
type Span struct{ Start, End time.Time }

// A Schedule is a recurring window. It is immutable.
type Schedule struct {
	// starts works on wall-clock readings written as UTC times. Given the zone
	// itself, it would pass over a start that daylight saving skips.
	starts cron.SpecSchedule
	week   int // Of the month: 1 to 4, lastWeek, or 0 for every week.
	zone   *time.Location
	length time.Duration
}

// At returns the earliest span that ends after t: one that is open at t, or
// else the next. It returns false if none starts within five years.
func (s *Schedule) At(t time.Time) (Span, bool) {
	start := s.startAfter(t.UTC().Add(-s.length))
	return Span{Start: start, End: start.Add(s.length)}, !start.IsZero()
}

func (s *Schedule) startAfter(t time.Time) time.Time {
	var first time.Time
	// Near a change of offset, a later reading can be an earlier instant.
	for wall := s.next(t.Add(min(s.offsetsAround(t)))); !wall.IsZero(); wall = s.next(wall) {
		before, after := s.offsetsAround(wall)
		if !first.IsZero() && !wall.Add(-max(before, after)).Before(first) {
			break
		}
		for _, start := range s.instants(wall, before, after) {
			if start.After(t) && (first.IsZero() || start.Before(first)) {
				first = start
			}
		}
		if before == after && !first.IsZero() {
			break
		}
	}
	return first
}

const lastWeek = 5

// next returns the first start after a wall-clock reading.
func (s *Schedule) next(wall time.Time) time.Time {
	for {
		wall = s.starts.Next(wall)
		isLast := wall.AddDate(0, 0, 7).Month() != wall.Month()
		if s.week == 0 || wall.IsZero() || s.week == (wall.Day()+6)/7 || s.week == lastWeek && isLast {
			return wall
		}
	}
}

// instants returns when a start at this reading happens, given the zone's
// offsets before and after it. The two are the same unless it happens twice.
func (s *Schedule) instants(wall time.Time, before, after time.Duration) [2]time.Time {
	byOld, byNew := wall.Add(-before), wall.Add(-after)
	switch {
	case s.offset(byNew) != after: // Before the change, or skipped by it.
		return [2]time.Time{byOld, byOld}
	case s.offset(byOld) != before:
		return [2]time.Time{byNew, byNew}
	case s.starts.Hour&anyHour == anyHour:
		return [2]time.Time{byOld, byNew}
	default:
		return [2]time.Time{byOld, byOld}
	}
}

// offsetsAround looks a day each way, which is more than any zone's offset, so
// t may be an instant or a reading.
func (s *Schedule) offsetsAround(t time.Time) (before, after time.Duration) {
	const day = 24 * time.Hour
	return s.offset(t.Add(-day)), s.offset(t.Add(day))
}

func (s *Schedule) offset(t time.Time) time.Duration {
	_, seconds := t.In(s.zone).Zone()
	return time.Duration(seconds) * time.Second
}
