package forecast_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/command/forecast"
	"github.com/function-versioned/function-versioned/internal/command/status"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
	"github.com/function-versioned/function-versioned/internal/testutil/simulatedfleet"
)

// busy is a rollout whose canaries have no window. The others' windows are 10 minutes long, once an hour.
func busy(top, canary, rest, window string) string {
	return fmt.Sprintf(`logicVersion: v2, rollout: {%s window: {fromFieldPaths: [spec.maintenance], duration: 10m, %s}, waves: [
		{name: dev, include: {selector: {matchLabels: {stage: dev}}}, skipWindow: true, %s},
		{name: prod, after: {wave: dev, healthyFor: 25m}, %s}]}`, top, window, canary, rest)
}

// newBusyFleet starts at noon. The windows of prod-0, prod-1 and prod-2 open at 5, 25 and 45 minutes past the hour.
func newBusyFleet(t *testing.T) *simulatedfleet.Fleet {
	t.Helper()
	f := simulatedfleet.New(t, time.Date(2027, 1, 11, 11, 0, 0, 0, time.UTC))
	f.Edit(busy("", "", "", ""), "0", "db")
	for i, name := range []string{"dev-0", "dev-1", "prod-0", "prod-1", "prod-2"} {
		f.Add(&simulated.XR{
			Name: name, Namespace: "shop", Labels: simulated.Object{"stage": name[:len(name)-2]},
			Spec: simulated.Object{"maintenance": simulated.Object{"cron": fmt.Sprintf("%d * * * *", (i+1)%3*20+5)}},
		})
	}
	f.Wait(time.Hour)
	return f
}

func editionOn(resource wire.Value) string {
	return string(record.Decode(resource.Annotation(annotation.Edition)).Name)
}

// checkRehearsal rehearses an edit, and then makes it. Every move must come as it was foretold. It returns what became of each XR.
func checkRehearsal(t *testing.T, f *simulatedfleet.Fleet, fields, size string) string {
	t.Helper()
	runner := f.Runner()
	edit, err := runner.Fleet.Edit(f.Proposal(fields, size, "db"), f.Now)
	if err != nil {
		t.Fatal(err)
	}
	rehearsal, err := forecast.Rehearse(t.Context(), runner, edit)
	if err != nil {
		t.Fatal(err)
	}
	now, err := status.Fleet(t.Context(), runner, rehearsal.XRs)
	if err != nil {
		t.Fatal(err)
	}
	report, err := forecast.Fleet(t.Context(), runner, now, rehearsal, func(*fleet.XR) bool { return true })
	if err != nil {
		t.Fatal(err)
	}

	moves := map[string][]status.Move{}
	f.Observe = func(x *simulated.XR, rsp *fnv1.RunFunctionResponse) {
		if next := editionOn(wire.Read(rsp.GetDesired().GetResources()["db"].GetResource())); next != editionOn(wire.Read(x.Resources["db"])) {
			moves[x.Name] = append(moves[x.Name], status.Move{Edition: next, At: f.Now})
		}
	}
	f.Edit(fields, size, "db")
	f.Wait(3 * time.Hour)
	var outcomes []string
	for _, row := range report.XRs {
		// A provider takes seconds, and an XR looks at its gate once a minute.
		if !slices.EqualFunc(row.Moves, moves[row.Name], func(foretold, made status.Move) bool {
			return foretold.Edition == made.Edition && !made.At.Before(foretold.At) && made.At.Sub(foretold.At) <= 2*time.Minute
		}) {
			t.Errorf("%s: the forecast is %v (%s), but it made the moves %v\n%s", row.Name, row.Moves, row.Message, moves[row.Name], fields)
		}
		outcomes = append(outcomes, fmt.Sprint(len(row.Moves), row.Reason))
	}
	return strings.Join(outcomes, " ")
}

