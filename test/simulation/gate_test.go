package simulation

import (
	"maps"
	"slices"
	"time"
)

// A gate is what one step of one XR waits behind. Where the design leaves room, it has two answers: what the function may do,
// and what it must.
type gate struct {
	wave

	w        *world
	step     string
	canaries []*xr
}

// gateOf returns nil if the XR's wave has no gate.
func (w *world) gateOf(x *xr, p policy, step string) *gate {
	for in := p.wave(x.stage()); in.after != ""; in = p.wave(in.after) {
		all := slices.DeleteFunc(w.all(), func(c *xr) bool { return c.stage() != in.after || c.Name == p.excluded || c.Revision == "" })
		g := &gate{wave: in, w: w, step: step, canaries: all}
		if alike := slices.DeleteFunc(slices.Clone(all), func(c *xr) bool { return c.channel != x.channel }); len(alike) > 0 {
			g.canaries = alike
		}
		if len(all) > 0 || p.wave(in.after).after == "" {
			return g
		}
	}
	return nil
}

func (g *gate) count(matches func(*xr, *track) bool) (n int) {
	for _, c := range g.canaries {
		t := c.track(g.step)
		if t == nil {
			t = &track{stays: []*stay{{}}}
		}
		if g.w.countSoak(t); matches(c, t) {
			n++
		}
	}
	return n
}

func (g *gate) isShut() bool {
	return g.count(func(_ *xr, t *track) bool { return g.w.says(t, unhealthy) }) > g.maxUnhealthy
}

// proves reports whether a canary's proof of an edition stands.
func (g *gate) proves(t *track, e edition, soak time.Duration) bool {
	if t.present().edition == e && g.w.says(t, unhealthy) {
		return false
	}
	for _, s := range slices.Backward(t.stays) {
		switch {
		case s.edition != e:
		case s.leftIll || s.isReverted:
			return false
		case s.wasHealthy && s.healthyFor >= soak:
			return true
		}
	}
	return false
}

// isExcused reports whether a canary was created on the edition or after it, and is not Unhealthy on it.
func (g *gate) isExcused(t *track, e edition) bool {
	if t.present().edition == e && g.w.says(t, unhealthy) || t.had(e, func(s *stay) bool { return s.leftIll && !g.proves(t, e, 0) && s != t.present() }) && t.present().edition != e {
		return false
	}
	first := t.stays[0]
	came := slices.IndexFunc(g.w.releases, func(r release) bool { return slices.Contains(r.editions(), e) })
	return first.since.IsZero() || !first.since.Before(g.w.releases[came].at)
}

func (g *gate) meets(e edition, soak time.Duration, minXRs int) bool {
	proven := g.count(func(_ *xr, t *track) bool { return g.proves(t, e, soak) })
	short := g.count(func(_ *xr, t *track) bool { return !g.proves(t, e, soak) && !g.isExcused(t, e) })
	return proven >= minXRs && short <= g.maxUnhealthy
}

func (g *gate) mayHavePassed(e edition) bool { return g.meets(e, soak, g.minXRs) }

// mayExpedite reports whether the canaries that exist are Healthy on an edition.
func (g *gate) mayExpedite(e edition) bool { return g.meets(e, 0, 0) }

// isCalm reports whether there are enough canaries, and nothing is wrong with any.
func (g *gate) isCalm() bool {
	return len(g.canaries) >= max(g.minXRs, 1) && len(g.canaries) == g.count(func(c *xr, t *track) bool {
		return c.Conditions["Synced"].Status == "True" && (g.w.says(t, healthy) || g.w.says(t, progressing))
	})
}

// hasSoaked reports whether every canary runs an edition, and has been Healthy for the whole soak.
func (g *gate) hasSoaked(e edition) bool {
	return g.isCalm() && len(g.canaries) == g.count(func(c *xr, t *track) bool {
		target, _ := g.w.revisions[c.Revision].step(g.step)
		return target.edition == e && t.present().edition == e && g.w.says(t, healthy) && g.w.Now.Sub(t.said.since) >= soak
	})
}

// surelyProven returns an edition whose proof cannot be in doubt: it is every canary's latest, and nothing has gone back since.
func (g *gate) surelyProven() (edition, bool) {
	if !g.isCalm() || g.w.usesSelectors {
		return edition{}, false
	}
	latest := map[edition]int{}
	g.count(func(_ *xr, t *track) bool {
		for i, s := range slices.Backward(t.stays) {
			isInDoubt := s.edition == t.present().edition && !g.w.says(t, healthy)
			// A canary needs a moment to note its proof, before an outage erases its clock.
			if !isInDoubt && s.healthyFor >= soak+time.Minute && g.proves(t, s.edition, soak) && g.w.onlyAdvancedSince(s.edition) && isInOrder(t.stays[i:]) {
				latest[s.edition]++
			}
			if s.healthyFor >= soak {
				break
			}
		}
		return false
	})
	for e := range maps.Keys(latest) {
		if latest[e] == len(g.canaries) {
			return e, true
		}
	}
	return edition{}, false
}

// isInOrder reports whether an XR has gone forward through these stays, and without harm.
func isInOrder(stays []*stay) bool {
	return slices.IsSortedFunc(stays, func(a, b *stay) int { return a.number - b.number }) &&
		!slices.ContainsFunc(stays, func(s *stay) bool { return s.leftIll })
}

// onlyAdvancedSince reports whether each release since an edition first came has been new, and has kept the step's rollout.
func (w *world) onlyAdvancedSince(e edition) bool {
	first := slices.IndexFunc(w.releases, func(r release) bool { return slices.Contains(r.editions(), e) })
	number := e.number
	for i, r := range w.releases[first:] {
		s, _ := r.step(e.step)
		if !s.hasRollout || s.number < number || slices.ContainsFunc(w.releases[:first+i], func(old release) bool { return old.revision == r.revision }) {
			return false
		}
		number = s.number
	}
	return true
}

// regressions returns how many other XRs can be seen to have regressed, and on which editions.
func (w *world) regressions(seer *xr) (count int, on []edition) {
	kinds := seer.kinds(func(string) bool { return true })
	for _, x := range w.all() {
		isVisible := slices.ContainsFunc(x.labelledKinds(), func(kind string) bool { return slices.Contains(kinds, kind) })
		if editions := x.regressedOn(); x != seer && isVisible && len(editions) > 0 {
			count, on = count+1, append(on, editions...)
		}
	}
	return count, on
}

// isAnyLabelled reports whether any other XR says that it has regressed.
func (w *world) isAnyLabelled(seer *xr) bool {
	return slices.ContainsFunc(w.all(), func(x *xr) bool { return x != seer && len(x.labelledKinds()) > 0 })
}

func (x *xr) regressedOn() (on []edition) {
	for _, t := range x.tracks {
		on = append(on, t.regressedOn...)
	}
	return on
}
