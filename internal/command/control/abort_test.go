package control_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/types/known/structpb"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/command/control"
	"github.com/function-versioned/function-versioned/internal/command/status"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
	"github.com/function-versioned/function-versioned/internal/testutil/simulatedfleet"
)

const gated = `logicVersion: v2, rollout: {waves: [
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

func plan(t *testing.T, f *simulatedfleet.Fleet, options control.AbortOptions) (*control.Plan, error) {
	t.Helper()
	rollout, err := control.Find(f.Runner(), simulated.Composition)
	if err != nil {
		t.Fatal(err)
	}
	options.Kubectl = []string{"kubectl", "--context", "it's"}
	return rollout.Abort(t.Context(), options)
}

// abort returns the plan's changes and obstacles, as lines.
func abort(t *testing.T, f *simulatedfleet.Fleet, options control.AbortOptions) []string {
	t.Helper()
	plan, err := plan(t, f, options)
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
	if err := plan.Check(); err != nil {
		lines = append(lines, err.Error())
	}
	return lines
}

func pin(f *simulatedfleet.Fleet, x *simulated.XR, to string) {
	x.Annotations, x.Wakes = simulated.Object{annotation.Pin: to}, f.Now
}

func sizeOf(x *simulated.XR, key string) string {
	return wire.Read(x.Resources[key]).At("spec", "size").Text()
}

func check(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
}

const annotate = `kubectl --context 'it'\''s' annotate --overwrite xapp.example.org `

const chooseOrRevert = "Choose an edition with --to, or revert the edit in the Composition and then resume."

func TestAbortPinsOnlyWhatItMay(t *testing.T) {
	f := newFleet(t, "dev-moved", "dev-pinned", "prod-waiting", "prod-pinned")
	good := editionOf(f.XRs[0])
	f.Edit(gated, "bad", "db")
	add(f, "dev-new")
	f.Wait(time.Minute)
	pin(f, f.XRs[1], editionOf(f.XRs[0]))
	pin(f, f.XRs[3], good)
	f.Wait(time.Minute)

	check(t, abort(t, f, control.AbortOptions{}),
		"Pause "+f.Latest, "SetStart "+f.Latest+" "+good, "Pin dev-moved "+good,
		"dev-new: "+chooseOrRevert,
		"dev-pinned: "+annotate+"dev-pinned -n shop "+annotation.Pin+"="+good,
		"2 Unhealthy XRs will not go back")
}

func TestAHealthyXRThatCannotGoBackIsNoFailure(t *testing.T) {
	f := newFleet(t, "prod-a")
	good := editionOf(f.XRs[0])
	f.Edit(gated, "new", "db")
	add(f, "dev-new")
	f.Wait(time.Minute)

	check(t, abort(t, f, control.AbortOptions{}), "Pause "+f.Latest, "SetStart "+f.Latest+" "+good, "dev-new: "+chooseOrRevert)
}

func TestAnXRThatWasIllBeforeIsNamedAndLeftAlone(t *testing.T) {
	f := newFleet(t, "dev-a", "prod-ill")
	f.Rejects = func(r wire.Value) bool { return r.At("metadata", "name").Is("prod-ill-db") }
	f.XRs[1].Wakes = f.Now
	f.Wait(time.Minute)
	good := editionOf(f.XRs[0])
	f.Edit(gated, "new", "db")
	f.Wait(time.Minute)

	check(t, abort(t, f, control.AbortOptions{}), "Pause "+f.Latest, "SetStart "+f.Latest+" "+good, "Pin dev-a "+good,
		"prod-ill: Run status to see what is wrong with it.", "1 Unhealthy XR will not go back")
}

