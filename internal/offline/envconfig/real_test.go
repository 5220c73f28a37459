package envconfig_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/offline/envconfig"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/testutil/manifesttest"
	"github.com/function-versioned/function-versioned/internal/testutil/realfunction"
)

// TestAgainstTheRealFunction compares Resolve with the function-environment-configs binary that ENVIRONMENT_CONFIGS names, on
// seeded inputs.
func TestAgainstTheRealFunction(t *testing.T) {
	binary := os.Getenv("ENVIRONMENT_CONFIGS")
	if binary == "" {
		t.Skip("set ENVIRONMENT_CONFIGS to the path of function-environment-configs v0.9.3")
	}
	const inputs = 10_000
	function := realfunction.Start(t, binary)
	counts, differences := map[string]int{}, 0
	for seed := range uint64(inputs) {
		req, text := generator{rand.New(rand.NewPCG(seed, 0))}.request(t)
		got, err := envconfig.Resolve(req)
		if strings.Contains(strings.Join(got.Notes, ""), "left to chance") {
			counts["left to chance"]++
			continue
		}
		if got.Environment == nil && err == nil {
			got.Environment = req.Earlier
		}
		want, wantErr := runReal(t, function, req)
		if diff := cmp.Diff(want, got.Environment); diff != "" || (err == nil) != (wantErr == nil) {
			t.Errorf("seed %d: the function's error is %v, and ours is %v (-function +ours):\n%s\n%s", seed, wantErr, err, diff, text)
			if differences++; differences == 5 {
				t.FailNow()
			}
		}
		counts[map[bool]string{true: "answered", false: "Fatal"}[wantErr == nil]]++
	}
	t.Log(counts)
	if counts["answered"] < inputs/3 {
		t.Errorf("only %d of %d inputs got an answer to compare", counts["answered"], inputs)
	}
}

// runReal calls the function as Crossplane does, and returns the environment that the next step would get.
func runReal(t *testing.T, function realfunction.Call, req envconfig.Request) (map[string]any, error) {
	t.Helper()
	asStruct := func(object map[string]any) *structpb.Struct {
		s, err := structpb.NewStruct(object)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	first := &fnv1.RunFunctionRequest{Input: asStruct(req.Input), Observed: &fnv1.State{Composite: &fnv1.Resource{Resource: asStruct(req.XR)}}}
	if req.Earlier != nil {
		first.Context = asStruct(map[string]any{envconfig.ContextKey: req.Earlier})
	}
	rsp, err := exchange.Loop{
		Call: func(call *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
			rsp, err := function(call)
			if err != nil {
				t.Fatalf("the function failed on %v: %v", req.Input, err)
			}
			return rsp, nil
		},
		Fetch: func(next *fnv1.RunFunctionRequest, wanted *fnv1.Requirements) error {
			next.RequiredResources = map[string]*fnv1.Resources{}
			for key, selector := range wanted.GetResources() {
				next.RequiredResources[key] = fetch(req.Store, selector)
			}
			return nil
		},
		Fetches: exchange.MaxFetches,
	}.Run(first)
	if err != nil || response.IsFatal(rsp) {
		return nil, errors.Join(err, fmt.Errorf("%v", rsp.GetResults()))
	}
	environment, _ := rsp.GetContext().AsMap()[envconfig.ContextKey].(map[string]any)
	return environment, nil
}

func fetch(store envconfig.Store, s *fnv1.ResourceSelector) *fnv1.Resources {
	found := &fnv1.Resources{}
	for _, d := range store.List(s.GetApiVersion(), s.GetKind(), "", s.GetMatchLabels().GetLabels()) {
		if s.GetMatchName() == "" || s.GetMatchName() == d.Name {
			found.Items = append(found.Items, &fnv1.Resource{Resource: d.Object})
		}
	}
	return found
}

// A generator makes inputs from few names and values, so that they often meet. It leaves out what makes the function crash, such
// as a Reference with no ref.
type generator struct{ *rand.Rand }

type object = map[string]any

// absent makes a field be left out.
type absent struct{}

func (g generator) pick(values ...any) any { return values[g.IntN(len(values))] }

// rarely returns one of the unusual values once in n times.
func (g generator) rarely(n int, usual any, unusual ...any) any {
	if g.IntN(n) > 0 {
		return usual
	}
	return g.pick(unusual...)
}

func (g generator) list(most int, item func() any) []any {
	items := []any{}
	for range g.IntN(most + 1) {
		items = append(items, item())
	}
	return items
}

func with(fields object) object {
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == (absent{}) })
	return fields
}

