package wire

import (
	"context"
	"sync/atomic"
)

// An Arena holds the encoded resources of one call, in memory that the server reuses when the call ends, as it does the request's.
// A nil or full Arena allocates instead. It is safe for concurrent use.
type Arena struct {
	space []byte
	used  atomic.Int64
}

type arenaKey struct{}

// WithArena returns a context whose Arena uses this space.
func WithArena(ctx context.Context, space []byte) context.Context {
	return context.WithValue(ctx, arenaKey{}, &Arena{space: space})
}

// ArenaOf returns the Arena of the call that has this context. It is nil outside the server.
func ArenaOf(ctx context.Context) *Arena {
	a, _ := ctx.Value(arenaKey{}).(*Arena)
	return a
}

func (a *Arena) clone(b []byte) []byte {
	var room []byte
	if size := int64(len(b)); a != nil {
		if end := a.used.Add(size); end <= int64(len(a.space)) {
			room = a.space[end-size : end-size : end]
		}
	}
	return append(room, b...)
}
