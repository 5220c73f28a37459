package child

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
	parent := exec.CommandContext(t.Context(), filepath.Join(folder(t, "parent"), "parent"), folder(t, "stubborn"))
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
