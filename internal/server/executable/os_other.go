//go:build !linux

package executable

import (
	"os"
	"os/exec"
	"syscall"
)

// startWithCleanup only starts cmd. Outside Linux the kernel cannot kill it when our process dies, so only Close stops it.
func startWithCleanup(cmd *exec.Cmd) (release func(), err error) { return func() {}, cmd.Start() }

func signalGroup(p *os.Process, s syscall.Signal) {
	_ = p.Signal(s) // It fails if the process is gone; a kill follows any other failure.
}