func TestARehearsalForetellsEveryMove(t *testing.T) {
	plain, soaks := busy("", "", "", ""), busy("", "finishSoak: true", "", "")
	edit := func(f *simulatedfleet.Fleet, fields, size string, minutes int) string {
		f.Edit(fields, size, "db")
		f.Wait(time.Duration(minutes) * time.Minute)
		return editionOn(wire.Read(f.XRs[0].Resources["db"]))
	}
	hurtProd1 := func(f *simulatedfleet.Fleet, fields string) {
		f.Rejects = func(r wire.Value) bool {
			return r.At("metadata", "name").Is("prod-1-db") && r.At("spec", "size").Is("1")
		}
		edit(f, fields, "1", 30)
	}
	for name, c := range map[string]struct {
		// before plays the past, and returns the edit to rehearse.
		before func(*simulatedfleet.Fleet) (fields, size string)
		want   string // How many moves each XR makes, and why it then stays behind.
	}{
		"AProvenEditionComesFirst": {func(f *simulatedfleet.Fleet) (string, string) {
			edit(f, plain, "1", 48)
			return plain, "2"
		}, "1 1 2 1 1"},
		"CanariesFinishTheirSoak": {func(f *simulatedfleet.Fleet) (string, string) {
			edit(f, soaks, "1", 3)
			return soaks, "2"
		}, "1 1 1 2 2"},
		"OnlyTheApprovedEditionIsTaken": {func(f *simulatedfleet.Fleet) (string, string) {
			approved := edit(f, busy("", "", "approved: none", ""), "1", 30)
			return busy("", "", "approved: "+approved, ""), "2"
		}, "1 1 1AwaitingApproval 1AwaitingApproval 1AwaitingApproval"},
		"AFreezePutsMovesOff": {func(*simulatedfleet.Fleet) (string, string) {
			return busy("", "", "", `except: [{from: "2027-01-11T12:00:00Z", until: "2027-01-11T13:30:00Z"}]`), "1"
		}, "1 1 1 1 1"},
		"MinAgeStartsAgainForARevisionThatIsReused": {func(f *simulatedfleet.Fleet) (string, string) {
			aged := busy("", "", "minAge: 62m", "")
			// No XR sees this revision before the next one comes.
			f.Edit(aged, "1", "db")
			edit(f, aged, "0", 70)
			return aged, "1"
		}, "1 1 1 1 1"},
		"AHaltLasts": {func(f *simulatedfleet.Fleet) (string, string) {
			hurtProd1(f, plain)
			return plain, "1"
		}, "0 0 0Halted 0 0Halted"},
		"AFixEndsAHalt": {func(f *simulatedfleet.Fleet) (string, string) {
			hurtProd1(f, plain)
			return plain, "fixed"
		}, "1 1 1 1 1"},
		"ARegressedXRRollsBack": {func(f *simulatedfleet.Fleet) (string, string) {
			hurtProd1(f, plain)
			return busy("rollBackAfter: 20m,", "", "", ""), "1"
		}, "0 0 0Halted 1RolledBack 0Halted"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newBusyFleet(t)
			fields, size := c.before(f)
			if got := checkRehearsal(t, f, fields, size); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestARehearsalHoldsAfterEditsAtAnyRate(t *testing.T) {
	for seed := range uint64(6) {
		f, random := newBusyFleet(t), rand.New(rand.NewPCG(seed, 0))
		fields := busy("", fmt.Sprint("finishSoak: ", seed%3 != 0), []string{"", "spread: 4m"}[seed%2], "")
		for size := range 3 {
			// A pin puts one canary out of step.
			if f.XRs[1].Annotations = nil; random.IntN(3) == 0 {
				f.XRs[1].Annotations = simulated.Object{annotation.Pin: "v2"}
			}
			f.Edit(fields, fmt.Sprint(size+1), "db")
			f.Wait(time.Duration(1+random.IntN(12)*3) * time.Minute)
		}
		f.XRs[1].Annotations, f.XRs[1].Wakes = nil, f.Now
		f.Wait(time.Minute)
		checkRehearsal(t, f, fields, "last")
	}
}

func TestStatusKnowsEachWavesNextMove(t *testing.T) {
	f, fields := newBusyFleet(t), busy("", "finishSoak: true", "", "")
	f.Edit(fields, "1", "db")
	f.Wait(10 * time.Minute)
	soaking := editionOn(wire.Read(f.XRs[0].Resources["db"]))
	f.Edit(fields, "2", "db")
	f.Wait(time.Minute)
	runner := f.Runner()
	now, err := status.Fleet(t.Context(), runner, runner.Fleet.XRs)
	if err == nil {
		err = forecast.AddNextMoves(t.Context(), runner, now)
	}
	if err != nil {
		t.Fatal(err)
	}
	s, soakEnds := now.Compositions[0], f.XRs[0].Conditions["RolloutHealthy"].Since.Add(25*time.Minute)
	for i, want := range []status.Move{{Edition: s.Edition, At: soakEnds, XR: "shop/dev-1"}, {Edition: soaking, At: soakEnds, XR: "shop/prod-1"}} {
		if got := s.Waves[i].Next; got == nil || got.Edition != want.Edition || !got.At.Equal(want.At) || i > 0 && got.XR != want.XR {
			t.Errorf("wave %s: got %v, want %v", s.Waves[i].Name, got, want)
		}
	}
}
