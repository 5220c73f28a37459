package executable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

var (
	errNoAnswer   = errors.New("its process did not answer in time")
	errNotFetched = errors.New("its executable is still being fetched")
	errClosed     = errors.New("the function is shutting down")
)

// A version is a logic version that an executable serves. It has at most one process at a time.
type version struct {
	Executable

	socket   string
	log      logging.Logger
	timeouts timeouts

	prepare    sync.Once
	prepared   chan struct{} // Closed once the next two are set.
	command    Command
	commandErr error

	mu       sync.Mutex
	current  *process
	dialect  dialect // The one in which a process has listened.
	failures int     // How many processes in a row, before the current one, ended without an answer.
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

	if err := v.awaitCommand(ctx); err != nil {
		return nil, err
	}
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

// awaitCommand returns once the executable is at hand. A download goes on after the call that began it has given up.
func (v *version) awaitCommand(ctx context.Context) error {
	if isClosed(v.prepared) {
		return v.commandErr
	}
	v.prepare.Do(func() {
		go func() {
			defer close(v.prepared)
			v.command, v.commandErr = v.Command()
		}()
	})
	select {
	case <-v.prepared:
		return v.commandErr
	case <-ctx.Done():
		return errNotFetched
	}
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
		if p.mayNeedOtherDialect() {
			return v.awaitProcess(ctx)
		}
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
		if last.mayNeedOtherDialect() {
			err := v.start(addressOnly, last)
			return v.current, 0, err
		}
		if last.hasListened() {
			v.dialect = cmp.Or(last.dialect, withNetwork)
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
	err := v.start(v.dialect, nil)
	return v.current, 0, err
}

func (v *version) start(d dialect, firstTry *process) error {
	p, err := start(launch{Command: v.command, socket: v.socket, dialect: d, firstTry: firstTry}, v.timeouts.start, v.log)
	if err == nil {
		v.current = p
	}
	return err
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
