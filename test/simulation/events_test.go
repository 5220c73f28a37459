package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const beta, stable = "beta", "stable"

// An event is something that a team does, or that happens to it.
type event func(*world)

// editStep gives a step a new edition.
func (w *world) editStep(s *step, change func(*edition)) {
	w.edits++
	s.number, s.harm, s.harmsLarge = w.edits, harmless, false
	change(&s.edition)
}

func (w *world) anyStep() *step { return &w.next.steps[w.dice.IntN(len(w.next.steps))] }

// anyXR returns an XR that is not nested.
func (w *world) anyXR() *xr {
	return pick(w, slices.DeleteFunc(w.all(), func(x *xr) bool { return x.Parent != nil })...)
}

func (w *world) goodEdit() {
	for range 1 + w.dice.IntN(len(w.next.steps)) {
		w.editStep(w.anyStep(), func(e *edition) {
			if w.chance(0.1) {
				e.version = pick(w, "v1", "v2")
			}
		})
	}
	if w.usesSelectors {
		w.next.channel = pick(w, beta, stable)
	}
	w.release("a good edit")
}

func (w *world) badEdit() {
	w.editStep(w.anyStep(), func(e *edition) {
		e.harm, e.harmsLarge = pick(w, rejected, rejected, late, flapping, stalled, invalid, unknown, fatal), w.chance(0.5)
		if e.harm == stalled {
			w.queues++
			e.queues = w.queues
		}
	})
	w.release("a bad edit")
}

// reshape changes what steps compose, or what they need for that.
func (w *world) reshape() {
	for range 1 + w.dice.IntN(len(w.next.steps)) {
		w.editStep(w.anyStep(), func(e *edition) {
			flag := pick(w, &e.hasExtra, &e.hasExtra, &e.leansStatus, &e.leansStatus, &e.leansContext, &e.skipsSmall, &e.isEmpty)
			*flag, e.rounds = !*flag, pick(w, 0, 0, 1, 3)
		})
	}
	w.next.policy.allowsDeletions, w.hasReshaped = w.chance(0.3), true
	w.release(fmt.Sprintf("an edit of the shape, allowing deletions: %t", w.next.policy.allowsDeletions))
}

// revert goes back to one of the last releases: to all of it, or only to its editions.
func (w *world) revert() {
	old := pick(w, w.releases[max(len(w.releases)-4, 0):]...)
	if w.chance(0.5) {
		w.next = old.clone()
	}
	for i, s := range w.next.steps {
		if was, ok := old.step(s.step); ok {
			w.next.steps[i].edition = was.edition
		}
	}
	w.release("a revert")
}

// secondThoughts undoes an edit once it has had time to show what it does, and soon makes another.
func (w *world) secondThoughts() {
	before := w.next.clone()
	pick(w, w.goodEdit, w.badEdit)()
	w.wait(pick(w, time.Minute, soak+time.Minute, 3*soak))
	w.next = before
	w.release("a revert")
	w.wait(pick(w, 10*time.Second, time.Minute))
	w.goodEdit()
}

func (w *world) hotfix() {
	w.editStep(w.anyStep(), func(e *edition) { e.harm = pick(w, harmless, harmless, rejected) })
	w.next.policy.expedited = w.next.editions()
	w.release("a hotfix")
}

func (w *world) promote() {
	w.next.channel = stable
	w.release("a promotion")
}

func (w *world) recentEditions() []edition {
	return pick(w, w.releases[max(len(w.releases)-3, 0):]...).editions()
}

func (w *world) approve() {
	in := &w.next.policy.waves[len(w.next.policy.waves)-1]
	in.needsApproval, in.approved = true, w.recentEditions()
	w.release(fmt.Sprint("an approval of ", in.approved))
}

func (w *world) withdraw() {
	w.next.policy.withdrawn = w.recentEditions()
	w.release(fmt.Sprint("a withdrawal of ", w.next.policy.withdrawn))
}

func (w *world) freeze() {
	p := &w.next.policy
	p.freezeFrom = w.Now.Add(pick(w, 0, 5*time.Minute)).Truncate(time.Second)
	p.freezeUntil = p.freezeFrom.Add(20 * time.Minute)
	w.release("a freeze from " + p.freezeFrom.Format(time.TimeOnly))
}

func (w *world) pause() {
	switch p := &w.next.policy; {
	case p.isPaused || w.pausedBy != "":
		w.unpause()
		p.isPaused = false
	case w.chance(0.5):
		p.isPaused = true
	default:
		w.pausedBy = w.Latest
		w.SetOnRevision(w.pausedBy, "true", "metadata", "labels", pauseLabel)
		w.note("the pause label is set")
	}
	w.release(fmt.Sprint("paused: ", w.next.policy.isPaused))
}

