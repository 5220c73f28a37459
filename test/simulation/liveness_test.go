package simulation

import (
	"slices"
	"time"
)

// isFree reports whether nothing holds an XR back from an edition, apart from its gate and the trial.
func (w *world) isFree(x *xr, p policy, t *track, e edition) bool {
	in, releases := p.wave(x.stage()), w.seenBy(x)
	return w.mayMove(x, p, t, e) && (!in.needsApproval || slices.Contains(in.approved, e)) && w.isWindowOpen(p, in) && !w.isAnyLabelled(x) &&
		in.spread == 0 && !in.finishSoak && (in.minAge == 0 || w.Now.Sub(releases[len(releases)-1].at) >= in.minAge+10*time.Minute)
}

// mayMove reports whether neither a person nor rollBackAfter could keep the XR from an edition.
func (w *world) mayMove(x *xr, p policy, t *track, e edition) bool {
	mayBeRolledBack := !t.mayHaveRegressed.IsZero() && t.had(e, func(s *stay) bool { return s.leftIll || s.harm != harmless || !s.wasHealthy })
	mayRollBack := !t.mayHaveRegressed.IsZero() && w.says(t, unhealthy) && !t.had(e, wasHealthy)
	return w.isLeftAlone(x, p, e) && (p.rollBackAfter == 0 || !mayBeRolledBack && !mayRollBack)
}

// isLeftAlone reports whether nobody has told the XR to stay away from an edition.
func (w *world) isLeftAlone(x *xr, p policy, e edition) bool {
	return x.pin == "" && !p.isPaused && w.pausedBy == "" && p.excluded != x.Name && !slices.Contains(p.withdrawn, e)
}

// isDue reports whether it is surely a step's turn to take the target.
func (w *world) isDue(x *xr, p policy, s step, t *track) bool {
	g := w.gateOf(x, p, s.step)
	return t.present().edition != s.edition && w.isFree(x, p, t, s.edition) && (g == nil || g.hasSoaked(s.edition))
}

// passesTrial reports whether no edition that the XR might take now could fail the trial.
func (w *world) passesTrial(x *xr, c composition, to edition) bool {
	for _, s := range c.steps {
		t := x.track(s.step)
		if t == nil || s.step != to.step && (t.present().edition != s.edition || !t.mayHaveRegressed.IsZero() || x.pin != "") {
			return false
		}
	}
	from := x.track(to.step).present().edition
	isSameShape := from.isEmpty == to.isEmpty && from.skipsSmall == to.skipsSmall && from.hasExtra == to.hasExtra &&
		from.leansStatus == to.leansStatus && from.leansContext == to.leansContext && from.queues <= to.queues
	return to.harmFor(x.isLarge()) != fatal && (isSameShape && x.mayLose <= 0 || c.policy.allowsDeletions)
}

// judgeDelay finds a step that stays although it must move.
func (w *world) judgeDelay(x *xr, c composition) {
	for _, s := range c.steps {
		t, now := x.track(s.step), x.answered[s.step]
		if t == nil || t.present().edition != now.ran {
			continue
		}
		if to, why := w.mustTake(x, c.policy, s, t, now); why != "" && to != now.ran && w.passesTrial(x, c, to) {
			w.breaks(why, x, "stays on %v, and does not take %v, with %+v", now.ran, to, c.policy)
		}
	}
}

