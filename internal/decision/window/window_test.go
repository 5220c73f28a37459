package window

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestStarts(t *testing.T) {
	const zurich = "Europe/Zurich"
	cases := map[string]struct {
		reason string
		spec   Spec
		at     string
		want   []string // The starts of this window and of those that follow.
	}{
		"AcrossMidnight": {
			reason: "A window that opened on Saturday is still open on Sunday.",
			spec:   Spec{DayOfWeek: "SaTuRdAy", TimeOfDay: "23:30:15", Duration: "2h"}, at: "2027-01-17T01:00:00Z",
			want: []string{"2027-01-16T23:30:15Z", "2027-01-23T23:30:15Z"},
		},
		"DayOfTheZone": {
			reason: "Monday in Auckland starts on Sunday in UTC.",
			spec:   Spec{DayOfWeek: "monday", TimeOfDay: "00:00", Duration: "1h", TimeZone: "Pacific/Auckland"}, at: "2027-01-15T00:00:00Z",
			want: []string{"2027-01-17T11:00:00Z"},
		},
		"SkippedHour": {
			reason: "A start that the clocks skip happens an hour on, not a week on.",
			spec:   Spec{Cron: "30 2 * * 0", Duration: "15m", TimeZone: zurich}, at: "2027-03-27T00:00:00Z",
			want: []string{"2027-03-28T01:30:00Z", "2027-04-04T00:30:00Z"},
		},
		"InsideSkippedStart": {
			reason: "Such a window is found from within, too.",
			spec:   Spec{TimeOfDay: "02:30", Duration: "15m", TimeZone: zurich}, at: "2027-03-28T01:40:00Z",
			want: []string{"2027-03-28T01:30:00Z"},
		},
		"SkippedMidnight": {
			reason: "Some zones skip midnight itself.",
			spec:   Spec{DayOfWeek: "sunday", TimeOfDay: "00:00", Duration: "1h", TimeZone: "America/Sao_Paulo"}, at: "2018-11-01T00:00:00Z",
			want: []string{"2018-11-04T03:00:00Z"},
		},
		"RepeatedHour": {
			reason: "A start that the clocks repeat happens once.",
			spec:   Spec{TimeOfDay: "02:30", Duration: "15m", TimeZone: zurich}, at: "2027-10-30T12:00:00Z",
			want: []string{"2027-10-31T00:30:00Z", "2027-11-01T01:30:00Z"},
		},
		"HourlyInRepeatedHour": {
			reason: "An hourly window leaves no hour out.",
			spec:   Spec{Cron: "@hourly", Duration: "5m", TimeZone: zurich}, at: "2027-10-30T23:30:00Z",
			want: []string{"2027-10-31T00:00:00Z", "2027-10-31T01:00:00Z", "2027-10-31T02:00:00Z"},
		},
		"FirstSunday": {
			reason: "A week of the month counts that weekday's occurrences, in the window's zone.",
			spec:   Spec{WeekOfMonth: "1", DayOfWeek: "sunday", TimeOfDay: "00:30", Duration: "1h", TimeZone: zurich},
			at:     "2027-07-05T00:00:00Z",
			want:   []string{"2027-07-31T22:30:00Z", "2027-09-04T22:30:00Z"},
		},
		"FourthIsNotLast": {
			reason: "January 2027 has five Sundays.",
			spec:   Spec{WeekOfMonth: "4", DayOfWeek: "sunday", TimeOfDay: "02:00", Duration: "1h"}, at: "2027-01-01T00:00:00Z",
			want: []string{"2027-01-24T02:00:00Z", "2027-02-28T02:00:00Z"},
		},
		"LastSunday": {
			reason: "The last is the fourth or the fifth, and the clocks may change on it.",
			spec:   Spec{WeekOfMonth: "last", DayOfWeek: "sunday", TimeOfDay: "02:30", Duration: "1h", TimeZone: zurich},
			at:     "2027-01-01T00:00:00Z",
			want:   []string{"2027-01-31T01:30:00Z", "2027-02-28T01:30:00Z", "2027-03-28T01:30:00Z"},
		},
		"Seven": {
			reason: "7 is Sunday.",
			spec:   Spec{Cron: "7 7 * * 7", Duration: "1h"}, at: "2027-01-11T00:00:00Z",
			want: []string{"2027-01-17T07:07:00Z", "2027-01-24T07:07:00Z"},
		},
		"RangeToSeven": {
			reason: "A range may end in 7, and keeps its step.",
			spec:   Spec{Cron: "0 0 * * 2,FRI-7/2", Duration: "1h"}, at: "2027-01-11T00:00:00Z",
			want: []string{"2027-01-12T00:00:00Z", "2027-01-15T00:00:00Z", "2027-01-17T00:00:00Z", "2027-01-19T00:00:00Z"},
		},
		"LeapDay": {
			reason: "A rare start is still found.",
			spec:   Spec{Cron: " 0 0 29 2 * ", Duration: "1h"}, at: "2024-03-01T00:00:00Z",
			want: []string{"2028-02-29T00:00:00Z"},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			schedule, problems := tc.spec.Compile(nil)
			at, err := time.Parse(time.RFC3339, tc.at)
			if len(problems) > 0 || err != nil {
				t.Fatal(problems, err)
			}
			var got []string
			for range tc.want {
				span, _ := schedule.At(at)
				got, at = append(got, span.Start.Format(time.RFC3339)), span.End
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\n-want +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestRefused(t *testing.T) {
	for field, specs := range map[string][]Spec{
		"cron": {
			{Cron: "0 2 * *"},
			{Cron: "0 0 2 * * 0"},
			{Cron: "0 0 30 2 *"},
			{Cron: ", * * * *"},
			{Cron: "@every 1h"},
			{Cron: " "},
			{Cron: "0 2 * * 8"},
			{Cron: "0 2 * * 1-7/0"},
			{Cron: "TZ=UTC"},
			{Cron: "CRON_TZ=UTC 0 2 * * *"},
			{Cron: "0 2 * * *", TimeOfDay: "02:00"},
		},
		"weekOfMonth": {{WeekOfMonth: "0"}, {WeekOfMonth: "5"}, {WeekOfMonth: "first"}, {WeekOfMonth: "1", Cron: "0 2 * * 0"}},
		"dayOfWeek":   {{DayOfWeek: "0"}},
		"timeOfDay":   {{TimeOfDay: "24:00"}, {TimeOfDay: "2"}, {TimeOfDay: "2:0"}, {TimeOfDay: "02:60"}, {TimeOfDay: "02:00:00.5"}},
		"duration":    {{Duration: "0"}, {Duration: "-1h"}, {Duration: "2"}, {Duration: "1w"}, {Duration: "1h1d"}},
		"timeZone":    {{TimeZone: "Local"}, {TimeZone: "Europe"}, {TimeZone: "../UTC"}},
	} {
		for _, spec := range specs {
			if problems := spec.Check(nil); len(problems) != 1 || problems[0].Path.String() != field {
				t.Errorf("%+v: want one mistake, in %s; got %v", spec, field, problems)
			}
		}
	}
}

func TestParseRange(t *testing.T) {
	for text, want := range map[string]Spec{
		"tue:03:00-tue:05:00": {DayOfWeek: "Tuesday", TimeOfDay: "03:00", Duration: "2h0m0s"},
		"Sat:23:30-Sun:00:15": {DayOfWeek: "Saturday", TimeOfDay: "23:30", Duration: "45m0s"},
		"03:00-05:00":         {TimeOfDay: "03:00", Duration: "2h0m0s"},
		"23:00-01:00":         {TimeOfDay: "23:00", Duration: "2h0m0s"},
		"3:00-5:00":           {TimeOfDay: "3:00", Duration: "2h0m0s"},
		// These are refused.
		"03:00-03:00": {}, "tue:03:00-05:00": {}, "tux:03:00-tue:05:00": {}, "24:00-01:00": {}, "3-5": {}, "soon": {},
	} {
		if got, err := ParseRange(text); got != want || (err != nil) != (want == Spec{}) {
			t.Errorf("%s: want %+v, got %+v and %v", text, want, got, err)
		}
	}
}
