package engine

import (
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/value"
)

// This file keeps many small changes to one large field, or to one large resource, from taking quadratic time.

// wideSize is the value.Size from which a merge touches only what it changes.
const wideSize = 512

// mostRemembered bounds the lists of fields that each write to a document must search.
const mostRemembered = 16

// A wideField is what is known of a large field that was merged into, and has not been written since.
type wideField struct {
	path  fieldpath.Path
	size  int             // Its value.Size, which each merge counts against limit.Steps.
	items map[string]bool // The fingerprints of a list's items. It may be nil.
}

func (d *document) remember(f wideField) {
	if len(d.merged) < mostRemembered {
		d.merged = append(d.merged, f)
	}
}

// forget drops what a write to path may change. It returns what was known of path itself, which has no size if nothing was.
func (d *document) forget(path fieldpath.Path) wideField {
	known := wideField{path: path}
	if len(d.merged) == 0 {
		return known
	}
	d.merged = slices.DeleteFunc(d.merged, func(f wideField) bool {
		if slices.Equal(f.path, path) {
			known = f
		}
		return f.path.MayOverlap(path)
	})
	return known
}

// appendInPlace does what put would for a policy that appends, without copying the list. Appending never conflicts.
func (r *run) appendInPlace(c *pendingWrite, doc *document, field wideField, have, more []any) error {
	if c.policy.OneItem {
		field.items = nil
	} else {
		if field.items == nil {
			field.items = make(map[string]bool, len(have))
			addFingerprints(field.items, have)
		}
		more = slices.DeleteFunc(more, func(item any) bool { return field.items[value.Fingerprint(item)] })
		addFingerprints(field.items, more)
	}
	field.size += value.Size(more) - value.NodeSize
	// Normalizing changes the fingerprints of whole numbers.
	if doc.normalized {
		doc.remember(field)
	}
	if r.tracksConflicts {
		doc.ledger.Assign(field.path, c.patch)
	}
	return r.rules.Paths.Set(doc.root(), field.path, append(have, more...), &r.budget)
}

func addFingerprints(to map[string]bool, items []any) {
	for _, item := range items {
		to[value.Fingerprint(item)] = true
	}
}

// size returns the value.Size of the document, which each template with no base counts against limit.Steps. From the first
// call on, put keeps it up to date. That leaves out the metadata, which is also written without put.
func (d *document) size() int {
	metadata := fieldpath.At("metadata")
	d.forget(metadata)
	if d.isAsReceived() {
		return value.NodeSize
	}
	d.open()
	metadataSize := d.sizeAlong(metadata)
	if d.bodySize == 0 {
		d.bodySize = value.Size(d.object) - metadataSize
	}
	return d.bodySize + metadataSize
}

// sizeAlong returns the part of the document's value.Size that a write to path can change.
func (d *document) sizeAlong(path fieldpath.Path) int {
	size, v := 0, any(d.object)
	for i, s := range path {
		child, found := fieldpath.Child(v, s)
		list, isList := v.([]any)
		if i > 0 {
			size += value.NodeSize * (1 + len(list))
		}
		switch {
		case !found:
			return size
		case isList:
			size -= value.NodeSize // The child counts itself.
		default:
			size += len(s.Key)
		}
		v = child
	}
	if i := slices.IndexFunc(d.merged, func(f wideField) bool { return slices.Equal(f.path, path) }); i >= 0 {
		return size + d.merged[i].size
	}
	return size + value.Size(v)
}
