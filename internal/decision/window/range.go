package window

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
)

var rangePattern = regexp.MustCompile(`^(?:([a-z]{3}):)?(\d?\d:\d\d)-(?:([a-z]{3}):)?(\d?\d:\d\d)$`)

// ParseRange reads a window as cloud databases write it, in UTC: tue:03:00-tue:05:00 for a weekly one, or 03:00-05:00 for
// a daily one. The end may be on the next day, or in the next week.
func ParseRange(text string) (Spec, error) {
	const day = 24 * time.Hour
	notARange := errors.New("is not a range such as tue:03:00-tue:05:00 or 03:00-05:00")
	parts := rangePattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts == nil {
		return Spec{}, notARange
	}
	start, startErr := time.Parse("15:04", parts[2])
	end, endErr := time.Parse("15:04", parts[4])
	if startErr != nil || endErr != nil {
		return Spec{}, notARange
	}
	spec, length, period := Spec{TimeOfDay: parts[2]}, end.Sub(start), day
	if parts[1] != "" || parts[3] != "" {
		firstDay, lastDay := slices.Index(shortDays(), parts[1]), slices.Index(shortDays(), parts[3])
		if firstDay < 0 || lastDay < 0 {
			return Spec{}, notARange
		}
		spec.DayOfWeek, length, period = time.Weekday(firstDay).String(), length+time.Duration(lastDay-firstDay)*day, 7*day
	}
	if length == 0 {
		return Spec{}, errors.New("ends when it starts")
	}
	spec.Duration = ((length + period) % period).String()
	return spec, nil
}
