package child

import (
	"os"
	"syscall"
)

// tiedToParent has the kernel kill the child when this process dies. In a group
// of its own, the child does not get a terminal's Ctrl-C while calls finish.
func tiedToParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}

func signalGroup(p *os.Process, s syscall.Signal) {
	_ = syscall.Kill(-p.Pid, s) // It fails only if the group is gone.
}
