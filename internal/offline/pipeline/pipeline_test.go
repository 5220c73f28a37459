package pipeline_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/manifesttest"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

type noProgress struct{}

func (noProgress) Expect(int) {}
func (noProgress) Step()      {}

// newRunner returns a runner for some documents. Its versions are v2, and echo.
func newRunner(t *testing.T, documents ...string) *pipeline.Runner {
	t.Helper()
	dispatcher, err := dispatch.New([]dispatch.Version{v2.New(time.Minute), {Name: "echo", Function: echo{}}})
	if err != nil {
		t.Fatal(err)
	}
	f, err := fleet.New(manifesttest.Parse(t, strings.Join(documents, "\n---\n")))
	if err != nil {
		t.Fatal(err)
	}
	return &pipeline.Runner{Resolver: &steps.Resolver{Dispatcher: dispatcher, Fleet: f}, Timeout: time.Minute, Progress: noProgress{}}
}

// echo requires the Namespace "team", and composes a resource that says what it was given.
type echo struct{}

func (echo) RunFunction(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp := response.To(req, time.Minute)
	rsp.Requirements = &fnv1.Requirements{Resources: map[string]*fnv1.ResourceSelector{
		"asked": {ApiVersion: "v1", Kind: "Namespace", Match: &fnv1.ResourceSelector_MatchName{MatchName: "team"}},
	}}
	spec := map[string]any{}
	for key, found := range req.GetRequiredResources() {
		spec[key] = len(found.GetItems())
	}
	for key, schema := range req.GetRequiredSchemas() {
		spec[key] = schema.GetOpenapiV3().AsMap()["description"]
	}
	resource, err := structpb.NewStruct(map[string]any{"apiVersion": "example.org/v1", "kind": "Thing", "spec": spec})
	rsp.Desired = &fnv1.State{Resources: map[string]*fnv1.Resource{"r": {Resource: resource}}}
	return rsp, err
}

func object(kind, fields string) string {
	return fmt.Sprintf("{apiVersion: example.org/v1, kind: %s, %s}", kind, fields)
}

func composition(kind string, steps ...string) string {
	return fmt.Sprintf("{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: %s}, "+
		"spec: {compositeTypeRef: {apiVersion: example.org/v1, kind: %s}, pipeline: [%s]}}", strings.ToLower(kind), kind,
		strings.Join(steps, ", "))
}

// composing returns a step of ours with the given templates.
func composing(templates string) string {
	return "{step: compose, functionRef: {name: us}, input: {apiVersion: versioned.fn.crossplane.io/v1beta1, kind: Resources, " +
		"logicVersion: v2, resources: [" + templates + "]}}"
}

