//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The scenarios in this file are what a team on call meets.

// shortSoak is safe on a busy machine too, because a canary is Progressing until the provider has reported.
const shortSoak = 3 * time.Second

var (
	isCanary    = map[string]any{"metadata.labels.stage": "dev"}
	editionName = regexp.MustCompile(`\w+@[0-9a-f]{12}`)
)

func windowIsShut() map[string]any {
	return map[string]any{"spec.maintenance": windowAt(time.Now().Add(12 * time.Hour))}
}

func (a *app) shutWindow() { a.merge(a.t, a.with(windowIsShut())) }

func (a *app) openWindow() { a.set("spec.maintenance", nil) }

// awaitAll waits until each app shows the same.
func awaitAll(apps []*app, mark, reason, health string) {
	for _, a := range apps {
		a.await(mark, reason, health)
	}
}

// stays has the app reconciled, and fails unless it has kept its mark and gives this reason.
func (a *app) stays(mark, reason string) {
	a.t.Helper()
	a.reconcile()
	if got := a.parts()["db"].Spec.text("mark"); got != mark {
		a.t.Fatalf("%s has moved from %s to %s, with %v", a.appName, mark, got, a.xr().at("status.conditions"))
	}
	a.await(mark, reason, "Healthy")
}

// command runs one of our commands on the cluster.
func (s *scenario) command(wantStatus int, args ...string) string {
	s.t.Helper()
	return string(run(s.t, wantStatus, as(s.kubeconfig, args...)))
}

func (s *scenario) status(wantStatus int, args ...string) string {
	s.t.Helper()
	return s.command(wantStatus, append([]string{"status", "--cluster", "--composition", s.name}, args...)...)
}

func harmThatNoCanaryShowsHaltsTheRollout(s *scenario) {
	metrics := newAddress()
	s.installOurs("--metrics-address", metrics)
	s.startProvider()
	s.publish(s.builtInInput("good"))
	canary := s.create("canary", isCanary)
	first, second, third := s.create("prod-1", windowIsShut()), s.create("prod-2", windowIsShut()), s.create("prod-3", windowIsShut())
	for _, a := range s.created {
		a.reconcile()
		a.protectParts()
	}

	s.t.Log("The rollout comes in the same commit as the edit, which passes the canary.")
	s.publish(s.builtInInput("harms-prod") + s.gatedRollout(shortSoak))
	canary.await("harms-prod", "RolledOut", "Healthy")
	awaitAll([]*app{first, second, third}, "good", "AwaitingWindow", "Healthy")

	s.t.Log("It harms the first XR in production, and no other takes it.")
	first.openWindow()
	first.await("harms-prod", "RolledOut", "Unhealthy")
	first.awaitEvent("Warning", `resource "db"`)
	second.openWindow()
	second.stays("good", "Halted")
	if message := second.xr().condition("LogicVersion").text("message"); strings.Contains(message, first.appName) {
		s.t.Errorf("the condition names another XR: %s", message)
	}
	if out := s.status(1, "--check"); !strings.Contains(strings.ToLower(out), "halted") || !strings.Contains(out, first.appName) {
		s.t.Errorf("status printed:\n%s", out)
	}
	s.comesToRest(metrics)

	s.t.Log("A fix passes the canary and cures that XR, which ends the halt.")
	s.publish(s.builtInInput("fixed") + s.gatedRollout(shortSoak))
	awaitAll([]*app{canary, first, second}, "fixed", "RolledOut", "Healthy")
	third.stays("good", "AwaitingWindow")
	if labelled, err := s.list(s.t, testAPI, s.composed, keyPrefix+"regressed="+s.name); err != nil || len(labelled) > 0 {
		s.t.Errorf("these parts still have the label: %v (error: %v)", labelled, err)
	}
	if generation := second.parts()["db"].Generation; generation != "2" {
		s.t.Errorf("the part of %s is at generation %s, so it has had more than the fix", second.appName, generation)
	}
}

