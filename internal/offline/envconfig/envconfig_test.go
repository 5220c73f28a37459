package envconfig_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/offline/envconfig"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

const configs = `
- {apiVersion: &v apiextensions.crossplane.io/v1alpha1, kind: EnvironmentConfig, metadata: {name: a, labels: {tier: base}}, data: {rank: 10, db: {size: 1, zone: a}}}
- {apiVersion: *v, kind: EnvironmentConfig, metadata: {name: b, labels: {tier: base}}, data: {rank: 9, db: {size: 2}}}
- {apiVersion: *v, kind: EnvironmentConfig, metadata: {name: prod, labels: {stage: prod}}, data: {db: {size: 3}}}
`

func parse(t *testing.T, text string) []*manifest.Document {
	t.Helper()
	documents, err := manifest.Parse("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

func TestResolve(t *testing.T) {
	const base = "matchLabels: [{type: Value, key: tier, value: base}]"
	store, err := fleet.New(parse(t, configs))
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
		"MissingLabel": {"environmentConfigs: [{type: Selector, selector: {matchLabels: [{key: stage, valueFromFieldPath: spec.z}]}}]", ""},
		"OptionalLabel": {
			"defaultData: {k: 1}, environmentConfigs: [{type: Selector, selector: {matchLabels: [{key: stage, valueFromFieldPath: spec.z, fromFieldPathPolicy: Optional}]}}]",
			"k: 1",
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
			got, err := envconfig.Resolve(parse(t, "spec: {"+tc.spec+"}")[0].Map(), parse(t, "spec: {stage: prod}")[0].Map(), nil, store)
			var want map[string]any
			if tc.want != "" {
				want = parse(t, "{apiVersion: internal.crossplane.io/v1alpha1, kind: Environment, "+tc.want+"}")[0].Map()
			}
			if diff := cmp.Diff(fmt.Sprint(want), fmt.Sprint(got)); diff != "" || (err != nil) != (want == nil) {
				t.Errorf("error %v, -want +got:\n%s", err, diff)
			}
		})
	}
}
