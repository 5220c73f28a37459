//go:build e2e

// Package e2e tests the built function as a process, with the real Crossplane
// CLI, and under a real control plane. Run it with hack/check.sh e2e.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// isolated is set for the copy of this test binary that runs the tests.
const isolated = "E2E_ISOLATED"

// root is the top of the repository.
var root, _ = filepath.Abs("../..")

// tool returns the path of something that hack/install-tools.sh or TestMain made.
func tool(name string) string { return filepath.Join(root, "bin", name) }

var functionPath = flag.String("function", tool("function-versioned"), "the absolute path of the binary to test")

func TestMain(m *testing.M) {
	if name := filepath.Base(os.Args[0]); name == "v1" || name == "v2" {
		fmt.Fprintln(os.Stderr, serveVersion(name))
		os.Exit(1)
	}
	if os.Getenv(isolated) != "" {
		m.Run()
		return
	}
	if err := runIsolated(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runIsolated runs the tests in a network namespace that has only loopback, because Crossplane listens on every interface.
// Every port is free there. A PID namespace makes sure that no process outlives the tests.
func runIsolated() error {
	build := exec.Command("go", "build", "-o", tool("function-versioned"), ".")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", build, err, out)
	}
	tests := exec.Command("unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child",
		"sh", "-c", `ip link set lo up && exec "$@"`, "sh")
	tests.Args = append(tests.Args, os.Args...)
	tests.Env = append(os.Environ(), isolated+"=true")
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return tests.Run()
}
