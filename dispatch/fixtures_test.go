package dispatch_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/types/known/structpb"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Spelt out, since these are what users write and store.
const (
	recordKey = "versioned.fn.crossplane.io/logic-version"
	writerKey = "versioned.fn.crossplane.io/recorded-by"
	stepsKey  = "versioned.fn.crossplane.io/steps"
	pinKey    = "versioned.fn.crossplane.io/pin"
	allowKey  = "versioned.fn.crossplane.io/allow-deletions"
)

const (
	fatal   = fnv1.Severity_SEVERITY_FATAL
	warning = fnv1.Severity_SEVERITY_WARNING
	normal  = fnv1.Severity_SEVERITY_NORMAL
)

const versionTTL = 24 * time.Hour

// monday is noon on Monday, 11 January 2027.
var monday = time.Date(2027, time.January, 11, 12, 0, 0, 0, time.UTC)

// object parses YAML, and gives nil for none.
func object(doc string) *structpb.Struct {
	if doc == "" {
		return nil
	}
	s := &structpb.Struct{}
	if err := yaml.Unmarshal([]byte(doc), s); err != nil {
		panic(fmt.Sprintf("%v in %s", err, doc))
	}
	return s
}

func text(s *structpb.Struct, keys ...string) string { return wire.Read(s).At(keys...).Text() }

func state(resources map[string]string) *fnv1.State {
	s := &fnv1.State{Resources: map[string]*fnv1.Resource{}}
	for key, doc := range resources {
		s.Resources[key] = &fnv1.Resource{Resource: object(doc)}
	}
	return s
}

func request(input, xr string, observed map[string]string) *fnv1.RunFunctionRequest {
	req := &fnv1.RunFunctionRequest{Input: object(input), Observed: state(observed)}
	req.Observed.Composite = &fnv1.Resource{Resource: object(xr)}
	for _, r := range req.GetObserved().GetResources() {
		if version := text(r.GetResource(), "metadata", "annotations", runsKey); version != "" {
			stored := record.New(composite.Read(req.GetObserved()), edition.Source{Name: edition.Of(version, edition.Content(req.GetInput()))})
			r.Resource, _ = wire.With(r.GetResource(), stored.Encode(), "metadata", "annotations", editionKey)
		}
	}
	return req
}

// runsKey stands for a record, which request fills in: it depends on the XR and the input.
const runsKey = "test/runs"

// thing is a composed resource whose record has a version, and the request's input.
func thing(version string) string { return thingWith(runsKey, version) }

// recordedVersion returns the logic version in a resource's record, or "".
func recordedVersion(resource *structpb.Struct, key string) string {
	if r := record.Decode(text(resource, "metadata", "annotations", key)); r != nil {
		return r.Name.Version()
	}
	return ""
}

// thingWith is a composed resource with annotations, given as keys and values.
func thingWith(annotations ...string) string {
	var entries []string
	for pair := range slices.Chunk(annotations, 2) {
		entries = append(entries, fmt.Sprintf("%s: %q", pair[0], pair[1]))
	}
	return "{apiVersion: example.org/v1, kind: Thing, metadata: {annotations: {" + strings.Join(entries, ", ") + "}}}"
}

// on is the observed state of an XR that runs version.
func on(version string) map[string]string { return map[string]string{"db": thing(version)} }

func revision(name, labels string) *structpb.Struct {
	return object(fmt.Sprintf(`{apiVersion: apiextensions.crossplane.io/v1, kind: CompositionRevision,
		metadata: {name: %s, creationTimestamp: "2027-01-10T12:00:00Z", labels: {%s}}}`, name, labels))
}

// An edit is what a fake version does beyond composing.
type edit func(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse)

// fake returns a version that composes the Thing "db", whose spec.logic names it.
func fake(name string, edits ...edit) dispatch.Version {
	return dispatch.Version{
		Name: name,
		Function: dispatch.FunctionFunc(func(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
			rsp := response.To(req, versionTTL)
			compose(rsp, "db", "example.org/v1", "Thing", name)
			for _, e := range edits {
				e(req, rsp)
			}
			return rsp, nil
		}),
	}
}

