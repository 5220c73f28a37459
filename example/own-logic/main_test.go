package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const module = "github.com/function-versioned/function-versioned"

// TestAsASeparateModule builds the example as a team would: in a module of its
// own, which cannot import this one's internal packages.
func TestAsASeparateModule(t *testing.T) {
	dir := copyAsModule(t)
	run(t, dir, "go", "build", "-o", "function-website", ".")
	function := filepath.Join(dir, "function-website")

	// What each render prints is the cluster that the next one sees.
	cluster := read(t, "xr.yaml") + "---\n" + read(t, "observed.yaml")
	for _, step := range []struct{ at, version, reason, port string }{
		{"2027-01-16T12:00:00Z", "v1", "AwaitingWindow", "80"},
		{"2027-01-17T02:30:00Z", "v2", "RolledOut", "8080"},
		{"2027-01-18T12:00:00Z", "v2", "RolledOut", "8080"},
	} {
		write(t, filepath.Join(dir, "cluster.yaml"), cluster)
		cluster = run(t, dir, function, "render", "composition.yaml", "cluster.yaml", "--at", step.at)
		if want := `{"edition":"` + step.version + "@"; !strings.Contains(cluster, want) {
			t.Errorf("at %s, want %q in:\n%s", step.at, want, cluster)
		}
		for _, line := range []string{
			"reason: " + step.reason, "port: " + step.port,
			"name: storefront-server",
		} {
			if !strings.Contains(cluster, line+"\n") {
				t.Errorf("at %s, want %q in:\n%s", step.at, line, cluster)
			}
		}
	}

	run(t, dir, function, "test", "tests.yaml")
	run(t, dir, function, "lint", "composition.yaml")
	run(t, dir, function, "verify", "composition.yaml", "xr.yaml", "--snapshot", "snapshots", "--record")
	run(t, dir, function, "verify", "composition.yaml", "xr.yaml", "--snapshot", "snapshots")
}

// copyAsModule gives the copy this module's requirements, so that it builds
// with nothing to download.
func copyAsModule(t *testing.T) string {
	t.Helper()
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(dir, "main.go"), strings.ReplaceAll(read(t, "main.go"), module+"/example/own-logic", "example.org/website"))
	for _, file := range []string{"go.mod", "go.sum"} {
		write(t, filepath.Join(dir, file), read(t, filepath.Join(root, file)))
	}
	run(t, dir, "go", "mod", "edit", "-module", "example.org/website", "-require", module+"@v0.0.0", "-replace", module+"="+root)
	return dir
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, append(os.Environ(), "GOWORK=off")
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return string(stdout)
}

func read(t *testing.T, path string) string {
	t.Helper()
	b, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(b)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
