package executable

import (
	"os"
	"os/exec"
	"syscall"
)

// startTied starts cmd so that the kernel kills it, and whatever it starts, when
// this process dies. The caller must call release once cmd has ended.
//
// Pdeathsig reaches the child alone, which may be a wrapper script. So the
// child's group also inherits a pipe that signals it when our end closes. In a
// group of its own, it does not get a terminal's Ctrl-C while calls finish.
func startTied(cmd *exec.Cmd) (release func(), err error) {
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
	// A sandbox may refuse these, which leaves Pdeathsig.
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
