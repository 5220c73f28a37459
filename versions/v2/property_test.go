package v2_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

func requireSame(t *testing.T, seed uint64, want, got proto.Message) {
	t.Helper()
	if !proto.Equal(want, got) {
		t.Fatalf("seed %d (-want +got):\n%s", seed, cmp.Diff(want, got, protocmp.Transform()))
	}
}

func shuffle(r *rand.Rand, list *structpb.ListValue) {
	values := list.GetValues()
	r.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
}

// Each template writes a field of its own to the environment and reads those of
// others, which makes them as tangled as independent templates can be.
func TestTemplateOrderChangesNothing(t *testing.T) {
	version := v2.New(time.Minute)
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		const count = 6
		text, observed := "input:\n  resources:\n", ""
		for i := range count {
			text += fmt.Sprintf(`
  - name: t%d
    base: {apiVersion: v1, kind: Thing}
    condition: "%t"
    patches:
    - {type: FromEnvironmentFieldPath, fromFieldPath: ids.t%d, toFieldPath: spec.a}
    - {type: FromExpression, expression: environment.ids.t%d, toFieldPath: spec.b}
    - {type: ToEnvironmentFieldPath, fromFieldPath: metadata.name, toFieldPath: ids.t%[1]d}
    - {type: ToCompositeFieldPath, fromFieldPath: metadata.name, toFieldPath: status.t%[1]d}`, i, r.IntN(5) > 0, r.IntN(count), r.IntN(count))
			if r.IntN(4) > 0 {
				observed += fmt.Sprintf("t%d: {}, ", i)
			}
		}
		req := versiontest.Parse(t, text+"\nobserved: {"+observed+"}").Request()
		want := versiontest.Run(t, version, req)
		versiontest.Case{}.Check(t, want)
		shuffle(r, req.GetInput().GetFields()["resources"].GetListValue())
		requireSame(t, seed, want, versiontest.Run(t, version, req))
	}
}

func TestItemOrderChangesNothingAndARemovalOnlyItsResource(t *testing.T) {
	version := v2.New(time.Minute)
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		c := versiontest.Parse(t, `
input:
  resources:
  - name: user
    base: {apiVersion: v1, kind: Thing}
    forEach: {fromFieldPath: spec.users, keyFieldPath: name}
    patches:
    - {type: FromItemFieldPath, fromFieldPath: value.id, toFieldPath: "spec.ids[$(key)]"}
    - {type: ToCompositeFieldPath, fromFieldPath: spec.ids, toFieldPath: status.last}
`)
		var users []any
		for i := range 1 + r.IntN(8) {
			users = append(users, map[string]any{"name": fmt.Sprint([]string{"", "a.", "[", "*"}[r.IntN(4)], i), "id": r.IntN(100)})
		}
		c.XR = map[string]any{"spec": map[string]any{"users": users}}
		req := c.Request()
		req.Observed.Resources = versiontest.Run(t, version, req).GetDesired().GetResources()
		want := versiontest.Run(t, version, req)
		versiontest.Case{}.Check(t, want)

		list := req.GetObserved().GetComposite().GetResource().GetFields()["spec"].GetStructValue().GetFields()["users"].GetListValue()
		shuffle(r, list)
		requireSame(t, seed, want, versiontest.Run(t, version, req))

		delete(want.GetDesired().GetResources(), "user-"+list.GetValues()[0].GetStructValue().GetFields()["name"].GetStringValue())
		list.Values = slices.Delete(list.GetValues(), 0, 1)
		got := versiontest.Run(t, version, req)
		requireSame(t, seed, &fnv1.State{Resources: want.GetDesired().GetResources()},
			&fnv1.State{Resources: got.GetDesired().GetResources()})
	}
}

func TestAgreesWithV1WhereNoChangeApplies(t *testing.T) {
	before, after := v1.New(time.Minute), v2.New(time.Minute)
	for seed := range uint64(1000) {
		req := versiontest.Tame(seed)
		want := versiontest.Run(t, before, req)
		if fatal := versiontest.Fatal(want); fatal != "" {
			t.Fatalf("seed %d has nothing to compare: %s", seed, fatal)
		}
		requireSame(t, seed, want, versiontest.Run(t, after, req))
	}
}
