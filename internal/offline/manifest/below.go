package manifest

import (
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// Below returns an object inside the document as a document of its own, whose fields keep their positions.
func (d *Document) Below(path fieldpath.Path) *Document {
	object, _ := fieldpath.Rules{}.Find(d.At(), path) // A path that leads nowhere gives a document with no Object.
	place := Document{start: d.Locate(path), piece: d.piece, path: slices.Concat(d.path, path)}
	return place.withPacked(object.Struct())
}
