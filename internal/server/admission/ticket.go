package admission

import (
	"context"
	"errors"
	"runtime"
	"runtime/metrics"
	"sync"

	"github.com/function-versioned/function-versioned/internal/base/memory"
)

// ErrTooLarge means that a call needs more memory than the process has, even when it is the only one of its size.
var ErrTooLarge = errors.New("the call needs more memory than the function has")

// A Ticket is the memory that one call holds.
type Ticket struct {
	gate      *Gate
	idleBytes int64 // What the call takes while it is not running.

	mu       sync.Mutex
	admitted share // For the request.
	extra    share // From the queue growth or alone.
	turn     share // From a Peer, if the call has waited for it and has yet to use it.
}

// A share is part of a queue's budget.
type share struct {
	from   *queue
	amount int64
}

func (s *share) shrink(to int64) {
	if s.amount > to {
		s.from.Release(s.amount - to)
		s.amount = to
	}
}

// An attempt is one run of a call.
type attempt struct {
	*Ticket

	cancel context.CancelCauseFunc
	ended  bool
	needs  int64    // If it was stopped to wait for more: how much it had used.
	err    error    // ErrTooLarge, if it was stopped for good.
	parked *callOut // If it was stopped to wait for its turn to call a Function.
}

// Run runs call with a context that has a memory.Meter. If the call outgrows its allowance and no more is free, Run cancels
// that context, waits for memory, and runs the call again. It fails with ErrTooLarge or ErrCrowded, or if ctx ends while it
// waits. The result of a run that was cancelled must be discarded.
func (t *Ticket) Run(ctx context.Context, call func(context.Context)) error {
	for {
		a := t.attempt(ctx, call)
		if a.parked != nil {
			if err := t.awaitTurn(ctx, *a.parked); err != nil {
				return err
			}
			continue
		}
		if a.err != nil || a.needs == 0 {
			return a.err
		}
		t.Shrink(t.idleBytes)
		// Ask for plenty, so that the call is unlikely to be stopped again.
		want := t.gate.shareFor(4 * a.needs)
		if err := want.from.wait(ctx, want.amount); err != nil {
			return err
		}
		t.extra = want
	}
}

func (t *Ticket) attempt(ctx context.Context, call func(context.Context)) *attempt {
	a := &attempt{Ticket: t}
	ctx, a.cancel = context.WithCancelCause(ctx)
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		a.ended = true
		a.cancel(nil)
	}()
	call(memory.WithAllowance(context.WithValue(ctx, attemptKey{}, a), t.admitted.amount+t.extra.amount, a.extend))
	return a
}

// shareFor returns what a call must hold in order to use this many bytes.
func (g *Gate) shareFor(bytes int64) share {
	if bytes > g.growth.size/2 {
		return share{g.alone, 1}
	}
	return share{g.growth, bytes}
}

// extend is a memory.Extender. It never waits, since the call would hold all that it has built meanwhile.
func (a *attempt) extend(used, planned int64) int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ended || a.needs > 0 || a.err != nil || a.parked != nil {
		return 0
	}
	if a.extra.from != a.gate.alone || a.extra.amount == 0 {
		want := a.gate.shareFor(2*used - a.admitted.amount)
		a.extra.shrink(0)
		if !want.from.TryAcquire(want.amount) {
			a.needs = used
			a.cancel(memory.ErrPostponed)
			return 0
		}
		if a.extra = want; want.from == a.gate.growth {
			return a.admitted.amount + want.amount
		}
	}
	// The estimates include garbage, so they must not decide that a call is refused. Measure the heap instead.
	if !heapFits(a.gate.budget.Live - planned) {
		a.err = ErrTooLarge
		a.cancel(a.err)
		return 0
	}
	const measureEvery = 8 * mebibyte
	return used + measureEvery
}

// heapFits reports whether the objects that are in use take at most this many bytes.
func heapFits(most int64) bool {
	fits := func() bool {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64()) <= most //nolint:gosec // A heap is far smaller than 2^63 bytes.
	}
	if fits() {
		return true
	}
	runtime.GC()
	return fits()
}

// Shrink gives back all but this many bytes, if the share that the call was admitted with can cover them. It also gives
// back any extra share then.
func (t *Ticket) Shrink(bytes int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if bytes <= max(t.admitted.amount, t.idleBytes) {
		t.admitted.shrink(bytes)
		t.extra.shrink(0)
		t.turn.shrink(0)
	}
}

// Release gives back everything. It may be called more than once.
func (t *Ticket) Release() { t.Shrink(0) }