func TestAbortFindsABadEditionUnderANewerOne(t *testing.T) {
	f := newFleet(t, "dev-a", "prod-hurt", "prod-late", "prod-spared")
	f.Rejects = func(r wire.Value) bool {
		return r.At("metadata", "name").Is("prod-hurt-db") && !r.At("spec", "size").Is("old")
	}
	good := editionOf(f.XRs[0])
	// The harm shows only in production, and prod-late has not had its turn.
	f.Edit("logicVersion: v2, rollout: {maxUnhealthy: 5, exclude: {names: [prod-late]}}", "risky", "db")
	f.Wait(time.Minute)
	f.Edit(gated, "newer", "db")
	f.Wait(time.Minute)
	if got := sizeOf(f.XRs[0], "db") + " " + sizeOf(f.XRs[3], "db"); got != "newer risky" {
		t.Fatalf("the canary and prod-spared run %s", got)
	}

	// The canary was Healthy on the bad edition, but goes past it.
	check(t, abort(t, f, control.AbortOptions{}),
		"Pause "+f.Latest, "SetStart "+f.Latest+" "+good, "Pin dev-a "+good, "Pin prod-hurt "+good, "Pin prod-spared "+good)
}

func TestAnXRThatHasGoneBackGoesNoFurther(t *testing.T) {
	f := newFleet(t, "dev-a")
	f.Edit(gated, "good", "db")
	f.Wait(time.Minute)
	good := editionOf(f.XRs[0])
	f.Edit(gated, "bad", "db")
	f.Wait(time.Minute)
	pin(f, f.XRs[0], good)
	f.Wait(time.Minute)

	check(t, abort(t, f, control.AbortOptions{}), "Pause "+f.Latest, "SetStart "+f.Latest+" "+good)
}

func TestHarmFromGoingBackDoesNotSpread(t *testing.T) {
	f := newFleet(t, "dev-a", "prod-a")
	f.Edit("logicVersion: v2, rollout: {}", "good", "db")
	f.Wait(time.Minute)
	good := editionOf(f.XRs[0])
	f.Edit(gated, "upgraded", "db")
	f.Wait(time.Minute)
	f.Rejects = func(r wire.Value) bool {
		return r.At("metadata", "name").Is("dev-a-db") && r.At("spec", "size").Is("good")
	}
	pin(f, f.XRs[0], good)
	f.Wait(time.Minute)

	check(t, abort(t, f, control.AbortOptions{}), "Pause "+f.Latest, "SetStart "+f.Latest+" "+good,
		"dev-a: Run status to see what is wrong with it.", "1 Unhealthy XR will not go back")
}

