package server_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/memory"
)

// This fails if gRPC no longer lets the server read a request's size before its body, as each call would then count as large.
func TestSmallCallsPassLargeOnesThatWait(t *testing.T) {
	const callers = 8
	var running atomic.Int32
	started, finish := make(chan struct{}, callers), make(chan struct{})
	client := start(t, functionFunc(func(_ context.Context, req *request) (*response, error) {
		if req.GetContext() != nil {
			if running.Add(1) > 2 {
				t.Error("more large calls run than their budget allows")
			}
			started <- struct{}{}
			<-finish
			running.Add(-1)
		}
		// The answer is large too, so its memory is given back only once it has been sent.
		return &response{Context: req.GetContext()}, nil
	}), loopback()).client(t)

	large := &structpb.Struct{Fields: map[string]*structpb.Value{"a": structpb.NewStringValue(strings.Repeat("x", 3<<20))}}
	var calls sync.WaitGroup
	for range callers {
		calls.Go(func() {
			if rsp, err := client.RunFunction(t.Context(), &request{Context: large}); !proto.Equal(rsp.GetContext(), large) {
				t.Errorf("a large call failed: %v", err)
			}
		})
	}
	<-started
	<-started
	for range 20 {
		if _, err := client.RunFunction(t.Context(), tagged("small")); err != nil {
			t.Error(err)
		}
	}
	close(finish)
	calls.Wait()
}

func TestACallThatCannotFitIsFatal(t *testing.T) {
	client := start(t, functionFunc(func(ctx context.Context, _ *request) (*response, error) {
		_ = memory.MeterOf(ctx).Reserve(1 << 30)
		return &response{}, nil // Crossplane would delete everything if it got this.
	}), loopback()).client(t)
	for range 2 {
		rsp, err := client.RunFunction(t.Context(), tagged("a"))
		if results := rsp.GetResults(); len(results) != 1 || results[0].GetSeverity() != fnv1.Severity_SEVERITY_FATAL {
			t.Fatalf("got %v (%v), want a Fatal result", rsp, err)
		}
	}
}

func TestACompressedRequestIsRead(t *testing.T) {
	client := start(t, functionFunc(func(_ context.Context, req *request) (*response, error) {
		return &response{Meta: &fnv1.ResponseMeta{Tag: req.GetMeta().GetTag()}}, nil
	}), loopback()).client(t)
	tag := strings.Repeat("x", 1<<20)
	if rsp, err := client.RunFunction(t.Context(), tagged(tag), grpc.UseCompressor(gzip.Name)); rsp.GetMeta().GetTag() != tag {
		t.Errorf("the request did not arrive whole: %v", err)
	}
}
