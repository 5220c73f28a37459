package window

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // The image has no zone files.

	"github.com/robfig/cron/v3"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
)

// A Spec is a window as it is written. An empty field is not set.
type Spec struct {
	Cron, WeekOfMonth, DayOfWeek, TimeOfDay, Duration, TimeZone string
}

// HasStart reports whether s sets any of the fields that say when it starts.
func (s Spec) HasStart() bool {
	return s.Cron != "" || s.WeekOfMonth != "" || s.DayOfWeek != "" || s.TimeOfDay != ""
}

// Over returns s with the fields that it lacks taken from base. A start can be given by cron or by the other fields, and
// if s uses one of those ways, the other is not taken from base.
func (s Spec) Over(base Spec) Spec {
	switch {
	case s.Cron != "":
		base.WeekOfMonth, base.DayOfWeek, base.TimeOfDay = "", "", ""
	case s.HasStart():
		base.Cron = ""
	}
	return Spec{
		Cron:        cmp.Or(s.Cron, base.Cron),
		WeekOfMonth: cmp.Or(s.WeekOfMonth, base.WeekOfMonth),
		DayOfWeek:   cmp.Or(s.DayOfWeek, base.DayOfWeek),
		TimeOfDay:   cmp.Or(s.TimeOfDay, base.TimeOfDay),
		Duration:    cmp.Or(s.Duration, base.Duration),
		TimeZone:    cmp.Or(s.TimeZone, base.TimeZone),
	}
}

// Check returns the mistakes in the fields that s sets. It suits a window that
// each XR may complete.
func (s Spec) Check(at fieldpath.Path) problem.List {
	_, problems := s.parse(at)
	return problems
}

// Compile returns the schedule of a complete window, or its mistakes.
func (s Spec) Compile(at fieldpath.Path) (*Schedule, problem.List) {
	schedule, problems := s.parse(at)
	if s.Cron == "" && s.TimeOfDay == "" {
		problems.Addf(at, "has no start: give it timeOfDay or cron")
	}
	if s.WeekOfMonth != "" && s.DayOfWeek == "" && s.Cron == "" {
		problems.Addf(at.Field("weekOfMonth"), "needs dayOfWeek")
	}
	if s.Duration == "" {
		problems.Addf(at.Field("duration"), "is required")
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return schedule, nil
}

func (s Spec) parse(at fieldpath.Path) (*Schedule, problem.List) {
	var problems problem.List
	schedule := &Schedule{
		zone:   time.UTC,
		starts: cron.SpecSchedule{Dom: anyDay, Month: anyMonth, Dow: anyDay, Location: time.UTC},
	}
	for _, field := range []struct {
		name, value string
		set         func(string) error
	}{
		{"cron", s.Cron, schedule.setCron},
		{"weekOfMonth", s.WeekOfMonth, schedule.setWeek},
		{"dayOfWeek", s.DayOfWeek, schedule.setDay},
		{"timeOfDay", s.TimeOfDay, schedule.setTime},
		{"duration", s.Duration, schedule.setDuration},
		{"timeZone", s.TimeZone, schedule.setZone},
	} {
		if field.value == "" {
			continue
		}
		if err := field.set(field.value); err != nil {
			problems.Addf(at.Field(field.name), "%.100q %.200v", field.value, err)
		}
	}
	if s.Cron != "" && (s.DayOfWeek != "" || s.TimeOfDay != "") {
		problems.Addf(at.Field("cron"), "cannot be used with dayOfWeek or timeOfDay")
	}
	if s.Cron != "" && s.WeekOfMonth != "" {
		problems.Addf(at.Field("weekOfMonth"), "cannot be used with cron: use dayOfWeek and timeOfDay")
	}
	return schedule, problems
}

// Fields of a cron.SpecSchedule, which are sets of bits.
const (
	anyDay   = ^uint64(0) // With the top bit, which stands for "*".
	anyMonth = ^uint64(0)
	anyHour  = 1<<24 - 1
)

func (s *Schedule) setCron(expression string) error {
	expression = replaceSeven(strings.TrimSpace(expression))
	// The parser would take a zone from the expression, and panics on some.
	if strings.Contains(expression, "TZ=") {
		return errors.New("names a zone: use timeZone for that")
	}
	parsed, err := cron.ParseStandard(expression)
	if err != nil {
		return fmt.Errorf("is not a cron expression: %w", err)
	}
	starts, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return errors.New("has no fixed starts")
	}
	starts.Location = time.UTC
	// The search would try every minute of five years for an empty field, as in ", * * * *".
	if starts.Minute == 0 || starts.Hour == 0 || starts.Next(time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return errors.New("never starts")
	}
	s.starts = *starts
	return nil
}

// replaceSeven rewrites a cron expression that has 7 for Sunday, alone or at the end of a range, for a parser that knows
// only 0. It leaves whatever it cannot read for the parser to refuse.
func replaceSeven(expression string) string {
	const sunday = 7
	fields := strings.Fields(expression)
	if len(fields) != 5 {
		return expression
	}
	var days []string
	for item := range strings.SplitSeq(fields[4], ",") {
		span, stepText, hasStep := strings.Cut(item, "/")
		firstText, lastText, isRange := strings.Cut(span, "-")
		first, err := strconv.Atoi(firstText)
		if err != nil {
			first = slices.Index(shortDays(), strings.ToLower(firstText))
		}
		step := 1
		if hasStep {
			step, _ = strconv.Atoi(stepText)
		}
		if endsWithSeven := lastText == "7" || !isRange && first == sunday; !endsWithSeven || first < 0 || first > sunday || step < 1 {
			days = append(days, item)
			continue
		}
		for day := first; day <= sunday; day += min(step, sunday+1) {
			days = append(days, strconv.Itoa(day%sunday))
		}
	}
	return strings.Join(append(fields[:4], strings.Join(days, ",")), " ")
}

func shortDays() []string { return []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"} }

func (s *Schedule) setWeek(text string) error {
	if s.week = slices.Index([]string{"1", "2", "3", "4", "last"}, strings.ToLower(text)) + 1; s.week == 0 {
		return errors.New("is not 1, 2, 3, 4 or last")
	}
	return nil
}

func (s *Schedule) setDay(name string) error {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if strings.EqualFold(name, day.String()) || strings.EqualFold(name, shortDays()[day]) {
			s.starts.Dow = 1 << day
			return nil
		}
	}
	return errors.New("is not a day of the week, such as sunday")
}

func (s *Schedule) setTime(text string) error {
	if strings.Count(text, ":") == 1 {
		text += ":00"
	}
	t, err := time.Parse(time.TimeOnly, text)
	if err != nil || len(text) > len(time.TimeOnly) {
		return errors.New("is not a time of day as HH:MM or HH:MM:SS")
	}
	s.starts.Hour, s.starts.Minute, s.starts.Second = 1<<t.Hour(), 1<<t.Minute(), 1<<t.Second()
	return nil
}

func (s *Schedule) setDuration(text string) error {
	length, err := ParseDuration(text)
	if err != nil || length <= 0 {
		return errors.New("is not a duration above zero, such as 2h or 90m")
	}
	s.length = length
	return nil
}

func (s *Schedule) setZone(name string) (err error) {
	s.zone, err = LoadZone(name)
	return err
}

// LoadZone returns the time zone of this IANA name, or UTC for "".
func LoadZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	// The machine's own zone would let replicas and previews disagree.
	if err != nil || name == "Local" || name == "localtime" {
		return time.UTC, errors.New("is not an IANA time zone, such as Europe/Zurich")
	}
	return zone, nil
}
