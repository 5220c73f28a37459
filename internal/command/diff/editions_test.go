package diff

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
	"github.com/function-versioned/function-versioned/internal/testutil/simulatedfleet"
)

// weekly has a window that does not open during a test.
func weekly(rest string) string {
	return fmt.Sprintf(`logicVersion: v2, rollout: {window: {dayOfWeek: sunday, timeOfDay: "02:00", duration: 1h}, waves: [
		{name: dev, include: {selector: {matchLabels: {stage: dev}}}, skipWindow: true}, {name: prod, after: {wave: dev, healthyFor: 1h}, %s}]}`, rest)
}

func TestAProvenEditionComesBeforeTheEdit(t *testing.T) {
	f := simulatedfleet.New(t, time.Date(2027, 1, 11, 12, 0, 0, 0, time.UTC))
	f.Edit(weekly(""), "1", "db")
	for _, name := range []string{"dev", "prod"} {
		f.Add(&simulated.XR{Name: name, Namespace: "shop", Labels: simulated.Object{"stage": name}})
	}
	f.Wait(time.Minute)
	f.Edit(weekly(""), "2", "db", "replica")
	first := func(fields string) (names []string) {
		t.Helper()
		runner := f.Runner()
		edit, err := runner.Fleet.Edit(f.Proposal(fields, "3", "db", "replica"), f.Now)
		if err != nil {
			t.Fatal(err)
		}
		report, err := Fleet(t.Context(), runner, runner.Fleet.XRs, Proposal{Edit: edit})
		// The replica is new to production only, but the canary has had it already.
		if err != nil || len(report.Warnings) > 0 {
			t.Fatal(err, report.Warnings)
		}
		for _, group := range report.Editions[0].First {
			names = append(names, fmt.Sprint(group.Edition, group.XRs))
		}
		return names
	}

	f.Wait(time.Minute)
	soaking := first(weekly(""))
	f.Wait(2 * time.Hour)
	proven := f.XRs[0].Conditions["RolloutHealthy"].Message[:len("v2@3fa9c1d2e4b5")]
	got := [][]string{soaking, first(weekly("")), first(weekly("approved: none")), first(weekly("approved: " + proven))}
	if diff := cmp.Diff([][]string{nil, {proven + "[shop/prod]"}, nil, {proven + "[shop/prod]"}}, got); diff != "" {
		t.Error(diff)
	}
}
