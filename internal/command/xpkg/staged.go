package xpkg

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// stagedFiles have been written beside the files that they are to replace.
type stagedFiles []struct{ temporary, final string }

func (s *stagedFiles) add(file string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is not a regular file", file)
	}
	temporary := filepath.Join(filepath.Dir(file), ".package-"+rand.Text())
	f, err := os.Create(temporary)
	if err == nil {
		*s = append(*s, struct{ temporary, final string }{temporary, file})
		err = errors.Join(write(f), f.Sync(), f.Close())
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // Its path is the temporary one.
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", file, err)
	}
	return nil
}

// commit replaces each file in one step.
func (s *stagedFiles) commit() error {
	for _, f := range *s {
		if err := os.Rename(f.temporary, f.final); err != nil {
			return fmt.Errorf("cannot write %s: %w", f.final, err)
		}
	}
	return nil
}

func (s *stagedFiles) discard() {
	for _, f := range *s {
		_ = os.Remove(f.temporary) // It is gone if it has been committed.
	}
}
