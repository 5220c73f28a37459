package server_test

import (
	"context"
	"crypto/tls"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"

	"github.com/function-versioned/function-versioned/internal/base/memory"
	"github.com/function-versioned/function-versioned/internal/protocol/client"
	"github.com/function-versioned/function-versioned/internal/testutil/testcert"
)

// relayTo calls the endpoint in the request's tag, if there is one. Its answer's tag is the failure, or else that Function's.
func relayTo(ctx context.Context, req *request) (*response, error) {
	endpoint := req.GetMeta().GetTag()
	if endpoint == "" {
		return &response{}, nil
	}
	peers, err := client.PeersOf(ctx)
	var rsp *response
	if err == nil {
		rsp, err = peers.Call(ctx, "other", endpoint, req)
	}
	if err != nil {
		return &response{Meta: &fnv1.ResponseMeta{Tag: err.Error()}}, nil //nolint:nilerr // The test reads it there.
	}
	return rsp, nil
}

func answering(tag string) functionFunc {
	return func(context.Context, *request) (*response, error) {
		return &response{Meta: &fnv1.ResponseMeta{Tag: tag}}, nil
	}
}

func tagOf(ctx context.Context, t *testing.T, c fnv1.FunctionRunnerServiceClient, endpoint string) string {
	t.Helper()
	rsp, err := c.RunFunction(ctx, tagged(endpoint))
	if err != nil {
		t.Errorf("a call for %s failed: %v", endpoint, err)
	}
	return rsp.GetMeta().GetTag()
}

func TestAConnectionToAFunctionIsKeptAndComesBack(t *testing.T) {
	caller := functionFunc(func(ctx context.Context, _ *request) (*response, error) {
		p, _ := peer.FromContext(ctx)
		if _, hasDeadline := ctx.Deadline(); !hasDeadline {
			t.Error("the call has no deadline")
		}
		return &response{Meta: &fnv1.ResponseMeta{Tag: p.Addr.String()}}, nil
	})
	other, c := start(t, caller, loopback()), start(t, functionFunc(relayTo), loopback()).client(t)
	if first, second := tagOf(t.Context(), t, c, other.address), tagOf(t.Context(), t, c, other.address); first != second {
		t.Errorf("the calls came from %s and %s", first, second)
	}
	other.stop()
	if err := other.wait(); err != nil {
		t.Fatal(err)
	}
	if got := tagOf(t.Context(), t, c, other.address); !strings.HasPrefix(got, "Unavailable: ") {
		t.Errorf("a Function that is gone gave %q", got)
	}
	again := loopback()
	again.Address = other.address
	start(t, answering("back"), again)
	if got := tagOf(t.Context(), t, c, other.address); got != "back" {
		t.Errorf("a Function that is back gave %q", got)
	}
}

func TestARotatedClientCertificateIsPickedUp(t *testing.T) {
	own, dir := testcert.New(t), t.TempDir()
	o := loopback()
	o.Insecure, o.TLSServerCertsDir, o.TLSClientCertsDir = false, own.Dir, dir
	creds := credentials.NewTLS(&tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{own.Certificate}, RootCAs: own.Pool})
	c := fnv1.NewFunctionRunnerServiceClient(dial(t, start(t, functionFunc(relayTo), o).address, creds))
	trusted := testcert.New(t)
	o.TLSServerCertsDir = trusted.Dir
	other := start(t, answering("welcome"), o)

	for _, step := range []struct{ from, want string }{{"", "no client certificate"}, {own.Dir, "Unavailable"}, {trusted.Dir, "welcome"}} {
		if step.from != "" {
			if err := os.RemoveAll(dir); err != nil {
				t.Fatal(err)
			}
			if err := os.CopyFS(dir, os.DirFS(step.from)); err != nil {
				t.Fatal(err)
			}
		}
		if got := tagOf(t.Context(), t, c, other.address); !strings.Contains(got, step.want) {
			t.Errorf("want %q, got %q", step.want, got)
		}
	}
}

func TestAFunctionThatHangsHoldsUpOnlyItsOwnCalls(t *testing.T) {
	// Together these would take the budget for small calls twice over.
	const calls = 200
	release := make(chan struct{})
	hanging := start(t, functionFunc(func(ctx context.Context, _ *request) (*response, error) {
		<-release
		return answering("late")(ctx, nil)
	}), loopback())
	quick := start(t, answering("quick"), loopback())
	var arrived, done sync.WaitGroup
	var attempts atomic.Int32
	arrived.Add(calls)
	c := start(t, functionFunc(func(ctx context.Context, req *request) (*response, error) {
		if req.GetMeta().GetTag() == hanging.address && attempts.Add(1) <= calls {
			arrived.Done()
		}
		return relayTo(ctx, req)
	}), loopback()).client(t)

	for range calls {
		done.Go(func() {
			if got := tagOf(t.Context(), t, c, hanging.address); got != "late" {
				t.Errorf("a call that waited for its turn gave %q", got)
			}
		})
	}
	arrived.Wait()
	if own, other := tagOf(t.Context(), t, c, ""), tagOf(t.Context(), t, c, quick.address); own != "" || other != "quick" {
		t.Errorf("meanwhile, the other calls gave %q and %q", own, other)
	}
	close(release)
	done.Wait()
	if attempts.Load() == calls {
		t.Error("no call had to wait for its turn")
	}
}

func TestAFunctionThatDoesNotAnswerInTime(t *testing.T) {
	hanging := start(t, functionFunc(func(ctx context.Context, _ *request) (*response, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}), loopback())
	c := start(t, functionFunc(func(ctx context.Context, req *request) (*response, error) {
		ctx, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		defer cancel()
		return relayTo(ctx, req)
	}), loopback()).client(t)
	if got := tagOf(t.Context(), t, c, hanging.address); got != "it did not answer in time" {
		t.Errorf("got %q", got)
	}
}

func TestAFunctionsMessagesCountAsMemory(t *testing.T) {
	const size = 1 << 20
	large := start(t, answering(strings.Repeat("x", size)), loopback())
	var counted atomic.Int64
	c := start(t, functionFunc(func(ctx context.Context, req *request) (*response, error) {
		return relayTo(memory.WithAllowance(ctx, 0, func(used, _ int64) int64 {
			counted.Store(used)
			return 0
		}), req)
	}), loopback()).client(t)
	if got := tagOf(t.Context(), t, c, large.address); len(got) != size || counted.Load() < size {
		t.Errorf("an answer of %d bytes counted as %d", len(got), counted.Load())
	}
}
