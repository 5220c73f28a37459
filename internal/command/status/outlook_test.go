package status

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
	"github.com/function-versioned/function-versioned/internal/testutil/simulatedfleet"
)

// weekly has a window that does not open during a test, so the dispatcher never looks at the gate or at a halt.
func weekly(rest string) string {
	return fmt.Sprintf(`logicVersion: v2, rollout: {exclude: {names: [excluded]}, window: {dayOfWeek: sunday, timeOfDay: "02:00", duration: 1h},
		waves: [{name: canary, include: {selector: {matchLabels: {name: canary}}}, skipWindow: true},
			{name: rest, after: {wave: canary, healthyFor: 2h}, %s}]}`, rest)
}

// edit returns the edition that the canary takes.
func edit(f *simulatedfleet.Fleet, fields, size string, wait time.Duration) string {
	f.Edit(fields, size, "db")
	f.Wait(wait)
	name, _, _ := strings.Cut(f.XRs[0].Conditions["RolloutHealthy"].Message, " ")
	return name
}

func textOf(r *Report) string {
	var text strings.Builder
	r.Print(terminal.NewPrinter(&text))
	return text.String()
}

func TestAWaveShowsWhatIsProvenSoakingAndToApprove(t *testing.T) {
	f, fields := newFleet(t), weekly("approved: none")
	first := edit(f, fields, "1", time.Minute)
	proven := edit(f, fields, "2", 3*time.Hour)
	soaking := edit(f, fields, "3", time.Hour)

	want := Outlook{
		Runs: []Running{{first, 3}}, Proven: []string{proven},
		Soaking:  []Soak{{soaking, f.XRs[0].Conditions["RolloutHealthy"].Since.Add(2 * time.Hour)}},
		Approval: &Approval{Edition: proven, Line: "approved: " + proven, Path: "rollout.waves[1]"},
	}
	if diff := cmp.Diff(want, look(t, f).Compositions[0].Waves[1].Outlook); diff != "" {
		t.Error(diff)
	}
	for approved, want := range map[string]string{proven: soaking, soaking: ""} {
		edit(f, weekly("approved: "+approved), "3", time.Minute)
		got := ""
		if approval := look(t, f).Compositions[0].Waves[1].Approval; approval != nil {
			got = approval.Edition
		}
		if got != want {
			t.Errorf("once %s is approved, it offers %q, want %q", approved, got, want)
		}
	}
}

func TestAHaltShowsOutsideTheWindows(t *testing.T) {
	f := newFleet(t)
	bad := edit(f, weekly(""), "bad", time.Minute)
	r := look(t, f)
	want := []*Regression{{
		Kind: simulated.Kind, Namespace: "shop", Name: "canary", Editions: []string{bad}, Since: f.XRs[0].Conditions["RolloutHealthy"].Since,
	}}
	if diff := cmp.Diff(want, r.Compositions[0].Regressed); diff != "" || !r.Compositions[0].Halted || r.XRs[3].Reason != "AwaitingWindow" {
		t.Errorf("%s\n%s", diff, textOf(r))
	}
	if err := r.Check(nil); err == nil || !strings.Contains(err.Error(), "halted: app") {
		t.Errorf("--check gives %v", err)
	}

	edit(f, strings.Replace(weekly(""), "rollout: {", "rollout: {maxUnhealthy: 1, ", 1), "bad", time.Minute)
	if s := look(t, f).Compositions[0]; s.Halted || len(s.Regressed) != 1 {
		t.Errorf("with one regression allowed: %+v", s)
	}
	edit(f, weekly(""), "fixed", time.Minute)
	if s := look(t, f).Compositions[0]; s.Halted || len(s.Regressed) != 0 {
		t.Errorf("after the fix: %+v", s)
	}
}

func TestALabelThatATenantHasSetIsTracedToItsOwner(t *testing.T) {
	f := newFleet(t)
	record := `{"edition":"v2@000000000000","regressedAt":"2027-01-11T12:00:00Z","xr":"XApp/shop/canary","composition":"app","format":2}`
	for name, annotations := range map[string]simulated.Object{"forged": {annotation.Edition: record}, "bare": {}} {
		object, err := structpb.NewStruct(simulated.Object{"apiVersion": "example.org/v1", "kind": "Part", "metadata": simulated.Object{
			"namespace": "tenant", "name": name, "labels": simulated.Object{annotation.Regressed: simulated.Composition}, "annotations": annotations,
			"ownerReferences": []any{simulated.Object{"kind": "Theirs", "name": name, "controller": true}},
		}})
		if err != nil {
			t.Fatal(err)
		}
		f.Others = append(f.Others, object)
	}
	text := textOf(look(t, f))
	if !strings.Contains(text, "is halted: 1 XR regressed") || !strings.Contains(text, "namespace tenant, which belongs to Theirs tenant/forged") {
		t.Error(text)
	}
}
