package window

import (
	"fmt"
	"testing"
	"time"
)

const year = 365 * 24 * time.Hour

func instant(minutes uint32) time.Time {
	return time.Date(2010, time.January, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(minutes%uint32(25*year/time.Minute)) * time.Minute)
}

// FuzzSpec checks that any text is either refused, or a schedule that moves forward.
func FuzzSpec(f *testing.F) {
	f.Add("*/7 1-3 * * sun,5-7/2", "", "", "", "90m", "Europe/Zurich", uint32(123400))
	f.Add("sun:23:00-mon:01:00", "", "", "", "", "", uint32(7))
	f.Add("", "last", "Monday", "23:59:59", "1ns", "Australia/Lord_Howe", uint32(9e6))
	f.Add("@yearly", "", "", "", "2562047h", "", uint32(0))
	f.Fuzz(func(t *testing.T, cron, week, day, clock, duration, zone string, minutes uint32) {
		spec := Spec{Cron: cron, WeekOfMonth: week, DayOfWeek: day, TimeOfDay: clock, Duration: duration, TimeZone: zone}
		if asRange, err := ParseRange(cron); err == nil {
			spec = asRange
		}
		schedule, problems := spec.Compile(nil)
		if len(problems) > 0 {
			return
		}
		at := instant(minutes)
		span, ok := schedule.At(at)
		if !ok {
			return
		}
		if !span.End.After(at) {
			t.Fatalf("%v is over at %v", span, at)
		}
		if again, _ := schedule.At(span.End.Add(-1)); again != span {
			t.Fatalf("%v is %v in its last instant", span, again)
		}
		if next, ok := schedule.At(span.End); ok && !next.Start.After(span.Start) {
			t.Fatalf("%v follows %v", next, span)
		}
	})
}

// FuzzAgainstWallClock holds schedules against a wall clock that is watched
// minute by minute, close to a change of its zone's offset.
func FuzzAgainstWallClock(f *testing.F) {
	zones := []string{
		"Europe/Zurich", "America/New_York", "America/Sao_Paulo", "America/Havana", "Australia/Lord_Howe",
		"Pacific/Apia", "Pacific/Chatham", "Antarctica/Troll", "Africa/Casablanca", "UTC",
	}
	for zone := range uint8(len(zones)) {
		for season := range uint32(4) {
			for _, start := range []uint16{0, 150, 1410} {
				f.Add(zone, uint8(7), start, uint16(20), 500_000+season*250_000, int16(-600))
				f.Add(zone, uint8(0), start, uint16(90), 500_000+season*250_000, int16(45))
			}
		}
	}
	f.Fuzz(func(t *testing.T, zoneIndex, day uint8, start, length uint16, minutes uint32, shift int16) {
		day, start, length = day%8, start%1440, length%3000+1
		spec := Spec{
			TimeOfDay: fmt.Sprintf("%02d:%02d", start/60, start%60), Duration: fmt.Sprintf("%dm", length),
			TimeZone: zones[int(zoneIndex)%len(zones)],
		}
		if day < 7 {
			spec.DayOfWeek = time.Weekday(day).String()
		}
		schedule, problems := spec.Compile(nil)
		if len(problems) > 0 {
			t.Fatal(problems)
		}
		at := instant(minutes)
		if _, change := at.In(schedule.zone).ZoneBounds(); !change.IsZero() {
			at = change.UTC().Add(time.Duration(shift%3000) * time.Minute).Truncate(time.Minute)
		}
		want := watch(schedule.zone, at.Add(-schedule.length), func(wall time.Time) bool {
			return wall.Hour()*60+wall.Minute() == int(start) && (day == 7 || wall.Weekday() == time.Weekday(day))
		})
		if got, _ := schedule.At(at); !got.Start.Equal(want) {
			t.Errorf("%+v at %v: want the start %v, got %v", spec, at, want, got.Start)
		}
	})
}

// watch returns the first start after t. Each reading counts once, and one that
// the clock jumps over counts when it would have come without the jump.
func watch(zone *time.Location, t time.Time, starts func(wall time.Time) bool) time.Time {
	read := func(now time.Time) time.Time {
		_, offset := now.In(zone).Zone()
		return now.Add(time.Duration(offset) * time.Second)
	}
	var first time.Time
	now := t.Add(-48 * time.Hour)
	for seen := read(now); first.IsZero() || now.Before(first); {
		now = now.Add(time.Minute)
		for due := now; seen.Before(read(now)); due = due.Add(time.Minute) {
			seen = seen.Add(time.Minute)
			start := due
			if seen.Equal(read(now)) {
				start = now
			}
			if starts(seen) && start.After(t) && (first.IsZero() || start.Before(first)) {
				first = start
			}
		}
	}
	return first
}
