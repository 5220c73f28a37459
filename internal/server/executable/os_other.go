//go:build !linux

package executable

import (
	"os"
	"os/exec"
	"syscall"
)

// startTied has no tie to offer here: only Close stops a child.
func startTied(cmd *exec.Cmd) (release func(), err error) { return func() {}, cmd.Start() }

func signalGroup(p *os.Process, s syscall.Signal) {
	_ = p.Signal(s) // It fails if the process is gone; a kill follows any other failure.
}
