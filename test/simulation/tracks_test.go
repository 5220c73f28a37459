package simulation

import (
	"slices"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

// This file keeps the rules' own history of each XR. It comes from what was applied, and never from the function's records.

// An xr is an XR, and what the rules know of it.
type xr struct {
	*simulated.XR

	createdAt    time.Time
	providerTime time.Duration
	isIll        bool   // For a reason of its own.
	channel      string // The label that its revision selector asks for, if it has one.
	pin          string
	pinnedTo     []edition

	tracks map[string]*track // By step.
	places []string          // The steps of the last answer.
	// answered is what each step ran in the reconcile that is under way.
	answered map[string]turn
	// applied is when each edition first reached the provider.
	applied map[string]time.Time
	// mayLose counts the reconciles for which the effects of an allowed deletion may still be arriving.
	mayLose int
	// heldAtMove are the keys of the resources that existed when a step last moved.
	heldAtMove []string
}

// A track is one step's history for one XR.
type track struct {
	stays []*stay // The present one is the last.
	// inRollout is whether a rollout has yet to release the XR.
	inRollout bool
	// isGone is whether the step has been removed.
	isGone bool
	// said is the step's health, as the XR has published it.
	said health

	// regressedOn lists the editions on which the XR has surely regressed. mayHaveRegressed is the earliest time at which it could have.
	regressedOn      []edition
	mayHaveRegressed time.Time
}

// A stay is the time that an XR spends on one edition.
type stay struct {
	edition

	since   time.Time
	isFirst bool // The step began on it.
	// cameHealthy is whether the XR was surely Healthy before it came, and mayHaveComeHealthy whether it could be called so.
	cameHealthy, mayHaveComeHealthy bool

	isResumed  bool // The step was removed, and has come back.
	wasHealthy bool
	healthyFor time.Duration // The longest time without a break.
	leftWell   bool          // Nothing was wrong just before the XR left, whatever it had published.
	leftIll    bool
	// isReverted is whether the Composition has gone back to an edition from before this one.
	isReverted    bool
	wasRolledBack bool
}

// A health is what a RolloutHealthy condition says.
type health struct {
	condition, reason, edition string
	since                      time.Time
}

func (h health) String() string {
	return h.reason + " on " + h.edition + " since " + h.since.Format(time.TimeOnly)
}

const healthy, progressing, unhealthy = "Healthy", "Progressing", "Unhealthy"

func (w *world) xr(x *simulated.XR) *xr {
	if w.xrs[x] == nil {
		w.xrs[x] = &xr{
			XR: x, createdAt: w.Now, providerTime: pick(w, 0, 5*time.Second, 40*time.Second),
			tracks: map[string]*track{}, applied: map[string]time.Time{},
		}
	}
	return w.xrs[x]
}

func (x *xr) stage() string { return x.Labels["stage"].(string) }

func (x *xr) isLarge() bool { return x.Spec["plan"] == "large" }

func (x *xr) ageOf(edition string, now time.Time) time.Duration {
	if x.applied[edition].IsZero() {
		x.applied[edition] = now
	}
	return now.Sub(x.applied[edition])
}

func (x *xr) wakeAt(t, now time.Time) {
	if t.After(now) && t.Before(x.Wakes) {
		x.Wakes = t
	}
}

// track returns nil if the XR does not run the step.
func (x *xr) track(step string) *track {
	if t := x.tracks[step]; t != nil && !t.isGone {
		return t
	}
	return nil
}

func (t *track) present() *stay { return t.stays[len(t.stays)-1] }

// had reports whether one of the XR's stays on an edition matches.
func (t *track) had(e edition, matches func(*stay) bool) bool {
	return slices.ContainsFunc(t.stays, func(s *stay) bool { return s.edition == e && matches(s) })
}

// recent returns the stays that an XR surely remembers.
func (t *track) recent() *track { return &track{stays: t.stays[max(len(t.stays)-2, 0):]} }

func wasHealthy(s *stay) bool { return s.wasHealthy }

func mayHaveBeenHealthy(s *stay) bool { return s.wasHealthy || s.leftWell }

// says reports whether the XR has published this health for the edition that it runs.
func (w *world) says(t *track, reason string) bool {
	return t.said.reason == reason && t.said.edition == w.nameOf(t.present().edition)
}

// countSoak brings the length of the present soak up to date.
func (w *world) countSoak(t *track) {
	if s := t.present(); w.says(t, healthy) {
		s.wasHealthy, s.healthyFor = true, max(s.healthyFor, w.Now.Sub(t.said.since))
	}
}

// remember is called after each reconcile.
func (w *world) remember(reconciled *simulated.XR, isApplied bool) {
	x, c := w.xr(reconciled), w.revisions[reconciled.Revision]
	for name, t := range x.tracks {
		w.countSoak(t)
		if _, ok := c.step(name); isApplied && !ok {
			t.isGone, t.regressedOn = true, nil
		}
	}
	isErased := x.Conditions["Synced"].Status == "False" && strings.HasPrefix(x.Conditions["Synced"].Message, "cannot compose")
	for _, s := range c.steps {
		if isApplied {
			w.rememberTurn(x, s, x.answered[s.step])
		}
		t, condition := x.track(s.step), x.Conditions[c.healthCondition(s.step)]
		if t == nil {
			continue
		}
		before := t.said
		if t.said = (health{}); s.hasRollout {
			t.said = health{c.healthCondition(s.step), condition.Reason, editionName.FindString(condition.Message), condition.Since}
		}
		if t.said != before && s.hasRollout {
			w.note("  %s %s: %s", x.Name, s.step, condition.Message)
		}
		w.countSoak(t)
		w.rememberRegression(x, c, s, t)
		if isApplied && !isErased && s.hasRollout {
			w.judgeHealth(x, t, x.answered[s.step], before)
		}
	}
	switch {
	case isApplied && !isErased:
		x.mayLose--
		w.judgeLabel(x, c)
		w.judgeTogether(x, c)
	case len(x.Resources) == 0 && x.Answer == nil:
		// No resource carries the records, and an outage has erased the conditions.
		clear(x.tracks)
	}
	x.answered = nil
}

func (w *world) rememberTurn(x *xr, s step, now turn) {
	t := x.track(s.step)
	switch gone := x.tracks[s.step]; {
	case t == nil && gone != nil && gone.present().edition == now.ran:
		// Crossplane has kept the step's conditions, so it may go on from where it was.
		t = gone
		t.isGone, t.present().isResumed = false, true
	case t == nil:
		t = &track{stays: []*stay{{edition: now.ran, since: w.Now, isFirst: true}}}
		x.tracks[s.step] = t
		w.note("%s starts on %v", x.Name, now.ran)
	case t.present().edition != now.ran:
		left := t.present()
		if !now.isIll && now.mayBeHealthy {
			t.regressedOn = nil // It may have recovered just in time.
		}
		if now.mayBeIll && left.mayHaveComeHealthy && t.mayHaveRegressed.IsZero() {
			t.mayHaveRegressed = w.Now
		}
		left.leftWell = !now.isIll && now.mayBeHealthy
		left.leftIll, left.wasRolledBack = now.isIll, now.rollsBack
		t.stays = append(t.stays, &stay{
			edition: now.ran, since: w.Now, cameHealthy: w.says(t, healthy) && !now.mayBeIll && s.hasRollout,
			mayHaveComeHealthy: !now.isIll && (left.wasHealthy || left.mayHaveComeHealthy || now.mayBeHealthy),
		})
		delete(x.applied, left.String())
		w.note("%s moves from %v to %v", x.Name, left.edition, now.ran)
	}
	t.inRollout = s.hasRollout || t.inRollout && now.ran != s.edition
}

// rememberRegression gives the function the benefit of the doubt both ways, so it keeps two accounts.
func (w *world) rememberRegression(x *xr, c composition, s step, t *track) {
	present, now := t.present(), x.answered[s.step]
	if (w.says(t, unhealthy) || now.mayBeIll) && present.mayHaveComeHealthy && t.mayHaveRegressed.IsZero() {
		t.mayHaveRegressed = w.Now
	}
	switch {
	case !s.hasRollout:
		t.regressedOn = nil
	case !now.isIll && now.mayBeHealthy && slices.Contains(t.regressedOn, now.ran):
		t.regressedOn = nil // Its record may say so, even if the reconcile has failed after that.
	case w.says(t, unhealthy):
		isSoon := t.said.since.Sub(present.since) < 24*time.Hour
		if present.cameHealthy && isSoon && now.isIll && !slices.Contains(t.regressedOn, present.edition) {
			t.regressedOn = append(t.regressedOn, present.edition)
		}
	case now.isIll || !now.mayBeHealthy || len(t.regressedOn) == 0:
	case present.edition == s.edition || w.isNewer(x, present.edition, t.regressedOn[0]):
		if g := w.gateOf(x, c.policy, s.step); g == nil || g.mayHavePassed(present.edition) {
			t.regressedOn = nil
		}
	}
}

// seenBy returns the releases that an XR's revision selector matches, oldest first.
func (w *world) seenBy(x *xr) []release {
	if x.channel == "" {
		return w.releases
	}
	return slices.DeleteFunc(slices.Clone(w.releases), func(r release) bool { return r.channel != x.channel })
}

// lastTargeted returns the place of the last release that had an edition, or -1.
func lastTargeted(releases []release, e edition) int {
	for i, r := range slices.Backward(releases) {
		if s, _ := r.step(e.step); s.edition == e {
			return i
		}
	}
	return -1
}

// isNewer reports whether an edition was the XR's target more recently than another.
func (w *world) isNewer(x *xr, e, than edition) bool {
	releases := w.seenBy(x)
	return lastTargeted(releases, e) > lastTargeted(releases, than)
}

// noteReverts takes away the proofs of the editions that the last release has gone back from. An XR can tell that from its
// own history, or from the age of a revision that is used again, but it looks only under a rollout.
func (w *world) noteReverts() {
	last := w.releases[len(w.releases)-1]
	made := slices.IndexFunc(w.releases, func(r release) bool { return r.revision == last.revision })
	for _, x := range w.all() {
		for _, released := range last.steps {
			t, target := x.track(released.step), released.edition
			if t == nil || !released.hasRollout || x.channel != "" && x.channel != last.channel {
				continue
			}
			hasRun := t.had(target, func(s *stay) bool { return !s.isReverted })
			for _, s := range t.stays {
				switch {
				case target.number < s.number && (hasRun || lastTargeted(w.releases[:made+1], s.edition) < 0):
					s.isReverted = true
				case s == t.present() && s.edition == target && s.isReverted:
					s.isReverted, s.healthyFor = false, 0
				}
			}
		}
	}
}
