package server

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/function-versioned/function-versioned/internal/base/memory"
	"github.com/function-versioned/function-versioned/internal/protocol/client"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/server/admission"
)

const method = "RunFunction"

// A service serves the v1 and v1beta1 FunctionRunnerService. Their messages have the same encoding, so both are decoded as
// v1. The function can use grpc.Method to tell which was called.
type service struct {
	fn    Function
	log   logging.Logger
	peers client.Peers

	gate            *admission.Gate
	memoryLimit     int64
	maxRequestBytes int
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

func (s service) call(ctx context.Context, decode func(any) error) (any, error) {
	request, ticket, err := s.receive(ctx, decode)
	if err != nil {
		return nil, statusOf(err)
	}
	defer request.Free()
	var encoded []byte
	switch runErr := ticket.Run(ctx, func(ctx context.Context) { encoded, err = s.answer(ctx, request.ReadOnlyData()) }); {
	case errors.Is(runErr, admission.ErrTooLarge):
		encoded, err = s.refuse(fmt.Errorf("%w (%d MiB): raise the container's memory limit and --memory-limit", runErr, s.memoryLimit/mebibyte))
	case errors.Is(runErr, admission.ErrCrowded):
		encoded, err = s.refuse(runErr)
	case runErr != nil:
		err = runErr
	}
	if err != nil {
		ticket.Release()
		return nil, statusOf(err)
	}
	return newResponseBody(encoded, ticket), nil
}

// answer turns an encoded request into an encoded response.
func (s service) answer(ctx context.Context, request []byte) (_ []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Info("A call panicked", "cause", describePanic(cause), "stack", string(debug.Stack()))
			err = status.Error(codes.Internal, "the function panicked: its log has the stack")
		}
	}()
	// Answers are mostly far smaller than their requests.
	const largestArena = mebibyte
	arena := buffers.Get(min(len(request)/2, largestArena))
	defer buffers.Put(arena)
	ctx = wire.WithArena(ctx, *arena)
	req := &fnv1.RunFunctionRequest{}
	err = wire.Decoder{Use: memory.MeterOf(ctx).Use}.DecodeRequest(request, req)
	switch {
	case ctx.Err() != nil: // Under load, the caller may have given up while this call waited for a CPU.
		return nil, ctx.Err()
	case err != nil:
		return nil, status.Errorf(codes.Internal, "cannot decode the request: %v", err)
	}
	rsp, err := s.fn.RunFunction(client.WithPeers(ctx, s.peers), req)
	if err != nil {
		return nil, err
	}
	encoded, err := wire.EncodeResponseIn(rsp, func(size int) []byte { return *buffers.Get(size) })
	if err != nil {
		return nil, status.Errorf(codes.Internal, "cannot encode the response: %v", err)
	}
	return encoded, nil
}

// refuse answers a call that there is no room to run. The answer has no TTL, so that it is not cached.
func (s service) refuse(why error) ([]byte, error) {
	s.log.Info("Refusing a call", "error", why.Error())
	rsp := &fnv1.RunFunctionResponse{}
	response.Fatal(rsp, why)
	return wire.EncodeResponse(rsp)
}

// statusOf gives an error its gRPC code, unless it has one.
func statusOf(err error) error {
	if _, hasCode := status.FromError(err); hasCode {
		return err
	}
	if errors.Is(err, admission.ErrBusy) {
		return status.Error(codes.ResourceExhausted, err.Error())
	}
	return status.FromContextError(err).Err()
}

// describePanic describes a panic for the log. Its value may hold a secret, so that is shown only for the Go runtime's errors.
func describePanic(cause any) string {
	if err, ok := cause.(runtime.Error); ok {
		return err.Error()
	}
	return fmt.Sprintf("a value of type %T", cause)
}
