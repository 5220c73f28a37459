package dispatch_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/client"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

const (
	pipelineKey   = editionKey + "-pipeline"
	pipelineInput = "apiVersion: versioned.fn.crossplane.io/v1beta1, kind: Pipeline"

	// These keep the tests short, as each XR is reconciled every minute.
	soon         = `window: {timeOfDay: "12:15", duration: 2h}`
	gatedBriefly = `waves: [` + canaries + `, {name: rest, after: {wave: canary, healthyFor: 3m}}]`
)

// A pipelineFleet is a fleet whose Composition has other Functions, and a last step of kind Pipeline.
type pipelineFleet struct {
	*fleet

	core simulated.Core
	// credentials are those of the last step, as YAML. Each Secret's password is "secret-of-" and its name.
	credentials string
	down        map[string]bool // By endpoint.
	noPeers     error
	calls       []peerCall
}

type peerCall struct {
	endpoint string
	req      *fnv1.RunFunctionRequest
}

func (f *pipelineFleet) Check() error { return f.noPeers }

func (f *pipelineFleet) Call(_ context.Context, _, endpoint string, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	f.calls = append(f.calls, peerCall{endpoint, req})
	if f.down[endpoint] {
		return nil, fmt.Errorf("it is down, and was sent %s", passwordIn(req))
	}
	return otherFunction(req), nil
}

func passwordIn(req *fnv1.RunFunctionRequest) string {
	return string(req.GetCredentials()["db"].GetCredentialData().GetData()["password"])
}

// otherFunction does what its input says. It composes a Thing for each word of "keys", with the input's "size" and the XR's
// "colour". It first requires the ConfigMap that "needs" names. It writes "status" to the XR, and leaves out the key "unless" once
// the XR has that status. Its answer has the input's "ttl".
func otherFunction(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	req = proto.CloneOf(req)
	rsp, input, xr := response.To(req, versionTTL), wire.Read(req.GetInput()), wire.Read(observedXR(req))
	for key := range strings.FieldsSeq(input.At("keys").Text()) {
		if input.At("unless").Is(key) && xr.At("status", "phase").Exists() {
			continue
		}
		compose(rsp, key, "example.org/v1", "Thing", xr.At("spec", "colour").Text())
		r := rsp.GetDesired().GetResources()[key]
		fields(r.GetResource(), "spec")["size"] = structpb.NewStringValue(input.At("size").Text())
		if input.At("neverReady").Exists() {
			r.Ready = fnv1.Ready_READY_UNSPECIFIED
		}
	}
	if ttl, err := time.ParseDuration(input.At("ttl").Text()); err == nil {
		rsp.Meta.Ttl = durationpb.New(ttl)
	}
	if input.At("status").Exists() {
		rsp.Desired.Composite = &fnv1.Resource{Resource: object("{status: {phase: " + input.At("status").Text() + "}}")}
	}
	if input.At("needs").Exists() {
		name := input.At("needs").Text()
		rsp.Requirements = &fnv1.Requirements{ExtraResources: map[string]*fnv1.ResourceSelector{
			"config": {ApiVersion: "v1", Kind: "ConfigMap", Match: &fnv1.ResourceSelector_MatchName{MatchName: name}},
		}}
		if got := req.GetExtraResources()["config"].GetItems(); len(got) != 1 || text(got[0].GetResource(), "metadata", "name") != name { //nolint:staticcheck // As above.
			rsp.Desired, rsp.Meta.Ttl = nil, nil
		}
	}
	return rsp
}

func functionRevision(name, state, endpoint string) *structpb.Struct {
	return object(fmt.Sprintf(`{apiVersion: pkg.crossplane.io/v1, kind: FunctionRevision, status: {endpoint: %q},
		metadata: {name: %s-%s, labels: {pkg.crossplane.io/package: %[2]s}}, spec: {desiredState: %[3]s, image: example.org/%[2]s}}`, endpoint, name, state))
}

