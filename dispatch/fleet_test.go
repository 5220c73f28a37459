package dispatch_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

// Spelt out, since these are what users write and store.
const (
	editionKey = "versioned.fn.crossplane.io/edition"
	pauseLabel = "versioned.fn.crossplane.io/paused"
)

// inputVersion returns a version that does what its input says. It composes a Thing for each word of "keys", or else "db"
// and "disk", with the input's "size". It gives the XR the input's "status", and is Fatal if the input has a field "typo".
func inputVersion(name string) dispatch.Version {
	run := func(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		rsp, input := response.To(req, versionTTL), wire.Read(req.GetInput())
		keys := []string{"db", "disk"}
		if input.At("keys").Exists() {
			keys = strings.Fields(input.At("keys").Text())
		}
		for _, key := range keys {
			compose(rsp, key, "example.org/v1", "Thing", name)
			fields(rsp.GetDesired().GetResources()[key].GetResource(), "spec")["size"] = structpb.NewStringValue(input.At("size").Text())
		}
		if status := input.At("status"); status.Exists() {
			rsp.Desired.Composite = &fnv1.Resource{Resource: &structpb.Struct{Fields: map[string]*structpb.Value{
				"status": structpb.NewStructValue(status.Struct()),
			}}}
		}
		if input.At("typo").Exists() {
			fails(req, rsp)
		}
		if input.At("needs").Exists() {
			requires(input.At("needs").Text())(req, rsp)
		}
		return rsp, nil
	}
	return dispatch.Version{Name: name, Function: dispatch.FunctionFunc(run)}
}

// newCluster returns a cluster whose provider rejects every size that starts with "bad".
func newCluster(tb testing.TB) *simulated.Cluster {
	tb.Helper()
	c := simulated.NewCluster(monday)
	c.Function = bundle(tb, []dispatch.Version{inputVersion("v1"), inputVersion("v2")}, dispatch.WithClock(func() time.Time { return c.Now }))
	c.Rejects = func(r wire.Value) bool { return strings.HasPrefix(r.At("spec", "size").Text(), "bad") }
	c.Others = configMaps("one", "two")
	return c
}

// editionOf returns the name of an input under a version.
func editionOf(version, input string) string {
	return string(edition.Of(version, object("{"+input+"}")))
}

// A fleet is a cluster that a test drives step by step.
type fleet struct {
	*simulated.Cluster
	t       *testing.T
	rollout string // The fields of the rollout.
}

const (
	nightly   = `window: {timeOfDay: "02:00", duration: 2h}`
	canaries  = `{name: canary, include: {selector: {matchLabels: {stage: dev}}}, skipWindow: true}`
	gated     = `waves: [` + canaries + `, {name: rest, after: {wave: canary, healthyFor: 1h}}]`
	day       = 24 * time.Hour
	untilDawn = 14*time.Hour + 30*time.Minute // From noon to inside the nightly window.
)

// newFleet returns XRs that are healthy on the size "1". One whose name starts with "dev" is a canary.
func newFleet(t *testing.T, rollout string, names ...string) *fleet {
	t.Helper()
	f := &fleet{Cluster: newCluster(t), t: t, rollout: rollout}
	f.apply(`size: "1"`)
	for _, name := range names {
		f.add(name)
	}
	f.wait(time.Minute)
	return f
}

func (f *fleet) add(name string) *simulated.XR {
	return f.Add(&simulated.XR{Name: name, Namespace: "shop", Labels: simulated.Object{"stage": name[:min(len(name), 3)]}})
}

func (f *fleet) xr(name string) *simulated.XR {
	for _, x := range f.XRs {
		if x.Name == name {
			return x
		}
	}
	panic("no XR " + name)
}

func (f *fleet) input(content string) *structpb.Struct {
	if !strings.Contains(content, "logicVersion") {
		content += ", logicVersion: v1"
	}
	return object(fmt.Sprintf("{%s, rollout: {%s}}", content, f.rollout))
}

func (f *fleet) apply(content string) { f.Apply(simulated.Step{Name: "main", Input: f.input(content)}) }

// edit applies an input, and lets the XRs that may take it settle.
func (f *fleet) edit(content string) {
	f.t.Helper()
	f.apply(content)
	f.wait(time.Minute)
}

func (f *fleet) wait(d time.Duration) {
	f.t.Helper()
	if err := f.RunUntil(f.t.Context(), f.Now.Add(d)); err != nil {
		f.t.Fatal(err)
	}
}

// touch wakes an XR that has been changed, and lets it settle.
func (f *fleet) touch(name string) {
	f.t.Helper()
	f.xr(name).Wakes = f.Now
	f.wait(2 * time.Minute)
}

// annotate sets the annotations of the XR "a".
func (f *fleet) annotate(annotations simulated.Object) {
	f.t.Helper()
	f.xr("a").Annotations = annotations
	f.touch("a")
}

// want checks the size on an XR's resources and the reasons of its two conditions, as in "2 RolledOut Healthy".
func (f *fleet) want(name, want string) {
	f.t.Helper()
	x := f.xr(name)
	got := strings.Join([]string{
		text(x.Resources["db"], "spec", "size"), x.Conditions["LogicVersion"].Reason,
		x.Conditions["RolloutHealthy"].Reason,
	}, " ")
	if len(results(x.Answer, fatal)) > 0 {
		got += " Fatal"
	}
	if got != want {
		f.t.Errorf("%s: want %q, got %q\n%v\n%v", name, want, got, x.Conditions, x.Answer.GetResults())
	}
}

// says checks that a result of the XR's last reconcile has each of these parts.
func (f *fleet) says(name string, severity fnv1.Severity, parts ...string) {
	f.t.Helper()
	got := strings.Join(results(f.xr(name).Answer, severity), "\n")
	for _, part := range parts {
		if !strings.Contains(got, part) {
			f.t.Errorf("%s: want a result with %q, got %q", name, part, got)
		}
	}
}

// fetched returns the kinds that the XR's last answer required.
func (f *fleet) fetched(name string) map[string]int {
	kinds := map[string]int{}
	for _, selector := range f.xr(name).Answer.GetRequirements().GetResources() {
		kinds[selector.GetKind()]++
	}
	return kinds
}

// editRecord changes the edition record on one resource, as a person might.
func editRecord(resources map[string]*structpb.Struct, key string, change func(record map[string]any)) {
	record := map[string]any{}
	if json.Unmarshal([]byte(text(resources[key], "metadata", "annotations", editionKey)), &record) != nil {
		return
	}
	change(record)
	encoded, _ := json.Marshal(record)
	resources[key], _ = wire.With(resources[key], string(encoded), "metadata", "annotations", editionKey)
}

func editRecords(x *simulated.XR, change func(record map[string]any)) {
	for key := range x.Resources {
		editRecord(x.Resources, key, change)
	}
}

func eraseRecords(x *simulated.XR) { editRecords(x, func(record map[string]any) { clear(record) }) }
