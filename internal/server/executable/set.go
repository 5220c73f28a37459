// Package executable serves released function executables as logic versions. Each
// is started when it is first needed, as a child process that listens on a private unix socket.
package executable

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/crossplane/function-sdk-go/logging"

	"github.com/function-versioned/function-versioned/dispatch"
)

// A Set holds the executables that were in a folder when it was opened.
type Set struct {
	sockets  string
	versions []*version
}

// Open finds the executables in dir, and starts none of them.
func Open(dir string, log logging.Logger) (*Set, error) {
	return open(dir, log, defaultTimeouts())
}

func open(dir string, log logging.Logger, t timeouts) (*Set, error) {
	found, err := find(dir, log)
	if err != nil {
		return nil, err
	}
	// Only this user can enter the folder, which is why the processes can serve without TLS.
	sockets, err := os.MkdirTemp(socketParent(), "versions-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the versions' sockets (TMPDIR must be writable): %w", err)
	}
	s := &Set{sockets: sockets}
	for i, e := range found {
		s.versions = append(s.versions, &version{
			executable: e,
			socket:     filepath.Join(sockets, fmt.Sprintf("%d.sock", i)),
			log:        log.WithValues("version", e.name),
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

// Versions returns a version for each executable, oldest first.
func (s *Set) Versions() []dispatch.Version {
	versions := make([]dispatch.Version, 0, len(s.versions))
	for _, v := range s.versions {
		versions = append(versions, dispatch.Version{Name: v.name, Function: v, Summary: "The executable " + v.path + "."})
	}
	return versions
}

// Close stops all processes and waits for them to exit. None is started afterwards.
func (s *Set) Close() error {
	var stopping sync.WaitGroup
	for _, v := range s.versions {
		stopping.Go(v.close)
	}
	stopping.Wait()
	if err := os.RemoveAll(s.sockets); err != nil {
		return fmt.Errorf("cannot remove the versions' sockets: %w", err)
	}
	return nil
}
