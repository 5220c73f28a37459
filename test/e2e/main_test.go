//go:build e2e

// Package e2e tests the built function as a process, with the real Crossplane
// CLI, and under a real control plane. Run it with hack/check.sh e2e.
package e2e

import (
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

func TestMain(m *testing.M) {
	if os.Getenv(isolated) != "" {
		m.Run()
		return
	}
	if err := runIsolated(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runIsolated runs the tests where loopback is the only network, because
// Crossplane listens on every interface. There, every port is free, and no
// process can outlive the tests.
func runIsolated() error {
	// The second build only fetches its modules, while there is a network.
	for _, args := range [][]string{{"-o", tool("function-versioned"), "."}, {"-o", os.DevNull, "./hack/xpkg"}} {
		build := exec.Command("go", append([]string{"build"}, args...)...)
		build.Dir = root
		if out, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", build, err, out)
		}
	}
	tests := exec.Command("unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child",
		"sh", "-c", `ip link set lo up && exec "$@"`, "sh")
	tests.Args = append(tests.Args, os.Args...)
	tests.Env = append(os.Environ(), isolated+"=true")
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return tests.Run()
}
