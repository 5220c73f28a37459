package window

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var days = regexp.MustCompile(`^\d+(?:\.\d+)?d`)

// ParseDuration is time.ParseDuration, but also takes days of 24 hours, as in 1d or 1d12h.
func ParseDuration(text string) (time.Duration, error) {
	return time.ParseDuration(days.ReplaceAllStringFunc(text, func(match string) string {
		count, _ := strconv.ParseFloat(strings.TrimSuffix(match, "d"), 64) // Too large a number becomes +Inf, which is no duration.
		return strconv.FormatFloat(24*count, 'f', -1, 64) + "h"
	}))
}

// ParseTime reads a date, which stands for that whole day in a zone, or an RFC 3339 time, which has no length.
func ParseTime(text string, zone *time.Location) (Span, error) {
	if day, err := time.ParseInLocation(time.DateOnly, text, zone); err == nil {
		return Span{Start: day, End: day.AddDate(0, 0, 1)}, nil
	}
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return Span{}, errors.New("is not a date such as 2027-01-18, or an RFC 3339 time such as 2027-01-18T00:00:00Z")
	}
	return Span{Start: t, End: t}, nil
}
