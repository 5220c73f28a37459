//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// A mirror is a function that composes a record of all that it was sent. Its input says what else it does.
type mirror struct {
	fnv1.UnimplementedFunctionRunnerServiceServer
}

type mirrorInput struct {
	Name string `json:"name"`
	// Needs are ConfigMaps. It asks for each once it has the one before.
	Needs      []string `json:"needs"`
	InOldField bool     `json:"inOldField"`
	Schema     bool     `json:"schema"`
	Drops      string   `json:"drops"`
	Warns      bool     `json:"warns"`
	IsReady    bool     `json:"isReady"`
}

//nolint:staticcheck // Functions that were written for Crossplane 1.x use ExtraResources.
func (mirror) RunFunction(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	var in mirrorInput
	text, _ := protojson.Marshal(req.GetInput())
	if err := json.Unmarshal(text, &in); err != nil {
		return nil, err
	}
	seen := proto.CloneOf(req)
	seen.Meta.Tag, seen.Desired, seen.Observed = "", nil, nil
	text, _ = protojson.Marshal(seen)
	var spec map[string]any
	if err := json.Unmarshal(text, &spec); err != nil {
		return nil, err
	}
	xr := req.GetObserved().GetComposite().GetResource().AsMap()
	spec["revision"], spec["observed"], spec["desired"] = object(xr).at("spec.crossplane.compositionRevisionRef"),
		len(req.GetObserved().GetResources()), len(req.GetDesired().GetResources())
	resource, err := structpb.NewStruct(map[string]any{"apiVersion": testAPI, "kind": "Part", "metadata": map[string]any{"name": in.Name}, "spec": spec})

	rsp := response.To(req, time.Minute)
	if rsp.GetDesired().GetResources() == nil {
		rsp.Desired = &fnv1.State{Resources: map[string]*fnv1.Resource{}, Composite: req.GetDesired().GetComposite()}
	}
	delete(rsp.GetDesired().GetResources(), in.Drops)
	rsp.Desired.Resources[in.Name] = &fnv1.Resource{Resource: resource}
	if in.IsReady {
		rsp.Desired.Resources[in.Name].Ready = fnv1.Ready_READY_TRUE
	}
	// The context shows how often each step was called.
	response.SetContextKey(rsp, "calls", structpb.NewStringValue(fmt.Sprint(req.GetContext().AsMap()["calls"], " ", in.Name)))
	response.ConditionTrue(rsp, "LastStep", in.Name)
	if in.Warns {
		response.Warning(rsp, fmt.Errorf("%s warns", in.Name))
	}

	selectors := map[string]*fnv1.ResourceSelector{}
	for i, name := range in.Needs {
		key := fmt.Sprint("needs-", i) // Each step has the same keys, for other objects.
		selectors[key] = &fnv1.ResourceSelector{ApiVersion: "v1", Kind: "ConfigMap", Match: &fnv1.ResourceSelector_MatchName{MatchName: name}}
		if req.GetRequiredResources()[key] == nil && req.GetExtraResources()[key] == nil {
			break
		}
	}
	if rsp.Requirements = (&fnv1.Requirements{Resources: selectors}); in.InOldField {
		rsp.Requirements = &fnv1.Requirements{ExtraResources: selectors}
	}
	if in.Schema && len(in.Needs) > 0 {
		rsp.Requirements.Schemas = map[string]*fnv1.SchemaSelector{"schema": {ApiVersion: "v1", Kind: "ConfigMap"}}
	}
	return rsp, err
}

// randomSteps returns steps that together need at most three rounds of fetching.
func randomSteps(random *rand.Rand) []any {
	var steps []any
	maybe, rounds := func() bool { return random.IntN(2) == 0 }, 2
	for i := range 2 + random.IntN(3) {
		in := mirrorInput{
			Name: fmt.Sprint("step", i), InOldField: maybe(), Schema: maybe(), Drops: fmt.Sprint("step", random.IntN(8)), Warns: maybe(), IsReady: maybe(),
		}
		for ; rounds > 0 && maybe(); rounds-- {
			in.Needs = append(in.Needs, []string{"one", "two", "absent"}[random.IntN(3)])
		}
		step := object{"step": in.Name, "functionRef": object{"name": "mirror"}, "input": in}
		if maybe() {
			ref := object{"namespace": "vault", "name": []string{"red", "blue"}[random.IntN(2)]}
			step["credentials"] = []object{{"name": "login", "source": "Secret", "secretRef": ref}}
		}
		if maybe() {
			step["requirements"] = object{
				"requiredResources": []object{
					{"requirementName": "named", "apiVersion": "v1", "kind": "ConfigMap", "name": []string{"one", "two"}[i%2]},
					{"requirementName": "labelled", "apiVersion": "v1", "kind": "ConfigMap", "matchLabels": object{"odd": "yes"}},
				},
				"requiredSchemas": []object{{"requirementName": "declared", "apiVersion": "v1", "kind": "ConfigMap"}},
			}
		}
		steps = append(steps, step)
	}
	return steps
}

