package executable

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossplane/function-sdk-go/logging"
	"github.com/fvbommel/sortorder"
	"golang.org/x/mod/semver"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const argsSuffix = ".args"

// Find returns the executables in dir, oldest first. Each is named after its file.
func Find(dir string, log logging.Logger) ([]Executable, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the folder of versions: %w", err)
	}
	var found []Executable
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		if strings.HasPrefix(name, ".") || strings.HasSuffix(name, argsSuffix) {
			continue
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			log.Info("Not a version, as it is not an executable file", "path", path)
			continue
		}
		args, err := readArgs(path + argsSuffix)
		if err != nil {
			return nil, fmt.Errorf("cannot read the arguments of version %s: %w", name, err)
		}
		found = append(found, FromFile(name, path, args...))
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("the folder of versions %s holds no executable file", dir)
	}
	sortOldestFirst(found)
	return found, nil
}

func readArgs(path string) ([]string, error) {
	b, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	b, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), b)
	return strings.Fields(string(b)), err
}

// sortOldestFirst sorts by semantic version if every name is one, so that a release candidate comes before its release.
// Otherwise it sorts by the numbers in the names, so that v2 comes before v10.
func sortOldestFirst(found []Executable) {
	semantic := func(e Executable) string { return "v" + strings.TrimPrefix(e.Name, "v") }
	allSemantic := !slices.ContainsFunc(found, func(e Executable) bool { return !semver.IsValid(semantic(e)) })
	slices.SortFunc(found, func(a, b Executable) int {
		natural := 1
		if sortorder.NaturalLess(a.Name, b.Name) {
			natural = -1
		}
		if allSemantic {
			return cmp.Or(semver.Compare(semantic(a), semantic(b)), natural)
		}
		return natural
	})
}
