package executable

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/crossplane/function-sdk-go/logging"

	"github.com/function-versioned/function-versioned/internal/protocol/client"
)

var (
	errEnded            = errors.New("its process ended")
	errNeverListened    = errors.New("its process did not start to listen")
	errStoppedListening = errors.New("its process had stopped listening, and was killed")
)

// A process is one run of an executable.
type process struct {
	launch

	cmd  *exec.Cmd
	conn *client.Client

	listening chan struct{}
	ended     chan struct{}
	endedAt   time.Time             // Set before ended is closed.
	output    string                // The end of what it wrote. Set before ended is closed.
	reason    atomic.Pointer[error] // Why it ended. The first reason that is stored wins.

	answers     atomic.Int64
	silentSince atomic.Pointer[time.Time] // The start of the first call since its last answer.
}

func start(l launch, timeout time.Duration, log logging.Logger) (*process, error) {
	cmd, err := l.cmd()
	if err != nil {
		return nil, fmt.Errorf("cannot start its process: %w", err)
	}
	if err := os.RemoveAll(l.socket); err != nil {
		return nil, fmt.Errorf("cannot remove its old socket: %w", err)
	}
	conn, err := connect(l.socket)
	if err != nil {
		return nil, err
	}
	p := &process{launch: l, cmd: cmd, conn: conn, listening: make(chan struct{}), ended: make(chan struct{})}

	started := make(chan error)
	go p.supervise(started, log)
	if err := <-started; err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("cannot start its process: %w", err)
	}
	go p.awaitListener(timeout)
	return p, nil
}

func (p *process) supervise(started chan<- error, log logging.Logger) {
	// Linux sends Pdeathsig when the thread that started a process exits, so this goroutine must keep its thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	output, w := io.Pipe()
	logged := make(chan struct{})
	go func() {
		defer close(logged)
		p.output = logOutput(output, log)
	}()
	// Without WaitDelay, Wait would not return while a process that the executable started holds the output open.
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = w, w, 200*time.Millisecond
	release, err := startWithCleanup(p.cmd)
	if started <- err; err != nil {
		_ = w.Close()
		return
	}
	defer release()
	log.Debug("Started a version's process", "pid", p.cmd.Process.Pid)

	_ = p.cmd.Wait() // ProcessState has the exit status.
	p.kill(fmt.Errorf("%w (%s)", errEnded, p.cmd.ProcessState))
	_ = w.Close()
	<-logged
	if reason := *p.reason.Load(); !errors.Is(reason, errClosed) {
		log.Info("A version's process ended", "cause", reason.Error())
	}
	p.endedAt = time.Now()
	close(p.ended)
	_ = p.conn.Close()
}

func (p *process) awaitListener(timeout time.Duration) {
	poll := time.NewTicker(5 * time.Millisecond)
	defer poll.Stop()
	for tooLate := time.After(timeout); ; {
		select {
		case <-p.ended:
			return
		case <-tooLate:
			p.kill(fmt.Errorf("%w within %s", errNeverListened, timeout))
			return
		case <-poll.C:
			if p.checkListening(context.Background()) == nil {
				close(p.listening)
				return
			}
		}
	}
}

// checkListening returns nil if the process accepts connections on its socket.
func (p *process) checkListening(ctx context.Context) error {
	conn, err := dial(ctx, p.socket)
	if err != nil {
		return err
	}
	return conn.Close()
}

func dial(ctx context.Context, socket string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", socket)
}

func (p *process) hasListened() bool { return isClosed(p.listening) }

func (p *process) hasEnded() bool { return isClosed(p.ended) }

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// mayNeedOtherDialect reports whether a process that has ended may only have refused the flags that we guessed.
func (p *process) mayNeedOtherDialect() bool {
	return p.dialect == unknownDialect && !p.hasListened() && errors.Is(*p.reason.Load(), errEnded)
}

// cause returns why a process has ended. It quotes the output only of one that never listened. Once a process has been
// called, its output may hold the secrets of any XR.
func (p *process) cause() error {
	switch reason := *p.reason.Load(); {
	case errors.Is(reason, errClosed):
		return reason
	case p.hasListened():
		return fmt.Errorf("%w; the function's log has its output", reason)
	case p.firstTry != nil && p.firstTry.output != p.output:
		return fmt.Errorf("with --network, %w. Without that flag, %w", p.firstTry.failure(), p.failure())
	default:
		return p.failure()
	}
}

func (p *process) failure() error {
	if p.output == "" {
		return fmt.Errorf("%w, with no output", *p.reason.Load())
	}
	return fmt.Errorf("%w, and its output ends with: %s", *p.reason.Load(), p.output)
}

// signal sends a signal to the process and to those that it started. It sends nothing once the process has ended, because
// its ID may have been reused.
func (p *process) signal(s syscall.Signal, reason error) {
	p.reason.CompareAndSwap(nil, &reason)
	if !p.hasEnded() {
		signalGroup(p.cmd.Process, s)
	}
}

func (p *process) kill(reason error) { p.signal(syscall.SIGKILL, reason) }

func (p *process) stop(grace time.Duration) {
	p.signal(syscall.SIGTERM, errClosed)
	select {
	case <-p.ended:
	case <-time.After(grace):
		p.kill(errClosed)
		<-p.ended
	}
}
