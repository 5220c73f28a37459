package simulation

import "time"

// setUp releases a Composition that has one of several rollouts, and lets a fleet settle on it.
func (w *world) setUp(waves []wave, names ...string) {
	w.namesSteps = w.chance(0.5)
	w.next.channel, w.next.policy.waves = stable, waves
	for _, name := range names {
		w.addStep(name)
	}
	w.note("the rollout is %+v", w.next.policy)
}

func (w *world) populate() {
	w.release("the first release")
	for _, in := range w.next.policy.waves {
		for range max(pick(w, 1, 2), in.minXRs, w.next.policy.maxUnhealthy()) {
			w.addAny(in.stage)
		}
	}
	w.addAny(prod)
}

// anyWaves returns two waves or three, with or without gates.
func (w *world) anyWaves() []wave {
	waves := []wave{{stage: dev, skipWindow: w.chance(0.7)}, {stage: staging, after: dev, skipWindow: w.chance(0.5)}, {stage: prod, after: staging}}
	if w.chance(0.5) {
		waves = []wave{waves[0], {stage: prod, after: pick(w, dev, dev, dev, "")}}
	}
	for i := range waves {
		in := &waves[i]
		if in.after != "" {
			in.minXRs, in.maxUnhealthy = pick(w, 1, 1, 1, 2), pick(w, 0, 0, 0, 0, 1)
			waves[i-1].finishSoak = w.chance(0.4)
		}
	}
	waves[0].spread = pick(w, 0, 3*time.Minute)
	last := &waves[len(waves)-1]
	last.minAge, last.spread = pick(w, 0, 0, 0, 6*time.Minute), pick(w, 0, 0, 0, 3*time.Minute)
	return waves
}

// A theme is a few kinds of event that bear on each other. With all kinds at once, little would get as far as production.
type theme struct {
	events []event
	steps  []int // How many a pipeline may begin with.
}

// The names of the themes, and of the story of fast edits.
const trials, steps, harms, proofs, holds, pace = "trials", "steps", "harms", "proofs", "holds", "pace"

func themes() map[string]theme {
	good, bad, revert, reshape, outage := (*world).goodEdit, (*world).badEdit, (*world).revert, (*world).reshape, (*world).outage
	return map[string]theme{
		trials: {[]event{good, reshape, reshape, reshape, bad, outage, revert}, []int{2, 2, 3}},
		steps:  {[]event{good, good, (*world).toggleStep, (*world).toggleStep, (*world).toggleRollout, reshape, outage, revert}, []int{1, 2}},
		harms:  {[]event{good, bad, bad, revert, (*world).secondThoughts, (*world).hotfix, (*world).fallIll, (*world).comeOrGo}, []int{1, 1, 1, 2}},
		proofs: {[]event{good, good, good, bad, revert, (*world).secondThoughts, (*world).comeOrGo, (*world).resize, (*world).fallIll, outage}, []int{1}},
		holds: {[]event{
			good, good, revert, (*world).approve, (*world).withdraw, (*world).freeze, (*world).pause, (*world).exclude, (*world).pinOrUnpin,
		}, []int{1, 1, 1, 2}},
	}
}

// busyTeam has the events of one theme, and a few of the others, at one pace. Then it requires that a fix gets through.
func busyTeam(w *world, own theme) {
	events := own.events
	for range 2 {
		events = append(events, pick(w, themes()[pick(w, trials, steps, harms, proofs, holds)].events...))
	}
	if w.usesSelectors = w.chance(0.25); w.usesSelectors {
		events = append(events, (*world).promote)
	}
	p := &w.next.policy
	p.hasWindow, p.releasesEdits, p.rollBackAfter = w.chance(0.4), w.chance(0.04), pick(w, 0, 0, 2*time.Minute)
	w.setUp(w.anyWaves(), []string{mainStep, baseStep, tailStep}[:pick(w, own.steps...)]...)
	w.populate()
	if w.chance(0.2) {
		w.addAny(prod).Spec["nests"] = true
	}
	if w.chance(0.2) {
		w.setIll(w.addAny(prod), true)
	}
	w.wait(pick(w, time.Minute, 2*soak))
	w.failsToApply = pick(w, 0, 0, 0, 0.02)

	gap := pick(w, 20*time.Second, soak/2, soak, soak, 2*soak)
	for range 14 {
		if w.breach != nil {
			return
		}
		pick(w, events...)(w)
		// Revisions' times have whole seconds.
		w.wait(time.Second + time.Duration(w.dice.Int64N(int64(2*gap))))
	}
	w.fix()
}

// fastEdits has only good edits, at any rate, and canaries that start out of step. Production must keep up.
func fastEdits(w *world) {
	waves := []wave{{stage: dev}, {stage: staging, after: dev}, {stage: prod, after: staging}}
	if w.chance(0.5) {
		waves = []wave{waves[0], {stage: prod, after: dev}}
	}
	for i := range waves {
		waves[i].minXRs, waves[i].finishSoak, waves[i].skipWindow = 1, waves[i].stage != prod, waves[i].stage != prod
	}
	w.next.policy.hasWindow = w.chance(0.5)
	w.setUp(waves, mainStep)
	w.populate()
	w.addAny(dev)
	w.wait(2 * soak)

	// An edition may wait for one soak to end, and the XR for the next proof. Each soak has the provider's time, and a look at the gate.
	const perGate = 4 * (soak + 2*time.Minute)
	maxLag, start := time.Duration(len(waves)-1)*perGate+windowPeriod, w.Now
	gap := pick(w, 30*time.Second, 30*time.Second, soak/2, 2*soak)
	for w.Now.Sub(start) < 2*maxLag && w.breach == nil {
		w.goodEdit()
		switch canary, roll := w.all()[0], w.dice.IntN(10); {
		case w.Now.Sub(start) < soak/2:
			e := canary.track(mainStep).present().edition
			w.setPin(canary, w.nameOf(e), []edition{e})
		case roll == 0:
			w.resize()
		case roll == 1:
			w.replaceCanary()
		default:
			w.setPin(canary, "", nil)
		}
		w.wait(time.Second + time.Duration(w.dice.Int64N(int64(2*gap))))
		for _, x := range w.all() {
			if lag := w.lagOf(x); lag > maxLag {
				w.breaks(ruleKeepsUp, x, "lags by %s, which is more than %s", lag, maxLag)
			}
		}
	}
}

// replaceCanary makes a short-lived canary, as for a pull request, and deletes the last one.
func (w *world) replaceCanary() {
	if last := w.all()[len(w.XRs)-1]; last.stage() == dev {
		w.Remove(last.XR)
		w.note("%s is deleted", last.Name)
	}
	w.addAny(dev)
}
