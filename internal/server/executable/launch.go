package executable

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A dialect is the way in which an executable is told to listen on a socket. No one way suits every SDK, and an executable does
// not say which it is built on. So if its first process ends before it listens, it is started again in the other dialect.
type dialect int

const (
	unknownDialect dialect = iota // That of the Go SDK is tried first: --network unix --address PATH.
	withNetwork                   // The same, once it has worked.
	addressOnly                   // That of SDKs on gRPC's own listener, such as Python's: --address unix:PATH.
)

// A launch says how to start one process.
type launch struct {
	Command

	socket   string
	dialect  dialect
	firstTry *process // The process that ended in the other dialect, or nil.
}

func (l launch) cmd() (*exec.Cmd, error) {
	// The path must be absolute, or exec could look the executable up in PATH.
	path, err := filepath.Abs(l.Path)
	if err != nil {
		return nil, err
	}
	listen := []string{"--insecure", "--network", "unix", "--address", l.socket}
	if l.dialect == addressOnly {
		listen = []string{"--insecure", "--address", "unix:" + l.socket}
	}
	cmd := exec.Command(path, slices.Concat(l.Args, listen)...)
	cmd.Stdin = strings.NewReader("") // The default needs /dev/null, which a bare image does not have.
	// Of two values for a name, the later one counts. The last gives a process that serves metrics a port of its own.
	cmd.Env = append(slices.DeleteFunc(slices.Concat(l.Env, os.Environ()), isOwnSetting), "METRICS_ADDRESS=127.0.0.1:0")
	return cmd, nil
}

// isOwnSetting reports whether an environment variable must not be inherited. With these, a process would serve with our
// certificates or, if it is a dispatcher too, start all of our versions again.
func isOwnSetting(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"TLS_SERVER_CERTS_DIR", "TLS_CLIENT_CERTS_DIR", "VERSIONS_DIR"}, name)
}
