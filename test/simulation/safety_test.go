package simulation

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

// A turn is one step's part in one reconcile.
type turn struct {
	evidence

	ran              edition
	moves, rollsBack bool
}

// judge is called with each reconcile's answer, before anything is applied.
func (w *world) judge(reconciled *simulated.XR, rsp *fnv1.RunFunctionResponse) {
	x, c := w.xr(reconciled), w.revisions[reconciled.Revision]
	if i := response.FirstFatal(rsp); i >= 0 {
		w.judgeFatal(x, c, rsp.GetResults()[i].GetMessage())
		return
	}
	x.answered = map[string]turn{}
	if len(x.Resources) == 0 && !w.namesSteps && !slices.Equal(x.places, c.names()) {
		// No resource carries the records, and the conditions go by the steps' places.
		clear(x.tracks)
	}
	x.places = c.names()
	for _, s := range c.steps {
		ran := wire.Read(rsp.GetContext()).At("ran", s.step)
		if runs := ran.At("runs").Number(); runs != 1 {
			w.breaks(ruleRunsOnce, x, "has the work of step %s %v times in its context", s.step, runs)
			return
		}
		t, now := x.track(s.step), turn{ran: editionIn(ran, ran.At("logicVersion").Text())}
		if t != nil && t.said.condition != c.healthCondition(s.step) {
			w.countSoak(t)
			t.said = health{} // An unnamed step's condition goes by its place.
		}
		now.evidence = w.evidence(x, s.step, rsp)
		switch {
		case t == nil:
			w.judgeStart(x, c.policy, s, now.ran)
			x.mayLose = lookAhead
		case t.present().edition != now.ran:
			m := move{w: w, x: x, t: t, policy: c.policy, step: s, turn: now}
			now.moves, now.rollsBack = true, m.judge()
			x.heldAtMove = slices.Collect(maps.Keys(x.Resources))
			if s.hasRollout && c.policy.allowsDeletions || !s.hasRollout && !t.inRollout {
				x.mayLose = lookAhead
			}
		}
		x.answered[s.step] = now
	}
	w.judgeLosses(x, c, rsp)
	w.judgeDelay(x, c)
}

// lookAhead is the reconcile of a move, and those in which its XR status can still cost a resource.
const lookAhead = 3

func (w *world) judgeLosses(x *xr, c composition, rsp *fnv1.RunFunctionResponse) {
	for name, t := range x.tracks {
		if _, ok := c.step(name); !ok && !t.isGone {
			x.mayLose = lookAhead
		}
	}
	for _, key := range x.heldAtMove {
		switch {
		case x.Resources[key] == nil || rsp.GetDesired().GetResources()[key] != nil:
		case x.mayLose > 0:
			w.seen[sawAllowedDeletion]++
		default:
			w.breaks(ruleNothingLost, x, "loses %s", key)
		}
	}
	if x.mayLose > 0 || len(x.heldAtMove) == 0 {
		x.heldAtMove = slices.Collect(maps.Keys(x.Resources))
	}
}

func (w *world) judgeFatal(x *xr, c composition, message string) {
	isUnguarded := func(s step) bool {
		t := x.track(s.step)
		return t == nil || !s.hasRollout && !t.inRollout
	}
	switch {
	case strings.Contains(message, "move together") && len(c.steps) > 1:
		w.seen[sawStepsHeldTogether]++
	case message != scriptedFailure || !slices.ContainsFunc(c.steps, isUnguarded):
		w.breaks(ruleKeepsReconciling, x, "is Fatal: %s", message)
	}
}

// judgeTogether is for a reconcile that has been applied.
func (w *world) judgeTogether(x *xr, c composition) {
	said := x.Conditions["LogicVersion"]
	// For one reconcile, the condition may still be that of a step which has been removed.
	isFresh := slices.ContainsFunc(c.steps, func(s step) bool { return strings.Contains(said.Message, w.nameOf(x.answered[s.step].ran)) })
	if isFresh && strings.Contains(said.Message, "the move is blocked") {
		for _, s := range c.steps {
			if t := x.track(s.step); s.hasRollout && x.answered[s.step].moves {
				w.breaks(ruleTogether, x, "moves to %v, but says: %s", t.present().edition, said.Message)
			}
		}
	}
}

// A move is one step of one XR taking another edition.
type move struct {
	turn

	w      *world
	x      *xr
	t      *track
	policy policy
	step   step
}