// other returns a step that calls the Function "blue" or "green". Its further fields follow the input.
func other(name, function, input string, more ...string) string {
	return fmt.Sprintf("{step: %s, functionRef: {name: %s}, input: {kind: Other, %s}, %s}", name, function, input, strings.Join(more, ", "))
}

func sized(size string) string { return other("main", "blue", `keys: db disk, size: "`+size+`"`) }

func credential(name, secret string) string {
	return fmt.Sprintf("{name: %s, source: Secret, secretRef: {namespace: vault, name: %s}}", name, secret)
}

// newPipelineFleet returns a fleet with no XRs.
func newPipelineFleet(t *testing.T, rollout string) *pipelineFleet {
	t.Helper()
	f := &pipelineFleet{fleet: &fleet{Cluster: newCluster(t), t: t, rollout: rollout}, core: simulated.Cores()["Crossplane2.4"], down: map[string]bool{}}
	f.Others = append(configMaps("one", "two", "three", "four"),
		functionRevision("blue", "Inactive", "stale:9443"), functionRevision("blue", "Active", "blue:9443"), functionRevision("green", "Active", "green:9443"))
	ours := f.Function
	f.Function = dispatch.FunctionFunc(func(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		if text(req.GetInput(), "kind") == "Other" {
			return otherFunction(req), nil
		}
		req = wire.ShallowCopy(req)
		req.Credentials = map[string]*fnv1.Credentials{}
		for c := range wire.Read(object("{list: [" + f.credentials + "]}")).At("list").Items() {
			data := &fnv1.CredentialData{Data: map[string][]byte{"password": []byte("secret-of-" + c.At("secretRef", "name").Text())}}
			req.Credentials[c.At("name").Text()] = &fnv1.Credentials{Source: &fnv1.Credentials_CredentialData{CredentialData: data}}
		}
		return ours.RunFunction(client.WithPeers(ctx, f), req)
	})
	return f
}

// start applies the first steps, and returns once these XRs are healthy on them.
func (f *pipelineFleet) start(names string, steps ...string) *pipelineFleet {
	f.t.Helper()
	f.applyExactly(append(steps, f.lastStep())...)
	for name := range strings.FieldsSeq(names) {
		f.add(name).Core = f.core
	}
	f.wait(time.Minute)
	return f
}

func (f *pipelineFleet) lastStep() string {
	return fmt.Sprintf("{step: rollout, functionRef: {name: function-versioned}, credentials: [%s], input: {%s, rollout: {%s}}}",
		f.credentials, pipelineInput, f.rollout)
}

func (f *pipelineFleet) applyExactly(steps ...string) {
	pipeline := "[" + strings.Join(steps, ", ") + "]"
	f.Apply(simulated.Step{Name: pipeline, Input: object("{}")}) // That makes a revision for this text.
	f.SetOnRevision(f.Latest, wire.Read(object("{list: "+pipeline+"}")).At("list").Decode(), "spec", "pipeline")
}

// editTo applies steps with the last one after them, and lets the XRs settle.
func (f *pipelineFleet) editTo(steps ...string) {
	f.t.Helper()
	f.applyExactly(append(steps, f.lastStep())...)
	f.wait(2 * time.Minute)
}

// waitUntil lets the clock run to this many minutes after noon.
func (f *pipelineFleet) waitUntil(minutes int) {
	f.t.Helper()
	f.wait(monday.Add(time.Duration(minutes) * time.Minute).Sub(f.Now))
}

// forgeRecords changes the record on every resource of the XR "a", and its copy in the condition.
func (f *pipelineFleet) forgeRecords(replacements ...string) {
	x, r := f.xr("a"), strings.NewReplacer(replacements...)
	for key, resource := range x.Resources {
		x.Resources[key], _ = wire.With(resource, r.Replace(wire.Read(resource).Annotation(pipelineKey)), "metadata", "annotations", pipelineKey)
	}
	delete(x.Conditions, "RolloutRecord-pipeline")
}

var errNoCertificate = errors.New("this function has no client certificate")
