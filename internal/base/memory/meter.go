// Package memory lets the code that answers a call tell the server how much memory it needs.
//
// A small request can build a large answer, so the server cannot know a call's cost when it admits it. It gives the call
// an allowance, and the call reports to a Meter as it goes. If the server has no more to give, it cancels the call's
// context, and later runs the call again with a larger allowance. So the estimates decide when a call runs, and never what
// it answers.
package memory

import (
	"context"
	"errors"
	"sync/atomic"
)

// ErrPostponed is the cause with which the server cancels a call that it is going to run again.
var ErrPostponed = errors.New("the call must wait for memory")

// A Meter counts the bytes that one call allocates, and tells the call when to stop. It is safe for concurrent use. The zero
// Meter allows everything.
type Meter struct {
	ctx     context.Context
	account *account // Nil outside the server.
}

type account struct {
	used, allowed atomic.Int64
	extend        Extender
}

// An Extender is asked for more once a call has used up its allowance. Used includes planned, which are bytes that the
// call is sure to allocate next. It returns the new allowance, or cancels the call's context.
type Extender func(used, planned int64) (allowed int64)

type accountKey struct{}

// WithAllowance returns a context whose Meter calls extend once more than the allowed bytes are used.
func WithAllowance(ctx context.Context, allowed int64, extend Extender) context.Context {
	a := &account{extend: extend}
	a.allowed.Store(allowed)
	return context.WithValue(ctx, accountKey{}, a)
}

// MeterOf returns the Meter of the call that has this context.
func MeterOf(ctx context.Context) Meter {
	a, _ := ctx.Value(accountKey{}).(*account)
	return Meter{ctx: ctx, account: a}
}

// IsPostponed reports whether the server has stopped the call in order to run it again.
func IsPostponed(ctx context.Context) bool {
	return ctx.Err() != nil && errors.Is(context.Cause(ctx), ErrPostponed)
}

// Use counts a rough estimate, which may be far too high. It returns the context's error, and the call must then stop.
func (m Meter) Use(bytes int) error { return m.add(int64(bytes), 0) }

// Reserve is like Use, for bytes that are about to be allocated at once. The estimate must be close, because the server
// refuses a call if they would not fit.
func (m Meter) Reserve(bytes int) error { return m.add(int64(bytes), int64(bytes)) }

func (m Meter) add(bytes, planned int64) error {
	if m.ctx == nil {
		return nil
	}
	if a := m.account; a != nil {
		if used := a.used.Add(bytes); used > a.allowed.Load() {
			a.allowed.Store(a.extend(used, planned))
		}
	}
	return m.ctx.Err()
}
