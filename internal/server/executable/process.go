package executable

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/crossplane/function-sdk-go/logging"

	"github.com/function-versioned/function-versioned/internal/protocol/client"
)

var (
	errNeverListened    = errors.New("its process did not start to listen")
	errStoppedListening = errors.New("its process had stopped listening, and was killed")
)

// A process is one run of an executable.
type process struct {
	cmd    *exec.Cmd
	socket string
	conn   *client.Client

	listening chan struct{}
	ended     chan struct{}
	endedAt   time.Time             // Set before ended is closed.
	reason    atomic.Pointer[error] // Why it ended. The first reason that is stored wins.

	answers     atomic.Int64
	silentSince atomic.Pointer[time.Time] // The start of the first call since its last answer.
}

func start(e executable, socket string, timeout time.Duration, log logging.Logger) (*process, error) {
	if err := os.RemoveAll(socket); err != nil {
		return nil, fmt.Errorf("cannot remove its old socket: %w", err)
	}
	conn, err := connect(socket)
	if err != nil {
		return nil, err
	}
	p := &process{socket: socket, conn: conn, listening: make(chan struct{}), ended: make(chan struct{})}
	p.cmd = exec.Command(e.path, slices.Concat(e.args, []string{"--insecure", "--network", "unix", "--address", socket})...)
	p.cmd.Env = slices.DeleteFunc(os.Environ(), isOwnSetting)

	started := make(chan error)
	go p.supervise(started, log)
	if err := <-started; err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("cannot start its process: %w", err)
	}
	go p.awaitListener(timeout)
	return p, nil
}

// isOwnSetting reports whether an environment variable must not be inherited. With these, a process would serve with our
// certificates or, if it is a dispatcher too, start all of our versions again.
func isOwnSetting(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"TLS_SERVER_CERTS_DIR", "TLS_CLIENT_CERTS_DIR", "VERSIONS_DIR"}, name)
}

func (p *process) supervise(started chan<- error, log logging.Logger) {
	// Linux sends Pdeathsig when the thread that started a process exits, so this goroutine must keep its thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	output, w := io.Pipe()
	logged := make(chan struct{})
	go func() {
		defer close(logged)
		logOutput(output, log)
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
	p.kill(fmt.Errorf("its process ended (%s); the function's log has its output", p.cmd.ProcessState))
	_ = w.Close()
	<-logged
	if !errors.Is(p.cause(), errClosed) {
		log.Info("A version's process ended", "cause", p.cause().Error())
	}
	p.endedAt = time.Now()
	close(p.ended)
	_ = p.conn.Close()
}

// logOutput logs each line of output. A very long line is logged in parts.
func logOutput(output io.Reader, log logging.Logger) {
	lines := bufio.NewReaderSize(output, 16<<10)
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		if len(line) > 0 {
			log.Info("Output of a version", "line", string(line))
		}
	}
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

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// cause returns why the process ended. Call it only after the process has ended or been signalled.
func (p *process) cause() error { return *p.reason.Load() }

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
