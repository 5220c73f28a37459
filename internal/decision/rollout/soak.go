package rollout

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/window"
)

// holdBySoak keeps a canary on its edition for long enough to prove it, however fast edits come.
func holdBySoak(x *decider, m Move) Hold {
	if h := x.ownSoak(); h.Holds() {
		return h
	}
	if to, ok := x.soakToJoin(); ok && to.Name != m.To.Name {
		return Hold{Reason: FinishingSoak, Why: "awaits the end of the soak of " + string(to.Name), Revisit: gateDelay, isAboutEdition: true}
	}
	return Hold{}
}

// finishesSoaks reports whether the XR's wave has finishSoak, and there is reason to. A revert does not wait.
func (x *decider) finishesSoaks() bool {
	return x.wave != nil && x.wave.finishSoak && len(x.wave.watchers) > 0 && x.placeInHistory(x.goal.Name) < 0
}

func (x *decider) ownSoak() Hold {
	if !x.finishesSoaks() || x.isWithdrawn(x.Record.Name) {
		return Hold{}
	}
	ends, isSoaking := x.soakEnds(x.Record.Stay, x.reported)
	h := Hold{Reason: FinishingSoak, Why: "awaits the end of the soak of " + string(x.Record.Name), Revisit: progressDelay}
	switch {
	case !isSoaking:
		return Hold{}
	case !ends.IsZero():
		h.Why, h.Next, h.Revisit = h.Why+", at "+instant(ends), ends.UTC(), revisit(x.Now, window.Span{Start: ends})
	}
	return h
}

// soakEnds reports whether an XR of this wave is soaking its edition. The time is zero if its clock has yet to start.
func (x *decider) soakEnds(stay record.Stay, reported health.Reported) (time.Time, bool) {
	switch _, soak := x.wave.soak(); {
	case stay.Proves(soak), stay.WasReverted, stay.HasRegressed():
		return time.Time{}, false
	case reported.Is(health.Healthy, stay.Name):
		ends := reported.Since.Add(soak)
		return ends, x.Now.Before(ends)
	case reported.Is(health.Unhealthy, stay.Name):
		return time.Time{}, false
	}
	// If it could leave before it is first Healthy, fast edits would keep it from ever being so. After an outage, or while it is
	// Progressing, it therefore waits too. But it does not wait for ever.
	return time.Time{}, !stay.Since.IsZero() && x.Now.Sub(stay.Since) < x.Plan.progressDeadline
}

// soakToJoin returns a newer edition that another XR of the wave is soaking. Without that, two canaries that are out of
// step might never soak the same one. Of several it takes the oldest, so that all take the same editions in the same order.
func (x *decider) soakToJoin() (edition.Edition, bool) {
	if !x.finishesSoaks() || x.ownSoak().Holds() || holdByWindow(x, Move{}).Holds() {
		return edition.Edition{}, false
	}
	var sources []edition.Source
	regressions := x.regressions()
	for _, c := range x.canariesOf(x.wave.watchers[0]).canaries {
		stay := c.stays[0]
		_, isSoaking := x.soakEnds(stay, c.reported)
		isKnown := slices.ContainsFunc(sources, func(s edition.Source) bool { return x.same(s.Name, stay.Name) })
		if isSoaking && !isKnown && !x.same(stay.Name, x.Record.Name) && !x.same(stay.Name, x.goal.Name) &&
			!x.isWithdrawn(stay.Name) && !x.isAmong(stay.Name, regressions) {
			sources = append(sources, stay.Source)
		}
	}
	// The canaries come in no fixed order, but the choice among them must not vary.
	slices.SortFunc(sources, func(a, b edition.Source) int { return cmp.Compare(a.Name, b.Name) })
	if editions := x.verify(sources[:min(len(sources), maxCandidates)]); len(editions) > 0 {
		return editions[len(editions)-1], true
	}
	return edition.Edition{}, false
}
