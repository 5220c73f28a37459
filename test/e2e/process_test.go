//go:build e2e

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// waitTimeout is long because the machine may be busy. Only a failing test waits this long.
const waitTimeout = 4 * time.Minute

// eventually retries check until it returns nil.
func eventually(t *testing.T, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(waitTimeout)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s: %v", what, err)
		}
		time.Sleep(pause)
	}
}

var portsTaken atomic.Int32

// newPort returns an unused port. It is below the range that the kernel gives to clients, so no client can take it before
// the server listens.
func newPort() string { return strconv.Itoa(20000 + int(portsTaken.Add(1))) }

func newAddress() string { return "127.0.0.1:" + newPort() }

func reach(address string) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	return conn.Close()
}

// A process runs until it is stopped or its test ends.
type process struct {
	cmd  *exec.Cmd
	log  string
	wait func() error
}

func start(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v (hack/install-tools.sh installs the tools)", err)
	}
	p := &process{cmd: cmd, log: log.Name(), wait: sync.OnceValue(cmd.Wait)}
	t.Cleanup(func() {
		p.kill()
		if t.Failed() {
			lines := strings.Split(p.output(t), "\n")
			t.Logf("%s ended with:\n%s", filepath.Base(cmd.Path), strings.Join(lines[max(0, len(lines)-8):], "\n"))
		}
	})
	return p
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	_ = p.wait()
}

func (p *process) output(t *testing.T) string {
	t.Helper()
	return string(read(t, p.log))
}

// serve starts a function, and returns once it listens.
func serve(t *testing.T, cmd *exec.Cmd, address string) *process {
	t.Helper()
	cmd.Args = append(cmd.Args, "--address", address)
	p := start(t, cmd)
	eventually(t, "the function to listen", func() error { return reach(address) })
	return p
}

// ours returns a command for the function under test.
func ours(args ...string) *exec.Cmd { return exec.Command(*functionPath, args...) }

// run returns the standard output of a command that must exit with the given status.
func run(t *testing.T, wantStatus int, cmd *exec.Cmd) []byte {
	t.Helper()
	out, err := output(wantStatus, cmd)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func output(wantStatus int, cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return nil, err
	}
	if got := cmd.ProcessState.ExitCode(); got != wantStatus {
		return nil, fmt.Errorf("%s: want status %d, got %d\n%s%s", cmd, wantStatus, got, out, &stderr)
	}
	return out, nil
}

func read(t *testing.T, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func write(t *testing.T, file string, data []byte) {
	t.Helper()
	if err := os.WriteFile(file, data, 0o600); err != nil {
		t.Fatal(err)
	}
}
