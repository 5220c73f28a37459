//go:build !linux

package child

import (
	"os"
	"syscall"
)

// tiedToParent has nothing to offer here: only Close stops a child.
func tiedToParent() *syscall.SysProcAttr { return nil }

func signalGroup(p *os.Process, s syscall.Signal) {
	_ = p.Signal(s) // It fails if the process is gone; a kill follows any other failure.
}
