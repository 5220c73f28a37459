package simulation

import (
	"slices"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// These rules tie what an XR says of its health to its resources. The other rules can then go by what it says.

// evidence is what one step's observed resources show.
type evidence struct {
	isIll, mayBeIll bool
	// mayBeHealthy is whether the provider is done with every resource. isSettled is whether nothing else is in doubt either.
	mayBeHealthy, isSettled bool
	lastFailed              bool
}

func (w *world) evidence(x *xr, step string, rsp *fnv1.RunFunctionResponse) evidence {
	synced := x.Conditions["Synced"]
	e := evidence{mayBeHealthy: true, lastFailed: strings.HasPrefix(synced.Message, "cannot compose") || strings.HasPrefix(synced.Message, "Unsynced")}
	e.isSettled = synced.Status == "True"
	e.isIll = strings.HasPrefix(synced.Message, "Unsynced") && strings.Contains(synced.Message, step+"-disk") && x.Resources[step+"-db"] != nil
	e.mayBeIll = strings.Contains(synced.Message, "cannot apply") || strings.HasPrefix(synced.Message, "Unsynced")
	isStarting := false
	for key := range rsp.GetDesired().GetResources() {
		if strings.HasPrefix(key, step) && x.Resources[key] == nil {
			e.isSettled, isStarting = false, true
		}
	}
	for key, stored := range x.Resources {
		r := wire.Read(stored)
		reported := r.Condition("Synced")
		switch {
		case !strings.HasPrefix(key, step):
		case x.Nested[key] != nil:
			e.addNested(w.xr(x.Nested[key]))
		case reported.At("status").Is("False"):
			e.isIll = true
		case !r.Condition("Ready").At("status").Is("True") || reported.At("observedGeneration").Number() < r.At("metadata", "generation").Number():
			e.mayBeHealthy, e.isSettled, isStarting = false, false, true
		}
	}
	if t := x.track(step); t != nil && (isStarting || !e.isSettled) && w.Now.Sub(t.present().since) >= progressDeadline-time.Second {
		e.mayBeIll = e.mayBeIll || isStarting || !t.present().wasHealthy
	}
	e.mayBeIll = e.mayBeIll || e.isIll
	return e
}

func (e *evidence) addNested(nested *xr) {
	for conditionType, c := range nested.Conditions {
		if c.Status == "False" && (strings.HasPrefix(conditionType, "RolloutHealthy") || conditionType == "Synced" || conditionType == "Ready") {
			e.isSettled, e.mayBeIll = false, true
		}
	}
	e.isSettled = e.isSettled && len(nested.Conditions) > 0
}

// judgeHealth is for a reconcile that has succeeded.
func (w *world) judgeHealth(x *xr, t *track, now turn, before health) {
	present := t.present()
	wrong := func(why string) { w.breaks(ruleHealth, x, "says %+v on %v, but %s", t.said, present.edition, why) }
	hasMoved := present.since.Equal(w.Now)
	switch {
	case t.said.edition != w.nameOf(present.edition):
		wrong("that is not the edition that it runs")
	case hasMoved && !present.isFirst && t.said.reason == healthy:
		wrong("it has only just moved")
	case hasMoved, present.isResumed:
	case now.isIll && t.said.reason != unhealthy:
		wrong("a resource shows a fault")
	case !now.mayBeIll && t.said.reason == unhealthy:
		wrong("nothing shows a fault")
	case t.said.reason == healthy && !now.mayBeHealthy && !t.had(present.edition, func(s *stay) bool { return s.healthyFor > time.Second }):
		wrong("the provider is not done")
	case now.mayBeIll || now.lastFailed:
	case t.said.reason != healthy && now.isSettled:
		wrong("all is well")
	case x.Nested[mainStep+"-nested"] == nil && before.reason == healthy && before.edition == t.said.edition && before.condition == t.said.condition && before != t.said:
		wrong("nothing has happened that restarts its soak")
	}
	if now.mayBeIll && !now.isIll && !now.mayBeHealthy && w.says(t, progressing) && w.Now.Sub(present.since) > 2*progressDeadline && !now.lastFailed &&
		present.harmFor(x.isLarge()) == stalled && !present.isFirst {
		wrong("the progress deadline has passed")
	}
}

// judgeLabel checks that a regression can be seen, and that nothing else looks like one.
func (w *world) judgeLabel(x *xr, c composition) {
	isLabelled, mayBeLabelled := len(x.labelledKinds()) > 0, false
	for _, t := range x.tracks {
		mayBeLabelled = mayBeLabelled || !t.mayHaveRegressed.IsZero()
	}
	// Only a step's own answer can carry its label.
	canCarry := func(e edition) bool { return x.Resources[e.step+"-db"] != nil }
	switch {
	case isLabelled && !mayBeLabelled:
		w.breaks(ruleRegression, x, "has the label, but has not regressed")
	case isLabelled:
		w.seen[sawRegression]++
	case slices.ContainsFunc(x.regressedOn(), canCarry) && c.policy.excluded != x.Name:
		w.breaks(ruleRegression, x, "has regressed on %v, but has no label", x.regressedOn())
	}
}

// kinds returns the kinds of the XR's resources whose regressed label matches.
func (x *xr) kinds(matches func(label string) bool) (kinds []string) {
	for _, stored := range x.Resources {
		if r := wire.Read(stored); matches(r.At("metadata", "labels", regressedLabel).Text()) {
			kinds = append(kinds, r.At("kind").Text())
		}
	}
	return kinds
}

func (x *xr) labelledKinds() []string { return x.kinds(func(label string) bool { return label != "" }) }
