package dispatch_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

// BenchmarkRollout runs 20 resources with 10 patches each, from the request's bytes to the answer's. Each request is the one
// that Crossplane 2.4 sends to an XR that has settled.
func BenchmarkRollout(b *testing.B) {
	const edits = "logicVersion: v2, rollout: {" + gated + ", " + nightly + "}, "
	templates := benchmarkTemplates()
	edited := strings.Replace(templates, "field0}", "renamed}", 1)
	for _, tc := range []struct{ name, first, second, reason string }{
		{"None", "logicVersion: v2, " + templates, "logicVersion: v2, " + templates, "Input"},
		{"AtRest", edits + templates, edits + templates, "RolledOut"},
		{"Waiting", edits + templates, edits + edited, "AwaitingWindow"},
	} {
		b.Run(tc.name, func(b *testing.B) {
			d := bundle(b, []dispatch.Version{v2.New(time.Minute)})
			c, base := simulated.NewCluster(monday), benchmarkRequest("")
			var last *fnv1.RunFunctionRequest
			c.Function = dispatch.FunctionFunc(func(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
				last = req
				return d.RunFunction(ctx, req)
			})
			c.Add(&simulated.XR{Name: "orders", Namespace: "shop", Spec: wire.Read(observedXR(base)).At("spec").DecodeObject()})
			for _, input := range []string{tc.first, tc.second} {
				c.Apply(simulated.Step{Name: "main", Input: object("{" + input + "}")})
				if err := c.RunUntil(b.Context(), c.Now.Add(5*time.Minute)); err != nil {
					b.Fatal(err)
				}
			}
			// The simulation leaves out what the API server and a provider add.
			for key, r := range last.GetObserved().GetResources() {
				full := base.GetObserved().GetResources()[key].GetResource()
				fields(r.GetResource(), "metadata")["managedFields"] = fields(full, "metadata")["managedFields"]
				fields(r.GetResource(), "status")["atProvider"] = fields(full, "status")["atProvider"]
			}
			timeCalls(b, d, last, tc.reason)
		})
	}
}

func timeCalls(b *testing.B, d *dispatch.Dispatcher, req *fnv1.RunFunctionRequest, reason string) {
	b.Helper()
	sent, err := proto.Marshal(req)
	if err != nil {
		b.Fatal(err)
	}
	arena := make([]byte, len(sent)/2)
	b.ReportAllocs()
	for b.Loop() {
		req := &fnv1.RunFunctionRequest{}
		if err := wire.DecodeRequest(sent, req); err != nil {
			b.Fatal(err)
		}
		rsp, _ := d.RunFunction(wire.WithArena(b.Context(), arena), req)
		if _, err := wire.EncodeResponse(rsp); err != nil || condition(rsp).GetReason() != reason || len(results(rsp, fatal)) > 0 {
			b.Fatal(err, rsp.GetConditions(), rsp.GetResults())
		}
	}
}

const benchmarkResources, benchmarkPatches = 20, 10

// repeat joins n copies of format, in which %[1]d is the copy's number.
func repeat(n int, format string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, ", ")
}

func benchmarkTemplates() string {
	patches := repeat(benchmarkPatches, "{fromFieldPath: spec.field%[1]d, toFieldPath: spec.forProvider.field%[1]d}")
	return "apiVersion: versioned.fn.crossplane.io/v1beta1, kind: Resources, resources: [" +
		repeat(benchmarkResources, "{name: thing%d, base: {apiVersion: example.org/v1, kind: Thing}, patches: ["+patches+"]}") + "]"
}

func benchmarkRequest(input string) *fnv1.RunFunctionRequest {
	values := repeat(benchmarkPatches, "field%[1]d: value%[1]d")
	observed := map[string]string{}
	for i := range benchmarkResources {
		observed[fmt.Sprint("thing", i)] = fmt.Sprintf(`{apiVersion: example.org/v1, kind: Thing, spec: {forProvider: {%s}}, status: {atProvider: {%[1]s}},
			metadata: {name: thing%d, managedFields: [{fieldsV1: {%s}}]}}`, values, i, repeat(40, "'f:field%d': {}"))
	}
	return request(input, `{apiVersion: example.org/v1, kind: App, metadata: {namespace: shop, name: orders, labels: {stage: prod, team: shop}},
		spec: {maintenance: {dayOfWeek: sunday, timeOfDay: "02:30"}, `+values+"}}", observed)
}
