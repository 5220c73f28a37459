package executable

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

// patience is how long a child gets for each thing.
type patience struct {
	start   time.Duration // To listen.
	answer  time.Duration // If the caller has no deadline.
	silence time.Duration // To answer any call at all, before it is replaced.
	stop    time.Duration // To exit when asked.

	firstBackOff, maxBackOff time.Duration
	restart                  time.Duration // The longest back-off that a call sits out.
}

func defaultPatience() patience {
	return patience{
		start: 10 * time.Second, answer: 20 * time.Second, silence: 10 * time.Second, stop: 2 * time.Second,
		firstBackOff: 100 * time.Millisecond, maxBackOff: 10 * time.Second, restart: time.Second,
	}
}

// backOff is the pause after a process that ended, when so many before it had
// also ended without an answer.
func (p patience) backOff(failures int) time.Duration {
	if failures == 0 {
		return 0
	}
	return min(p.firstBackOff<<min(failures-1, 16), p.maxBackOff)
}

var (
	errNoAnswer = errors.New("its process did not answer in time")
	errClosed   = errors.New("the function is shutting down")
)

// A child is one version, with at most one process at a time.
type child struct {
	executable

	socket   string
	log      logging.Logger
	patience patience

	mu       sync.Mutex
	current  *process
	failures int // Processes in a row, before current, that never answered.
	closed   bool
}

// RunPacked spares the copy of a request that is only sent on.
func (c *child) RunPacked(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	return c.RunFunction(ctx, req)
}

// RunFunction calls the child's process, which it starts if need be.
func (c *child) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	// The child gets the caller's own deadline, but is given up on a little
	// sooner, so that the Fatal result still reaches the caller.
	limit := c.patience.answer
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		limit = left - min(left/10, 5*time.Second)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(limit, func() { cancel(errNoAnswer) }).Stop()

	p, err := c.listening(ctx)
	if err != nil {
		return nil, err
	}
	p.silentSince.CompareAndSwap(nil, new(time.Now()))
	rsp, err := p.call(ctx, req)
	// If it answers others, it is only this request that it hangs on.
	if since := p.silentSince.Load(); errors.Is(err, errNoAnswer) && since != nil && time.Since(*since) >= c.patience.silence {
		p.kill(errors.New("its process had stopped answering, and was killed"))
	}
	return rsp, err
}

func (c *child) listening(ctx context.Context) (*process, error) {
	p, pause, err := c.process()
	for pause > 0 {
		select {
		case <-time.After(pause):
			p, pause, err = c.process()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	select {
	case <-p.listening:
		return p, nil
	case <-p.ended:
		return nil, p.cause()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// process returns the live process, which it may just have started, or a short
// pause after which to ask again.
func (c *child) process() (*process, time.Duration, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, 0, errClosed
	}
	if last := c.current; last != nil {
		if !last.hasEnded() {
			return last, 0, nil
		}
		if last.answers.Load() > 0 {
			c.failures = 0
		}
		backOff := c.patience.backOff(c.failures)
		if errors.Is(last.cause(), errNeverListened) {
			// Each try at such a process holds up all of its calls.
			backOff = c.patience.maxBackOff
		}
		switch pause := time.Until(last.endedAt.Add(backOff)); {
		case pause > c.patience.restart:
			return nil, 0, fmt.Errorf("%w; it will be started again after a pause", last.cause())
		case pause > 0:
			return nil, pause, nil
		}
		c.failures++
	}
	p, err := start(c.executable, c.socket, c.patience.start, c.log)
	if err != nil {
		return nil, 0, err
	}
	c.current = p
	return p, 0, nil
}

func (c *child) close() {
	c.mu.Lock()
	c.closed = true
	p := c.current
	c.mu.Unlock()
	if p != nil {
		p.stop(c.patience.stop)
	}
}
