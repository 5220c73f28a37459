package dispatch_test

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

// The rules that the simulation holds the dispatcher to. They are worked out
// here from the simulated objects, with none of the dispatcher's code.
const (
	ruleOnlyWhenDue      = "an XR changes version only when it is due, pinned or under no rollout"
	ruleNoFlaps          = "no XR goes back by itself"
	ruleNoLosses         = "no resource goes that was not allowed to"
	ruleFirstWindow      = "an XR moves in its first window"
	ruleOneEvent         = "each move, and nothing else, is announced"
	ruleKeepsReconciling = "no XR gets a Fatal result"
)

// What a run must have exercised.
const (
	seenMove              = "a move"
	seenMoveAfterMidnight = "a window across midnight"
	seenMoveAtClockChange = "a window as the clocks change"
	seenHalfAppliedMove   = "a move applied in part"
	seenAllowedDeletion   = "an allowed deletion"
	seenRestart           = "a restart"
	seenVanishedResources = "resources that vanish"
)

func (w *world) breach(rule string, x *instance, format string, args ...any) {
	if w.broken[rule] == "" {
		w.broken[rule] = fmt.Sprintf("%s (%v, pin %q) at %s: ", x.name, x.window.fields(), x.pin, w.now.Format(time.RFC3339)) +
			fmt.Sprintf(format, args...)
	}
}

// eligible returns from when the XR may move in its window, if it ever may.
func (w *world) eligible(x *instance) (time.Time, bool) {
	c := history[w.revision]
	sum := sha256.Sum256([]byte("prod/" + x.name))
	switch {
	case c.paused || x.team == c.excluded || x.pin != "":
		return time.Time{}, false
	case !c.waves || x.team == "c":
		return w.start, true
	case binary.BigEndian.Uint64(sum[:])%100 < earlyShare:
		return w.start.Add(c.after + earlyAge), true
	default:
		return w.start.Add(restAfter), true
	}
}

func (w *world) checkAnswer(x *instance, rsp *fnv1.RunFunctionResponse) {
	c, got := history[w.revision], outcomeOf(rsp)
	if c.from == "" {
		if got.Ran != c.target {
			w.breach(ruleFirstWindow, x, "runs %s with no rollout", got.Ran)
		}
		return
	}
	for key := range x.resources {
		switch kept := rsp.GetDesired().GetResources()[key] != nil; {
		case !kept && key == "cache":
			w.seen[seenAllowedDeletion]++
		case !kept && key != "net":
			w.breach(ruleNoLosses, x, "%s deletes %s", got.Ran, key)
		}
	}
	changes := x.exists() && got.Ran != x.runs
	if got.Moved != changes {
		w.breach(ruleOneEvent, x, "from %s to %s, with events %v", x.runs, got.Ran, results(rsp, normal))
	}
	from, eligible := w.eligible(x)
	eligible = eligible && !w.now.Before(from)
	switch {
	case changes:
		w.checkMove(x, got.Ran, eligible)
	case !x.exists() && got.Ran != c.from && !eligible:
		w.breach(ruleOnlyWhenDue, x, "is created on %s", got.Ran)
	case !x.exists() && got.Ran != c.target && eligible && x.suits(c.target):
		w.breach(ruleFirstWindow, x, "is created on %s", got.Ran)
	}
}

func (w *world) checkMove(x *instance, to string, eligible bool) {
	if to == x.left {
		w.breach(ruleNoFlaps, x, "goes back from %s to %s", x.runs, to)
	}
	if to == x.pin {
		return
	}
	if to != history[w.revision].target || !eligible || !x.window.isOpen(w.now) {
		w.breach(ruleOnlyWhenDue, x, "moves from %s to %s", x.runs, to)
		return
	}
	w.seen[seenMove]++
	if start := x.window.endingAfter(w.now).In(x.window.zone); start.Day() != start.Add(x.window.length).Day() {
		w.seen[seenMoveAfterMidnight]++
	}
	if x.window.clock == 150 && x.window.changesClocks(w.now) {
		w.seen[seenMoveAtClockChange]++
	}
}

