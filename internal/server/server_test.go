package server_test

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"github.com/crossplane/function-sdk-go/resource"
	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/function-versioned/function-versioned/internal/server"
	"github.com/function-versioned/function-versioned/internal/testutil/testcert"
)

func TestBothAPIVersionsReachTheFunction(t *testing.T) {
	conn := start(t, functionFunc(echo), loopback()).conn(t)
	xr := resource.MustStructJSON(`{"kind": "XDatabase", "spec": {"sizes": [1, true, null]}}`)

	desired := &fnv1.State{Composite: &fnv1.Resource{Resource: xr}}
	got, err := fnv1.NewFunctionRunnerServiceClient(conn).RunFunction(t.Context(), &request{Desired: desired})
	want := &response{Meta: &fnv1.ResponseMeta{Tag: fnv1.FunctionRunnerService_RunFunction_FullMethodName}, Desired: desired}
	if diff := cmp.Diff(want, got, protocmp.Transform()); err != nil || diff != "" {
		t.Errorf("v1: error %v, -want +got:\n%s", err, diff)
	}

	betaDesired := &fnv1beta1.State{Composite: &fnv1beta1.Resource{Resource: xr}}
	betaClient := fnv1beta1.NewFunctionRunnerServiceClient(conn)
	betaGot, err := betaClient.RunFunction(t.Context(), &fnv1beta1.RunFunctionRequest{Desired: betaDesired})
	betaMeta := &fnv1beta1.ResponseMeta{Tag: fnv1beta1.FunctionRunnerService_RunFunction_FullMethodName}
	betaWant := &fnv1beta1.RunFunctionResponse{Meta: betaMeta, Desired: betaDesired}
	if diff := cmp.Diff(betaWant, betaGot, protocmp.Transform()); err != nil || diff != "" {
		t.Errorf("v1beta1: error %v, -want +got:\n%s", err, diff)
	}
}

func TestUnixSocket(t *testing.T) {
	t.Chdir(t.TempDir()) // A socket's path must be short.
	o := loopback()
	o.Network, o.Address = "unix", "fn.sock"
	start(t, functionFunc(echo), o)
	client := fnv1.NewFunctionRunnerServiceClient(dial(t, "unix:fn.sock", insecure.NewCredentials()))
	if _, err := client.RunFunction(t.Context(), &request{}); err != nil {
		t.Error(err)
	}
}

func TestHealthAndReflection(t *testing.T) {
	conn := start(t, functionFunc(echo), loopback()).conn(t)

	health, err := healthv1.NewHealthClient(conn).Check(t.Context(), &healthv1.HealthCheckRequest{})
	if health.GetStatus() != healthv1.HealthCheckResponse_SERVING {
		t.Errorf("Check(): want SERVING, got %v, error %v", health, err)
	}

	stream, err := reflectionv1.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	services := []string{fnv1.FunctionRunnerService_ServiceDesc.ServiceName, fnv1beta1.FunctionRunnerService_ServiceDesc.ServiceName}
	for _, name := range services {
		ask := &reflectionv1.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: name}
		if err := stream.Send(&reflectionv1.ServerReflectionRequest{MessageRequest: ask}); err != nil {
			t.Fatal(err)
		}
		if rsp, err := stream.Recv(); len(rsp.GetFileDescriptorResponse().GetFileDescriptorProto()) == 0 {
			t.Errorf("%s is not described: %v, error %v", name, rsp, err)
		}
	}
}

func TestMutualTLS(t *testing.T) {
	trusted, stranger := testcert.New(t), testcert.New(t)
	o := loopback()
	o.Insecure, o.TLSServerCertsDir = false, trusted.Dir
	address := start(t, functionFunc(echo), o).address
	showing := func(certs ...tls.Certificate) credentials.TransportCredentials {
		return credentials.NewTLS(&tls.Config{RootCAs: trusted.Pool, Certificates: certs, MinVersion: tls.VersionTLS12})
	}

	cases := map[string]struct {
		creds credentials.TransportCredentials
		want  codes.Code
	}{
		"TrustedCertificate":   {showing(trusted.Certificate), codes.OK},
		"UntrustedCertificate": {showing(stranger.Certificate), codes.Unavailable},
		"NoCertificate":        {showing(), codes.Unavailable},
		"Plaintext":            {insecure.NewCredentials(), codes.Unavailable},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := fnv1.NewFunctionRunnerServiceClient(dial(t, address, tc.creds)).RunFunction(t.Context(), &request{})
			if status.Code(err) != tc.want {
				t.Errorf("want %v, got %v", tc.want, err)
			}
		})
	}
}

func TestRefusesToStart(t *testing.T) {
	busy := start(t, functionFunc(echo), loopback()).address
	missing := filepath.Join(t.TempDir(), "missing")
	cases := map[string]struct {
		change func(*server.Options)
		names  string
	}{
		"NoCertificates":      {func(o *server.Options) { o.Insecure = false }, "--tls-server-certs-dir"},
		"MissingCertificates": {func(o *server.Options) { o.Insecure, o.TLSServerCertsDir = false, missing }, missing},
		"BusyAddress":         {func(o *server.Options) { o.Address = busy }, busy},
		"UnknownNetwork":      {func(o *server.Options) { o.Network = "pigeon" }, "pigeon"},
		"NoRoomForRequests":   {func(o *server.Options) { o.MaxRecvMessageSize = 0 }, "--max-recv-message-size"},
		"SizeGivenInBytes":    {func(o *server.Options) { o.MaxRecvMessageSize = 4 << 20 }, "--max-recv-message-size"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			o := loopback()
			tc.change(&o)
			ended, cancel := context.WithCancel(t.Context())
			cancel()
			if err := server.Serve(ended, functionFunc(echo), o, logging.NewNopLogger()); err == nil ||
				!strings.Contains(err.Error(), tc.names) {
				t.Errorf("want an error that names %q, got %v", tc.names, err)
			}
		})
	}
}

