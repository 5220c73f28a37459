//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestTutorial types the page's commands one after another, and never waits between them.
func TestTutorial(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	c.install(t, "function-versioned", *functionPath)
	home := t.TempDir()

	var screen strings.Builder
	page := string(read(t, filepath.Join(root, "docs", "tutorial.md")))
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[1]) {
			cmd := exec.Command("bash", "-c", strings.ReplaceAll(line, "/tmp/", home+"/"))
			cmd.Dir, cmd.Env = root, []string{"HOME=" + home, "KUBECONFIG=" + c.kubeconfig, "PATH=" + tool("") + ":" + os.Getenv("PATH")}
			wantStatus := 0
			if strings.Contains(line, "# Exits with 3.") {
				wantStatus = 3
			}
			out := run(t, wantStatus, cmd)
			t.Logf("$ %s%s", line, out)
			screen.Write(out)
		}
	}
	for _, claim := range []string{
		`default/orders, default/search\n +the edit removes data.address of config \(ConfigMap\) for no canary`,
		`site is halted: 1 XR regressed.*\n +default/search on `,
		`default/orders .* Halted .* Healthy `,
	} {
		if !regexp.MustCompile(claim).MatchString(screen.String()) {
			t.Errorf("no command printed %q", claim)
		}
	}
}
