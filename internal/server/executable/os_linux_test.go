package executable

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestChildDiesWithAKilledParent(t *testing.T) {
	dir := folder(t, "stubborn")
	t.Run("Executable", func(t *testing.T) { killParent(t, dir) })
	t.Run("BehindAScript", func(t *testing.T) {
		scripts := t.TempDir()
		script := fmt.Sprintf("#!/bin/sh\n%q \"$@\"\nexit\n", filepath.Join(dir, "stubborn"))
		must(t, os.WriteFile(filepath.Join(scripts, "wrapper"), []byte(script), 0o755))
		killParent(t, scripts)
	})
}

func killParent(t *testing.T, versions string) {
	t.Helper()
	parent := exec.CommandContext(t.Context(), filepath.Join(folder(t, "parent"), "parent"), versions)
	output, err := parent.StdoutPipe()
	must(t, err)
	must(t, parent.Start())
	var id int
	var sockets string
	_, err = fmt.Fscan(output, &id, &sockets)
	must(t, err)
	defer os.RemoveAll(sockets)

	must(t, parent.Process.Kill())
	_ = parent.Wait()
	for range 1000 {
		// Where nothing reaps orphans, a dead one stays as a zombie.
		if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id)); err != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("process %d outlived its parent", id)
}
