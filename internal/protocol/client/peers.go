package client

import (
	"context"
	"errors"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

// Peers are the other Functions of a cluster, as the server reaches them.
type Peers interface {
	// Check returns why no Function can be called, or nil.
	Check() error
	// Call calls the Function at an endpoint. Its answer may be packed: see package wire.
	Call(ctx context.Context, function, endpoint string, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)
}

type peersKey struct{}

// WithPeers returns the context of a call that may call other Functions.
func WithPeers(ctx context.Context, p Peers) context.Context {
	return context.WithValue(ctx, peersKey{}, p)
}

// PeersOf returns the Peers of the call that has this context, or why it can call none.
func PeersOf(ctx context.Context) (Peers, error) {
	p, ok := ctx.Value(peersKey{}).(Peers)
	if !ok {
		return nil, errors.New("this function has no client certificate, as it is not served by package cli")
	}
	return p, p.Check()
}
