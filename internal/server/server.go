// Package server serves a composition function to Crossplane over gRPC.
//
// It replaces the SDK's Serve, which cannot be given a codec and cannot shut down gracefully.
package server

import (
	"context"
	"fmt"
	"net"
	"runtime"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	grpcprometheus "github.com/grpc-ecosystem/go-grpc-middleware/providers/prometheus"
	"golang.org/x/net/netutil"
	"google.golang.org/grpc"
	"google.golang.org/grpc/experimental"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	"github.com/function-versioned/function-versioned/internal/server/admission"
	"github.com/function-versioned/function-versioned/internal/server/peer"
)

const (
	// drainTimeout is how long calls in flight may take after SIGTERM. Kubernetes kills a pod after 30 seconds.
	drainTimeout = 25 * time.Second

	// handshakeTimeout also limits how long a client that sends nothing can delay a shutdown.
	handshakeTimeout = 10 * time.Second

	// connectionAge is when the server closes a connection. Crossplane looks up a function's pods again only when a
	// connection ends, so without this a new replica would get no calls.
	connectionAge = 5 * time.Minute

	// connectionWindow is the HTTP/2 flow control window of a connection. With a fixed size, gRPC does not send a ping on
	// each call to measure the connection. The window of each call is admission.UnreadBytes.
	connectionWindow = 16 * mebibyte

	// These bound the memory that gRPC takes before a call can be counted. A caller with more calls, or one more caller,
	// waits on its own side.
	maxConnections, maxCallsOnAConnection, maxHeaderBytes = 512, 512, 16 << 10
)

// A Function answers Crossplane's requests. They arrive packed: see package wire.
type Function interface {
	RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)
}

// Serve serves fn until ctx ends, then finishes the calls in flight and returns
// nil. If fn is a prometheus.Collector, its metrics are served too.
func Serve(ctx context.Context, fn Function, o Options, log logging.Logger) error {
	calls := grpcprometheus.NewServerMetrics()
	maxRequestBytes, err := o.maxRequestBytes()
	if err != nil {
		return err
	}
	memoryLimit, err := o.memoryLimit(memlimit.FromCgroup)
	if err != nil {
		return err
	}
	budget := admission.Divide(memoryLimit)
	applyBudget(budget)
	gate := admission.NewGate(budget)
	srv, err := newServer(o, maxRequestBytes, calls)
	if err != nil {
		return err
	}
	defer func() { go srv.Stop() }() // Stop would block on a call that is still running after drainTimeout.

	healthy := health.NewServer()
	healthv1.RegisterHealthServer(srv, healthy)
	reflection.Register(srv)
	peers := peer.NewPool(gate, o.clientCertificates())
	defer peers.Close()
	service{fn: fn, log: log, peers: peers, gate: gate, memoryLimit: memoryLimit, maxRequestBytes: maxRequestBytes}.register(srv)
	calls.InitializeMetrics(srv)

	registry, err := newRegistry(fn, calls, gate)
	if err != nil {
		return err
	}
	// Listen ignores cancellation, so that a signal during startup leads to a clean shutdown instead of an error.
	lis, err := new(net.ListenConfig).Listen(context.WithoutCancel(ctx), o.Network, o.Address)
	if err != nil {
		return fmt.Errorf("cannot listen for %s connections at %q: %w", o.Network, o.Address, err)
	}
	stopMetrics := serveMetrics(ctx, o.MetricsAddress, registry, log)
	defer stopMetrics()

	log.Info("Serving", "network", o.Network, "address", lis.Addr().String(), "mtls", !o.Insecure, "memoryLimitMiB", memoryLimit/mebibyte)
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(netutil.LimitListener(lis, maxConnections)) }()
	select {
	case err := <-failed:
		return fmt.Errorf("cannot serve gRPC: %w", err)
	case <-ctx.Done():
	}

	log.Info("Stopping once the calls in flight have finished")
	healthy.Shutdown()
	drain(srv, log)
	return nil
}

func newServer(o Options, maxRequestBytes int, calls *grpcprometheus.ServerMetrics) (*grpc.Server, error) {
	creds, err := o.credentials()
	if err != nil {
		return nil, err
	}
	return grpc.NewServer(
		grpc.Creds(creds),
		grpc.MaxRecvMsgSize(maxRequestBytes),
		grpc.MaxConcurrentStreams(maxCallsOnAConnection),
		grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.ForceServerCodecV2(newCodec()),
		experimental.BufferPool(buffers),
		grpc.UnaryInterceptor(calls.UnaryServerInterceptor()),
		grpc.ConnectionTimeout(handshakeTimeout),
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionAge: connectionAge}),
		grpc.StaticStreamWindowSize(admission.UnreadBytes),
		grpc.StaticConnWindowSize(connectionWindow),
		// Reusing goroutines saves growing a stack for each call. When all workers are busy, a call gets a new goroutine.
		grpc.NumStreamWorkers(uint32(2*runtime.GOMAXPROCS(0))), //nolint:gosec // A count of CPUs is small and positive.
	), nil
}

func drain(srv *grpc.Server, log logging.Logger) {
	drained := make(chan struct{})
	go func() {
		srv.GracefulStop()
		close(drained)
	}()
	select {
	case <-drained:
	case <-time.After(drainTimeout):
		log.Info("Abandoning the calls that are still in flight", "waited", drainTimeout.String())
	}
}
