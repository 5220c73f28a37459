package history

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
	"github.com/function-versioned/function-versioned/internal/testutil/simulatedfleet"
)

func TestAWeekOfEdits(t *testing.T) {
	start := time.Date(2027, 1, 11, 12, 0, 0, 0, time.UTC)
	f := simulatedfleet.New(t, start)
	edit := func(more, size string, wait time.Duration) string {
		f.Edit(`logicVersion: v2, rollout: {window: {dayOfWeek: sunday, timeOfDay: "02:00", duration: 1h}, waves: [
			{name: dev, include: {selector: {matchLabels: {stage: dev}}}, skipWindow: true}, {name: prod, after: {wave: dev, healthyFor: 2h}}], `+
			more+"}", size, "db")
		if len(f.XRs) == 0 {
			f.Add(&simulated.XR{Name: "dev", Namespace: "shop", Labels: simulated.Object{"stage": "dev"}})
			f.Add(&simulated.XR{Name: "prod", Namespace: "shop"})
		}
		f.Wait(wait)
		name, _, _ := strings.Cut(f.XRs[0].Conditions["RolloutHealthy"].Message, " ")
		return name
	}
	edit("", "first", time.Hour)
	f.Edit("logicVersion: v2", "skipped", "db")
	edit("", "proven", 3*time.Hour)
	bad := edit("", "bad", time.Hour)
	edit("", "fix", time.Hour/2)
	edit("withdrawn: ["+bad+"]", "fix", time.Hour/2)

	runner := f.Runner()
	editions, err := Editions(t.Context(), runner, simulated.Composition)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range editions.Steps[0].Editions {
		got = append(got, fmt.Sprintf("%s, %d XRs: %s", e.Came.Sub(start), e.XRs, e.outcome()))
	}
	want := []string{
		"5h0m0s, 1 XRs: target, soaking for prod",
		"4h0m0s, 0 XRs: withdrawn, an XR left it Unhealthy",
		"1h0m0s, 0 XRs: proven for prod",
		"1h0m0s, 0 XRs: no XR remembers it",
		"0s, 1 XRs: superseded",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	moves, err := Moves(t.Context(), runner, runner.Fleet.XRs[:1])
	if err != nil {
		t.Fatal(err)
	}
	got = nil
	for i, m := range moves.XRs[0].Moves {
		got = append(got, fmt.Sprintf("%s, %d minutes: %s", m.At.Sub(start).Round(time.Minute), (m.HealthySeconds+30)/60, m.outcome(i == 0)))
	}
	want = []string{
		"5h0m0s, 60 minutes: runs it, Healthy",
		"4h0m0s, 0 minutes: left it Unhealthy",
		"1h0m0s, 180 minutes: was Healthy",
		"0s, 60 minutes: created on it, was Healthy",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
