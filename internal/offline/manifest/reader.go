package manifest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Reader reads files, folders and standard input. In a folder it skips
// the files that it has already read.
type Reader struct {
	stdin io.Reader
	seen  map[string]bool
}

// NewReader returns a Reader for which the path "-" means stdin.
func NewReader(stdin io.Reader) *Reader {
	return &Reader{stdin: stdin, seen: map[string]bool{}}
}

// Exclude keeps a file or folder out of the folders that are read from now on.
func (r *Reader) Exclude(path string) { r.seen[absolute(path)] = true }

// Read returns the documents in paths, in order. For a folder it reads all YAML
// and JSON files below it, except hidden ones. It continues after a file that
// cannot be read, so that the error names every such file.
func (r *Reader) Read(paths ...string) ([]*Document, error) {
	var documents []*Document
	var errs []error
	for _, path := range paths {
		files, err := r.expand(path)
		errs = append(errs, err)
		for _, file := range files {
			found, err := r.readFile(file)
			documents, errs = append(documents, found...), append(errs, err)
		}
	}
	return documents, errors.Join(errs...)
}

func (r *Reader) expand(root string) ([]string, error) {
	if info, err := os.Stat(root); root == "-" || err != nil || !info.IsDir() {
		return []string{root}, nil //nolint:nilerr // Reading the file reports it.
	}
	var files []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch {
		case err != nil:
			return fileError(path, err)
		case name == ".":
		case strings.HasPrefix(entry.Name(), ".") || r.seen[absolute(path)]:
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			files = append(files, path)
		}
		return nil
	})
	return files, err
}

func (r *Reader) readFile(path string) ([]*Document, error) {
	r.Exclude(path)
	name, read := path, os.ReadFile
	if path == "-" {
		name, read = "<stdin>", func(string) ([]byte, error) { return io.ReadAll(r.stdin) }
	}
	content, err := read(path)
	if err != nil {
		return nil, fileError(name, err)
	}
	return Parse(name, content)
}

func fileError(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Error{Position: Position{File: name}, Message: err.Error()}
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
