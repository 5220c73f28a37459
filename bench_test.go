package main

import (
	"errors"
	"fmt"
	"maps"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
)

// serve times all that the server does for an XR at rest but gRPC: from the request's
// bytes to the answer's.
func serve(b *testing.B, req *fnv1.RunFunctionRequest, next func() *dispatch.Dispatcher) {
	b.Helper()
	if err := versiontest.BringToRest(req, func(req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		return next().RunFunction(b.Context(), req)
	}); err != nil {
		b.Fatal(err)
	}
	sent, err := proto.Marshal(req)
	if err != nil {
		b.Fatal(err)
	}
	arena := make([]byte, len(sent)/2)
	call := func() {
		received := &fnv1.RunFunctionRequest{}
		decodeErr := wire.DecodeRequest(sent, received)
		rsp, callErr := next().RunFunction(wire.WithArena(b.Context(), arena), received)
		_, encodeErr := wire.EncodeResponse(rsp)
		if err := errors.Join(decodeErr, callErr, encodeErr); err != nil || len(rsp.GetResults()) > 0 {
			b.Fatal(err, rsp.GetResults())
		}
	}
	call()
	b.ReportAllocs()
	for b.Loop() {
		call()
	}
}

func serveWarm(b *testing.B, req *fnv1.RunFunctionRequest) {
	b.Helper()
	d := function(b)
	serve(b, req, func() *dispatch.Dispatcher { return d })
}

func workload(resources int, settings map[string]any) *fnv1.RunFunctionRequest {
	req := versiontest.Workload(resources)
	maps.Copy(req.GetInput().GetFields(), versiontest.Struct(settings).GetFields())
	return req
}

func BenchmarkResources(b *testing.B) {
	for _, n := range []int{3, 20, 200, 2000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) { serveWarm(b, versiontest.Workload(n)) })
	}
}

// BenchmarkVersions gives each version the same input.
func BenchmarkVersions(b *testing.B) {
	for _, v := range function(b).Versions() {
		req := workload(20, map[string]any{"logicVersion": v.Name})
		b.Run(v.Name, func(b *testing.B) { serveWarm(b, req) })
	}
}

// BenchmarkCold compiles the input for every call.
func BenchmarkCold(b *testing.B) {
	for _, n := range []int{3, 20, 200} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			serve(b, versiontest.Workload(n), func() *dispatch.Dispatcher { return function(b) })
		})
	}
}

func BenchmarkLoopItems(b *testing.B) {
	for _, n := range []int{100, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			c := versiontest.Parse(b, `
input:
  logicVersion: v2
  resources:
  - name: subnet
    base: {apiVersion: example.org/v1, kind: Thing}
    condition: item.value.size > 0
    forEach: {fromFieldPath: spec.subnets, keyFieldPath: name}
    patches:
    - {type: FromItemFieldPath, fromFieldPath: value.size, toFieldPath: spec.size}
    - {type: FromExpression, expression: "xr.metadata.name + '-' + item.key", toFieldPath: spec.name}
    - {type: ToCompositeFieldPath, fromFieldPath: metadata.name, toFieldPath: "status.subnets[$(key)]"}
`)
			subnets := make([]any, n)
			c.XR, c.Observed = map[string]any{"spec": map[string]any{"subnets": subnets}}, map[string]map[string]any{}
			for i := range subnets {
				subnets[i], c.Observed[fmt.Sprint("subnet-", i)] = map[string]any{"name": fmt.Sprint(i), "size": 24}, nil
			}
			serveWarm(b, c.Request())
		})
	}
}

// BenchmarkExpression sets one expression that reads one observed field beside none.
func BenchmarkExpression(b *testing.B) {
	req := workload(200, map[string]any{"logicVersion": "v2"})
	b.Run("None", func(b *testing.B) { serveWarm(b, req) })
	b.Run("One", func(b *testing.B) {
		first := req.GetInput().GetFields()["resources"].GetListValue().GetValues()[0].GetStructValue()
		first.Fields["condition"] = structpb.NewStringValue("observed.resources['db-7'].resource.status.atProvider.field1 != ''")
		serveWarm(b, req)
	})
}
