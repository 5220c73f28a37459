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
	reason    atomic.Pointer[error] // The first reason for its end.

	answers     atomic.Int64
	silentSince atomic.Pointer[time.Time] // When the first call since its last answer began.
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

// isOwnSetting picks the variables that would have a child serve with our
// certificates or, if it is a bundle too, start our versions once more.
func isOwnSetting(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"TLS_SERVER_CERTS_DIR", "TLS_CLIENT_CERTS_DIR", "VERSIONS_DIR"}, name)
}

func (p *process) supervise(started chan<- error, log logging.Logger) {
	// Linux ties a child to the thread that started it, so that thread must last.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	output, w := io.Pipe()
	relayed := make(chan struct{})
	go func() {
		defer close(relayed)
		relay(output, log)
	}()
	// WaitDelay keeps a grandchild that holds the output open from hiding the end.
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = w, w, 200*time.Millisecond
	release, err := startTied(p.cmd)
	if started <- err; err != nil {
		_ = w.Close()
		return
	}
	defer release()
	log.Debug("Started a version's process", "pid", p.cmd.Process.Pid)

	_ = p.cmd.Wait() // ProcessState says more.
	p.kill(fmt.Errorf("its process ended (%s); the function's log has its output", p.cmd.ProcessState))
	_ = w.Close()
	<-relayed
	if !errors.Is(p.cause(), errClosed) {
		log.Info("A version's process ended", "cause", p.cause().Error())
	}
	p.endedAt = time.Now()
	close(p.ended)
	_ = p.conn.Close()
}

// relay logs each line of output, and a very long one in parts.
func relay(output io.Reader, log logging.Logger) {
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
			if p.knock(context.Background()) == nil {
				close(p.listening)
				return
			}
		}
	}
}

// knock returns nil if the process listens.
func (p *process) knock(ctx context.Context) error {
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

// cause returns why the process ended, once it has.
func (p *process) cause() error { return *p.reason.Load() }

// signal reaches the process, and whatever it started, unless it has ended:
// by then its ID may be another's.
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
