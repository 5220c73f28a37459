package manifest

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A walk lists the files below one folder. Its names are relative to that.
type walk struct {
	*Reader
	root    string
	visited map[string]bool // By resolved path.
	files   []string
	links   []string
}

func (w *walk) folder(name string) error {
	path := filepath.Join(w.root, name)
	target := resolved(path)
	w.visited[target] = true
	entries, err := os.ReadDir(path)
	if err != nil {
		return fileError(path, err)
	}
	for _, entry := range entries {
		switch below := filepath.Join(name, entry.Name()); {
		case w.isExcluded(below) || strings.HasPrefix(entry.Name(), "."):
		case entry.Type()&fs.ModeSymlink != 0:
			w.links = append(w.links, below)
		default:
			if err := w.visit(below, filepath.Join(target, entry.Name()), entry.IsDir()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walk) link(name string) error {
	path := filepath.Join(w.root, name)
	target := resolved(path)
	info, err := os.Stat(path)
	isFolder := err == nil && info.IsDir()
	if up, err := filepath.Rel(target, resolved(w.root)); isFolder && !w.visited[target] && err == nil && filepath.IsLocal(up) {
		w.Links = append(w.Links, path)
		return nil
	}
	if !isFolder {
		target = absolute(path) // A link to a file counts as a copy of it in that folder.
	}
	return w.visit(name, target, isFolder)
}

func (w *walk) visit(name, target string, isFolder bool) error {
	switch path := filepath.Join(w.root, name); {
	case w.seen[target] || w.visited[target]:
	case isFolder:
		return w.folder(name)
	case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) && !w.seen[resolved(path)]:
		w.files = append(w.files, path)
	}
	return nil
}

func (w *walk) isExcluded(name string) bool {
	isExcludedIn := func(root string) bool { return w.Excluded.match(filepath.Join(root, name)) }
	return isExcludedIn(w.root) || slices.ContainsFunc(w.Twins, isExcludedIn)
}
