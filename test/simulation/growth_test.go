package simulation

import (
	"context"
	"fmt"
	"regexp"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A steadyTeam makes an edit at every other minute, which a canary soaks and production takes. Every field is in use that makes
// an XR remember something.
type steadyTeam struct {
	*world

	canary, production *xr
}

func newSteadyTeam(tb testing.TB) steadyTeam {
	tb.Helper()
	w := newWorld(tb, 1)
	w.Races = func() bool { return false }
	w.setUp([]wave{{stage: dev, finishSoak: true}, {stage: prod, after: dev, minXRs: 1, minAge: time.Second}}, mainStep)
	w.release("the first release")
	team := steadyTeam{w, w.add(dev, object{"plan": "small"}), w.add(prod, object{"plan": "small"})}
	team.canary.providerTime, team.production.providerTime = 0, 0
	w.wait(2 * soak)
	return team
}

// editUntil makes edits until there have been so many. Production then waits for the last.
func (s steadyTeam) editUntil(edits int) {
	for s.edits < edits && s.breach == nil {
		s.editStep(&s.next.steps[0], func(*edition) {})
		s.release("an edit")
		s.wait(soak/2 + 10*time.Second)
	}
	if s.breach != nil || s.lagOf(s.production) > 4*soak {
		s.tb.Fatalf("production does not keep up: %+v", s.breach)
	}
}

// stored returns the size of all that the function keeps on an XR and its resources. A counter may gain digits.
func stored(x *xr) (size int) {
	counter := regexp.MustCompile(`"(moves|number)":\d+`)
	for conditionType, c := range x.Conditions {
		size += len(conditionType) + len(c.Reason) + len(counter.ReplaceAllString(c.Message, ""))
	}
	for _, r := range x.Resources {
		for key, value := range wire.Read(r).At("metadata", "annotations").Fields() {
			size += len(key) + len(counter.ReplaceAllString(value.Text(), ""))
		}
	}
	return size
}

func TestNothingGrowsWithTheNumberOfEdits(t *testing.T) {
	team := newSteadyTeam(t)
	// What an XR says depends on where it is in a soak, so this takes the most over a few edits.
	largestUpTo := func(edits int) (sizes [2]int) {
		// The stand-in searches all revisions at each call, which would take most of the time.
		for team.edits < edits-10 {
			team.editUntil(team.edits + 1)
			if old := len(team.releases) - 15; old >= 0 {
				delete(team.Revisions, team.releases[old].revision)
			}
		}
		for _, n := range []int{edits - 3, edits - 2, edits - 1, edits} {
			team.editUntil(n)
			sizes = [2]int{max(sizes[0], stored(team.canary)), max(sizes[1], stored(team.production))}
		}
		return sizes
	}
	early, late := largestUpTo(20), largestUpTo(500)
	if late[0] > early[0] || late[1] > early[1] {
		t.Errorf("the canary and production keep %v bytes after 20 edits, but %v after 500", early, late)
	}
}

// BenchmarkACallAfterManyEdits repeats the last call of an XR that waits at its gate.
func BenchmarkACallAfterManyEdits(b *testing.B) {
	for _, edits := range []int{20, 500} {
		b.Run(fmt.Sprint(edits), func(b *testing.B) {
			team := newSteadyTeam(b)
			team.editUntil(edits)
			function, last := team.Function, new(fnv1.RunFunctionRequest)
			team.Function = dispatch.FunctionFunc(func(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
				last = req
				return function.RunFunction(ctx, req)
			})
			team.must(team.Reconcile(b.Context(), team.production.XR))
			b.ReportAllocs()
			for b.Loop() {
				_, err := function.RunFunction(b.Context(), last)
				team.must(err)
			}
		})
	}
}
