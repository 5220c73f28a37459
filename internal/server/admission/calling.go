package admission

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/function-versioned/function-versioned/internal/base/memory"
)

// ErrCrowded means that a call could not get its turn to call another Function.
var ErrCrowded = errors.New("too many calls are waiting for it: see whether it answers, or add replicas")

// A Peer is the part of the budget Calling that the calls to one Function may hold. It is half, so that a Function which
// hangs leaves room for the calls to the others.
type Peer struct{ turns *queue }

// NewPeer returns the Peer of one more Function.
func (g *Gate) NewPeer() Peer {
	size := g.calling.size / 2
	return Peer{&queue{semaphore.NewWeighted(size), size, g.calling.waits, g.calling.queued}}
}

type attemptKey struct{}

// A callOut is what a call must hold in order to call a Function.
type callOut struct {
	function string
	turn     share
}

// CallOut must be called before a call waits for a Function, with the context that Run gave it. It moves the call to the budget
// Calling, so that it holds up no call that needs only the CPU. If that is full, CallOut fails, and Run runs the call again in
// its turn. The caller must call done once the Function has answered.
func (p Peer) CallOut(ctx context.Context, function string) (done func(), err error) {
	a, ok := ctx.Value(attemptKey{}).(*attempt)
	if !ok {
		return func() {}, nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	turn := share{p.turns, min(a.admitted.amount+a.extra.in(a.gate.growth), p.turns.size)}
	switch {
	case a.turn.in(p.turns) > 0:
		turn, a.turn = a.turn, share{}
	case !p.turns.TryAcquire(turn.amount):
		return nil, a.park(callOut{function, turn})
	}
	if !a.moveToCalling(turn.amount) {
		p.turns.Release(turn.amount)
		return nil, a.park(callOut{function, turn})
	}
	return func() { turn.shrink(0) }, nil
}

// in returns how much of a queue's budget the share is.
func (s *share) in(q *queue) int64 {
	if s.from != q {
		return 0
	}
	return s.amount
}

func (t *Ticket) moveToCalling(cost int64) bool {
	held := t.admitted.in(t.gate.calling)
	if cost > held && !t.gate.calling.TryAcquire(cost-held) {
		return false
	}
	if t.admitted.amount+t.extra.in(t.gate.growth) <= cost && t.extra.from == t.gate.growth {
		t.extra.shrink(0)
	}
	if held == 0 {
		t.admitted.shrink(0)
	}
	t.admitted = share{t.gate.calling, max(cost, held)}
	return true
}

// park stops an attempt, so that Run waits for its turn. It fails with ErrCrowded if there is no room to wait.
func (a *attempt) park(c callOut) error {
	if !a.gate.parked.TryAcquire(a.idleBytes) {
		return ErrCrowded
	}
	if !a.gate.waiting.TryAcquire(a.idleBytes) {
		a.gate.parked.Release(a.idleBytes)
		return ErrCrowded
	}
	a.parked = &c
	a.cancel(memory.ErrPostponed)
	return memory.ErrPostponed
}

// awaitTurn waits for a parked call, which meanwhile holds only its request. It leaves half of the caller's time for an answer.
func (t *Ticket) awaitTurn(ctx context.Context, c callOut) error {
	defer t.gate.parked.Release(t.idleBytes)
	defer t.gate.waiting.Release(t.idleBytes)
	t.Release()
	patience := time.Minute
	if deadline, ok := ctx.Deadline(); ok {
		patience = min(patience, time.Until(deadline)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if c.turn.from.wait(ctx, c.turn.amount) == nil {
		if t.turn = c.turn; t.gate.calling.wait(ctx, c.turn.amount) == nil {
			t.admitted = share{t.gate.calling, c.turn.amount}
			return nil
		}
	}
	return fmt.Errorf("cannot call the Function %s: %w", c.function, ErrCrowded)
}