func TestRun(t *testing.T) {
	const thing = "apiVersion: example.org/v1, kind: Thing"
	const existing = "metadata: {name: old, annotations: {crossplane.io/composition-resource-name: r}}, status: {id: 7}"
	const echoing = "step: echo, functionRef: {name: us}, input: {logicVersion: echo}"
	const environment = "{step: env, functionRef: {name: env}, input: {apiVersion: environmentconfigs.fn.crossplane.io/v1beta1, " +
		"spec: {environmentConfigs: [{ref: {name: e}}]}}}"
	config := func(data string) string {
		return "{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: e}, data: {" + data + "}}"
	}
	crd := func(scope string) string {
		return "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: example.org, names: {kind: Thing}, " +
			"scope: " + scope + ", versions: [{name: v1, schema: {openAPIV3Schema: {description: things}}}]}}"
	}
	named := func(metadata string) []string {
		return []string{composing("{name: r, base: {" + thing + ", metadata: {" + metadata + "}, spec: {}}}")}
	}
	patched := func(patch string) string {
		return composing("{name: r, base: {" + thing + "}, patches: [" + patch + "]}")
	}
	fromEnvironment := patched("{type: FromEnvironmentFieldPath, fromFieldPath: zone, toFieldPath: spec.zone}")

	for name, tc := range map[string]struct {
		reason    string
		steps     []string
		files     []string
		options   pipeline.Options
		want      string // The spec and the name of the resource "r".
		note, err string
	}{
		"StepsInOrder": {
			reason: "Each step gets the desired state of the one before.",
			steps: []string{
				patched("{fromFieldPath: spec.size}"), composing("{name: r, patches: [{fromFieldPath: kind, toFieldPath: spec.of}]}"),
			},
			want: "spec: {size: 1, of: App}",
		},
		"Observed": {
			reason: "The XR's resources among the files are its observed state.",
			steps:  []string{patched("{type: FromExpression, expression: observed.resources.r.resource.status.id, toFieldPath: spec.id}")},
			files:  []string{object("Thing", existing)},
			want:   "spec: {id: 7}",
		},
		"Environment": {
			reason: "The stand-in for function-environment-configs hands its environment on in the context.",
			steps:  []string{environment, fromEnvironment},
			files:  []string{config("zone: east")},
			want:   "spec: {zone: east}",
		},
		"TwoEnvironmentConfigsOfOneName": {
			reason: "Either might be meant.",
			steps:  []string{environment, fromEnvironment},
			files:  []string{config("zone: east"), config("zone: west")},
			err:    "EnvironmentConfig e is given more than once",
		},
		"Requirements": {
			reason: "A step gets what it declares and what it asks for, in each call.",
			steps: []string{"{" + echoing +
				", requirements: {requiredResources: [{requirementName: declared, apiVersion: v1, kind: Namespace}], " +
				"requiredSchemas: [{requirementName: schema, " + thing + "}]}}"},
			files: []string{
				crd("Namespaced"), "{apiVersion: v1, kind: Namespace, metadata: {name: team}}",
				"{apiVersion: v1, kind: Namespace, metadata: {name: b}}",
			},
			want: "spec: {asked: 1, declared: 2, schema: things}",
		},
		"MissingCredentials": {
			reason: "Crossplane would not call the step.",
			steps:  []string{"{" + echoing + ", credentials: [{name: c, secretRef: {namespace: ns, name: s}}]}"},
			err:    "the Secret ns/s",
		},
		"Fatal": {
			reason: "A Fatal result ends the pipeline.",
			steps:  []string{composing("{name: r, misspelt: 1}"), "{" + echoing + "}"},
			err:    `step "compose" is Fatal`,
		},
		"NewName": {reason: "A new resource gets the name that it asks for.", steps: named("name: new"), want: "name: new, spec: {}"},
		"Rename": {
			reason: "Crossplane ignores the name of a resource that exists, even an invalid one.",
			steps:  []string{patched("{fromFieldPath: kind, toFieldPath: metadata.name}")},
			files:  []string{object("Thing", existing)},
			want:   "spec: null",
			note:   "keeps its name",
		},
		"OtherNamespace": {
			reason: "A namespaced XR composes only in its own namespace.",
			steps:  named("namespace: other"),
			want:   "spec: {}",
			note:   "in the XR's namespace",
		},
		"InvalidName":         {reason: "Crossplane refuses the whole XR.", steps: named("name: Not_Valid"), err: "RFC 1123"},
		"InvalidGenerateName": {reason: "The generated name is checked too.", steps: named("generateName: A-"), err: "RFC 1123"},
		"ColonInARole": {
			reason: "RBAC allows it.",
			steps: []string{
				composing("{name: r, base: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: 'a:b'}, spec: {}}}"),
			},
			want: "name: 'a:b', spec: {}",
		},
		"AsAnswered": {
			reason:  "A snapshot holds what a version answers, whatever Crossplane makes of it.",
			steps:   named("name: Not_Valid"),
			options: pipeline.Options{AsAnswered: true},
			want:    "name: Not_Valid, spec: {}",
		},
		"ClusterScoped": {
			reason: "A namespaced XR cannot compose it.", steps: named(""), files: []string{crd("Cluster")}, err: "cluster-scoped",
		},
		"BuiltInClusterScoped": {
			reason: "The scope of Kubernetes' own kinds is known without a CRD.",
			steps:  []string{composing("{name: r, base: {apiVersion: v1, kind: Namespace}}")},
			err:    "cluster-scoped",
		},
	} {
		t.Run(name, func(t *testing.T) {
			xr := object("App", "metadata: {name: a, namespace: shop}, spec: {size: 1}")
			r := newRunner(t, append([]string{xr, composition("App", tc.steps...)}, tc.files...)...)
			outcome := r.Run(t.Context(), r.Fleet.XRs[0], tc.options)
			if tc.err != "" || outcome.Err != nil {
				if tc.err == "" || !strings.Contains(fmt.Sprint(outcome.Err), tc.err) {
					t.Errorf("%s\ngot the error %v, want %q", tc.reason, outcome.Err, tc.err)
				}
				return
			}
			resource := wire.Read(outcome.Desired.GetResources()["r"].GetResource())
			got := map[string]any{"spec": resource.At("spec").Decode()}
			for _, field := range []string{"name", "namespace"} {
				if value := resource.At("metadata", field); value.Exists() {
					got[field] = value.Text()
				}
			}
			if diff := cmp.Diff(manifesttest.Parse(t, "{"+tc.want+"}")[0].Map(), got); diff != "" {
				t.Errorf("%s\n-want +got:\n%s", tc.reason, diff)
			}
			if notes := strings.Join(outcome.Notes, "\n"); !strings.Contains(notes, tc.note) || (notes == "") != (tc.note == "") {
				t.Errorf("%s\ngot the notes %q, want %q", tc.reason, notes, tc.note)
			}
		})
	}
}
