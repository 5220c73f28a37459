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

type executable struct {
	name, path string
	args       []string
}

func find(dir string, log logging.Logger) ([]executable, error) {
	// The path must be absolute, or exec could look an executable up in PATH.
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot find the folder of versions: %w", err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the folder of versions: %w", err)
	}
	var found []executable
	for _, entry := range entries {
		e := executable{name: entry.Name(), path: filepath.Join(dir, entry.Name())}
		if strings.HasPrefix(e.name, ".") || strings.HasSuffix(e.name, argsSuffix) {
			continue
		}
		if info, err := os.Stat(e.path); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			log.Info("Not a version, as it is not an executable file", "path", e.path)
			continue
		}
		if e.args, err = readArgs(e.path + argsSuffix); err != nil {
			return nil, fmt.Errorf("cannot read the arguments of version %s: %w", e.name, err)
		}
		found = append(found, e)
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
func sortOldestFirst(found []executable) {
	semantic := func(e executable) string { return "v" + strings.TrimPrefix(e.name, "v") }
	allSemantic := !slices.ContainsFunc(found, func(e executable) bool { return !semver.IsValid(semantic(e)) })
	slices.SortFunc(found, func(a, b executable) int {
		natural := 1
		if sortorder.NaturalLess(a.name, b.name) {
			natural = -1
		}
		if allSemantic {
			return cmp.Or(semver.Compare(semantic(a), semantic(b)), natural)
		}
		return natural
	})
}
