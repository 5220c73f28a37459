package manifest

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Reader reads files, folders and standard input. In a folder it skips the files that it has already read.
type Reader struct {
	// Excluded says what to leave out of folders.
	Excluded *Globs
	// Templates lists the files in Helm charts that were passed over because they do not parse.
	Templates []string
	// OnFile, if it is set, is given each file that has been read.
	OnFile func(File)

	stdin  io.Reader
	parser parser
	seen   map[string]bool
}

// A File is the content of a file, as it is on disk, and its documents.
type File struct {
	Name      string
	Content   []byte
	Documents []*Document
}

// NewReader returns a Reader for which the path "-" means stdin.
func NewReader(stdin io.Reader) *Reader {
	return &Reader{Excluded: &Globs{}, stdin: stdin, parser: parser{aliases: newAliasBudget()}, seen: map[string]bool{}}
}

// Exclude keeps a file or folder out of the folders that are read from now on.
func (r *Reader) Exclude(path string) { r.seen[absolute(path)] = true }

// Read returns the documents in paths, in order. For a folder it reads all YAML and JSON files below it, except hidden
// ones. It continues after a file that cannot be read, so that the error names every such file.
func (r *Reader) Read(paths ...string) ([]*Document, error) {
	var documents []*Document
	var errs []error
	for _, path := range paths {
		files, err := r.expand(path)
		errs = append(errs, err)
		for _, file := range files {
			found, err := r.readFile(file)
			switch {
			case r.parser.aliases.err() != nil:
				return nil, errors.Join(append(errs, err)...)
			case err != nil && file != path && isHelmTemplate(file):
				r.Templates = append(r.Templates, file)
			default:
				documents, errs = append(documents, found...), append(errs, err)
			}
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
		case r.Excluded.match(path) || strings.HasPrefix(entry.Name(), ".") || r.seen[absolute(path)]:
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
	} else if documents, ok := r.streamFile(path); ok {
		return documents, nil
	}
	content, err := read(path)
	if err != nil {
		return nil, fileError(name, err)
	}
	if r.OnFile == nil {
		return r.parser.parse(name, content) // The parser makes a copy, and content can then be freed.
	}
	documents, err := r.parser.parse(name, content)
	if err == nil {
		r.OnFile(File{name, content, documents})
	}
	return documents, err
}

// streamFile returns the documents of a file that is one List in JSON. It leaves a pipe alone, as that can be read only once.
func (r *Reader) streamFile(path string) ([]*Document, bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || r.OnFile != nil {
		return nil, false
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	return r.parser.stream(path, bufio.NewReaderSize(file, 64<<10))
}

// isHelmTemplate reports whether a file is somewhere below the templates folder of a Helm chart.
func isHelmTemplate(file string) bool {
	for folder := filepath.Dir(absolute(file)); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) != "templates" {
			continue
		}
		if _, err := os.Stat(filepath.Join(filepath.Dir(folder), "Chart.yaml")); err == nil {
			return true
		}
	}
	return false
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
