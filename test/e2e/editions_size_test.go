//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

var fleetSize = flag.Int("fleet", 0, "run TestEditionsAtSize with this many XRs, and with Crossplane's circuit breaker at its default")

// TestEditionsAtSize measures a rollout. Run it with hack/check.sh size.
func TestEditionsAtSize(t *testing.T) {
	if *fleetSize == 0 {
		t.Skip("It needs -fleet.")
	}
	c := startCluster(t)
	t.Run("OneEdit", func(t *testing.T) { oneEditReachesAFleet(newScenario(t, c, namespaced)) })
	t.Run("HugeCanaries", func(t *testing.T) { hugeCanariesFailThoseWhoWatchThem(newScenario(t, c, namespaced)) })
}

func oneEditReachesAFleet(s *scenario) {
	const canaries, soak = 5, time.Minute
	metrics := newAddress()
	s.installOurs("--metrics-address", metrics)
	s.publish(s.builtInInput("first") + s.gatedRollout(soak))
	for i := range *fleetSize {
		a := &app{scenario: s, appName: fmt.Sprint("app-", i)}
		stage := map[bool]string{true: "dev", false: "prod"}[i < canaries]
		s.apply(s.t, a.with(map[string]any{
			"metadata.labels": map[string]any{"scenario": s.name, "app": a.appName, "stage": stage},
			"spec.size":       20, "spec.crossplane.compositionRef.name": s.name,
		}))
	}
	first := s.awaitFleet("")
	// Let the circuit breakers refill, as they would have in a cluster at rest.
	time.Sleep(30 * time.Second)

	calls := func() float64 { return sumOf(s.t, metrics, "function_versioned_calls_total") }
	reconciles := func() float64 { return sumOf(s.t, metrics, "function_versioned_rollout_calls_total") }
	opens := func() float64 { return sumOf(s.t, s.coreMetrics, "circuit_breaker_opens_total") }
	started, callsBefore, reconcilesBefore, opensBefore := time.Now(), calls(), reconciles(), opens()
	s.publish(s.builtInInput("second") + s.gatedRollout(soak))
	s.awaitFleet(first)
	s.t.Logf("%d XRs with %d canaries and a soak of %v: %v, %.0f calls in %.0f reconciles, and %.0f circuit breakers opened (%.0f events seen)",
		*fleetSize, canaries, soak, time.Since(started).Round(time.Second), calls()-callsBefore, reconciles()-reconcilesBefore,
		opens()-opensBefore, sumOf(s.t, s.coreMetrics, "circuit_breaker_events_total"))
	if opens() > opensBefore {
		s.t.Error("one edit must open no circuit breaker")
	}
}

// awaitFleet waits until every XR is healthy on one edition other than the given one, and returns that condition's message.
func (s *scenario) awaitFleet(old string) (message string) {
	for deadline := time.Now().Add(15 * time.Minute); time.Now().Before(deadline); time.Sleep(3 * time.Second) {
		xrs, _ := s.list(s.t, testAPI, s.composite, "scenario="+s.name)
		done := 0
		for _, xr := range xrs {
			if text := xr.condition("RolloutHealthy").text("message"); xr.is("RolloutHealthy") == nil && text != old {
				done, message = done+1, text
			}
		}
		if done == *fleetSize {
			return message
		}
	}
	s.t.Fatal("gave up waiting for the fleet to be healthy")
	return ""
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
	s.installOurs()
	s.publish(s.builtInInput("first") + s.gatedRollout(time.Hour))
	prod := s.create("prod")
	var canaries []*app
	for i := range 5 {
		canaries = append(canaries, s.create(fmt.Sprint("canary-", i)))
		canaries[i].set("metadata.labels.stage", "dev")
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
