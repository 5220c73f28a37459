package manifest

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
)

// A Reader reads files, folders and standard input. In a folder it skips the files that it has already read.
type Reader struct {
	// Excluded says what to leave out of folders.
	Excluded *Globs
	// Twins are folders that hold another state of the same files. What would be excluded in one of them is excluded here too.
	Twins []string
	// PassedOver lists the files in folders that do not parse, and are no plain Kubernetes objects.
	PassedOver []PassedOver
	// Links lists the symbolic links that were not followed, because they lead out to a folder above.
	Links []string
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

// Clone returns a Reader that leaves out the same files so far.
func (r *Reader) Clone() *Reader {
	return &Reader{Excluded: r.Excluded, stdin: r.stdin, parser: r.parser, seen: maps.Clone(r.seen)}
}

// Exclude keeps a file or folder out of the folders that are read from now on.
func (r *Reader) Exclude(path string) { r.seen[resolved(path)] = true }

// Read returns the documents in paths, in order. For a folder it reads all YAML and JSON files below it, except hidden
// ones, and follows symbolic links. It continues after a file that cannot be read, so that the error names every such file.
func (r *Reader) Read(paths ...string) ([]*Document, error) {
	var documents []*Document
	var errs []error
	for _, path := range paths {
		files, err := r.expand(path)
		errs = append(errs, err)
		for _, file := range files {
			found, err := r.readFile(file)
			if r.parser.aliases.err() != nil {
				return nil, errors.Join(append(errs, err)...)
			}
			if err == nil || file == path || !r.passOver(file, err) {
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
	w := &walk{Reader: r, root: root, visited: map[string]bool{}}
	err := w.folder(".")
	// Links come last, so that a file which has a path without one goes by that.
	for i := 0; i < len(w.links) && err == nil; i++ {
		err = w.link(w.links[i])
	}
	return w.files, err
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

// resolved returns an absolute path with no symbolic link in it, as far as it exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(absolute(path)); err == nil {
		return target
	}
	return absolute(path)
}