func compose(rsp *fnv1.RunFunctionResponse, key, apiVersion, kind, logic string) {
	if rsp.GetDesired().GetResources() == nil {
		rsp.Desired = state(nil)
	}
	s, _ := structpb.NewStruct(map[string]any{"apiVersion": apiVersion, "kind": kind, "spec": map[string]any{"logic": logic}})
	rsp.Desired.Resources[key] = &fnv1.Resource{Resource: s, Ready: fnv1.Ready_READY_TRUE}
}

func alsoCache(apiVersion, kind string) edit {
	return func(_ *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
		compose(rsp, "cache", apiVersion, kind, "")
	}
}

func composesNothing(_ *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) { rsp.Desired = nil }

func fails(_ *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
	rsp.Results = append(rsp.Results, &fnv1.Result{Severity: fatal, Message: "out of order"})
}

func threeVersions() []dispatch.Version {
	return []dispatch.Version{fake("v1"), fake("v2"), fake("v3")}
}

func bundle(tb testing.TB, versions []dispatch.Version, opts ...dispatch.Option) *dispatch.Dispatcher {
	tb.Helper()
	d, err := dispatch.New(versions, append([]dispatch.Option{dispatch.WithClock(func() time.Time { return monday })}, opts...)...)
	if err != nil {
		tb.Fatal(err)
	}
	return d
}

func results(rsp *fnv1.RunFunctionResponse, severity fnv1.Severity) []string {
	var messages []string
	for _, r := range rsp.GetResults() {
		if r.GetSeverity() == severity {
			messages = append(messages, r.GetMessage())
		}
	}
	return messages
}

// An outcome is what an operator sees of an answer.
type outcome struct {
	Ran    string // By the resource "db".
	Record string
	Reason string
	Waits  bool // The condition is False.
	Moved  bool

	// In a wanted outcome, a part of the message.
	Warning, Fatal string
}

func ran(version, reason string) outcome {
	return outcome{Ran: version, Record: version, Reason: reason}
}

func moved(version, reason string) outcome {
	return outcome{Ran: version, Record: version, Reason: reason, Moved: true}
}

func waits(version, reason string) outcome {
	return outcome{Ran: version, Record: version, Reason: reason, Waits: true}
}

func (o outcome) warns(part string) outcome {
	o.Warning = part
	return o
}

func outcomeOf(rsp *fnv1.RunFunctionResponse) outcome {
	db := rsp.GetDesired().GetResources()["db"].GetResource()
	return outcome{
		Ran:     text(db, "spec", "logic"),
		Record:  recordedVersion(db, editionKey),
		Reason:  condition(rsp).GetReason(),
		Waits:   condition(rsp).GetStatus() == fnv1.Status_STATUS_CONDITION_FALSE,
		Moved:   len(results(rsp, normal)) > 0,
		Warning: strings.Join(results(rsp, warning), "\n"),
		Fatal:   strings.Join(results(rsp, fatal), "\n"),
	}
}

func condition(rsp *fnv1.RunFunctionResponse) *fnv1.Condition {
	for _, c := range rsp.GetConditions() {
		if c.GetType() == "LogicVersion" {
			return c
		}
	}
	return nil
}

func expect(t *testing.T, reason string, want outcome, rsp *fnv1.RunFunctionResponse) {
	t.Helper()
	got := outcomeOf(rsp)
	if want.Warning != "" && strings.Contains(got.Warning, want.Warning) {
		got.Warning = want.Warning
	}
	if want.Fatal != "" && strings.Contains(got.Fatal, want.Fatal) {
		got.Fatal = want.Fatal
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s\n-want +got:\n%s", reason, diff)
	}
	if c := condition(rsp); c != nil &&
		(!strings.HasPrefix(c.GetMessage(), got.Ran) || c.GetTarget() != fnv1.Target_TARGET_COMPOSITE_AND_CLAIM) {
		t.Errorf("the condition must start with %s and reach the claim: %v", got.Ran, c)
	}
}

func observedXR(req *fnv1.RunFunctionRequest) *structpb.Struct {
	return req.GetObserved().GetComposite().GetResource()
}

// fields returns the fields of an object inside s, for changing them.
func fields(s *structpb.Struct, key string) map[string]*structpb.Value {
	return s.GetFields()[key].GetStructValue().GetFields()
}
