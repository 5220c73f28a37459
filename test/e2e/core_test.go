//go:build e2e

package e2e

import (
	"flag"
	"os/exec"
	"testing"
)

// These flags choose the Crossplane that every cluster runs, so any scenario can be run on any of them.
var (
	useOldCore       = flag.Bool("old-core", false, "run Crossplane 1.20 instead of Crossplane 2 (hack/install-tools.sh old-core)")
	useResponseCache = flag.Bool("response-cache", false, "run Crossplane with --enable-function-response-cache")
)

// A core is a release of Crossplane, with everything that the tests must do differently for it.
type core struct {
	program, crds string   // Names in bin/.
	args          []string // Flags that only this release needs.
	shapes        []shape  // The kinds of XR that it supports.
	installed     string   // The condition of a FunctionRevision whose package has been accepted.

	// hasCapabilities is whether a FunctionRevision's status must list what the function can do.
	hasCapabilities bool
}

func chosenCore() core {
	if *useOldCore {
		return core{program: "crossplane-old-core", crds: "crossplane-old-crds", shapes: []shape{legacy}, installed: "Healthy"}
	}
	c := core{
		program: "crossplane-core", crds: "crossplane-crds", shapes: []shape{namespaced, legacy},
		installed: "RevisionHealthy", hasCapabilities: true,
	}
	if *fleetSize == 0 {
		// The other tests edit XRs so fast that the circuit breaker would drop their events.
		c.args = []string{"--circuit-breaker-burst=1000000"}
	}
	return c
}

func (c *cluster) startCore(t *testing.T) {
	t.Helper()
	metricsPort := newPort()
	c.coreMetrics = "127.0.0.1:" + metricsPort
	cmd := exec.Command(tool(c.core.program), "core", "start", "--enable-webhooks=false", "--package-runtime=External",
		"--tls-client-certs-dir", c.certs, "--xpkg-cache-dir", t.TempDir(), "--metrics-port", metricsPort, "--health-probe-port", newPort())
	cmd.Args = append(cmd.Args, c.core.args...)
	if *useResponseCache {
		c.responseCache = t.TempDir()
		cmd.Args = append(cmd.Args, "--enable-function-response-cache", "--xfn-cache-dir", c.responseCache)
	}
	cmd.Env = []string{"KUBECONFIG=" + c.kubeconfig, "HOME=" + t.TempDir()}
	start(t, cmd)
}
