package pipeline

import (
	"cmp"
	"context"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/client"
)

// A Client calls another function.
type Client struct {
	address string
	conn    Connection
}

// A Connection leads to one function.
type Connection interface {
	RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)
	Close() error
}

// ClientOf returns a Client for a function that has no address, such as an executable. Its errors name the place instead.
func ClientOf(place string, conn Connection) *Client { return &Client{address: place, conn: conn} }

// NewClient returns a Client for a function that is running with --insecure. It connects when it is first used.
func NewClient(address string) (*Client, error) {
	conn, err := client.New(address)
	if err != nil {
		return nil, fmt.Errorf("cannot use the address %q: %w", address, err)
	}
	return &Client{address: address, conn: conn}, nil
}

// RunFunction calls the function. Its error names the address.
func (c *Client) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp, err := c.conn.RunFunction(ctx, req)
	if err != nil {
		return nil, fmt.Errorf("cannot call the function at %s: %w", c.address, err)
	}
	return rsp, nil
}

// Close ends the connection.
func (c *Client) Close() error { return c.conn.Close() }

// DevelopmentTargets returns the address of each Function that "crossplane render" would call without starting it, by name.
func DevelopmentTargets(documents []*manifest.Document) map[string]string {
	targets := map[string]string{}
	for _, d := range documents {
		if d.Kind == "Function" && d.Annotation("render.crossplane.io/runtime") == "Development" {
			targets[d.Name] = cmp.Or(d.Annotation("render.crossplane.io/runtime-development-target"), "localhost:9443")
		}
	}
	return targets
}
