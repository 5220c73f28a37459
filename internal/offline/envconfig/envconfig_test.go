package envconfig_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/offline/envconfig"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/testutil/manifesttest"
)

const configs = `
- &a {apiVersion: apiextensions.crossplane.io/v1alpha1, kind: EnvironmentConfig, metadata: {name: pointer}, data: {stage: prod}}
- {<<: *a, metadata: {name: a, labels: {tier: base}}, data: {rank: 10, db: {size: 1, zone: a}}}
- {<<: *a, metadata: {name: b, labels: {tier: base}}, data: {rank: 9, db: {size: 2}}}
- {<<: *a, metadata: {name: prod, labels: {stage: prod}}, data: {db: {size: 3}}}
`

func TestResolve(t *testing.T) {
	const base = "matchLabels: [{type: Value, key: tier, value: base}]"
	selecting := func(label string) string { return "{type: Selector, selector: {matchLabels: [{" + label + "}]}}" }
	store, err := fleet.New(manifesttest.Parse(t, configs))
	if err != nil {
		t.Fatal(err)
	}
	// An empty want stands for an error.
	for name, tc := range map[string]struct{ spec, want string }{
		"LaterWins":         {"environmentConfigs: [{ref: {name: a}}, {ref: {name: prod}}]", "rank: 10, db: {size: 3, zone: a}"},
		"Defaults":          {"defaultData: {db: {size: 0, ha: true}}, environmentConfigs: [{ref: {name: prod}}]", "db: {size: 3, ha: true}"},
		"ToFieldPath":       {"environmentConfigs: [{ref: {name: prod}, toFieldPath: p}]", "p: {db: {size: 3}}"},
		"MissingReference":  {"environmentConfigs: [{ref: {name: z}}]", ""},
		"OptionalReference": {"policy: {resolution: Optional}, environmentConfigs: [{ref: {name: z}}, {ref: {name: prod}}]", "db: {size: 3}"},
		"LabelFromXR": {
			"environmentConfigs: [{type: Selector, selector: {matchLabels: [{key: stage, valueFromFieldPath: spec.stage}]}}]",
			"db: {size: 3}",
		},
		"MissingLabel": {"environmentConfigs: [" + selecting("key: stage, valueFromFieldPath: spec.z") + "]", ""},
		"OptionalLabel": {
			"environmentConfigs: [{ref: {name: prod}}, " + selecting("key: stage, valueFromFieldPath: z, fromFieldPathPolicy: Optional") + "]",
			"db: {size: 3}",
		},
		"LabelFromThisStepsEnvironment": {
			"environmentConfigs: [{ref: {name: pointer}}, " +
				selecting("type: FromEnvironmentFieldPath, key: stage, valueFromFieldPath: stage, fromFieldPathPolicy: Optional") + "]",
			"stage: prod, db: {size: 3}",
		},
		"RequiredLabelNeedsAnEarlierStep": {
			"environmentConfigs: [{ref: {name: pointer}}, " +
				selecting("type: FromEnvironmentFieldPath, key: stage, valueFromFieldPath: stage") + "]",
			"",
		},
		"SingleMatchesTwo": {"environmentConfigs: [{type: Selector, selector: {" + base + "}}]", ""},
		"MultipleByName": {
			"environmentConfigs: [{type: Selector, selector: {mode: Multiple, " + base + "}}]",
			"rank: 9, db: {size: 2, zone: a}",
		},
		"FirstByNumber": {
			"environmentConfigs: [{type: Selector, selector: {mode: Multiple, maxMatch: 1, sortByFieldPath: data.rank, " + base + "}}]",
			"rank: 9, db: {size: 2}",
		},
		"TooFew":       {"environmentConfigs: [{type: Selector, selector: {mode: Multiple, minMatch: 3, " + base + "}}]", ""},
		"UnknownField": {"dataOverrides: {a: b}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			input, xr := manifesttest.Parse(t, "spec: {"+tc.spec+"}")[0].Map(), manifesttest.Parse(t, "spec: {stage: prod}")[0].Map()
			got, err := envconfig.Resolve(envconfig.Request{Input: input, XR: xr, Store: store})
			var want map[string]any
			if tc.want != "" {
				want = manifesttest.Parse(t, "{apiVersion: internal.crossplane.io/v1alpha1, kind: Environment, "+tc.want+"}")[0].Map()
			}
			if diff := cmp.Diff(fmt.Sprint(want), fmt.Sprint(got.Environment)); diff != "" || (err != nil) != (want == nil) {
				t.Errorf("error %v, -want +got:\n%s", err, diff)
			}
		})
	}
}

func TestDefaultDataAlone(t *testing.T) {
	input := manifesttest.Parse(t, "spec: {defaultData: {k: v}}")[0].Map()
	if got, err := envconfig.Resolve(envconfig.Request{Input: input}); err != nil || got.Environment != nil || len(got.Notes) != 1 {
		t.Errorf("the function gave %+v and %v, want no environment and a note", got, err)
	}
	if got, err := envconfig.Resolve(envconfig.Request{Input: input, IsNative: true}); err != nil || got.Environment["k"] != "v" {
		t.Errorf("spec.environment gave %+v and %v, want the defaults", got, err)
	}
}
