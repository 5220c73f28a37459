package compositiontest

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// files reads the files that tests refer to, each only once.
type files struct {
	documents onceEach[string, []*manifest.Document]
	projects  onceEach[string, string]
}

// read returns the documents at a path that a test has.
func (f *files) read(test *manifest.Document, path string) ([]*manifest.Document, error) {
	if !filepath.IsAbs(path) {
		dir := filepath.Dir(test.Locate(nil).File)
		if test.APIVersion == v1beta1.UpboundTestAPIVersion {
			dir, _ = f.projects.get(dir, func() (string, error) { return projectOf(dir), nil })
		}
		path = filepath.Join(dir, path)
	}
	return f.documents.get(path, func() ([]*manifest.Document, error) { return manifest.NewReader(strings.NewReader("")).Read(path) })
}

// projectOf returns the nearest folder with an upbound.yaml, from dir upwards. It returns dir if there is none.
func projectOf(dir string) string {
	for at := dir; ; at = filepath.Join(at, "..") {
		if _, err := os.Stat(filepath.Join(at, "upbound.yaml")); err == nil {
			return at
		}
		if absolute, err := filepath.Abs(at); err != nil || absolute == filepath.Dir(absolute) {
			return dir
		}
	}
}

// onceEach makes the value for each key once, however many goroutines ask for it.
type onceEach[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() (V, error)
}

func (o *onceEach[K, V]) get(key K, build func() (V, error)) (V, error) {
	o.mu.Lock()
	if o.values == nil {
		o.values = map[K]func() (V, error){}
	}
	if o.values[key] == nil {
		o.values[key] = sync.OnceValues(build)
	}
	value := o.values[key]
	o.mu.Unlock()
	return value()
}
