package dispatch_test

import (
	"context"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
	v3 "github.com/function-versioned/function-versioned/versions/v3"
)

// builtIn returns an XR "a" that has settled on a pipeline of the built-in logic.
func builtIn(t *testing.T, inputs ...string) *fleet {
	t.Helper()
	f := &fleet{Cluster: newCluster(t), t: t}
	f.Function = bundle(t, []dispatch.Version{v3.New(versionTTL)}, dispatch.WithClock(func() time.Time { return f.Now }), dispatch.WithDefault("v3"))
	f.set(inputs...)
	f.add("a")
	f.wait(time.Minute)
	return f
}

func templates(fields string, list ...string) string {
	return "apiVersion: versioned.fn.crossplane.io/v1beta1, kind: Resources, " + fields + "resources: [" + strings.Join(list, ", ") + "]"
}

func template(name, fields string) string {
	return "{name: " + name + ", base: {apiVersion: example.org/v1, kind: Thing, spec: {size: a}}, " + fields + "}"
}

func toStatus(from, to string) string {
	return "patches: [{type: ToCompositeFieldPath, fromFieldPath: " + from + ", toFieldPath: status." + to + "}]"
}

func TestNothingIsLostThroughTheXRsStatus(t *testing.T) {
	const rollout = "rollout: {}, "
	db := func(field string) string { return template("db", toStatus("metadata.name", field)) }
	replica := func(field string) string { return template("replica", "condition: 'xr.?status.?"+field+".hasValue()'") }
	relay := template("relay", "patches: [{type: FromExpression, expression: 'xr.?status.?id', toFieldPath: spec.id}]")
	for name, pipeline := range map[string]func(field string) []string{
		"InOneStep": func(field string) []string { return []string{templates(rollout, db(field), replica("id"), relay)} },
		"InALaterStep": func(field string) []string {
			return []string{templates(rollout, db(field)), templates("step: b, recordName: b, ", replica("id"), relay)}
		},
		"InAnEarlierStep": func(field string) []string {
			return []string{templates("step: b, recordName: b, ", replica("id"), relay), templates(rollout, db(field))}
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := builtIn(t, pipeline("id")...)
			f.has("db=a relay=a replica=a")
			f.set(pipeline("renamed")...)
			f.touch("a")
			f.has("db=a relay=a replica=a")
			f.annotate(simulated.Object{allowKey: "replica"})
			f.has("db=a relay=a")
		})
	}
}

// Crossplane 2.4 calls a step again, with the context that the step has returned, if something that it required has changed.
func TestASecondCallGivesTheSameAnswer(t *testing.T) {
	const appends = "environment: {patches: [{fromFieldPath: metadata.name, toFieldPath: peers, policy: {toFieldPath: Append}}]}, "
	input := func(name string) string { return templates(appends+"rollout: {paused: true}, ", template(name, "")) }
	f := builtIn(t, input("db"))
	d, repeats := f.Function, 0
	f.Function = dispatch.FunctionFunc(func(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		first, err := d.RunFunction(ctx, req)
		again := wire.ShallowCopy(req)
		again.Context = first.GetContext()
		if second, _ := d.RunFunction(ctx, again); first.GetRequirements() != nil && !proto.Equal(first, second) {
			t.Errorf("the first call gave %v, and the second %v", first, second)
		}
		if wire.Read(first.GetContext()).At("apiextensions.crossplane.io/environment", "peers").Exists() {
			repeats++
		}
		return first, err
	})
	f.set(input("renamed"))
	if f.want("a", "a Paused Healthy"); repeats == 0 {
		t.Error("no call patched the environment")
	}
}
