package control_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/command/control"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
	"github.com/function-versioned/function-versioned/internal/testutil/simulatedfleet"
)

const gated = `logicVersion: v2, rollout: {edits: true, waves: [
	{name: canary, include: {selector: {matchLabels: {stage: dev}}}}, {name: rest, after: {wave: canary, healthyFor: 24h}}]}`

func add(f *simulatedfleet.Fleet, name string) {
	stage, _, _ := strings.Cut(name, "-")
	f.Add(&simulated.XR{Name: name, Namespace: "shop", Labels: simulated.Object{"stage": stage}})
}

func newFleet(t *testing.T, names ...string) *simulatedfleet.Fleet {
	t.Helper()
	f := simulatedfleet.New(t, time.Date(2027, 1, 11, 12, 0, 0, 0, time.UTC))
	f.Edit(gated, "old", "db")
	for _, name := range names {
		add(f, name)
	}
	f.Wait(time.Minute)
	return f
}

func editionOf(x *simulated.XR) string {
	edition, _, _ := strings.Cut(x.Conditions["RolloutHealthy"].Message, " ")
	return edition
}

// abort returns the plan's changes and obstacles, as lines.
func abort(t *testing.T, f *simulatedfleet.Fleet) []string {
	t.Helper()
	rollout, err := control.Find(f.Runner(), simulated.Composition)
	if err != nil {
		t.Fatal(err)
	}
	plan, _, err := rollout.Abort(t.Context(), control.AbortOptions{Kubectl: []string{"kubectl", "--context", "it's"}})
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, c := range plan.Changes {
		lines = append(lines, strings.TrimSpace(string(c.Action)+" "+c.Name+" "+c.Edition))
	}
	for _, o := range plan.Obstacles {
		lines = append(lines, o.Name+": "+o.Fix)
	}
	return lines
}

const annotate = `kubectl --context 'it'\''s' annotate --overwrite xapp.example.org `

func TestAbortPinsOnlyWhatItMay(t *testing.T) {
	f := newFleet(t, "dev-moved", "dev-pinned", "prod-waiting", "prod-pinned")
	good := editionOf(f.XRs[0])
	f.Edit(gated, "bad", "db")
	add(f, "prod-new")
	f.Wait(time.Minute)
	bad := editionOf(f.XRs[0])
	f.XRs[1].Annotations, f.XRs[1].Wakes = simulated.Object{annotation.Pin: bad}, f.Now
	f.XRs[3].Annotations, f.XRs[3].Wakes = simulated.Object{annotation.Pin: good}, f.Now
	f.Wait(time.Minute)

	want := []string{
		"Pause " + f.Latest,
		"Pin dev-moved " + good,
		"dev-pinned: " + annotate + "dev-pinned -n shop " + annotation.Pin + "=" + good,
		"prod-new: Revert the edit in the Composition, and then resume.",
	}
	if diff := cmp.Diff(want, abort(t, f)); diff != "" {
		t.Error(diff)
	}
}

func TestTheNamedAnnotationFreesABlockedXR(t *testing.T) {
	f := newFleet(t, "dev-a")
	x := f.XRs[0]
	good := editionOf(x)
	f.Edit(gated, "bad", "db", "replica", "cache")
	x.Annotations = simulated.Object{annotation.AllowDeletions: "cache"}
	f.Wait(time.Minute)

	want := []string{
		"Pause " + f.Latest, "Pin dev-a " + good,
		"dev-a: " + annotate + "dev-a -n shop " + annotation.AllowDeletions + "=cache,replica",
	}
	if diff := cmp.Diff(want, abort(t, f)); diff != "" {
		t.Fatal(diff)
	}
	x.Annotations, x.Wakes = simulated.Object{annotation.Pin: good, annotation.AllowDeletions: "cache,replica"}, f.Now
	f.Wait(time.Minute)
	if size := wire.Read(x.Resources["db"]).At("spec", "size").Text(); size != "old" || len(x.Resources) != 1 {
		t.Errorf("it has the size %q and %d resources", size, len(x.Resources))
	}
}

func TestAbortCannotGoBackToALostRevision(t *testing.T) {
	f := newFleet(t, "dev-a")
	good, lost := editionOf(f.XRs[0]), f.Latest
	f.Edit(gated, "bad", "db")
	f.Wait(time.Minute)
	delete(f.Revisions, lost)

	want := []string{"Pause " + f.Latest, "Pin dev-a " + good, "dev-a: Revert the edit in the Composition, and then resume."}
	if diff := cmp.Diff(want, abort(t, f)); diff != "" {
		t.Error(diff)
	}
}
