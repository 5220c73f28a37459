package pipeline

import (
	"context"
	"fmt"
	"math"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

// A Client calls a function that is already running, with --insecure.
type Client struct {
	address string
	conn    *grpc.ClientConn
}

// NewClient returns a Client that connects when it is first used.
func NewClient(address string) (*Client, error) {
	conn, err := grpc.NewClient(address,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil, fmt.Errorf("cannot use the address %q: %w", address, err)
	}
	return &Client{address: address, conn: conn}, nil
}

// RunFunction calls the v1 service or, as Crossplane does, falls back on
// v1beta1, whose messages are the same.
func (c *Client) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp := &fnv1.RunFunctionResponse{}
	err := c.conn.Invoke(ctx, fnv1.FunctionRunnerService_RunFunction_FullMethodName, req, rsp)
	if status.Code(err) == codes.Unimplemented {
		err = c.conn.Invoke(ctx, fnv1beta1.FunctionRunnerService_RunFunction_FullMethodName, req, rsp)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot call the function at %s: %w", c.address, err)
	}
	return rsp, nil
}

// Close ends the connection.
func (c *Client) Close() error { return c.conn.Close() }
