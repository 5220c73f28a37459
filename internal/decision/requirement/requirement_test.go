package requirement

import (
	"maps"
	"slices"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
)

func parse[M proto.Message](t *testing.T, into M, text string) M {
	t.Helper()
	if err := protojson.Unmarshal([]byte(text), into); err != nil {
		t.Fatal(err)
	}
	return into
}

func TestPending(t *testing.T) {
	const (
		byName  = `{"db": {"kind": "Thing", "matchName": "a"}}`
		byLabel = `{"db": {"kind": "Thing", "matchLabels": {"labels": {"team": "blue"}}}}`
		schemas = `{"schemas": {"db": {"kind": "Thing"}}}`
	)
	holding := func(metadata string) string {
		return `{"requiredResources": {"db": {"items": [{"resource": {"kind": "Thing", "metadata": ` + metadata + `}}]}}}`
	}
	for name, tc := range map[string]struct {
		reason, request, requirements string
		want                          bool
	}{
		"NothingRequired": {"A response that requires nothing is final.", `{}`, `{}`, false},
		"NotFetched":      {"Crossplane will fetch it and call again.", `{}`, `{"resources": ` + byName + `}`, true},
		"Fetched": {
			"A response that only repeats its requirements is final.", holding(`{"name": "a"}`), `{"resources": ` + byName + `}`, false,
		},
		"NotFound": {
			"A key with no items is an answer too.", `{"requiredResources": {"db": {}}}`, `{"resources": ` + byName + `}`, false,
		},
		"AskedInBothFields": {
			"Crossplane 1.x answers only in the old field.",
			`{"extraResources": {"db": {}}}`, `{"resources": ` + byName + `, "extraResources": ` + byName + `}`, false,
		},
		"AskedInTheOldField": {
			"What Crossplane 2.4 sends ahead is in a field that the function does not read.",
			holding(`{"name": "a"}`), `{"extraResources": ` + byName + `}`, true,
		},
		"OtherName": {
			"The object answers an earlier question under that key.", holding(`{"name": "b"}`), `{"resources": ` + byName + `}`, true,
		},
		"OtherLabels":           {"So does this one.", holding(`{"labels": {"team": "red"}}`), `{"resources": ` + byLabel + `}`, true},
		"Schema":                {"Schemas are fetched too.", `{"meta": {"capabilities": ["CAPABILITY_REQUIRED_SCHEMAS"]}}`, schemas, true},
		"SchemaOnOldCrossplane": {"It will never fetch one.", `{}`, schemas, false},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Pending(parse(t, &fnv1.RunFunctionRequest{}, tc.request),
				parse(t, &fnv1.Requirements{}, tc.requirements)); got != tc.want {
				t.Errorf("%s Want %t.", tc.reason, tc.want)
			}
		})
	}
}

func TestAVersionSeesOnlyItsOwnKeys(t *testing.T) {
	const dispatchers = "versioned.fn.crossplane.io/revision/app-1"
	for name, tc := range map[string]struct{ own, onTheWire string }{
		"Ordinary":           {"settings", "settings"},
		"LikeTheDispatchers": {dispatchers, "versioned.fn.crossplane.io/version/" + dispatchers},
	} {
		t.Run(name, func(t *testing.T) {
			asked := FromVersion(&fnv1.Requirements{Resources: map[string]*fnv1.ResourceSelector{tc.own: {}}})
			if got := slices.Collect(maps.Keys(asked.GetResources())); !slices.Equal(got, []string{tc.onTheWire}) {
				t.Errorf("want Crossplane to see %s, got %v", tc.onTheWire, got)
			}
			answer := &fnv1.Resources{}
			seen := ForVersion(&fnv1.RunFunctionRequest{RequiredResources: map[string]*fnv1.Resources{tc.onTheWire: answer, dispatchers: {}}})
			if got := seen.GetRequiredResources(); len(got) != 1 || got[tc.own] != answer {
				t.Errorf("want the version to see only its own answer, under %s, got %v", tc.own, got)
			}
		})
	}
}

func TestMerge(t *testing.T) {
	const first = `{"resources": {"a": {"kind": "A"}}}`
	a, b := parse(t, &fnv1.Requirements{}, first), parse(t, &fnv1.Requirements{}, `{"resources": {"b": {}}, "schemas": {"c": {}}}`)
	want := parse(t, &fnv1.Requirements{}, `{"resources": {"a": {"kind": "A"}, "b": {}}, "schemas": {"c": {}}}`)
	if diff := cmp.Diff(want, Merge(a, b), protocmp.Transform()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	if !proto.Equal(a, parse(t, &fnv1.Requirements{}, first)) {
		t.Errorf("Merge changed its argument to %v", a)
	}
	if got := Merge(nil, nil); got != nil {
		t.Errorf("Crossplane calls once more for empty requirements, so want nil, got %v", got)
	}
}
