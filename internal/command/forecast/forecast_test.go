package forecast_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/command/forecast"
	"github.com/function-versioned/function-versioned/internal/command/status"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
	"github.com/function-versioned/function-versioned/internal/testutil/simulatedfleet"
)

// A scenario is a random rollout, part of the way through. Its windows are hourly, since each simulated hour costs reconciles.
type scenario struct {
	*simulatedfleet.Fleet
	random  *rand.Rand
	rollout string
}

func (s *scenario) oneOf(choices ...string) string { return choices[s.random.IntN(len(choices))] }

func newScenario(t *testing.T, seed uint64) *scenario {
	t.Helper()
	s := &scenario{Fleet: simulatedfleet.New(t, time.Date(2027, 1, 11, 12, 0, 0, 0, time.UTC)), random: rand.New(rand.NewPCG(seed, 0))}
	hasEdits := seed%4 != 0
	s.rollout = s.newRollout(hasEdits)
	if hasEdits {
		s.Edit("logicVersion: v1, rollout: {edits: true}", "old", "db")
	} else {
		s.Edit("logicVersion: v1", "old", "db")
	}
	for i := range 10 {
		s.Add(&simulated.XR{
			Name: fmt.Sprint("xr-", i), Namespace: "shop", HasClaim: seed%2 == 1,
			Labels: simulated.Object{"stage": []string{"dev", "test", "prod"}[i%3]},
			Spec:   simulated.Object{"maintenance": simulated.Object{"cron": fmt.Sprintf("%d * * * *", s.random.IntN(60))}},
		})
	}
	s.Wait(time.Minute)
	switch seed % 7 {
	case 0:
		s.XRs[s.random.IntN(10)].Machinery = simulated.Object{"compositionUpdatePolicy": "Manual"}
	case 1:
		s.XRs[s.random.IntN(10)].Annotations = simulated.Object{annotation.Pin: "v1"}
	case 2:
		// This canary fails on the edit. The forecast can know that only once it has taken it.
		s.Rejects = func(r wire.Value) bool {
			return r.At("metadata", "name").Text() == "xr-0-db" && r.At("spec", "size").Text() == "new"
		}
		s.rollout = strings.Replace(s.rollout, "name: dev,", "name: dev, skipWindow: true,", 1)
	}
	s.Edit(s.rollout, "new", "db")
	s.Wait(time.Minute + time.Duration(s.random.IntN(3)*s.random.IntN(40))*time.Minute)
	if seed%9 == 7 {
		s.SetOnRevision(s.Latest, "true", "metadata", "labels", annotation.Paused)
	}
	return s
}

func (s *scenario) newRollout(hasEdits bool) string {
	after := func(wave string) string {
		if !hasEdits {
			return ""
		}
		return fmt.Sprintf("after: {wave: %s, healthyFor: %s, maxUnhealthy: %s},", wave, s.oneOf("0s", "7m", "33m"), s.oneOf("0", "0", "1"))
	}
	timing := func() string {
		return s.oneOf("", "spread: 8m", "skipWindow: true", "skipWindow: true, spread: 20m", "minAge: 100m")
	}
	return fmt.Sprintf(`logicVersion: v2, rollout: {edits: %t, from: v1, exclude: {names: [%s]},
		window: {fromFieldPaths: [spec.maintenance], duration: 10m},
		waves: [{name: dev, include: {selector: {matchLabels: {stage: dev}}}},
			{name: test, include: {selector: {matchLabels: {stage: test}}}, %s %s}, {name: prod, %s %s}]}`,
		hasEdits, s.oneOf("shop/none", "shop/xr-2", "shop/xr-3"), after("dev"), timing(), after("test"), timing())
}

func isNew(resource *structpb.Struct) bool { return wire.Read(resource).At("spec", "size").Is("new") }

// play lets the rollout end, and returns when each XR first got an answer of v2.
func (s *scenario) play() map[string]time.Time {
	moves := map[string]time.Time{}
	s.Observe = func(x *simulated.XR, rsp *fnv1.RunFunctionResponse) {
		if isNew(rsp.GetDesired().GetResources()["db"].GetResource()) && !isNew(x.Resources["db"]) {
			moves[x.Name] = s.Now
		}
	}
	s.Wait(6 * time.Hour)
	return moves
}

var seeds = flag.Uint64("seeds", 8, "how many random rollouts to forecast")

func TestTheForecastAgreesWithTheSimulation(t *testing.T) {
	// In the simulation a provider takes seconds, and an XR behind a shut gate looks at it only now and then.
	const slack = 2 * time.Minute
	seen := map[string]int{}
	var latest time.Duration
	for seed := range *seeds {
		s := newScenario(t, seed)
		runner := s.Runner()
		now, err := status.Fleet(t.Context(), runner, runner.Fleet.XRs)
		if err != nil {
			t.Fatal(err)
		}
		report, err := forecast.Fleet(t.Context(), runner, now, nil, func(*fleet.XR) bool { return true })
		if err != nil {
			t.Fatal(err)
		}
		moves := s.play()
		for i, row := range report.XRs {
			seen[string(row.Outcome)+row.Reason]++
			movedAt, moved := moves[row.Name]
			isOnTarget := isNew(s.XRs[i].Resources["db"])
			late := movedAt.Sub(row.MovesAt)
			if isOnTarget == (row.Outcome == forecast.Never) || moved != (row.Outcome == forecast.WillMove) || late < 0 || late > slack {
				t.Errorf("seed %d: the forecast is %+v, but the XR moved at %v\n%s", seed, row, movedAt, s.rollout)
			}
			latest = max(latest, late)
		}
	}
	t.Logf("outcomes: %v; the latest move was %v after its forecast", seen, latest)
	for _, outcome := range []string{"Moved", "WillMove", "NeverExcluded", "NeverPaused", "NeverAwaitingHealth"} {
		if seen[outcome] == 0 {
			t.Errorf("no XR had the outcome %s", outcome)
		}
	}
}
