package client_test

import (
	"net"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/function-versioned/function-versioned/internal/protocol/client"
)

const (
	v1      = fnv1.FunctionRunnerService_RunFunction_FullMethodName
	v1beta1 = fnv1beta1.FunctionRunnerService_RunFunction_FullMethodName
)

// serve starts a function that ends each call with the code for its method, and sends the method to calls.
func serve(t *testing.T, codeOf map[string]codes.Code, calls chan<- string) (address string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		method, _ := grpc.MethodFromServerStream(stream)
		calls <- method
		if code := codeOf[method]; code != codes.OK {
			return status.Error(code, "refused")
		}
		req := &fnv1.RunFunctionRequest{}
		if err := stream.RecvMsg(req); err != nil {
			return err
		}
		return stream.SendMsg(&fnv1.RunFunctionResponse{Meta: &fnv1.ResponseMeta{Tag: req.GetMeta().GetTag()}})
	}))
	go server.Serve(listener) //nolint:errcheck // The test's calls would fail.
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func TestRunFunction(t *testing.T) {
	cases := map[string]struct {
		reason    string
		codeOf    map[string]codes.Code
		wantCode  codes.Code
		wantCalls []string // For two calls of RunFunction.
	}{
		"V1": {
			reason:    "A function that has the v1 service is called there.",
			wantCalls: []string{v1, v1},
		},
		"OnlyBeta": {
			reason:    "The client falls back to v1beta1, and remembers that.",
			codeOf:    map[string]codes.Code{v1: codes.Unimplemented},
			wantCalls: []string{v1, v1beta1, v1beta1},
		},
		"Failing": {
			reason:    "Any other error is returned, and the function is not run a second time.",
			codeOf:    map[string]codes.Code{v1: codes.Internal},
			wantCode:  codes.Internal,
			wantCalls: []string{v1, v1},
		},
		"NoFunction": {
			reason:    "If neither service exists, the next call tries v1 again.",
			codeOf:    map[string]codes.Code{v1: codes.Unimplemented, v1beta1: codes.Unimplemented},
			wantCode:  codes.Unimplemented,
			wantCalls: []string{v1, v1beta1, v1, v1beta1},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			calls := make(chan string, 10)
			c, err := client.New(serve(t, tc.codeOf, calls))
			if err != nil {
				t.Fatal(err)
			}
			defer c.Close()
			const tag = "echoed"
			for range 2 {
				rsp, err := c.RunFunction(t.Context(), &fnv1.RunFunctionRequest{Meta: &fnv1.RequestMeta{Tag: tag}})
				if status.Code(err) != tc.wantCode || (err == nil && rsp.GetMeta().GetTag() != tag) {
					t.Errorf("%s\ngot the answer %v and the error %v", tc.reason, rsp, err)
				}
			}
			var got []string
			for range len(calls) {
				got = append(got, <-calls)
			}
			if diff := cmp.Diff(tc.wantCalls, got); diff != "" {
				t.Errorf("%s\n-want +got:\n%s", tc.reason, diff)
			}
		})
	}
}
