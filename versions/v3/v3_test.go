package v3_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/testutil/changetest"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
	v3 "github.com/function-versioned/function-versioned/versions/v3"
)

type object = map[string]any

const thing = "base: {apiVersion: example.org/v1, kind: Thing, spec: {list: []}}"

func TestCases(t *testing.T) {
	versiontest.CheckCases(t, v3.New(time.Minute))
}

func withExpression(expression string) string {
	return fmt.Sprintf("resources: [{name: a, %s, patches: [{type: FromExpression, expression: %q, toFieldPath: a}]}]", thing, expression)
}

func TestOlderVersionsSayWhatNeedsV3(t *testing.T) {
	onlyV2 := []dispatch.Version{v2.New(time.Minute)}
	both := []dispatch.Version{v1.New(time.Minute), onlyV2[0]}
	for input, versions := range map[string][]dispatch.Version{
		"resources: [{name: a, " + thing + "}, {name: b, dependsOn: [a], " + thing + "}]":                     both,
		"resources: [{name: a, dependsOn: null, " + thing + "}]":                                              both,
		"resources: [{name: a, " + thing + ", patches: [{fromFieldPath: a, policy: {toFieldPath: Append}}]}]": both,
		withExpression("1 + 0.5"):                        onlyV2,
		withExpression("{'a': 1}.merge({'b': 2})"):       onlyV2,
		withExpression("[1].transformList(i, v, i + v)"): onlyV2,
	} {
		req := versiontest.Parse(t, "input: {"+input+"}").Request()
		for _, v := range versions {
			if got := versiontest.Fatal(versiontest.Run(t, v, req)); !strings.Contains(got, "needs v3") {
				t.Errorf("%s says %q of %s", v.Name, got, input)
			}
		}
		if got := versiontest.Fatal(versiontest.Run(t, v3.New(time.Minute), req)); got != "" {
			t.Errorf("v3 says %q of %s", got, input)
		}
	}
}

func TestLintWarnsOfOldBehaviours(t *testing.T) {
	const required = "patches: [{fromFieldPath: a, policy: {fromFieldPath: Required}}]"
	const appends = "patches: [{fromFieldPath: spec.list, policy: {toFieldPath: MergeObjectsAppendArrays}}]"
	for change, input := range map[string]string{
		"optional-comparison": withExpression("xr.spec.?a == null"),
		"observed-ready":      withExpression("observed.resources['a'].ready"),
		"mixed-arithmetic":    withExpression("xr.spec.a * 1.5"),
		"empty-lists":         "resources: [{name: a, " + thing + ", " + appends + "}]",
		"held-back-base":      "resources: [{name: a, " + thing + ", " + required + "}, {name: a}]",
		"kept-secret": "writeConnectionSecretToRef: {name: s}, resources: [{name: a, " + thing +
			", connectionDetails: [{fromConnectionSecretKey: k}]}]",
	} {
		if got := changetest.Warnings(t, v3.New(time.Minute), input, inputcheck.Surroundings{}); !slices.Equal(got, []string{change}) {
			t.Errorf("%s: want a warning of %s, got %q", input, change, got)
		}
	}
}

// randomGraph returns templates in random order, and the dependencies of each.
func randomGraph(r *rand.Rand, names []string) (templates []any, dependencies map[string][]any) {
	templates, dependencies = make([]any, len(names)), map[string][]any{}
	for i, position := range r.Perm(len(names)) {
		for _, earlier := range names[:i] {
			if r.IntN(3) == 0 {
				dependencies[names[i]] = append(dependencies[names[i]], earlier)
			}
		}
		templates[position] = object{"name": names[i], "base": object{"kind": "Thing"}, "dependsOn": dependencies[names[i]]}
	}
	return templates, dependencies
}

// The resources become ready, and unready again, at random.
func TestEachResourceIsCreatedAsSoonAsItsDependenciesAreReady(t *testing.T) {
	version, names := v3.New(time.Minute), []string{"a", "b", "c", "d", "e", "f"}
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		templates, dependencies := randomGraph(r, names)
		c, status := versiontest.Case{Input: object{"resources": templates}, Observed: map[string]object{}}, map[any]string{}
		for len(c.Observed) < len(names) {
			c.Keys = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
				return c.Observed[name] == nil && slices.ContainsFunc(dependencies[name], func(other any) bool {
					return status[other] != "True"
				})
			})
			c.Want, c.Warns = object{"ready.xr": "READY_UNSPECIFIED"}, nil
			if len(c.Keys) < len(names) {
				c.Want, c.Warns = object{"ready.xr": "READY_FALSE"}, []string{"it waits for"}
			}
			if c.Check(t, versiontest.Run(t, version, c.Request())); t.Failed() {
				t.Fatalf("seed %d: the resources have the statuses %v", seed, status)
			}
			for _, name := range c.Keys {
				status[name] = []string{"False", "True", "True", "True"}[r.IntN(4)]
				c.Observed[name] = object{"status": object{"conditions": []any{object{"type": "Ready", "status": status[name]}}}}
			}
		}
	}
}

