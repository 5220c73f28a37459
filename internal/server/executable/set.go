// Package executable serves released function executables as logic versions. Each
// is started when it is first needed, as a child process that listens on a private unix socket.
package executable

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/crossplane/function-sdk-go/logging"
	"golang.org/x/sync/errgroup"

	"github.com/function-versioned/function-versioned/dispatch"
)

// An Executable is a released function.
type Executable struct {
	Name    string
	Summary string
	// Command says how to run it. It is called when the executable is first needed, and only then, so it may download a file.
	Command func() (Command, error)
}

// A Command is a program, without the flags that tell it where to listen.
type Command struct {
	Path string
	Args []string
	Env  []string // Defaults, as NAME=VALUE. Our own environment overrides them.
}

// FromFile returns the Executable in a file.
func FromFile(name, path string, args ...string) Executable {
	return Executable{
		Name: name, Summary: "The executable " + path + ".",
		Command: func() (Command, error) { return Command{Path: path, Args: args}, nil },
	}
}

// A Set runs some executables.
type Set struct {
	sockets  string
	versions []*version
}

// Open returns a Set, and starts none of its executables.
func Open(executables []Executable, log logging.Logger) (*Set, error) {
	return open(executables, log, defaultTimeouts())
}

func open(executables []Executable, log logging.Logger, t timeouts) (*Set, error) {
	// Only this user can enter the folder, which is why the processes can serve without TLS.
	sockets, err := os.MkdirTemp(socketParent(), "versions-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the versions' sockets (TMPDIR must be writable): %w", err)
	}
	s := &Set{sockets: sockets}
	for i, e := range executables {
		s.versions = append(s.versions, &version{
			Executable: e,
			prepared:   make(chan struct{}),
			socket:     filepath.Join(sockets, fmt.Sprintf("%d.sock", i)),
			log:        log.WithValues("version", e.Name),
			timeouts:   t,
		})
	}
	return s, nil
}

// socketParent returns a temporary folder with a short path, because the path of a socket is limited to about 100 bytes.
func socketParent() string {
	const maxLength = 70
	if dir := os.TempDir(); len(dir) <= maxLength {
		return dir
	}
	return "/tmp"
}

// Versions returns a version for each executable, in order.
func (s *Set) Versions() []dispatch.Version {
	versions := make([]dispatch.Version, 0, len(s.versions))
	for _, v := range s.versions {
		versions = append(versions, dispatch.Version{Name: v.Name, Function: v, Summary: v.Summary})
	}
	return versions
}

// Close stops all processes and waits for them to exit. None is started afterwards.
func (s *Set) Close() error {
	var stopping errgroup.Group
	for _, v := range s.versions {
		stopping.Go(func() error { v.close(); return nil })
	}
	_ = stopping.Wait() // Closing cannot fail.
	if err := os.RemoveAll(s.sockets); err != nil {
		return fmt.Errorf("cannot remove the versions' sockets: %w", err)
	}
	return nil
}