func (w *world) unpause() {
	if w.pausedBy != "" {
		w.SetOnRevision(w.pausedBy, "false", "metadata", "labels", pauseLabel)
		w.pausedBy = ""
		w.note("the pause label is removed")
	}
}

func (w *world) exclude() {
	w.next.policy.excluded = pick(w, "", w.anyXR().Name)
	w.release("excluded: " + w.next.policy.excluded)
}

// toggleRollout adds or removes a step's rollout, often together with an edit.
func (w *world) toggleRollout() {
	s := w.anyStep()
	if s.hasRollout = !s.hasRollout; w.chance(0.7) {
		w.editStep(s, func(*edition) {})
	}
	w.release(fmt.Sprintf("step %s has a rollout: %t", s.step, s.hasRollout))
}

func (w *world) toggleStep() {
	name := pick(w, baseStep, tailStep)
	w.hasReshaped = true
	if _, ok := w.next.step(name); ok {
		w.next.steps = slices.DeleteFunc(w.next.steps, func(s step) bool { return s.step == name })
	} else {
		w.addStep(name)
	}
	if w.chance(0.5) {
		w.editStep(w.anyStep(), func(*edition) {})
	}
	w.release("a step comes or goes")
}

func (w *world) addStep(name string) {
	s := step{edition: edition{version: "v1", step: name}, isNamed: w.namesSteps, hasRollout: true}
	w.editStep(&s, func(e *edition) { e.hasExtra, e.isEmpty = w.chance(0.6), name != mainStep && w.chance(0.2) })
	w.next.steps = append(w.next.steps, s)
	slices.SortFunc(w.next.steps, func(a, b step) int { return strings.Compare(a.step, b.step) })
}

func (w *world) pinOrUnpin() {
	if i := slices.IndexFunc(w.all(), func(x *xr) bool { return x.pin != "" }); i >= 0 && w.chance(0.7) {
		w.setPin(w.all()[i], "", nil)
		return
	}
	x := w.anyXR()
	if t := x.track(mainStep); t != nil && w.chance(0.5) {
		e := pick(w, t.recent().stays...).edition
		w.setPin(x, w.nameOf(e), []edition{e})
		return
	}
	r := pick(w, w.releases[max(len(w.releases)-3, 0):]...)
	w.setPin(x, r.revision, r.editions())
}

func (w *world) setPin(x *xr, pin string, to []edition) {
	if pin == x.pin {
		return
	}
	if x.pin, x.pinnedTo, x.Annotations, x.Wakes = pin, to, nil, w.Now; pin != "" {
		x.Annotations = object{pinAnnotation: pin}
	}
	w.note("%s is pinned to %s %v", x.Name, pin, to)
}

func (w *world) outage() {
	w.IsDown, w.outageEnds = true, w.Now.Add(pick(w, 30*time.Second, 3*time.Minute, 10*time.Minute))
	for _, x := range w.XRs {
		if w.chance(0.7) {
			x.Wakes = w.Now
		}
	}
	w.note("an outage begins")
}

func (w *world) fallIll() {
	x := w.anyXR()
	if i := slices.IndexFunc(w.all(), func(x *xr) bool { return x.isIll }); i >= 0 && w.chance(0.6) {
		x = w.all()[i]
	}
	w.setIll(x, !x.isIll)
}

func (w *world) setIll(x *xr, isIll bool) {
	x.isIll, x.Wakes = isIll, w.Now
	w.note("%s is ill for its own reasons: %t", x.Name, isIll)
}

// resize edits an XR's own spec.
func (w *world) resize() {
	x := w.anyXR()
	x.Spec["size"], x.Wakes = fmt.Sprint(w.dice.Uint32()), w.Now
	w.note("%s is resized", x.Name)
}

func (w *world) comeOrGo() {
	const fewest, most = 4, 8
	if len(w.XRs) >= most || len(w.XRs) > fewest && w.chance(0.4) {
		x := w.anyXR()
		w.Remove(x.XR)
		w.note("%s is deleted", x.Name)
		return
	}
	w.addAny(pick(w, prod, pick(w, w.next.policy.waves...).stage))
}

func (w *world) addAny(stage string) *xr {
	x := w.add(stage, object{"plan": "small"})
	if stage == prod && w.chance(0.6) || w.chance(0.1) {
		x.Spec["plan"] = "large"
	}
	if w.usesSelectors && (stage == prod && w.chance(0.7) || w.chance(0.3)) {
		x.channel, x.Machinery = stable, object{"compositionRevisionSelector": object{"matchLabels": object{"channel": stable}}}
	}
	w.note("  %s is %s, and selects %q", x.Name, x.Spec["plan"], x.channel)
	return x
}
