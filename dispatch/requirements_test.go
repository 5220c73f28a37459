//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
package dispatch_test

import (
	"slices"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

const toV2 = "{logicVersion: v2, rollout: {from: v1}}"

func configMaps(names ...string) []*structpb.Struct {
	var all []*structpb.Struct
	for _, name := range names {
		all = append(all, object("{apiVersion: v1, kind: ConfigMap, metadata: {name: "+name+"}}"))
	}
	return all
}

func selector(key, name string) map[string]*fnv1.ResourceSelector {
	return map[string]*fnv1.ResourceSelector{
		key: {ApiVersion: "v1", Kind: "ConfigMap", Match: &fnv1.ResourceSelector_MatchName{MatchName: name}},
	}
}

// fetched returns the name of what came under key, in either spelling.
func fetched(req *fnv1.RunFunctionRequest, key string) string {
	for _, item := range slices.Concat(req.GetExtraResources()[key].GetItems(), req.GetRequiredResources()[key].GetItems()) {
		return text(item.GetResource(), "metadata", "name")
	}
	return ""
}

// requires asks for a ConfigMap in both spellings, composes nothing without it,
// and is Fatal if it gets another.
func requires(name string) edit {
	const key = "settings"
	return func(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
		switch fetched(req, key) {
		case "":
			rsp.Desired = nil
			fallthrough
		case name:
			rsp.Requirements = &fnv1.Requirements{ExtraResources: selector(key, name), Resources: selector(key, name)}
		default:
			fails(req, rsp)
		}
	}
}

// marks appends to the context, so that a change applied twice shows.
func marks(mark string) edit {
	return func(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
		response.SetContextKey(rsp, "trail", structpb.NewStringValue(text(req.GetContext(), "trail")+mark))
	}
}

type trialCase struct {
	reason string
	v1, v2 []edit
	want   outcome
	trail  string // What the answer's context holds.
}

// check reconciles an XR before, during and after its trial.
func (tc trialCase) check(t *testing.T, c core, input string) {
	t.Helper()
	c.cluster = append(configMaps("one", "two"), revisions()...)
	d := bundle(t, []dispatch.Version{fake("v1", append(tc.v1, marks(" v1"))...), fake("v2", append(tc.v2, marks(" v2"))...)})
	c.reconcile(t, d, request("logicVersion: v1", "", on("v1")))
	// The second time, a core may send the trial's requirements ahead.
	for range 2 {
		req := request(input, onRevision("two"), on("v1"))
		req.Context = object("trail: earlier")
		rsp := c.reconcile(t, d, req)
		expect(t, tc.reason, tc.want, rsp)
		delete(rsp.GetContext().GetFields(), stepsKey)
		if diff := cmp.Diff(map[string]any{"trail": tc.trail}, rsp.GetContext().AsMap()); diff != "" {
			t.Errorf("%s\ncontext: -want +got:\n%s", tc.reason, diff)
		}
	}
	if tc.want.Moved {
		expect(t, "Nothing of the trial may upset the new version.", ran("v2", "Input"),
			c.reconcile(t, d, request("logicVersion: v2", "", on("v2"))))
	}
}

func TestRequirementsInATrial(t *testing.T) {
	onlyOnceAnswered := func(then edit) edit {
		return func(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
			if requires("two")(req, rsp); fetched(req, "settings") != "" {
				then(req, rsp)
			}
		}
	}
	cases := map[string]trialCase{
		"None": {
			reason: "The answer holds the context of the version that gave it, once.",
			want:   moved("v2", "RolledOut"), trail: "earlier v2",
		},
		"PresentAsks": {
			reason: "The present version's rounds do not reach the other's context.",
			v1:     []edit{requires("one")}, want: moved("v2", "RolledOut"), trail: "earlier v2",
		},
		"CandidateAsks": {
			reason: "A version is judged only once it is answered, and gets its own context back, as from Crossplane.",
			v2:     []edit{requires("two")}, want: moved("v2", "RolledOut"), trail: "earlier v2 v2",
		},
		"SameKey": {
			reason: "Neither version gets what the other asked for, not even from the last reconcile.",
			v1:     []edit{requires("one")}, v2: []edit{requires("two")},
			want: moved("v2", "RolledOut"), trail: "earlier v2 v2",
		},
		"PresentKeepsOnceAnswered": {
			reason: "What the present version keeps is known only once it is answered.",
			v1:     []edit{requires("one")}, v2: []edit{composesNothing},
			want: waits("v1", "Blocked").warns(`delete resource "db"`), trail: "earlier v1 v1",
		},
		"FatalOnceAnswered": {
			reason: "A candidate that turns Fatal and stops asking must not keep the requirements from settling.",
			v2: []edit{onlyOnceAnswered(func(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
				fails(req, rsp)
				rsp.Requirements = nil
			})},
			want: waits("v1", "Blocked").warns("out of order"), trail: "earlier v1",
		},
		"Chained": {
			reason: "A requirement may depend on the answer to another.",
			v2: []edit{onlyOnceAnswered(func(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
				rsp.Requirements.ExtraResources["more"] = selector("more", "one")["more"]
				if fetched(req, "more") == "" {
					rsp.Desired = nil
				}
			})},
			want: moved("v2", "RolledOut"), trail: "earlier v2 v2 v2",
		},
		"NeverSettles": {
			reason: "A candidate whose requirements never settle must not fail the XR.",
			v2: []edit{func(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
				rsp.Requirements = &fnv1.Requirements{ExtraResources: selector("next", text(req.GetContext(), "trail"))}
			}},
			want: waits("v1", "Blocked").warns("do not settle"), trail: "earlier v1",
		},
	}
	for name, tc := range cases {
		for rule, input := range map[string]string{"ByInput": toV2, "ByRevision": "rollout: {from: v1}"} {
			for release, c := range cores {
				t.Run(name+rule+release, func(t *testing.T) { tc.check(t, c, input) })
			}
		}
	}
}

func TestTrialIsJudgedOnWhatTheCoreCanFetch(t *testing.T) {
	cases := map[string]struct {
		wants    *fnv1.Requirements
		answered func(*core) bool
	}{
		"NewSpelling": {&fnv1.Requirements{Resources: selector("it", "two")}, func(c *core) bool { return c.KnowsResources }},
		"Schema": {
			&fnv1.Requirements{Schemas: map[string]*fnv1.SchemaSelector{"it": {Kind: "Thing"}}}, func(c *core) bool { return c.Advertises },
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			for release, c := range cores {
				t.Run(release, func(t *testing.T) {
					c.cluster = configMaps("two")
					d := bundle(t, []dispatch.Version{fake("v1"), fake("v2", func(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
						if rsp.Requirements = tc.wants; fetched(req, "it") == "" && req.GetRequiredSchemas()["it"] == nil {
							rsp.Desired = nil
						}
					})})
					want := waits("v1", "Blocked").warns("delete")
					if tc.answered(&c) {
						want = moved("v2", "RolledOut")
					}
					expect(t, "The trial must show what the version would do on this core.", want,
						c.reconcile(t, d, request(toV2, "", on("v1"))))
				})
			}
		})
	}
}