// TestOldStepsRunAsInCrossplane renders random steps with Crossplane. It then renders an edit that replaces them, for an XR that
// a step of kind Pipeline holds back. Each step must be sent the same both times, and the XR must get the same.
func TestOldStepsRunAsInCrossplane(t *testing.T) {
	listener, err := net.Listen("tcp", newAddress())
	if err != nil {
		t.Fatal(err)
	}
	server, address := grpc.NewServer(), newAddress()
	fnv1.RegisterFunctionRunnerServiceServer(server, mirror{})
	go server.Serve(listener) //nolint:errcheck // The renders fail if it does.
	t.Cleanup(server.Stop)
	serve(t, ours("--insecure"), address)

	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := pipelineRender{t: t, dir: t.TempDir(), endpoints: map[string]string{"mirror": listener.Addr().String(), "function-versioned": address}}
			old := randomSteps(rand.New(rand.NewPCG(seed, 1)))
			last := parse(t, `{step: rollout, functionRef: {name: function-versioned},
  input: {apiVersion: versioned.fn.crossplane.io/v1beta1, kind: Pipeline, rollout: {paused: true}}, credentials: [
  {name: login, source: Secret, secretRef: {namespace: vault, name: blue}}, {name: b, source: Secret, secretRef: {namespace: vault, name: red}}]}`)
			r.revisions = map[string][]any{
				"old": append(slices.Clone(old), last),
				"new": {object{"step": "new", "functionRef": object{"name": "mirror"}, "input": mirrorInput{Name: "new"}}, last},
			}
			r.observed = slices.DeleteFunc(r.render("old", r.revisions["old"]), func(o object) bool { return o.text("kind") != "Part" })
			want, got := r.render("old", old), r.render("new", r.revisions["new"])
			if diff := cmp.Diff(withoutOurs(want), withoutOurs(got)); diff != "" || len(r.observed) == 0 {
				t.Errorf("with %d resources: -Crossplane +ours:\n%s", len(r.observed), diff)
			}
		})
	}
}

// withoutOurs returns what was rendered, less what only the step of kind Pipeline adds.
func withoutOurs(objects []object) (parts []any) {
	for _, o := range objects {
		switch o.text("kind") {
		case "App":
			parts = append(parts, o.condition("LastStep").text("reason"), o.condition("Ready").text("message"))
		case "Part":
			parts = append(parts, o.at("spec"))
		case "Result":
			if warning := regexp.MustCompile(`step\d warns`).FindString(o.text("message")); warning != "" {
				parts = append(parts, o.text("severity"), warning)
			}
		}
	}
	return parts
}

type pipelineRender struct {
	t         *testing.T
	dir       string
	endpoints map[string]string
	revisions map[string][]any
	observed  []object
}

func (r pipelineRender) file(name string, objects ...object) string {
	var text []byte
	for _, o := range objects {
		encoded, _ := json.Marshal(o)
		text = fmt.Appendf(text, "---\n%s\n", encoded)
	}
	path := filepath.Join(r.dir, name+".yaml")
	write(r.t, path, text)
	return path
}

// render runs steps for an XR that names a revision.
func (r pipelineRender) render(revision string, steps []any) []object {
	t := r.t
	spec := func(steps []any) object {
		for _, step := range steps {
			if in, ok := step.(object)["input"].(mirrorInput); ok {
				text, _ := json.Marshal(in)
				step.(object)["input"] = parse(t, `{apiVersion: %s, kind: Input, %s`, testAPI, text[1:])
			}
		}
		return object{"compositeTypeRef": object{"apiVersion": testAPI, "kind": "App"}, "mode": "Pipeline", "pipeline": steps}
	}
	required := parseAll(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: one, labels: {odd: "yes"}}, data: {n: "1"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: two}, data: {n: "2"}}`)
	var functions, secrets []object
	for name, steps := range r.revisions {
		metadata := object{"name": name, "labels": object{"crossplane.io/composition-name": "app"}}
		required = append(required, object{"apiVersion": compositionAPI, "kind": "CompositionRevision", "metadata": metadata, "spec": spec(steps)})
	}
	for name, endpoint := range r.endpoints {
		functions = append(functions, parse(t, `{apiVersion: %s, kind: Function, spec: {package: "127.0.0.1:1/never/pulled:v0"}, metadata: {name: %s,
  annotations: {render.crossplane.io/runtime: Development, render.crossplane.io/runtime-development-target: %q}}}`, packageAPI, name, endpoint))
		required = append(required, parse(t, `{apiVersion: %s, kind: FunctionRevision, spec: {desiredState: Active}, status: {endpoint: %q},
  metadata: {name: %[3]s, labels: {pkg.crossplane.io/package: %[3]s}}}`, packageAPI, endpoint, name))
	}
	for _, name := range []string{"red", "blue"} {
		secrets = append(secrets, object{
			"apiVersion": "v1", "kind": "Secret", "metadata": object{"namespace": "vault", "name": name}, "data": object{"password": []byte(name)},
		})
	}
	schemas := filepath.Join(r.dir, "schemas")
	if err := os.MkdirAll(schemas, 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(schemas, "v1.json"), []byte(`{"openapi": "3.0.0", "components": {"schemas": {"io.k8s.api.core.v1.ConfigMap":
		{"type": "object", "description": "Holds data.", "x-kubernetes-group-version-kind": [{"group": "", "version": "v1", "kind": "ConfigMap"}]}}}}`))
	xr := parse(t, `{apiVersion: %s, kind: App, metadata: {namespace: shop, name: orders},
  spec: {crossplane: {compositionRef: {name: app}, compositionRevisionRef: {name: %s}}}}`, testAPI, revision)
	composition := object{"apiVersion": compositionAPI, "kind": "Composition", "metadata": object{"name": "app"}, "spec": spec(steps)}
	cmd := exec.Command(tool("crossplane"), "composition", "render", r.file("xr", xr), r.file("composition", composition),
		r.file("functions", functions...), "--crossplane-binary", tool("crossplane-core"), "--include-function-results",
		"--required-resources", r.file("required", required...), "--required-schemas", schemas, "--function-credentials", r.file("secrets", secrets...))
	if len(r.observed) > 0 {
		cmd.Args = append(cmd.Args, "--observed-resources", r.file("observed", r.observed...))
	}
	cmd.Env = []string{"HOME=" + r.dir}
	return parseAll(t, string(run(t, 0, cmd)))
}
