package executable

import (
	"os"
	"os/exec"
	"syscall"
)

// startWithCleanup starts cmd so that the kernel kills it, and every process that it starts, when our process dies. The caller must
// call release once cmd has ended.
//
// Pdeathsig kills only the direct child, which may be a wrapper script. So the child also inherits a pipe, which is set up
// to send SIGKILL to its process group when our end closes. Having its own group also keeps a terminal's Ctrl-C from
// reaching the child while calls are still finishing.
func startWithCleanup(cmd *exec.Cmd) (release func(), err error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	release = func() { _ = ours.Close() }
	cmd.ExtraFiles = []*os.File{theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	if err := cmd.Start(); err != nil {
		release()
		return nil, err
	}
	// A sandbox may refuse these calls. Pdeathsig still works then, so errors are ignored.
	fcntl := func(command uintptr, arg int) {
		_, _, _ = syscall.Syscall(syscall.SYS_FCNTL, theirs.Fd(), command, uintptr(arg))
	}
	fcntl(syscall.F_SETOWN, -cmd.Process.Pid)
	fcntl(syscall.F_SETSIG, int(syscall.SIGKILL))
	fcntl(syscall.F_SETFL, syscall.O_ASYNC)
	return release, nil
}

func signalGroup(p *os.Process, s syscall.Signal) {
	_ = syscall.Kill(-p.Pid, s) // It fails only if the group is gone.
}
