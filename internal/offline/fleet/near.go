package fleet

import (
	"bytes"
	"fmt"
	"path/filepath"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A repository may hold several copies of an object, as for two clouds. The one that is meant is the nearest to whatever needs it.

// A nearIndex finds the items whose files are nearest to another file. Those share the most folders with it, and are then the
// fewest folders further down.
type nearIndex[T comparable] map[string]*itemsBelow[T]

// itemsBelow are the items that are in a file, or the least deep of those that are in a folder.
type itemsBelow[T comparable] struct {
	items []T
	depth int
}

func newNearIndex[T comparable](items []T, filesOf func(T) []string) nearIndex[T] {
	index := nearIndex[T]{}
	for _, item := range items {
		for _, file := range filesOf(item) {
			for depth, path := range pathsAbove(file) {
				switch below := index[path]; {
				case below == nil || depth < below.depth:
					index[path] = &itemsBelow[T]{[]T{item}, depth}
				case depth == below.depth && below.items[len(below.items)-1] != item:
					below.items = append(below.items, item)
				}
			}
		}
	}
	return index
}

// nearest returns several items only if they are equally near.
func (index nearIndex[T]) nearest(file string) []T {
	for _, path := range pathsAbove(file) {
		if below := index[path]; below != nil {
			return below.items
		}
	}
	return nil
}

// pathsAbove returns a file's absolute path, each folder above it, and then "", which all files share.
func pathsAbove(file string) []string {
	file, _ = filepath.Abs(file) // If that fails, all files are equally near.
	paths := []string{file}
	for ; file != filepath.Dir(file); file = filepath.Dir(file) {
		paths = append(paths, filepath.Dir(file))
	}
	return append(paths, "")
}

// nearestCopies returns the copies that are nearest to the first document. The other documents break ties. The key names the copies.
func nearestCopies[T comparable](f *Fleet, key any, copies []T, documentOf func(T) *manifest.Document, to ...*manifest.Document) []T {
	filesOf := func(item T) []string { return f.filesOf(documentOf(item)) }
	for i := 0; i < len(to) && len(copies) > 1; i++ {
		cached, isCached := f.nearIndexes.Load(key)
		index, _ := cached.(nearIndex[T])
		if i > 0 || !isCached {
			index = newNearIndex(copies, filesOf)
		}
		if i == 0 && !isCached {
			f.nearIndexes.Store(key, index)
		}
		copies = index.nearest(f.filesOf(to[i])[0])
	}
	return copies
}

// nearestNote says which copy is used.
func nearestNote(d *manifest.Document) string {
	return fmt.Sprintf("%s is given more than once, so the nearest is used, at %s", d, d.Locate(nil))
}

func clashError(what string, documents []*manifest.Document) error {
	places := firstFew(documents, func(d *manifest.Document) string { return d.Locate(nil).String() })
	return fmt.Errorf("%s is given more than once, with different content (%s): leave out all but one, as with --exclude", what, places)
}

// checkAlike returns an error unless equally near copies would do the same, so that it does not matter which is meant.
func checkAlike(copies []*manifest.Document) error {
	content := func(d *manifest.Document) []byte {
		return wire.Read(wire.Without(d.Object, "metadata")).AppendCanonical([]byte(d.Label(annotation.LogicVersion)))
	}
	for _, other := range copies[1:] {
		if !bytes.Equal(content(copies[0]), content(other)) {
			return clashError(other.String(), copies)
		}
	}
	return nil
}