func TestToAlsoHelpsAnXRThatNeverRanTheEdition(t *testing.T) {
	f := newFleet(t, "dev-a")
	oldest, revision := editionOf(f.XRs[0]), f.Latest
	f.Edit(gated, "good", "db")
	f.Wait(time.Minute)
	f.Edit(gated, "bad", "db")
	add(f, "dev-new")
	f.Wait(time.Minute)

	check(t, abort(t, f, control.AbortOptions{To: edition.Name(oldest)}),
		"Pause "+f.Latest, "SetStart "+f.Latest+" "+oldest, "Pin dev-a "+oldest, "Pin dev-new "+revision)
	for to, want := range map[string]string{editionOf(f.XRs[0]): "names the target", oldest[:len(oldest)-1]: "the nearest known one is"} {
		if _, err := plan(t, f, control.AbortOptions{To: edition.Name(to)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("--to %s: got %v, want an error with %q", to, err, want)
		}
	}
	pin(f, f.XRs[1], revision)
	if f.Wait(time.Minute); sizeOf(f.XRs[1], "db") != "old" {
		t.Errorf("the pin leaves it with the size %q", sizeOf(f.XRs[1], "db"))
	}
}

func TestOnlyTheStepsOfTheLastEditGoBack(t *testing.T) {
	f := simulatedfleet.New(t, time.Date(2027, 1, 11, 12, 0, 0, 0, time.UTC))
	edit := func(db, net string) {
		f.Apply(simulated.Step{Name: "db", Input: f.Input("logicVersion: v2, recordName: db, rollout: {}", db, "db")},
			simulated.Step{Name: "net", Input: f.Input("logicVersion: v2, recordName: net, rollout: {}", net, "net")})
		f.Wait(time.Minute)
	}
	edit("1", "1")
	add(f, "a")
	f.Wait(time.Minute)
	x := f.XRs[0]
	afterAbort := func(options control.AbortOptions) string {
		t.Helper()
		p, err := plan(t, f, options)
		if err != nil || len(p.Obstacles) > 0 {
			t.Fatal(p, err)
		}
		pin(f, x, p.Changes[len(p.Changes)-1].Edition)
		f.Wait(time.Minute)
		sizes := sizeOf(x, "db") + " " + sizeOf(x, "net")
		x.Annotations, x.Wakes = nil, f.Now
		f.Wait(time.Minute)
		return sizes
	}
	edit("2", "2")
	both, one := afterAbort(control.AbortOptions{}), afterAbort(control.AbortOptions{Step: "net"})
	edit("3", "2")
	check(t, []string{both, one, afterAbort(control.AbortOptions{})}, "1 1", "2 1", "2 2")
}

func TestTheNamedAnnotationFreesABlockedXR(t *testing.T) {
	f := newFleet(t, "dev-a")
	x := f.XRs[0]
	good := editionOf(x)
	f.Edit(gated, "bad", "db", "replica", "cache")
	x.Annotations = simulated.Object{annotation.AllowDeletions: "cache"}
	f.Wait(time.Minute)

	check(t, abort(t, f, control.AbortOptions{}), "Pause "+f.Latest, "SetStart "+f.Latest+" "+good, "Pin dev-a "+good,
		"dev-a: "+annotate+"dev-a -n shop "+annotation.AllowDeletions+"=cache,replica", "1 Unhealthy XR will not go back")
	x.Annotations, x.Wakes = simulated.Object{annotation.Pin: good, annotation.AllowDeletions: "cache,replica"}, f.Now
	if f.Wait(time.Minute); sizeOf(x, "db") != "old" || len(x.Resources) != 1 {
		t.Errorf("it has the size %q and %d resources", sizeOf(x, "db"), len(x.Resources))
	}
}

func TestAbortCannotGoBackToALostRevision(t *testing.T) {
	f := newFleet(t, "dev-a")
	good, lost := editionOf(f.XRs[0]), f.Latest
	f.Edit(gated, "bad", "db")
	f.Wait(time.Minute)
	delete(f.Revisions, lost)

	check(t, abort(t, f, control.AbortOptions{}), "Pause "+f.Latest, "Pin dev-a "+good,
		"dev-a: Revert the edit in the Composition, and then resume.", "1 Unhealthy XR will not go back")
}

func TestNoOutputShowsALoopsSecretKey(t *testing.T) {
	f := newFleet(t, "dev-a")
	f.XRs[0].Spec = simulated.Object{"tokens": []any{"hunter2canary"}}
	input := f.Input(gated, "old", "db").AsMap()
	var added []any
	if err := yaml.Unmarshal([]byte(`[
		{name: vault, base: {apiVersion: v1, kind: Secret}, patches: [{fromFieldPath: "spec.tokens[0]", toFieldPath: stringData.token}]},
		{name: grant, forEach: {fromFieldPath: spec.tokens}, base: {apiVersion: example.org/v1, kind: Part, spec: {size: bad}}}]`), &added); err != nil {
		t.Fatal(err)
	}
	input["resources"] = append(input["resources"].([]any), added...)
	packed, err := structpb.NewStruct(input)
	if err != nil {
		t.Fatal(err)
	}
	f.Apply(simulated.Step{Name: "compose", Input: packed})
	if f.Wait(time.Minute); f.XRs[0].Resources["grant-hunter2canary"] == nil {
		t.Fatal("the loop has composed nothing")
	}

	runner := f.Runner()
	report, statusErr := status.Fleet(t.Context(), runner, runner.Fleet.XRs)
	p, abortErr := plan(t, f, control.AbortOptions{})
	if err := errors.Join(statusErr, abortErr); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	printer := terminal.NewPrinter(&out)
	report.Print(printer)
	p.Print(printer)
	printer.JSON([]any{report, p})
	if text := out.String(); strings.Contains(text, "hunter2") || !strings.Contains(text, "grant-(sensitive)") ||
		!strings.Contains(text, annotation.AllowDeletions+"=grant,vault") {
		t.Error(text)
	}
}