func TestDeclaredRequirementReachesBothVersions(t *testing.T) {
	c := cores["Crossplane2.4"]
	c.cluster = configMaps("one")
	relies := func(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
		if fetched(req, "settings") != "one" {
			fails(req, rsp)
		}
	}
	req := request(toV2, "", on("v1"))
	req.RequiredResources = simulated.Select(selector("settings", "one"), c.cluster)
	rsp := c.reconcile(t, bundle(t, []dispatch.Version{fake("v1", requires("one")), fake("v2", relies)}), req)
	expect(t, "The Composition declares it for the step, whichever version also asks.", moved("v2", "RolledOut"), rsp)
}

func TestVersionAloneKeepsItsKeys(t *testing.T) {
	for release, c := range cores {
		t.Run(release, func(t *testing.T) {
			c.cluster = append(configMaps("two"), revisions()...)
			seesNoneOfOurs := func(req *fnv1.RunFunctionRequest, _ *fnv1.RunFunctionResponse) {
				if strings.Contains(req.String(), "CompositionRevision") {
					t.Errorf("the version got the dispatcher's requirement: %v", req)
				}
			}
			rsp := c.reconcile(t, bundle(t, []dispatch.Version{fake("v2", requires("two"), seesNoneOfOurs)}),
				request("", onRevision("two"), nil))
			expect(t, "Both the dispatcher and the version are answered.", ran("v2", "Revision"), rsp)
			if rsp.GetRequirements().GetResources()["settings"] == nil {
				t.Errorf("the version's key was changed: %v", rsp.GetRequirements())
			}
		})
	}
}

func TestBundleAsAVersion(t *testing.T) {
	for release, c := range cores {
		t.Run(release, func(t *testing.T) {
			c.cluster = revisions()
			d := bundle(t, []dispatch.Version{{Name: "v2", Function: bundle(t, threeVersions())}})
			rsp := c.reconcile(t, d, request("", onRevision("two"), nil))
			expect(t, "A version may use the very key that the dispatcher does.", ran("v2", "Revision"), rsp)
			if r := rsp.GetRequirements(); len(r.GetResources())+len(r.GetExtraResources()) != 2 {
				t.Errorf("want a key for each: %v", r)
			}
		})
	}
}
