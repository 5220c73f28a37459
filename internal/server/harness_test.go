package server_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/function-versioned/function-versioned/internal/server"
)

type (
	request  = fnv1.RunFunctionRequest
	response = fnv1.RunFunctionResponse
)

type functionFunc func(context.Context, *request) (*response, error)

func (f functionFunc) RunFunction(ctx context.Context, req *request) (*response, error) {
	return f(ctx, req)
}

// echo answers with the request's desired state, tagged with the method called.
func echo(ctx context.Context, req *request) (*response, error) {
	method, _ := grpc.Method(ctx)
	return &response{Meta: &fnv1.ResponseMeta{Tag: method}, Desired: req.GetDesired()}, nil
}

func tagged(tag string) *request { return &request{Meta: &fnv1.RequestMeta{Tag: tag}} }

// A logRecorder keeps what the server logs, which includes the ports it was given.
type logRecorder struct {
	mu        sync.Mutex
	text      strings.Builder
	addresses map[string]string
	serving   chan struct{}
	stopping  chan struct{}
}

func (l *logRecorder) Info(msg string, pairs ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintln(&l.text, msg, pairs)
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i] == "address" {
			l.addresses[msg] = fmt.Sprint(pairs[i+1])
		}
	}
	switch {
	case msg == "Serving":
		close(l.serving)
	case strings.HasPrefix(msg, "Stopping"):
		close(l.stopping)
	}
}

func (l *logRecorder) Debug(msg string, pairs ...any)   { l.Info(msg, pairs...) }
func (l *logRecorder) WithValues(...any) logging.Logger { return l }

func (l *logRecorder) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

type running struct {
	address, metricsAddress string
	log                     *logRecorder
	stop                    context.CancelFunc
	wait                    func() error
}

func loopback() server.Options {
	return server.Options{Network: "tcp", Address: "127.0.0.1:0", Insecure: true, MaxRecvMessageSize: 4}
}

func start(tb testing.TB, fn server.Function, o server.Options) running {
	tb.Helper()
	log := &logRecorder{addresses: map[string]string{}, serving: make(chan struct{}), stopping: make(chan struct{})}
	ctx, stop := context.WithCancel(tb.Context())
	result := make(chan error, 1)
	go func() { result <- server.Serve(ctx, fn, o, log) }()
	select {
	case <-log.serving:
	case err := <-result:
		tb.Fatalf("Serve(): %v", err)
	}
	wait := sync.OnceValue(func() error { return <-result })
	tb.Cleanup(func() {
		if err := wait(); err != nil {
			tb.Errorf("Serve() after its context ended: %v", err)
		}
	})
	return running{address: log.addresses["Serving"], metricsAddress: log.addresses["Serving metrics"], log: log, stop: stop, wait: wait}
}

func dial(tb testing.TB, target string, creds credentials.TransportCredentials) *grpc.ClientConn {
	tb.Helper()
	conn, err := grpc.NewClient(target, grpc.WithTransportCredentials(creds))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (r running) conn(tb testing.TB) *grpc.ClientConn {
	tb.Helper()
	return dial(tb, r.address, insecure.NewCredentials())
}

func (r running) client(tb testing.TB) fnv1.FunctionRunnerServiceClient {
	tb.Helper()
	return fnv1.NewFunctionRunnerServiceClient(r.conn(tb))
}