func (m move) require(isKept bool, r rule) {
	if !isKept {
		m.w.breaks(r, m.x, "moves from %v to %v, with the target %v and %+v", m.t.present().edition, m.ran, m.step.edition, m.policy)
	}
}

// judge follows the design's table of what each way of hurrying skips. It reports whether the XR goes back by itself.
func (m move) judge() (rollsBack bool) {
	w, x, p, from, isToTarget := m.w, m.x, m.policy, m.t.present(), m.ran == m.step.edition
	switch {
	case x.pin != "":
		m.require(slices.Contains(x.pinnedTo, m.ran), rulePin)
		w.seen[sawPinnedMove]++
		return false
	case !m.step.hasRollout:
		goesBack := len(m.t.stays) > 1 && m.t.stays[len(m.t.stays)-2].edition == m.ran
		m.require(isToTarget && (!m.t.inRollout || goesBack), ruleRemovedRollout)
		return false
	}
	m.require(!slices.Contains(p.withdrawn, m.ran), ruleWithdrawn)
	m.require(!m.t.recent().had(m.ran, func(s *stay) bool { return s.wasRolledBack }), ruleStaysRolledBack)
	if p.releasesEdits && isToTarget && from.version == m.ran.version {
		return false
	}
	m.require(!p.isPaused && w.pausedBy == "" && p.excluded != x.Name, rulePause)

	isWayBack, isNewer := m.mayBeIll && m.t.had(m.ran, mayHaveBeenHealthy), w.isNewer(x, m.ran, from.edition)
	switch {
	case isWayBack && isToTarget:
		w.seen[sawWayBack]++
		return false
	case isWayBack && p.rollBackAfter > 0 && !m.t.mayHaveRegressed.IsZero() && w.Now.Sub(m.t.mayHaveRegressed) >= p.rollBackAfter-time.Second:
		w.seen[sawRollBack]++
		return !isNewer && slices.Contains(m.t.regressedOn, from.edition)
	}
	m.require(isToTarget || isNewer, ruleNoWayBack)
	m.judgeHolds()
	return false
}

func (m move) judgeHolds() {
	w, x, p, from, isToTarget := m.w, m.x, m.policy, m.t.present(), m.ran == m.step.edition
	in, g := p.wave(x.stage()), w.gateOf(x, p, m.step.step)
	isExpedited := isToTarget && slices.Contains(p.expedited, m.ran)
	// An XR that has never worked has nothing to lose by the first edit since its creation.
	isFirstFix := isToTarget && from.isFirst && !from.wasHealthy && (m.mayBeIll || x.Resources[m.ran.step+"-db"] == nil)

	m.require(!in.needsApproval || slices.Contains(in.approved, m.ran), ruleApproval)
	if count, on := w.regressions(x); count > p.maxUnhealthy() && m.t.mayHaveRegressed.IsZero() && len(x.labelledKinds()) == 0 {
		mayProve := p.isWatched(x.stage()) || isExpedited || m.t.had(m.ran, mayHaveBeenHealthy)
		m.require(mayProve && !slices.Contains(on, m.ran), ruleHalt)
		w.seen[sawFixDuringHalt]++
	}
	switch {
	case isFirstFix:
		// If it began on a proven edition, the gate still keeps it from an untried one.
		if g != nil {
			proven, ok := g.surelyProven()
			m.require(isExpedited || !ok || proven != from.edition || g.mayHavePassed(m.ran), ruleGate)
		}
		w.seen[sawFirstFix]++
		return
	case isExpedited:
		m.require(g == nil || g.mayExpedite(m.ran) && !g.isShut(), ruleGate)
		w.seen[sawExpedited]++
		return
	case g != nil:
		m.require(g.mayHavePassed(m.ran), ruleGate)
		m.require(!g.isShut(), ruleShutGate)
		if !isToTarget {
			w.seen[sawOlderProof]++
		}
	case !isToTarget && in.finishSoak:
		w.seen[sawJoinedSoak]++
	}
	m.require(w.isWindowOpen(p, in), ruleWindow)
	m.require(w.Now.Sub(w.cameAt(x, m.ran)) >= in.minAge-time.Second, ruleMinAge)
	// The end of a window squeezes the spread.
	if isToTarget && !p.hasWindow && p.freezeFrom.IsZero() {
		made := w.releases[slices.IndexFunc(w.releases, func(r release) bool { return r.revision == x.Revision })].at
		m.require(w.Now.Sub(made) >= x.shareOf(in.spread)-time.Second, ruleSpread)
	}
	m.require(!in.finishSoak || !m.isSoaking(), ruleFinishSoak)
}