func TestNoBaseWaitsForAnEarlierStep(t *testing.T) {
	version := v3.New(time.Minute)
	first := versiontest.Parse(t, "input: {resources: [{name: net, "+thing+"}, {name: db, dependsOn: [net], "+thing+"}]}").Request()
	second := versiontest.Parse(t, "input: {resources: [{name: db}]}").Request()
	second.Desired = versiontest.Run(t, version, first).GetDesired()
	want := versiontest.Case{Keys: []string{"net"}, Warns: []string{"it has no base"}, Want: object{"ready.xr": "READY_FALSE"}}
	want.Check(t, versiontest.Run(t, version, second))

	// Leaving out a resource that exists would delete it.
	second.Observed = versiontest.Parse(t, "observed: {db: {}}").Request().GetObserved()
	versiontest.Case{Fatal: []string{"it has no base"}}.Check(t, versiontest.Run(t, version, second))
}

// A template that equals an anonymous one but for its name takes over that one's resource, unless a later step still has it.
func TestANamedTemplateThatEqualsAnAnonymousOne(t *testing.T) {
	version := v3.New(time.Minute)
	same := versiontest.Parse(t, "input: {kind: Resources, resources: [{"+thing+"}]}")
	other := versiontest.Parse(t, "input: {kind: Resources, resources: [{base: {kind: Other}}]}")
	for wantKey, later := range map[string]versiontest.Case{"new": same, "resource-0": other} {
		req := versiontest.Parse(t, "{xr: {spec: {compositionRevisionRef: {name: r}}}, input: {resources: [{name: new, "+thing+"}]}}").Request()
		req.Observed.Resources = versiontest.Run(t, version, same.Request()).GetDesired().GetResources()
		first := versiontest.Run(t, version, req)
		versiontest.Case{Keys: []string{"resource-0"}}.Check(t, first)

		revision := versiontest.Struct(object{"spec": object{"pipeline": []any{object{"input": later.Input}}}})
		for key := range first.GetRequirements().GetExtraResources() { //nolint:staticcheck // It is the field that every Crossplane knows.
			req.RequiredResources = map[string]*fnv1.Resources{key: {Items: []*fnv1.Resource{{Resource: revision}}}}
		}
		versiontest.Case{Keys: []string{wantKey}}.Check(t, versiontest.Run(t, version, req))
	}
}

func TestANamedStepBeforeAnAnonymousOne(t *testing.T) {
	named := object{"input": object{"kind": "Resources", "resources": []any{object{"name": "new", "base": object{}}}}}
	anonymous := object{"input": object{"kind": "Resources", "resources": []any{object{"base": object{}}}}}
	const onRevision = "{crossplane: {compositionRevisionRef: {name: r}}}"
	cases := map[string]struct {
		reason, spec, kind string
		pipeline           []any // That of the revision. If it is nil, the revision is not found.
		wantFatal          bool
	}{
		"Inserted": {"The revision shows whose the resource is.", onRevision, "Thing", []any{named, anonymous}, false},
		"Claim": {
			"An older XR names its revision elsewhere.", "{compositionRevisionRef: {name: r}}", "Thing", []any{named, anonymous}, false,
		},
		"Render":         {"A render names only the Composition.", "{compositionRef: {name: c}}", "Thing", []any{named, anonymous}, false},
		"NamedAndEdited": {"No other step would keep the resource.", onRevision, "Other", []any{named}, true},
		"NotFound":       {"With no revision, the same kind is a reason for doubt.", onRevision, "Thing", nil, true},
		"OtherKind":      {"With no revision, another kind is another template.", "{}", "Other", nil, false},
	}
	version := v3.New(time.Minute)
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			req := versiontest.Parse(t, `
xr: {spec: `+tc.spec+`}
observed: {resource-0: {metadata: {annotations: {versioned.fn.crossplane.io/digest: abc}}}}
input: {resources: [{name: new, base: {kind: `+tc.kind+`}}]}`).Request()
			rsp := versiontest.Run(t, version, req)
			asked := rsp.GetRequirements()
			for key := range asked.GetExtraResources() { //nolint:staticcheck // It is the field that every Crossplane knows.
				fetched := &fnv1.Resources{}
				if tc.pipeline != nil {
					fetched.Items = []*fnv1.Resource{{Resource: versiontest.Struct(object{"spec": object{"pipeline": tc.pipeline}})}}
				}
				req.ExtraResources = map[string]*fnv1.Resources{key: fetched} //nolint:staticcheck // Likewise.
				rsp = versiontest.Run(t, version, req)
			}
			t.Log(tc.reason)
			if tc.wantFatal {
				versiontest.Case{Fatal: []string{"resource-0 was composed by a template with no name"}}.Check(t, rsp)
				return
			}
			versiontest.Case{Keys: []string{"new"}}.Check(t, rsp)
			if !proto.Equal(asked, rsp.GetRequirements()) {
				t.Errorf("the first answer requires %v, and the final one %v", asked, rsp.GetRequirements())
			}
		})
	}
}
