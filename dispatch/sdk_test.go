package dispatch_test

import (
	"net"
	"strings"
	"testing"

	function "github.com/crossplane/function-sdk-go"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// The SDK's Serve cannot be stopped, so this registers what it does.
func TestServedAsTheSDKServes(t *testing.T) {
	d := bundle(t, threeVersions())
	server := grpc.NewServer()
	fnv1.RegisterFunctionRunnerServiceServer(server, d)
	fnv1beta1.RegisterFunctionRunnerServiceServer(server, function.ServeBeta(d))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()

	for method, wantAsk := range map[string]bool{
		fnv1.FunctionRunnerService_RunFunction_FullMethodName:      true,
		fnv1beta1.FunctionRunnerService_RunFunction_FullMethodName: false,
	} {
		rsp := &fnv1.RunFunctionResponse{}
		if err := conn.Invoke(t.Context(), method, request("", onRevision("two"), nil), rsp); err != nil {
			t.Fatal(err)
		}
		asked, refused := rsp.GetRequirements() != nil, strings.Contains(outcomeOf(rsp).Fatal, "1.17")
		if asked != wantAsk || refused == wantAsk {
			t.Errorf("%s: only the v1 service may be asked for the revision: %v", method, rsp)
		}
	}
}