func TestInsecureIgnoresCertificates(t *testing.T) {
	o := loopback()
	o.TLSServerCertsDir = filepath.Join(t.TempDir(), "missing")
	if _, err := start(t, functionFunc(echo), o).client(t).RunFunction(t.Context(), &request{}); err != nil {
		t.Error(err)
	}
}

func TestRequestSizeLimit(t *testing.T) {
	const limit = 1 << 20
	o := loopback()
	o.MaxRecvMessageSize = 1
	client := start(t, functionFunc(echo), o).client(t)
	framing := proto.Size(tagged(strings.Repeat("x", limit))) - limit
	for size, want := range map[int]codes.Code{limit: codes.OK, limit + 1: codes.ResourceExhausted} {
		if _, err := client.RunFunction(t.Context(), tagged(strings.Repeat("x", size-framing))); status.Code(err) != want {
			t.Errorf("%d bytes: want %v, got %v", size, want, err)
		}
	}
}

func TestPanicFailsOneCall(t *testing.T) {
	const secret = "hunter2"
	srv := start(t, functionFunc(func(ctx context.Context, req *request) (*response, error) {
		switch req.GetMeta().GetTag() {
		case "value":
			panic("the password is " + secret)
		case "runtime":
			_ = req.GetMeta().GetCapabilities()[3]
		}
		return echo(ctx, req)
	}), loopback())
	client := srv.client(t)

	for _, tag := range []string{"value", "runtime"} {
		if _, err := client.RunFunction(t.Context(), tagged(tag)); status.Code(err) != codes.Internal || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: want Internal without the panic's value, got %v", tag, err)
		}
	}
	if _, err := client.RunFunction(t.Context(), &request{}); err != nil {
		t.Errorf("the next call: %v", err)
	}
	log := srv.log.String()
	if strings.Contains(log, secret) || !strings.Contains(log, "index out of range") || !strings.Contains(log, t.Name()) {
		t.Errorf("want the runtime's error and the stack, but no secret, in the log:\n%s", log)
	}
}

func TestStopFinishesCallsInFlight(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	srv := start(t, functionFunc(func(ctx context.Context, _ *request) (*response, error) {
		close(entered)
		<-release
		return &response{}, ctx.Err()
	}), loopback())
	client := srv.client(t)

	answered := make(chan error)
	go func() {
		_, err := client.RunFunction(t.Context(), &request{})
		answered <- err
	}()
	<-entered
	srv.stop()
	<-srv.log.stopping
	for { // Until new connections are refused, the stop has not begun.
		if _, err := healthv1.NewHealthClient(srv.conn(t)).Check(t.Context(), &healthv1.HealthCheckRequest{}); err != nil {
			break
		}
	}
	close(release)

	if err := <-answered; err != nil {
		t.Errorf("the call in flight: %v", err)
	}
	if err := srv.wait(); err != nil {
		t.Errorf("Serve(): %v", err)
	}
}

func TestCancellationReachesTheFunction(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	client := start(t, functionFunc(func(ctx context.Context, _ *request) (*response, error) {
		cancel()
		<-ctx.Done()
		ended <- ctx.Err()
		return nil, ctx.Err()
	}), loopback()).client(t)

	if _, err := client.RunFunction(ctx, &request{}); status.Code(err) != codes.Canceled {
		t.Errorf("the caller: want Canceled, got %v", err)
	}
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the function: want context.Canceled, got %v", err)
	}
}

type counted struct {
	functionFunc
	prometheus.Counter
}

func TestMetrics(t *testing.T) {
	o := loopback()
	o.MetricsAddress = "127.0.0.1:0"
	fn := counted{echo, prometheus.NewCounter(prometheus.CounterOpts{Name: "own_total"})}
	fn.Add(7)
	srv := start(t, fn, o)
	if _, err := srv.client(t).RunFunction(t.Context(), &request{}); err != nil {
		t.Fatal(err)
	}

	get, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+srv.metricsAddress+"/metrics", nil)
	if err != nil {
		t.Fatal(err)
	}
	rsp, err := http.DefaultClient.Do(get)
	if err != nil {
		t.Fatal(err)
	}
	defer rsp.Body.Close()
	page, err := io.ReadAll(rsp.Body)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"own_total 7",
		`grpc_server_handled_total{grpc_code="OK",grpc_method="RunFunction",` +
			`grpc_service="apiextensions.fn.proto.v1.FunctionRunnerService",grpc_type="unary"} 1`,
		"# TYPE go_goroutines gauge",
	} {
		if !slices.Contains(strings.Split(string(page), "\n"), want) {
			t.Errorf("the metrics lack the line %s", want)
		}
	}
}

func TestBusyMetricsPort(t *testing.T) {
	o := loopback()
	o.MetricsAddress = start(t, functionFunc(echo), loopback()).address
	srv := start(t, functionFunc(echo), o)
	if _, err := srv.client(t).RunFunction(t.Context(), &request{}); err != nil {
		t.Error(err)
	}
	if log := srv.log.String(); !strings.Contains(log, o.MetricsAddress) {
		t.Errorf("the log does not name the busy address:\n%s", log)
	}
}

// BenchmarkEmptyCall is what gRPC costs, client and server together.
func BenchmarkEmptyCall(b *testing.B) {
	client := start(b, functionFunc(echo), loopback()).client(b)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := client.RunFunction(b.Context(), &request{}); err != nil {
			b.Fatal(err)
		}
	}
}
