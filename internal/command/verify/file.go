package verify

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

const (
	// currentFormat must be raised if an older build would misread the snapshots that this one writes.
	currentFormat = 1

	header = `# What one logic version answers for one XR. "verify --record" wrote it and will
# never change it: to accept a new answer, delete this file and record again.
`
)

// A snapshot is one version's answer for one XR.
type snapshot struct {
	Format  int       `json:"snapshotFormat"`
	Version string    `json:"logicVersion"`
	XR      fleet.Ref `json:"xr"`

	// Exactly one of these is set. Fatal is the message of a Fatal result, whose wording is not compared.
	Answer *compare.Answer `json:"answer,omitempty"`
	Fatal  string          `json:"fatal,omitempty"`
}

// load reads a snapshot. It returns nil if there is no such file.
func load(path string) (*snapshot, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return decode(path, content)
}

func decode(path string, content []byte) (*snapshot, error) {
	// No release writes YAML merges, but the first one wrote the key "<<" without quotes.
	documents, err := manifest.ParseWithoutMerges(path, content)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 || !documents[0].At("snapshotFormat").Exists() {
		return nil, fmt.Errorf("%s is not a snapshot: delete it and record again", path)
	}
	if found := documents[0].At("snapshotFormat").Decode(); found != float64(currentFormat) {
		return nil, fmt.Errorf("%s has snapshotFormat %s, but this build reads format %d", path, terminal.Value(found), currentFormat)
	}
	s := &snapshot{}
	if err := documents[0].Into(s); err != nil {
		return nil, err
	}
	if (s.Answer == nil) == (s.Fatal == "") {
		return nil, fmt.Errorf("%s must have either answer or fatal: delete it and record again", path)
	}
	return s, nil
}

// encode returns the content of the snapshot's file. It fails unless reading that gives the same answer, because a snapshot
// is never rewritten, and a wrong one would fail every later run.
func (s *snapshot) encode() ([]byte, error) {
	text, err := terminal.EncodeYAML(s)
	if err != nil {
		return nil, err
	}
	content := []byte(header + text)
	readBack, err := decode("the snapshot", content)
	if err != nil {
		return nil, err
	}
	if changes := changesBetween(s, readBack, nil); len(changes) > 0 {
		return nil, fmt.Errorf("%s of %s would be read back as another value", changes[0].Path, changes[0].Subject())
	}
	return content, nil
}

// create writes a new file. It fails if the file exists.
func create(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil { //nolint:gosec // Snapshots are source files, and hold no secrets.
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) //nolint:gosec // As above.
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// listSnapshots returns the paths of the snapshots in dir, grouped by the folder of their version.
func listSnapshots(dir string) (map[string][]string, error) {
	files := map[string][]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		folder, _, isInFolder := strings.Cut(name, "/")
		if err == nil && isInFolder && folder[0] != '.' && !entry.IsDir() && strings.HasSuffix(name, extension) {
			files[folder] = append(files[folder], filepath.Join(dir, name))
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return files, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the snapshots in %s: %w", dir, err)
	}
	return files, nil
}
