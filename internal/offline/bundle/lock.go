package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

const lockHeader = "# The package command writes this file. Commit it: it keeps each version's name from getting other content.\n"

// A Lock has the digest of each executable that has been packaged. It also keeps those of versions that have left the Bundle,
// so that their names are not used again.
type Lock struct {
	// Versions has the digests by version, and then by platform.
	Versions map[string]map[string]string `json:"versions"`

	File    string `json:"-"`
	Changed bool   `json:"-"`
}

// ReadLock returns the lock beside the Bundle's file. It is empty if there is no such file yet.
func (b *Bundle) ReadLock() (*Lock, error) {
	l := &Lock{File: strings.TrimSuffix(b.File, filepath.Ext(b.File)) + ".lock", Versions: map[string]map[string]string{}}
	content, err := os.ReadFile(l.File)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the lock: %w", err)
	}
	documents, err := manifest.Parse(l.File, content)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 || !documents[0].At("versions").Exists() {
		return nil, fmt.Errorf("%s is not the lock of a Bundle: restore it from version control", l.File)
	}
	if err := decode.Strict(documents[0].Map(), l, nil).Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", l.File, err)
	}
	return l, nil
}

// Add records a release. It refuses one whose name has had other content on that platform.
func (l *Lock) Add(version, arch string, r *Release) error {
	platform, digest := "linux/"+arch, r.Digest()
	switch locked := l.Versions[version][platform]; locked {
	case digest:
	case "":
		if l.Versions[version] == nil {
			l.Versions[version] = map[string]string{}
		}
		l.Versions[version][platform], l.Changed = digest, true
	default:
		return fmt.Errorf("its content has changed: %s has %s for %s, but the executable is now %s. Give the new content a new name. "+
			"If no cluster has ever run this version, you may remove it from the lock instead", l.File, locked, platform, digest)
	}
	return nil
}

// Content returns what the lock's file should hold.
func (l *Lock) Content() ([]byte, error) {
	text, err := yaml.Marshal(l)
	return append([]byte(lockHeader), text...), err
}

// Clone returns a copy that shares nothing with l.
func (l *Lock) Clone() *Lock {
	clone := &Lock{File: l.File, Changed: l.Changed, Versions: map[string]map[string]string{}}
	for version, digests := range l.Versions {
		clone.Versions[version] = maps.Clone(digests)
	}
	return clone
}
