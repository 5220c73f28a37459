package executable

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"syscall"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

func connect(socket string) (*grpc.ClientConn, error) {
	conn, err := grpc.NewClient("passthrough:///localhost",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return dial(ctx, socket) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		// How large an answer may be is for Crossplane to say.
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil, fmt.Errorf("cannot make a client for its process: %w", err)
	}
	return conn, nil
}

func (p *process) call(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp := &fnv1.RunFunctionResponse{}
	if err := p.invoke(ctx, req, rsp); err != nil {
		return nil, p.explain(ctx, err)
	}
	p.answers.Add(1)
	p.silentSince.Store(nil)
	return rsp, nil
}

// invoke falls back on the v1beta1 service, as Crossplane does, for a release
// from before 1.17. The messages are alike on the wire.
func (p *process) invoke(ctx context.Context, req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) error {
	if !p.onlyBeta.Load() {
		if err := p.conn.Invoke(ctx, fnv1.FunctionRunnerService_RunFunction_FullMethodName, req, rsp); status.Code(err) != codes.Unimplemented {
			return err
		}
	}
	err := p.conn.Invoke(ctx, fnv1beta1.FunctionRunnerService_RunFunction_FullMethodName, req, rsp)
	p.onlyBeta.Store(status.Code(err) != codes.Unimplemented)
	return err
}

// explain prefers what became of the process to what gRPC saw of it.
func (p *process) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if code := status.Code(err); code == codes.Unavailable || code == codes.Canceled {
		// The socket closes a moment before the end is known.
		select {
		case <-p.ended:
			return p.cause()
		case <-ctx.Done():
		case <-time.After(time.Second):
			if err := p.knock(ctx); errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED) {
				p.kill(errStoppedListening)
				<-p.ended
				return p.cause()
			}
		}
	}
	return fmt.Errorf("its process answered with an error: %w", err)
}
