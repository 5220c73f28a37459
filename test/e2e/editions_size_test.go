//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

var fleetSize = flag.Int("fleet", 0, "run TestEditionsAtSize with this many XRs, and with Crossplane's circuit breaker at its default")

// TestEditionsAtSize measures rollouts. Run it with hack/check.sh size.
func TestEditionsAtSize(t *testing.T) {
	if *fleetSize == 0 {
		t.Skip("It needs -fleet.")
	}
	c := startCluster(t)
	t.Run("Edits", func(t *testing.T) { editsReachAFleet(newScenario(t, c, namespaced)) })
	t.Run("HugeCanaries", func(t *testing.T) { hugeCanariesFailThoseWhoWatchThem(newScenario(t, c, namespaced)) })
}

func editsReachAFleet(s *scenario) {
	const canaries, harmed, soak = 5, 3, time.Minute
	metrics := newAddress()
	s.installOurs("--metrics-address", metrics)
	s.startProvider()
	s.publish(s.builtInInput("first") + s.gatedRollout(soak))
	for i := range *fleetSize {
		switch {
		case i < canaries:
			s.create(fmt.Sprint("canary-", i), isCanary)
		case i < canaries+harmed:
			s.create(fmt.Sprint("prod-", i), map[string]any{"metadata.labels.stage": "early"})
		default:
			s.create(fmt.Sprint("app-", i))
		}
	}
	allOn := func(mark string) map[string]int { return map[string]int{mark + " RolledOut Healthy": *fleetSize} }
	s.awaitFleet(allOn("first"))

	calls := func() float64 { return sumOf(s.t, metrics, "function_versioned_calls_total") }
	reconciles := func() float64 { return sumOf(s.t, metrics, "function_versioned_rollout_calls_total") }
	opens := func() float64 { return sumOf(s.t, s.coreMetrics, "circuit_breaker_opens_total") }
	measure := func(what, input string, want map[string]int) {
		// Let the circuit breakers refill, as they would have in a cluster at rest.
		time.Sleep(30 * time.Second)
		started, callsBefore, reconcilesBefore, opensBefore := time.Now(), calls(), reconciles(), opens()
		s.publish(input)
		s.awaitFleet(want)
		s.t.Logf("%s, with %d XRs, %d canaries and a soak of %v: %v, %.0f calls in %.0f reconciles, and %.0f circuit breakers opened (%.0f events seen)",
			what, *fleetSize, canaries, soak, time.Since(started).Round(time.Second), calls()-callsBefore, reconciles()-reconcilesBefore,
			opens()-opensBefore, sumOf(s.t, s.coreMetrics, "circuit_breaker_events_total"))
		if opens() > opensBefore {
			s.t.Errorf("%s must open no circuit breaker", what)
		}
	}
	measure("A good edit", s.builtInInput("second")+s.gatedRollout(soak), allOn("second"))

	// The others' windows are open, so they watch the canaries and the regressed XRs all the while.
	early := fmt.Sprintf("  - {name: early, include: {selector: {matchLabels: {stage: early}}}, after: {wave: canary, healthyFor: %s}}\n", shortSoak)
	rollout := func(soak time.Duration) string {
		return strings.Replace(s.gatedRollout(soak), "  - {name: rest", early+"  - {name: rest", 1)
	}
	measure("An edit on which 3 regress", s.builtInInput("harms-prod")+rollout(time.Hour), map[string]int{
		"harms-prod RolledOut Healthy": canaries, "harms-prod RolledOut Unhealthy": harmed, "second Halted Healthy": *fleetSize - canaries - harmed,
	})
	measure("Its fix", s.builtInInput("fixed")+rollout(soak), allOn("fixed"))
}

// awaitFleet waits until so many XRs show each mark, reason and health.
func (s *scenario) awaitFleet(want map[string]int) {
	s.t.Helper()
	var got map[string]int
	for deadline := time.Now().Add(15 * time.Minute); time.Now().Before(deadline); time.Sleep(3 * time.Second) {
		parts, _ := s.list(s.t, testAPI, s.composed, "scenario="+s.name)
		xrs, _ := s.list(s.t, testAPI, s.composite, "scenario="+s.name)
		marks := map[string]string{}
		for _, part := range parts {
			marks[part.text("metadata.labels.app")] = part.text("spec.mark")
		}
		got = map[string]int{}
		for _, xr := range xrs {
			got[fmt.Sprint(marks[xr.text("metadata.labels.app")], " ",
				xr.condition("LogicVersion").text("reason"), " ", xr.condition("RolloutHealthy").text("reason"))]++
		}
		if maps.Equal(want, got) {
			return
		}
	}
	s.t.Fatalf("gave up waiting for the fleet to show %v: it shows %v", want, got)
}

// sumOf adds up a metric's series.
func sumOf(t *testing.T, address, metric string) (sum float64) {
	t.Helper()
	for _, series := range regexp.MustCompile(`(?m)^\w*`+metric+
		`(?:\{.*\})? (\S+)$`).FindAllStringSubmatch(replica{metrics: address}.scrape(t), -1) {
		value, err := strconv.ParseFloat(series[1], 64)
		if err != nil {
			t.Fatal(err)
		}
		sum += value
	}
	return sum
}

func hugeCanariesFailThoseWhoWatchThem(s *scenario) {
	s.installOurs("--max-recv-message-size", "4")
	s.publish(s.builtInInput("first") + s.gatedRollout(time.Hour))
	prod := s.create("prod")
	var canaries []*app
	for i := range 5 {
		canaries = append(canaries, s.create(fmt.Sprint("canary-", i), isCanary))
	}
	prod.await("first", "RolledOut", "Healthy")
	before := prod.protectParts()
	s.publish(s.builtInInput("second") + s.gatedRollout(time.Hour))
	prod.await("first", "AwaitingHealth", "Healthy")

	for _, canary := range canaries {
		canary.set("spec.maintenance.padding", strings.Repeat("x", 1<<20))
	}
	tooLarge := func() error {
		if message := prod.xr().condition("Synced").text("message"); !strings.Contains(message, "code = ResourceExhausted") {
			return fmt.Errorf("its Synced condition says %q", message)
		}
		return nil
	}
	eventually(s.t, "prod's request to be too large", tooLarge)

	// Crossplane sends what the step required last time, so the function never gets to say that it no longer needs them.
	s.publish(s.builtInInput("second") + s.gatedRollout(time.Hour) + "  paused: true")
	eventually(s.t, "prod to fail on the paused revision", func() error {
		xr := prod.xr()
		if xr.text("spec.crossplane.compositionRevisionRef.name") != s.revision ||
			xr.condition("Synced").text("observedGeneration") != xr.text("metadata.generation") {
			return fmt.Errorf("it has %v", xr.at("status.conditions"))
		}
		return tooLarge()
	})

	for _, canary := range canaries[1:] {
		canary.set("metadata.labels.stage", nil)
	}
	prod.reconcile()
	prod.await("first", "Paused", "Healthy")
	prod.keeps(before, "db")
}
