package rollout

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/cache"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision/window"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// windows gives each XR its own window, or else the Composition's.
type windows struct {
	paths    []fieldpath.Path
	base     window.Spec
	fallback ownWindow // For an XR that has no start at any of the paths.
	compiled *cache.Cache[ownWindow]
	freezes  window.Freezes
}

// An ownWindow is an XR's schedule, or why it has none. The zero value is always open.
type ownWindow struct {
	schedule *window.Schedule
	err      error
}

// ownWindowBytes is about the size of a schedule with its zone's history.
const ownWindowBytes = 4 << 10

func (c *Compiler) compileWindows(in *v1beta1.Window, at fieldpath.Path, problems *problem.List) *windows {
	w := &windows{compiled: c.ownWindows, base: window.Spec{
		Cron: in.Cron, DayOfWeek: in.DayOfWeek, TimeOfDay: in.TimeOfDay, Duration: in.Duration, TimeZone: in.TimeZone,
	}}
	if in.WeekOfMonth != nil {
		w.base.WeekOfMonth = in.WeekOfMonth.String()
	}
	w.freezes = compileFreezes(in, at.Field("except"), problems)
	if len(in.Except) > 0 && len(in.FromFieldPaths) == 0 && !w.base.HasStart() && in.Duration == "" {
		*problems = append(*problems, w.base.Check(at)...)
		return w
	}
	for i, text := range in.FromFieldPaths {
		path, err := parsePath(text)
		if err != nil {
			problems.Addf(at.Field("fromFieldPaths").Index(i), "%.200q is not the path of one field: %v", text, err)
		}
		w.paths = append(w.paths, path)
	}
	schedule, incomplete := w.base.Compile(at)
	w.fallback.schedule = schedule
	if len(w.paths) == 0 {
		*problems = append(*problems, incomplete...)
		return w
	}
	*problems = append(*problems, w.base.Check(at)...)
	if len(incomplete) > 0 {
		w.fallback.err = fmt.Errorf("it has no cron, dayOfWeek or timeOfDay at %s, and %w", strings.Join(in.FromFieldPaths, " or "), incomplete)
	}
	return w
}

func compileFreezes(in *v1beta1.Window, at fieldpath.Path, problems *problem.List) window.Freezes {
	zone, _ := window.LoadZone(in.TimeZone) // The window reports a mistake in it.
	freezes := make(window.Freezes, len(in.Except))
	for i, f := range in.Except {
		from := parseTime(f.From, zone, at.Index(i).Field("from"), problems)
		until := parseTime(f.Until, zone, at.Index(i).Field("until"), problems)
		freezes[i] = window.Span{Start: from.Start, End: until.End}
		if !from.Start.IsZero() && !until.End.IsZero() && !until.End.After(from.Start) {
			problems.Addf(at.Index(i).Field("until"), "the freeze ends at %.100s, before it starts at %.100s", f.Until, f.From)
		}
	}
	return freezes
}

func parseTime(text string, zone *time.Location, at fieldpath.Path, problems *problem.List) window.Span {
	span, err := window.ParseTime(text, zone)
	if err != nil {
		problems.Addf(at, "%.100q %v", text, err)
	}
	return span
}

func parsePath(text string) (fieldpath.Path, error) {
	path, err := fieldpath.Parse(text)
	switch {
	case err != nil:
		return nil, err
	case len(path) == 0:
		return nil, errors.New("it is empty")
	case slices.Contains(path, fieldpath.Segment{Key: "*"}):
		return nil, errors.New("it has a wildcard")
	}
	return path, nil
}

// at returns the XR's window that is open at t, or else its next. With no
// windows it returns the zero Span.
func (w *windows) at(xr wire.Value, t time.Time) (window.Span, error) {
	if w == nil {
		return window.Span{}, nil
	}
	own := w.of(xr)
	if own.err != nil {
		return window.Span{}, own.err
	}
	span, ok := w.freezes.Around(own.schedule, t)
	if !ok {
		return window.Span{}, errors.New("it does not open within five years")
	}
	return span, nil
}

// of returns the XR's own window, or the Composition's if it has none. A value of the wrong type is a mistake, and is
// not passed over: its owner meant to choose a window, and the XR must not move in another.
func (w *windows) of(xr wire.Value) ownWindow {
	for _, path := range w.paths {
		switch fields, err := find(xr, path); {
		case err != nil:
			return ownWindow{err: err}
		case hasStart(fields):
			return w.fromFields(fields, path)
		case fields.Text() != "":
			spec, err := window.ParseRange(fields.Text())
			if err != nil {
				return ownWindow{err: fmt.Errorf("%s: %.100q %w", path, fields.Text(), err)}
			}
			return w.compile(spec, path)
		case isSet(fields) && fields.Kind() != wire.Object:
			return ownWindow{err: fmt.Errorf("%s must be an object, such as {dayOfWeek: sunday, timeOfDay: \"02:00\"}", path)}
		}
	}
	return w.fallback
}

// find returns the value at path. It is missing if a field on the way is missing, null or "".
func find(v wire.Value, path fieldpath.Path) (wire.Value, error) {
	for i, segment := range path {
		switch {
		case !isSet(v):
			return wire.Value{}, nil
		case segment.IsIndex && v.Kind() == wire.List:
			v = v.Index(segment.Index)
		case segment.IsIndex:
			return wire.Value{}, fmt.Errorf("%s must be a list", path[:i])
		case v.Kind() == wire.Object:
			v = v.At(segment.Key)
		default:
			return wire.Value{}, fmt.Errorf("%s must be an object", path[:i])
		}
	}
	return v, nil
}

func hasStart(fields wire.Value) bool {
	return isSet(fields.At("cron")) || isSet(fields.At("dayOfWeek")) || isSet(fields.At("timeOfDay")) || isSet(fields.At("weekOfMonth"))
}

func isSet(v wire.Value) bool { return v.Text() != "" || !v.IsUnsetOr(wire.String) }

func (w *windows) fromFields(fields wire.Value, at fieldpath.Path) ownWindow {
	var problems problem.List
	text := func(name string) string {
		v := fields.At(name)
		if !v.IsUnsetOr(wire.String) {
			problems.Addf(at.Field(name), "must be a string")
		}
		return v.Text()
	}
	spec := window.Spec{
		Cron: text("cron"), DayOfWeek: text("dayOfWeek"), TimeOfDay: text("timeOfDay"),
		Duration: text("duration"), TimeZone: text("timeZone"),
	}
	if week := fields.At("weekOfMonth"); week.Kind() == wire.Number {
		spec.WeekOfMonth = strconv.FormatFloat(week.Number(), 'g', -1, 64)
	} else {
		spec.WeekOfMonth = text("weekOfMonth")
	}
	if len(problems) > 0 {
		return ownWindow{err: problems}
	}
	return w.compile(spec.Over(w.base), at)
}

func (w *windows) compile(spec window.Spec, at fieldpath.Path) ownWindow {
	key := make([]byte, 0, 128)
	for _, part := range []string{at.String(), spec.Cron, spec.WeekOfMonth, spec.DayOfWeek, spec.TimeOfDay, spec.Duration, spec.TimeZone} {
		key = strconv.AppendQuote(key, part)
	}
	own, ok := w.compiled.Get(key)
	if !ok {
		schedule, problems := spec.Compile(at)
		own = ownWindow{schedule: schedule, err: problems.Err()}
		w.compiled.Add(key, own, ownWindowBytes)
	}
	return own
}