func (a *app) awaitEvent(eventType, text string) {
	a.t.Helper()
	eventually(a.t, "an event of "+a.appName, func() error {
		events, err := a.resource("v1", "Event").List(a.t.Context(),
			metav1.ListOptions{FieldSelector: "type=" + eventType + ",involvedObject.uid=" + a.xr().text("metadata.uid")})
		if err != nil || !strings.Contains(strings.ReplaceAll(fmt.Sprint(events.Items), `\`, ""), text) {
			return fmt.Errorf("none has %q: %v (error: %w)", text, events, err)
		}
		return nil
	})
}

// comesToRest fails if the XRs keep waking each other, or if a reconcile that has nothing to do rewrites anything of ours.
func (s *scenario) comesToRest(metrics string) {
	s.t.Helper()
	written := func() map[string]any {
		all := map[string]any{}
		for _, a := range s.created {
			for _, conditionType := range []string{"LogicVersion", "RolloutHealthy", "RolloutRecord"} {
				condition := a.xr().condition(conditionType)
				delete(condition, "observedGeneration")
				all[a.appName+" "+conditionType] = condition
			}
			part, _ := s.one(s.t, testAPI, s.composed, a.selector())
			all[a.appName+" part"] = part.at("metadata.resourceVersion")
		}
		return all
	}
	eventually(s.t, "the XRs to come to rest", func() error {
		calls := sumOf(s.t, metrics, "function_versioned_calls_total")
		time.Sleep(shortSoak + time.Second)
		if more := sumOf(s.t, metrics, "function_versioned_calls_total") - calls; more > 0 {
			return fmt.Errorf("there were %.0f more calls", more)
		}
		return nil
	})
	s.app("canary").reconcile() // It now records that it has soaked.
	eventually(s.t, "a reconcile to write nothing", func() error {
		before := written()
		reconcileAll(s.created)
		if diff := cmp.Diff(before, written()); diff != "" {
			return fmt.Errorf("-before +after:\n%s", diff)
		}
		return nil
	})
}

func abortFindsABadEditUnderANewerOne(s *scenario) {
	s.installOurs()
	s.startProvider()
	edit := func(mark string) { s.publish(s.builtInInput(mark) + s.gatedRollout(time.Hour)) }
	edit("good")
	slow, quick, prod := s.create("slow", isCanary), s.create("quick", isCanary), s.create("prod")
	awaitAll(s.created, "good", "RolledOut", "Healthy")
	for _, a := range s.created {
		a.protectParts()
	}

	edit("bad")
	awaitAll([]*app{slow, quick}, "bad", "RolledOut", "Unhealthy")
	slow.shutWindow()
	slow.reconcile()
	edit("bad-too")
	quick.await("bad-too", "RolledOut", "Unhealthy")
	slow.await("bad", "AwaitingWindow", "Unhealthy")

	s.command(0, "abort", s.name, "--yes")
	awaitAll([]*app{slow, quick}, "good", "Pinned", "Healthy")
	prod.stays("good", "Paused")

	s.t.Log("An XR that is created now starts where the others have gone back to.")
	s.create("new").await("good", "Paused", "Healthy")

	edit("good")
	s.command(0, "resume", s.name)
	awaitAll(s.created, "good", "RolledOut", "Healthy")
	for _, a := range []*app{prod, s.app("new")} {
		if generation := a.parts()["db"].Generation; generation != "1" {
			s.t.Errorf("the part of %s is at generation %s", a.appName, generation)
		}
	}
}

func aHotfixMustPassTheCanary(s *scenario) {
	s.installOurs()
	s.startProvider()
	s.publish(s.builtInInput("good") + s.gatedRollout(time.Hour))
	canary := s.create("canary", isCanary, windowIsShut())
	prod := []*app{s.create("prod-1", windowIsShut()), s.create("prod-2", windowIsShut()), s.create("prod-3", windowIsShut())}
	awaitAll(s.created, "good", "RolledOut", "Healthy")
	var target string
	expedite := func(mark string) {
		s.publish(s.builtInInput(mark) + s.gatedRollout(time.Hour))
		eventually(s.t, "an XR to name the new target", func() error {
			names := editionName.FindAllString(prod[0].xr().condition("LogicVersion").text("message"), -1)
			if len(names) < 2 || names[1] == target {
				return fmt.Errorf("it names %v", names)
			}
			target = names[1]
			return nil
		})
		s.publish(s.builtInInput(mark) + s.gatedRollout(time.Hour) + "  expedite: " + target)
	}

	expedite("bad")
	canary.await("bad", "RolledOut", "Unhealthy")
	for _, a := range prod {
		a.stays("good", "AwaitingHealth")
	}

	s.t.Log("A good one needs neither a soak nor a window.")
	expedite("fixed")
	awaitAll(s.created, "fixed", "RolledOut", "Healthy")
}

func dailyWorkDoesNotRestartASoak(s *scenario) {
	s.installOurs()
	s.startProvider()
	s.publish(s.builtInInput("first") + s.gatedRollout(time.Hour))
	canary, prod := s.create("canary", isCanary), s.create("prod")
	awaitAll(s.created, "first", "RolledOut", "Healthy")
	s.publish(s.builtInInput("second") + s.gatedRollout(time.Hour))
	canary.await("second", "RolledOut", "Healthy")
	// Just after a move, Crossplane can work from stale copies, which starts the clock again.
	var since time.Time
	eventually(s.t, "the canary's clock to run for some seconds", func() (err error) {
		canary.reconcile()
		health := canary.xr().condition("RolloutHealthy")
		if since, err = time.Parse(time.RFC3339, health.text("lastTransitionTime")); health.text("reason") != "Healthy" ||
			time.Since(since) < 10*time.Second {
			time.Sleep(2 * time.Second) // More reconciles would open its circuit breaker.
			return fmt.Errorf("its condition is %v", health)
		}
		return err
	})
	gateOpensAsPlanned := func() {
		s.t.Helper()
		prod.reconcile()
		prod.awaitCondition("LogicVersion", "AwaitingHealth", "until "+since.Add(time.Hour).UTC().Format(time.RFC3339))
	}
	gateOpensAsPlanned()
	time.Sleep(time.Second) // A clock that started again would now show another time.

	s.t.Log("Someone resizes a canary, creates another, and deletes that again.")
	canary.set("spec.size", 30)
	eventually(s.t, "the provider to resize the part", func() error {
		if part, err := s.one(s.t, testAPI, s.composed, canary.selector()); part.text("spec.disk") != "30Gi" ||
			part.condition("Synced").text("observedGeneration") != part.text("metadata.generation") {
			return fmt.Errorf("it is %v (error: %w)", part, err)
		}
		return nil
	})
	canary.reconcile()
	gateOpensAsPlanned()
	scratch := s.create("scratch", isCanary)
	scratch.await("second", "RolledOut", "Healthy")
	gateOpensAsPlanned()
	if err := s.resource(testAPI, s.requested).Namespace(s.name).Delete(s.t.Context(), scratch.appName, metav1.DeleteOptions{}); err != nil {
		s.t.Fatal(err)
	}
	gateOpensAsPlanned()

	s.t.Log("Nor does a new revision restart it.")
	s.publish(s.builtInInput("second")+s.gatedRollout(time.Hour), "team: storage")
	canary.reconcile()
	gateOpensAsPlanned()
}

func waitingNeedsAnXRThatHasRunTheEdit(s *scenario) {
	s.installOurs()
	s.publish(s.builtInInput("first") + "rollout: {}")
	s.status(1, "--wait", "2s", "--interval", "500ms")

	a := s.create("shop")
	a.await("first", "RolledOut", "Healthy")
	s.status(0, "--wait", waitTimeout.String(), "--interval", "500ms")

	s.t.Log("An XR that Crossplane does not reconcile still has the conditions from before the edit.")
	pause := func(value string) {
		s.merge(s.t, parse(s.t, `{apiVersion: %s, kind: %s, metadata: {namespace: %q, name: %s, annotations: {crossplane.io/paused: %s}}}`,
			testAPI, s.composite, a.xr().text("metadata.namespace"), a.xr().text("metadata.name"), value))
	}
	pause(`"true"`)
	a.awaitCondition("Synced", "ReconcilePaused", "")
	s.publish(s.builtInInput("second") + "rollout: {}")
	s.status(1, "--wait", "2s", "--interval", "500ms")

	pause("null")
	s.status(0, "--wait", waitTimeout.String(), "--interval", "500ms")
	if mark := a.parts()["db"].Spec.text("mark"); mark != "second" {
		s.t.Errorf("the wait ended while the part had the mark %s", mark)
	}
}