func (g generator) data(depth int) object {
	data := with(object{
		"zone": g.pick("east", "west", absent{}), "rank": g.rarely(20, g.pick(1, 2, 10, 1.5, absent{}), "1", true, nil),
		"list": g.pick([]any{1}, []any{2, 3}, absent{}), "kind": g.rarely(30, absent{}, "Own", ""),
	})
	if depth > 0 && g.IntN(2) == 0 {
		data["net"] = g.rarely(6, g.data(depth-1), "flat", nil)
	}
	return data
}

func (g generator) label() any {
	label := object{
		"key":  g.pick("zone", "zone", "tier"),
		"type": g.rarely(30, g.pick("Value", "FromCompositeFieldPath", "FromEnvironmentFieldPath", absent{}), "Other"),

		"value": g.pick("east", "west"), "fromFieldPathPolicy": g.pick("Optional", "Optional", "Required", absent{}),
		"valueFromFieldPath": g.rarely(10, "spec.zone", "spec.rank", "spec.list[0]", "spec..zone", "spec.zone.x"),
	}
	if label["type"] == "FromEnvironmentFieldPath" {
		label["valueFromFieldPath"] = g.pick("zone", "zone", "net.zone", "rank")
	}
	return with(label)
}

func (g generator) source() any {
	source := object{"toFieldPath": g.rarely(3, absent{}, "net", "net", "a.b", "[x.y]", "", "items[1]")}
	if g.IntN(2) == 0 {
		source["type"], source["ref"] = g.rarely(20, g.pick("Reference", absent{}), "Other"),
			object{"name": g.rarely(10, g.pick("a", "b", "c"), "z")}
		return with(source)
	}
	source["type"], source["selector"] = "Selector", with(object{
		"mode": g.rarely(30, g.pick("Multiple", "Multiple", "Multiple", "Single", absent{}), "Other"), "matchLabels": g.list(2, g.label),
		"minMatch": g.rarely(6, absent{}, 0, 1, 2), "maxMatch": g.rarely(3, absent{}, 0, 1, 2),
		"sortByFieldPath": g.rarely(2, absent{}, "data.rank", "data.zone", "data.list", "data.net.rank", "metadata.name", ""),
	})
	return with(source)
}

// request returns a request, and its text for a report.
func (g generator) request(t *testing.T) (envconfig.Request, string) {
	t.Helper()
	var configs []any
	for _, name := range []string{"c", "a", "b", "d"} {
		labels := with(object{"zone": g.pick("east", "west"), "tier": g.pick("east", "west", absent{})})
		configs = append(configs, with(object{
			"apiVersion": "apiextensions.crossplane.io/v1beta1", "kind": "EnvironmentConfig",
			"metadata": object{"name": name, "labels": labels}, "data": g.rarely(30, g.data(2), absent{}, object{}),
		}))
	}
	policy := with(object{"resolution": g.pick("Optional", "Required", absent{}), "resolve": g.rarely(30, absent{}, "Always")})
	spec := with(object{
		"environmentConfigs": g.rarely(30, g.list(4, g.source), absent{}), "defaultData": g.pick(g.data(1), absent{}),
		"policy": g.pick(policy, absent{}), "other": g.rarely(60, absent{}, 1),
	})
	input := with(object{"apiVersion": envconfig.Group + "/v1beta1", "kind": "Input", "spec": spec, "ttl": g.rarely(10, absent{}, "5m")})
	text, err := json.Marshal(append([]any{with(object{
		"input": input, "xr": object{"spec": g.data(0)},
		"earlier": g.pick(g.data(1), absent{}),
	})},
		configs...))
	if err != nil {
		t.Fatal(err)
	}
	documents := manifesttest.Parse(t, string(text))
	store, err := fleet.New(documents[1:])
	if err != nil {
		t.Fatal(err)
	}
	d := documents[0]
	return envconfig.Request{Input: d.Map("input"), XR: d.Map("xr"), Earlier: d.Map("earlier"), Store: store}, string(text)
}
