// Package client calls a composition function over gRPC, as Crossplane does.
package client

import (
	"context"
	"math"
	"sync/atomic"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

// A Client calls one function. It is safe for concurrent use.
type Client struct {
	conn *grpc.ClientConn

	// onlyBeta is set once the function is known to lack the v1 service. It saves a failed call each time.
	onlyBeta atomic.Bool
}

// New returns a Client for a gRPC target. It connects when it is first used, without TLS unless an option says otherwise.
func New(target string, options ...grpc.DialOption) (*Client, error) {
	defaults := []grpc.DialOption{
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		// The caller decides how large an answer may be.
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
	}
	conn, err := grpc.NewClient(target, append(defaults, options...)...)
	if err != nil {
		return nil, err
	}
	return &Client{conn: conn}, nil
}

// RunFunction calls the function's v1 service. A function that was built before Crossplane 1.17 has only the v1beta1
// service, so that is called instead. The two services' messages have the same encoding. Errors are gRPC's own.
func (c *Client) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	return c.RunWith(ctx, req)
}

// RunWith is RunFunction with options.
func (c *Client) RunWith(ctx context.Context, req *fnv1.RunFunctionRequest, options ...grpc.CallOption) (*fnv1.RunFunctionResponse, error) {
	if !c.onlyBeta.Load() {
		rsp, err := c.invoke(ctx, fnv1.FunctionRunnerService_RunFunction_FullMethodName, req, options)
		if status.Code(err) != codes.Unimplemented {
			return rsp, err
		}
	}
	rsp, err := c.invoke(ctx, fnv1beta1.FunctionRunnerService_RunFunction_FullMethodName, req, options)
	c.onlyBeta.Store(status.Code(err) != codes.Unimplemented)
	return rsp, err
}

func (c *Client) invoke(ctx context.Context, method string, req *fnv1.RunFunctionRequest, options []grpc.CallOption) (*fnv1.RunFunctionResponse, error) {
	rsp := &fnv1.RunFunctionResponse{}
	if err := c.conn.Invoke(ctx, method, req, rsp, options...); err != nil {
		return nil, err
	}
	return rsp, nil
}

// Close ends the connection.
func (c *Client) Close() error { return c.conn.Close() }