// suits reports whether a move to the version should pass its trial.
func (x *instance) suits(version string) bool {
	if version == "v2" {
		return x.trait != "fragile" && x.resources["backup"] == nil
	}
	return version != "v3" || x.trait != "risky" || !x.exists()
}

// checkNotOverdue runs before anything changes for the XR.
func (w *world) checkNotOverdue(x *instance) {
	if w.revision < 0 || !x.exists() {
		return
	}
	c := history[w.revision]
	from, eligible := w.eligible(x)
	if !eligible || c.from == "" || x.runs == c.target || !x.suits(c.target) || x.window.bad {
		return
	}
	if from.Before(x.editedAt) {
		from = x.editedAt
	}
	// The last moments of a window are too few to write a record or try an apply again.
	const tooFew = time.Minute
	if end := x.window.endingAfter(from.Add(tooFew)).Add(x.window.length); w.now.After(end) {
		w.breach(ruleFirstWindow, x, "still runs %s after the window that ended at %s", x.runs, end.UTC().Format(time.RFC3339))
	}
}

const zurich = "Europe/Zurich"

// A calendar is an XR's own window.
type calendar struct {
	weekday int // Daily if negative.
	clock   int // Minutes after midnight.
	length  time.Duration
	zone    *time.Location
	asCron  bool
	bad     bool
}

func newCalendar(w *world, i int) calendar {
	c := calendar{
		weekday: pick(w, -1, -1, 0, 1, 2, 3, 4, 5, 6), clock: pick(w, 0, 1430, 1439, w.random.IntN(1440)),
		length: pick(w, 5*time.Minute, 20*time.Minute, 2*time.Hour), asCron: i%3 == 1, bad: i%25 == 24,
	}
	zone := pick(w, "UTC", zurich, "America/New_York", "Asia/Kathmandu", "Pacific/Auckland")
	if i%3 == 0 {
		// 02:30 on Sunday is skipped in both zones in spring, and repeated in Zurich in autumn.
		c.weekday, c.clock, zone = 0, 150, pick(w, zurich, "America/New_York")
	}
	var err error
	if c.zone, err = time.LoadLocation(zone); err != nil {
		w.t.Fatal(err)
	}
	return c
}

func (c calendar) fields() map[string]any {
	fields := map[string]any{"timeZone": c.zone.String(), "duration": c.length.String()}
	switch {
	case c.bad:
		fields["timeOfDay"] = "soon"
	case c.asCron && c.weekday < 0:
		fields["cron"] = fmt.Sprintf("%d %d * * *", c.clock%60, c.clock/60)
	case c.asCron:
		fields["cron"] = fmt.Sprintf("%d %d * * %d", c.clock%60, c.clock/60, c.weekday)
	case c.weekday >= 0:
		fields["dayOfWeek"] = time.Weekday(c.weekday).String()
		fallthrough
	default:
		fields["timeOfDay"] = fmt.Sprintf("%02d:%02d", c.clock/60, c.clock%60)
	}
	return fields
}

// endingAfter returns the start of the first window that ends after t.
func (c calendar) endingAfter(t time.Time) time.Time {
	for days := -1; ; days++ {
		year, month, today := t.In(c.zone).Date()
		midnight := time.Date(year, month, today+days, 0, 0, 0, 0, c.zone)
		// Counting from midnight is right until the clocks have changed, and for a skipped time.
		start := midnight.Add(time.Duration(c.clock) * time.Minute)
		if byClock := time.Date(year, month, today+days, 0, c.clock, 0, 0, c.zone); !c.reads(start) && c.reads(byClock) {
			start = byClock
		}
		if (c.weekday < 0 || int(midnight.Weekday()) == c.weekday) && start.Add(c.length).After(t) {
			return start
		}
	}
}

func (c calendar) reads(t time.Time) bool { return t.Hour()*60+t.Minute() == c.clock }

func (c calendar) isOpen(t time.Time) bool { return !c.bad && !c.endingAfter(t).After(t) }

// changesClocks reports whether the zone's offset changes within a few hours of t.
func (c calendar) changesClocks(t time.Time) bool {
	_, before := t.Add(-3 * time.Hour).In(c.zone).Zone()
	_, after := t.Add(3 * time.Hour).In(c.zone).Zone()
	return before != after
}
