package server

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const method = "RunFunction"

// A service is the FunctionRunnerService, in both of its API versions. Their
// messages are alike on the wire, so both are read as v1. The function can tell
// them apart by grpc.Method.
type service struct {
	fn  Function
	log logging.Logger
}

func (s service) register(srv *grpc.Server) {
	for _, api := range []*grpc.ServiceDesc{&fnv1.FunctionRunnerService_ServiceDesc, &fnv1beta1.FunctionRunnerService_ServiceDesc} {
		srv.RegisterService(&grpc.ServiceDesc{
			ServiceName: api.ServiceName,
			Methods:     []grpc.MethodDesc{{MethodName: method, Handler: s.handler("/" + api.ServiceName + "/" + method)}},
			Metadata:    api.Metadata,
		}, nil)
	}
}

func (s service) handler(fullMethod string) grpc.MethodHandler {
	info := &grpc.UnaryServerInfo{FullMethod: fullMethod}
	return func(_ any, ctx context.Context, decode func(any) error, intercept grpc.UnaryServerInterceptor) (any, error) {
		// Decoding inside the interceptor counts unreadable requests as failed calls.
		return intercept(ctx, nil, info, func(ctx context.Context, _ any) (any, error) {
			return s.call(ctx, decode)
		})
	}
}

func (s service) call(ctx context.Context, decode func(any) error) (rsp *fnv1.RunFunctionResponse, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Info("A call panicked", "cause", describe(cause), "stack", string(debug.Stack()))
			rsp, err = nil, status.Error(codes.Internal, "the function panicked: its log has the stack")
		}
	}()
	req := &fnv1.RunFunctionRequest{}
	if err := decode(req); err != nil {
		return nil, err
	}
	// Under load, the caller may have given up while this call waited for a CPU.
	if err := ctx.Err(); err != nil {
		return nil, status.FromContextError(err).Err()
	}
	return s.fn.RunFunction(ctx, req)
}

// describe leaves out a panic's value, which may hold a secret, unless the
// runtime wrote it.
func describe(cause any) string {
	if err, ok := cause.(runtime.Error); ok {
		return err.Error()
	}
	return fmt.Sprintf("a value of type %T", cause)
}
