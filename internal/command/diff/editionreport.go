package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
)

// An Edition is the target of a step that rolls out edits, and says how the step's XRs would get there.
type Edition struct {
	Target
	// From has the editions that the XRs run today.
	From []EditionGroup `json:"from"`
	// First has the proven editions that XRs would take first, if their turn comes before the edit is proven.
	First []EditionGroup `json:"first,omitempty"`
	// Reasons has what the rollout would say just after the edit is applied.
	Reasons []ReasonGroup `json:"reasons"`
	// Blocked has the XRs whose trial would fail, and why. They would go on running what they have.
	Blocked []Message `json:"blocked"`
}

// An EditionGroup is the XRs that run one edition.
type EditionGroup struct {
	Edition string `json:"edition"`
	Group
}

// A ReasonGroup is the XRs whose LogicVersion condition would have one reason.
type ReasonGroup struct {
	Reason string `json:"reason"`
	Group
}

// addEditions groups and counts what the entries say about rollouts of edits.
func (r *Report) addEditions(entries []Entry) {
	type groups struct{ from, first, reasons, blocked messageGroups }
	byTarget, notHeldBack := map[Target]groups{}, changeGroups{}
	for _, entry := range entries {
		if entry.Editions == nil {
			continue
		}
		notHeldBack.add(entry, entry.Editions.NotHeldBack)
		for _, step := range entry.Editions.Steps {
			if _, ok := byTarget[step.Target]; !ok {
				byTarget[step.Target] = groups{messageGroups{}, messageGroups{}, messageGroups{}, messageGroups{}}
			}
			g := byTarget[step.Target]
			note := func(groups messageGroups, text string) {
				if text != "" {
					groups.add(entry.XR, text)
				}
			}
			note(g.from, step.From)
			note(g.first, step.First)
			note(g.reasons, step.Reason)
			note(g.blocked, step.Blocked)
		}
		if slices.ContainsFunc(entry.Editions.Steps, func(step EditionStep) bool { return step.Blocked != "" }) {
			r.XRs.Blocked++
		}
	}
	r.NotHeldBack, r.Warnings = notHeldBack.sorted(), append(r.Warnings, untested(entries).sorted()...)
	for _, target := range slices.SortedFunc(maps.Keys(byTarget), compareTargets) {
		g := byTarget[target]
		e := Edition{Target: target, From: []EditionGroup{}, Reasons: []ReasonGroup{}, Blocked: g.blocked.sorted()}
		for _, m := range g.from.sorted() {
			e.From = append(e.From, EditionGroup{m.Message, m.Group})
		}
		for _, m := range g.first.sorted() {
			e.First = append(e.First, EditionGroup{m.Message, m.Group})
		}
		for _, m := range g.reasons.sorted() {
			e.Reasons = append(e.Reasons, ReasonGroup{m.Message, m.Group})
		}
		r.Editions = append(r.Editions, e)
	}
}

func compareTargets(a, b Target) int {
	return cmp.Or(cmp.Compare(a.Composition, b.Composition), cmp.Compare(a.Step, b.Step), cmp.Compare(a.Edition, b.Edition))
}

func (l layout) editions(editions []Edition) []line {
	var lines []line
	for _, e := range editions {
		lines = append(lines, plain(1, "%s is the target of step %q in Composition %s", e.Edition, e.Step, e.Composition))
		for _, from := range e.From {
			lines = append(lines, plain(2, "%s runs today in %s", from.Edition, l.xrs(from.Group)))
		}
		for _, first := range e.First {
			lines = append(lines, plain(2, "%s is proven, and comes first unless the edit is proven by the turn of %s", first.Edition, l.xrs(first.Group)))
		}
		for _, r := range e.Reasons {
			if r.Reason == string(rollout.RolledOut) {
				lines = append(lines, plain(2, "on the target at once, %s", l.xrs(r.Group)))
			} else {
				lines = append(lines, plain(2, "%s at first, %s", r.Reason, l.xrs(r.Group)))
			}
		}
	}
	return lines
}

func (l layout) blocked(editions []Edition) []line {
	var lines []line
	for _, e := range editions {
		lines = append(lines, l.messages(e.Blocked, terminal.Red)...)
	}
	return lines
}
