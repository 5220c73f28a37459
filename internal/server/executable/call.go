package executable

import (
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/function-versioned/function-versioned/internal/protocol/client"
)

func connect(socket string) (*client.Client, error) {
	dialer := grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return dial(ctx, socket) })
	c, err := client.New("passthrough:///localhost", dialer)
	if err != nil {
		return nil, fmt.Errorf("cannot make a client for its process: %w", err)
	}
	return c, nil
}

func (p *process) call(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp, err := p.conn.RunFunction(ctx, req)
	if err != nil {
		return nil, p.explain(ctx, err)
	}
	p.answers.Add(1)
	p.silentSince.Store(nil)
	return rsp, nil
}

// explain returns the best reason for a failed call. If the process has died, that says more than gRPC's error does.
func (p *process) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if code := status.Code(err); code == codes.Unavailable || code == codes.Canceled {
		// The socket closes a moment before we learn that the process has ended, so wait for that.
		select {
		case <-p.ended:
			return p.cause()
		case <-ctx.Done():
		case <-time.After(time.Second):
			if err := p.checkListening(ctx); errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED) {
				p.kill(errStoppedListening)
				<-p.ended
				return p.cause()
			}
		}
	}
	return fmt.Errorf("its process answered with an error: %w", err)
}