// isSoaking reports whether the XR is Healthy on an edition that it has yet to prove, and that anyone could want proven.
func (m move) isSoaking() bool {
	from, releases := m.t.present(), m.w.seenBy(m.x)
	first := slices.IndexFunc(releases, func(r release) bool { return slices.Contains(r.editions(), m.step.edition) })
	isRevert := slices.ContainsFunc(releases[first:], func(r release) bool { return !slices.Contains(r.editions(), m.step.edition) })
	isProven := m.t.had(from.edition, func(s *stay) bool { return s.healthyFor >= soak || s.isReverted })
	return m.w.says(m.t, healthy) && m.w.Now.Sub(m.t.said.since) < soak && !isProven && !isRevert &&
		!slices.Contains(m.policy.withdrawn, from.edition) && len(m.x.labelledKinds()) == 0
}

func (w *world) isWindowOpen(p policy, in wave) bool {
	return in.skipWindow || !p.isFrozen(w.Now) && (!p.hasWindow || w.Now.Sub(w.Now.Truncate(windowPeriod)) < windowLength)
}

// cameAt returns when an edition last became the XR's target. It is zero if it never was.
func (w *world) cameAt(x *xr, e edition) (at time.Time) {
	releases := w.seenBy(x)
	for i := lastTargeted(releases, e); i >= 0 && slices.Contains(releases[i].editions(), e); i-- {
		at = releases[i].at
	}
	return at
}

// shareOf returns the part of a wave's spread that the XR waits for.
func (x *xr) shareOf(spread time.Duration) time.Duration {
	id := x.Namespace + "/" + x.Name
	if x.HasClaim {
		id = "/" + x.Name
	}
	sum := sha256.Sum256([]byte(id))
	return spread / 100 * time.Duration(binary.BigEndian.Uint64(sum[:8])%100)
}

// judgeStart is for a step that has not run for the XR before.
func (w *world) judgeStart(x *xr, p policy, s step, ran edition) {
	gone := x.tracks[s.step]
	switch {
	case x.pin != "" || gone != nil && gone.present().edition == ran:
		return
	case !s.hasRollout || len(x.tracks) > 0:
		if ran != s.edition && (len(x.Resources) > 0 || !s.hasRollout) {
			w.breaks(ruleStart, x, "starts its new step on %v, and not on the target %v", ran, s.edition)
		}
		return
	}
	in, g := p.wave(x.stage()), w.gateOf(x, p, s.step)
	if ran != s.edition {
		w.seen[sawOlderStart]++
		if lastTargeted(w.seenBy(x), ran) < 0 || slices.Contains(p.withdrawn, ran) {
			w.breaks(ruleStart, x, "starts on %v, which it may not take", ran)
		}
	}
	if back, ok := w.pointedBackTo(x, p, ran); ok && len(x.Resources) == 0 {
		w.breaks(ruleStart, x, "starts on %v, although other XRs have regressed on that since %v", ran, back)
	}
	if g == nil || len(x.Resources) > 0 || slices.Contains(in.approved, ran) || ran == s.edition && slices.Contains(p.expedited, ran) {
		return
	}
	proven, ok := g.surelyProven()
	if ok && !w.isAnyLabelled(x) && !slices.Contains(p.withdrawn, proven) && !g.mayHavePassed(ran) {
		w.breaks(ruleStart, x, "starts on %v, although %v is proven", ran, proven)
	}
}

// pointedBackTo returns the sound edition from which enough XRs have come to a harmful one to halt the rollout.
func (w *world) pointedBackTo(x *xr, p policy, harmful edition) (back edition, ok bool) {
	count := 0
	for _, other := range w.all() {
		t := other.track(harmful.step)
		if t == nil || len(t.stays) < 2 || len(other.labelledKinds()) == 0 || !slices.Equal(t.regressedOn, []edition{harmful}) || t.present().edition != harmful {
			continue
		}
		back = t.recent().stays[0].edition
		if back.harm == harmless && back.number < harmful.number && w.onlyAdvancedSince(back) && !slices.Contains(p.withdrawn, back) {
			count++
		}
	}
	isAnyIll := slices.ContainsFunc(w.all(), func(other *xr) bool { return slices.Contains(other.regressedOn(), back) || other.isIll })
	return back, count > p.maxUnhealthy() && !w.usesSelectors && !isAnyIll && !harmful.isEmpty && !harmful.skipsSmall && !x.isLarge() && !w.hasReshaped
}
