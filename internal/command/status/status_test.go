package status

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
	"github.com/function-versioned/function-versioned/internal/testutil/simulatedfleet"
)

const gated = `logicVersion: v2, rollout: {exclude: {names: [shop/excluded]}, waves: [
	{name: canary, include: {selector: {matchLabels: {name: canary}}}}, {name: rest, after: {wave: canary, healthyFor: 2h}}]}`

func newFleet(t *testing.T) *simulatedfleet.Fleet {
	t.Helper()
	f := simulatedfleet.New(t, time.Date(2027, 1, 11, 12, 0, 0, 0, time.UTC))
	f.Edit(gated, "1", "db")
	for _, name := range []string{"canary", "excluded", "manual", "rest"} {
		f.Add(&simulated.XR{Name: name, Namespace: "shop", Labels: simulated.Object{"name": name}})
	}
	f.XRs[2].Machinery = simulated.Object{"compositionUpdatePolicy": "Manual"}
	f.Wait(time.Hour)
	return f
}

func look(t *testing.T, f *simulatedfleet.Fleet) *Report {
	t.Helper()
	runner := f.Runner()
	r, err := Fleet(t.Context(), runner, runner.Fleet.XRs)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAnXRIsBehindSinceTheFirstEditThatItMissed(t *testing.T) {
	f := newFleet(t)
	// A change of the rollout alone makes a revision, but no edition.
	f.Edit(strings.Replace(gated, "2h", "3h", 1), "1", "db")
	f.Wait(time.Hour)
	first := f.Now
	f.Edit(gated, "2", "db")
	f.Wait(time.Hour)
	f.Edit(gated, "3", "db")
	f.Wait(time.Hour)

	type row struct {
		State  State
		Reason string
		Since  time.Time
	}
	var got []row
	for _, r := range look(t, f).XRs {
		got = append(got, row{r.State, r.ShownReason(), r.BehindSince})
	}
	want := []row{{Moved, "RolledOut", time.Time{}}, {Held, "Excluded", first}, {Held, "Manual", first}, {Waiting, "AwaitingHealth", first}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestARolloutIsFinishedOnceAllWhoTakePartAreHealthy(t *testing.T) {
	f := newFleet(t)
	check := func(when string, want ...string) {
		t.Helper()
		if diff := cmp.Diff(want, look(t, f).Unfinished()); diff != "" {
			t.Errorf("%s: %s", when, diff)
		}
	}
	check("at rest")
	f.Edit(gated, "bad", "db")
	check("before Crossplane has seen the edit", "shop/canary", "shop/rest")
	f.Wait(time.Hour)
	check("while the canary is unhealthy", "shop/canary", "shop/rest")
	f.Edit(gated, "2", "db")
	f.Wait(time.Hour)
	check("while the gate is shut", "shop/rest")
	f.Wait(2 * time.Hour)
	check("in the end")
}

func TestARolloutIsNotFinishedBeforeEveryStepOfTheNewestRevisionHasRun(t *testing.T) {
	f := newFleet(t)
	f.XRs = f.XRs[:1]
	const composesNothing = "logicVersion: v2, recordName: empty, rollout: {}, environment: {patches: [{fromFieldPath: kind, toFieldPath: kind}]}"
	ours := simulated.Step{Name: "compose", Input: f.Input(gated, "1", "db")}
	f.Apply(ours, simulated.Step{Name: "empty", Input: f.Input(composesNothing, "")})
	if got := look(t, f).Unfinished(); len(got) != 1 {
		t.Errorf("before the new step has run: %v", got)
	}
	if f.Wait(time.Hour); len(look(t, f).Unfinished()) != 0 {
		t.Errorf("a step that composes nothing never finishes:\n%s", textOf(look(t, f)))
	}
}

func TestAFleetOfExemptXRsHasNoParticipants(t *testing.T) {
	f := newFleet(t)
	all := look(t, f).HasParticipants()
	if f.XRs = f.XRs[1:3]; !all || look(t, f).HasParticipants() {
		t.Errorf("the whole fleet: %v; only the excluded and the Manual XR: %v", all, look(t, f).HasParticipants())
	}
}

func TestThePauseLabelShowsBeforeAnyXRIsDue(t *testing.T) {
	f := newFleet(t)
	f.SetOnRevision(f.Latest, "true", "metadata", "labels", annotation.Paused)
	if s := look(t, f).Compositions[0]; !s.Paused {
		t.Errorf("got %+v", s)
	}
}

func TestOneBadXRShowsInTheBar(t *testing.T) {
	for _, w := range []Wave{
		{XRs: 1000, Moved: 1000, Healthy: 999, Unhealthy: 1},
		{XRs: 1000, Moved: 2, Healthy: 1, Blocked: 1, Held: 1, Waiting: 996},
		{XRs: 5, Moved: 2, Healthy: 1, Failing: 1, Held: 1, Waiting: 1},
	} {
		if bar := w.bar(); utf8.RuneCountInString(bar) != barWidth || !strings.Contains(bar, "!") {
			t.Errorf("%+v: %s", w, bar)
		}
	}
}
