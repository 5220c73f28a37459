// Package executable serves released function executables as logic versions. Each
// runs as a child process on a private unix socket, from when it is first needed.
package executable

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/crossplane/function-sdk-go/logging"

	"github.com/function-versioned/function-versioned/dispatch"
)

// A Set is the executables of one folder, as it was when it was opened.
type Set struct {
	sockets  string
	children []*child
}

// Open finds the executables in dir, and starts none of them.
func Open(dir string, log logging.Logger) (*Set, error) {
	return open(dir, log, defaultPatience())
}

func open(dir string, log logging.Logger, p patience) (*Set, error) {
	found, err := find(dir, log)
	if err != nil {
		return nil, err
	}
	// MkdirTemp lets only this user in, which stands in for the children's TLS.
	sockets, err := os.MkdirTemp(socketParent(), "versions-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the versions' sockets (TMPDIR must be writable): %w", err)
	}
	s := &Set{sockets: sockets}
	for i, e := range found {
		s.children = append(s.children, &child{
			executable: e,
			socket:     filepath.Join(sockets, fmt.Sprintf("%d.sock", i)),
			log:        log.WithValues("version", e.name),
			patience:   p,
		})
	}
	return s, nil
}

// socketParent leaves room in a socket's path, which holds about 100 bytes.
func socketParent() string {
	const maxLength = 70
	if dir := os.TempDir(); len(dir) <= maxLength {
		return dir
	}
	return "/tmp"
}

// Versions returns a version for each executable, oldest first.
func (s *Set) Versions() []dispatch.Version {
	versions := make([]dispatch.Version, 0, len(s.children))
	for _, c := range s.children {
		versions = append(versions, dispatch.Version{Name: c.name, Function: c, Summary: "The executable " + c.path + "."})
	}
	return versions
}

// Close stops the children for good, and waits for them.
func (s *Set) Close() error {
	var stopping sync.WaitGroup
	for _, c := range s.children {
		stopping.Go(c.close)
	}
	stopping.Wait()
	if err := os.RemoveAll(s.sockets); err != nil {
		return fmt.Errorf("cannot remove the versions' sockets: %w", err)
	}
	return nil
}
