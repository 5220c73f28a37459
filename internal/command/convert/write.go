package convert

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// RefuseIfUnproven refuses a file unless Compare has shown that it changes none of its XRs.
func (f *File) RefuseIfUnproven() {
	if f.isUnproven {
		f.refuse(errors.New("it is not written, as its XRs would change or cannot be compared: to accept that, choose a version with --to"))
	}
}

// Write replaces a changed file in one step, so that no reader sees half of it. If that fails, the file counts as refused.
func (f *File) Write() {
	f.Text = "" // The text goes to the file, and not to standard output.
	if f.Outcome != Changed {
		return
	}
	if err := f.write(); err != nil {
		f.refuse(fmt.Errorf("cannot write the file: %w", err))
	}
}

func (f *File) write() error {
	// A link must stay a link.
	path, err := filepath.EvalSymlinks(f.Name)
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return errors.Join(err, errors.New("it is not a regular file"))
	}
	switch now, err := os.ReadFile(path); {
	case err != nil:
		return err
	case bytes.Equal(now, f.after):
		return nil // It was given twice, under different names.
	case !bytes.Equal(now, f.before):
		return errors.New("it has changed since it was read")
	}
	return atomic.WriteFile(path, bytes.NewReader(f.after))
}
