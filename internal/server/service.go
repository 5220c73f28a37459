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

// A service serves the v1 and v1beta1 FunctionRunnerService. Their messages have the same encoding, so both are decoded as
// v1. The function can use grpc.Method to tell which was called.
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
		// The request is decoded inside the interceptor, so that the metrics count an unreadable one as a failed call.
		return intercept(ctx, nil, info, func(ctx context.Context, _ any) (any, error) {
			return s.call(ctx, decode)
		})
	}
}

func (s service) call(ctx context.Context, decode func(any) error) (rsp *fnv1.RunFunctionResponse, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Info("A call panicked", "cause", describePanic(cause), "stack", string(debug.Stack()))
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

// describePanic describes a panic for the log. Its value may hold a secret, so that is shown only for the Go runtime's errors.
func describePanic(cause any) string {
	if err, ok := cause.(runtime.Error); ok {
		return err.Error()
	}
	return fmt.Sprintf("a value of type %T", cause)
}
