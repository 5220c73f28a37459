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
	// format is raised whenever an older build would misread a snapshot.
	format = 1

	extension = ".yaml"

	header = "# What one logic version answers for one XR. \"verify --record\" wrote it and will\n# never change it: to accept a new answer, delete this file and record again.\n"
)

// A snapshot is one version's answer for one XR.
type snapshot struct {
	Format  int       `json:"snapshotFormat"`
	Version string    `json:"logicVersion"`
	XR      fleet.Ref `json:"xr"`

	// One of these is set. The wording of Fatal is not compared.
	Answer *compare.Answer `json:"answer,omitempty"`
	Fatal  string          `json:"fatal,omitempty"`
}

// pathOf returns DIR/VERSION/KIND.GROUP/[NAMESPACE/]NAME.yaml.
func pathOf(dir, version string, xr *fleet.XR) string {
	return filepath.Join(dir, fileName(version), fileName(strings.ToLower(xr.Kind)+"."+xr.Group()), fileName(xr.Namespace), fileName(xr.Name)+extension)
}

// fileName escapes a name so that it is one harmless part of a path.
func fileName(name string) string {
	var escaped strings.Builder
	for i, b := range []byte(name) {
		isAlphanumeric := ('a' <= b && b <= 'z') || ('A' <= b && b <= 'Z') || ('0' <= b && b <= '9')
		if isAlphanumeric || b == '-' || b == '_' || b == '+' || (b == '.' && i > 0) {
			escaped.WriteByte(b)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
	}
	return escaped.String()
}

// load returns nil if there is no such file.
func load(path string) (*snapshot, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	documents, err := manifest.Parse(path, content)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 || !documents[0].At("snapshotFormat").Exists() {
		return nil, fmt.Errorf("%s is not a snapshot: delete it and record again", path)
	}
	if found := documents[0].At("snapshotFormat").Decode(); found != float64(format) {
		return nil, fmt.Errorf("%s has snapshotFormat %s, but this build reads format %d", path, terminal.Value(found), format)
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

// save fails rather than replace a file.
func (s *snapshot) save(path string) error {
	text, err := terminal.EncodeYAML(s)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil { //nolint:gosec // Snapshots are source files, and hold no secrets.
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) //nolint:gosec // As above.
	if err != nil {
		return err
	}
	_, err = file.WriteString(header + text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// list returns the files below the folders in dir, by folder.
func list(dir string) (map[string][]string, error) {
	files := map[string][]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if folder, _, isBelow := strings.Cut(name, "/"); err == nil && isBelow && folder[0] != '.' && !entry.IsDir() && strings.HasSuffix(name, extension) {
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
