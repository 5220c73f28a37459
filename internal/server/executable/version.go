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

var (
	errNoAnswer = errors.New("its process did not answer in time")
	errClosed   = errors.New("the function is shutting down")
)

// A version is a logic version that an executable serves. It has at most one process at a time.
type version struct {
	executable

	socket   string
	log      logging.Logger
	timeouts timeouts

	mu       sync.Mutex
	current  *process
	failures int // How many processes in a row, before the current one, ended without an answer.
	closed   bool
}

// RunPacked implements wire.Function. The request is only forwarded, so the dispatcher need not unpack it.
func (v *version) RunPacked(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	return v.RunFunction(ctx, req)
}

// RunFunction calls the version's process, and starts it first if it is not running.
func (v *version) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	// The process is given the caller's deadline. We stop waiting a little earlier, so that our Fatal result still reaches
	// the caller in time.
	limit := v.timeouts.answer
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		limit = left - min(left/10, 5*time.Second)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(limit, func() { cancel(errNoAnswer) }).Stop()

	p, err := v.awaitProcess(ctx)
	if err != nil {
		return nil, err
	}
	p.silentSince.CompareAndSwap(nil, new(time.Now()))
	rsp, err := p.call(ctx, req)
	// A process that still answers other calls is not killed, because it hangs only on this request.
	if since := p.silentSince.Load(); errors.Is(err, errNoAnswer) && since != nil && time.Since(*since) >= v.timeouts.silence {
		p.kill(errors.New("its process had stopped answering, and was killed"))
	}
	return rsp, err
}

// awaitProcess returns a process that is listening on its socket.
func (v *version) awaitProcess(ctx context.Context) (*process, error) {
	p, pause, err := v.ensureProcess()
	for pause > 0 {
		select {
		case <-time.After(pause):
			p, pause, err = v.ensureProcess()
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

// ensureProcess returns the running process, and starts one if there is none. If a restart is not due yet, it returns how
// long to wait before calling it again.
func (v *version) ensureProcess() (*process, time.Duration, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.closed {
		return nil, 0, errClosed
	}
	if last := v.current; last != nil {
		if !last.hasEnded() {
			return last, 0, nil
		}
		if last.answers.Load() > 0 {
			v.failures = 0
		}
		backOff := v.timeouts.backOff(v.failures)
		if errors.Is(last.cause(), errNeverListened) {
			// Each attempt to start such a process delays all calls to this version, so attempts should be rare.
			backOff = v.timeouts.maxBackOff
		}
		switch pause := time.Until(last.endedAt.Add(backOff)); {
		case pause > v.timeouts.restart:
			return nil, 0, fmt.Errorf("%w; it will be started again after a pause", last.cause())
		case pause > 0:
			return nil, pause, nil
		}
		v.failures++
	}
	p, err := start(v.executable, v.socket, v.timeouts.start, v.log)
	if err != nil {
		return nil, 0, err
	}
	v.current = p
	return p, 0, nil
}

func (v *version) close() {
	v.mu.Lock()
	v.closed = true
	p := v.current
	v.mu.Unlock()
	if p != nil {
		p.stop(v.timeouts.stop)
	}
}