// mustTake returns an edition that the step has to take now, and the rule that says so.
func (w *world) mustTake(x *xr, p policy, s step, t *track, now turn) (edition, rule) {
	isIll := now.isIll && w.says(t, unhealthy)
	switch {
	case !s.hasRollout && x.pin == "" && !t.inRollout:
		return s.edition, ruleMovesInTurn
	case !s.hasRollout:
		return edition{}, ""
	case slices.Contains(x.pinnedTo, s.edition):
		return s.edition, rulePin
	case isIll && t.recent().had(s.edition, wasHealthy) && w.mayMove(x, p, t, s.edition):
		return s.edition, ruleRevertCures
	case w.isDue(x, p, s, t):
		return s.edition, ruleMovesInTurn
	}
	if back := t.recent().stays[0]; isIll && p.rollBackAfter > 0 && w.Now.Sub(t.said.since) >= p.rollBackAfter && t.present().cameHealthy &&
		slices.Equal(t.regressedOn, []edition{now.ran}) && w.onlyAdvancedSince(back.edition) && back.number < now.ran.number && len(t.stays) == 2 &&
		w.isLeftAlone(x, p, back.edition) && back.harm == harmless {
		return back.edition, ruleRollsBack
	}
	if g := w.gateOf(x, p, s.step); g != nil && !p.wave(x.stage()).needsApproval {
		if e, ok := g.surelyProven(); ok && e.number > now.ran.number && w.isNewer(x, e, now.ran) && w.isFree(x, p, t, e) && w.passesAllUpTo(x, s, e) {
			return e, ruleTakesProven
		}
	}
	return edition{}, ""
}

// passesAllUpTo reports whether the editions from one up to the target are alike, so that it does not matter which is tried.
func (w *world) passesAllUpTo(x *xr, s step, e edition) bool {
	return !slices.ContainsFunc(w.releases[lastTargeted(w.releases, e):], func(r release) bool {
		later, _ := r.step(s.step)
		later.number, later.version = e.number, e.version
		return later.edition != e || e.harmFor(x.isLarge()) == fatal
	})
}

// fixTime is enough for three waves, each of which waits for a window, ends one soak and does another.
const fixTime = 3 * (windowPeriod + progressDeadline + 3*soak + 5*time.Minute)

// fix ends the trouble, as a team would, and requires that every XR gets the fix. An XR that was ill before stays so.
func (w *world) fix() {
	w.failsToApply = 0
	w.wait(max(w.outageEnds.Sub(w.Now), 0) + time.Minute)
	w.unpause()
	for _, x := range w.all() {
		w.setPin(x, "", nil)
	}
	if w.next.policy.isWatched(dev) {
		for range 2 - len(slices.DeleteFunc(w.all(), func(x *xr) bool { return x.stage() != dev })) {
			w.add(dev, object{"plan": "small"})
		}
	}
	p := &w.next.policy
	p.isPaused, p.excluded, p.freezeFrom, p.freezeUntil, p.allowsDeletions = false, "", time.Time{}, time.Time{}, w.hasReshaped
	for i := range w.next.steps {
		s := &w.next.steps[i]
		w.edits++
		s.number, s.harm, s.queues, s.hasRollout = w.edits, harmless, w.queues, true
	}
	for i := range p.waves {
		p.waves[i].approved, p.waves[i].minXRs = w.next.editions(), min(p.waves[i].minXRs, 1)
	}
	w.next.channel = stable
	w.release("the fix")
	for end := w.Now.Add(fixTime); w.Now.Before(end) && w.breach == nil && w.firstBehind() != nil; {
		for _, x := range w.all() {
			// Somebody has to see to an ill canary, and to an XR that halts the rollout.
			if x.isIll && (x.stage() != prod || x.Parent != nil || len(x.labelledKinds()) > 0) {
				w.setIll(x, false)
			}
		}
		w.wait(2 * time.Minute)
	}
	if x := w.firstBehind(); x != nil {
		w.breaks(ruleFixArrives, x, "does not have the fix after %s, with %+v", fixTime, *p)
	}
}

// firstBehind returns an XR that does not run the target of every step, or nil.
func (w *world) firstBehind() *xr {
	for _, x := range w.all() {
		for _, s := range w.next.steps {
			if t := x.track(s.step); t == nil || t.present().edition != s.edition {
				return x
			}
		}
	}
	return nil
}

// lagOf returns for how long the XR's edition has not been the target.
func (w *world) lagOf(x *xr) time.Duration {
	t := x.track(mainStep)
	if t == nil {
		return 0
	}
	if next := lastTargeted(w.releases, t.present().edition) + 1; next < len(w.releases) {
		return w.Now.Sub(w.releases[next].at)
	}
	return 0
}
