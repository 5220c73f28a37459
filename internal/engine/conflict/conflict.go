// Package conflict remembers which patch wrote each field of one object, so
// that a later patch can tell when it would undo an earlier one.
package conflict

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/engine/merge"
)

// A Ledger is a tree that records which patch wrote each field. A field that is not
// in the tree belongs to the writer of its nearest parent. The zero Ledger is empty.
type Ledger[W any] struct {
	writer   *W
	children map[fieldpath.Segment]*Ledger[W]
}

// A Write is a change that a patch is about to make. Its values are normalized.
type Write struct {
	Path     fieldpath.Path
	Old, New any // New is the result of any merge.
	Policy   merge.Policy
}

// A Conflict is a value that an earlier patch wrote and a Write would change.
type Conflict[W any] struct {
	Path   fieldpath.Path
	Value  any
	Writer *W
}

// Writer returns who wrote the value at p, or nil if nobody wrote all of it.
func (l *Ledger[W]) Writer(p fieldpath.Path) *W {
	_, writer := l.find(p)
	return writer
}

func (l *Ledger[W]) find(p fieldpath.Path) (node *Ledger[W], writer *W) {
	for _, s := range p {
		if l = l.children[s]; l == nil {
			break
		}
		writer = cmp.Or(l.writer, writer)
	}
	return l, writer
}

// Conflicts lists what w would undo, in order of path. Adding keys by a merge,
// or items by appending, undoes nothing.
func (l *Ledger[W]) Conflicts(w Write) []Conflict[W] {
	node, writer := l.find(w.Path)
	w.Path = slices.Clone(w.Path) // The search appends to it.
	return node.conflicts(nil, w, true, writer)
}

func (l *Ledger[W]) conflicts(found []Conflict[W], w Write, survives bool, writer *W) []Conflict[W] {
	if l == nil {
		l = &Ledger[W]{}
	}
	writer = cmp.Or(l.writer, writer)
	if writer == nil && len(l.children) == 0 || survives && w.onlyAppends() {
		return found
	}
	// Objects that are searched field by field need no comparison. Making one at each level would be quadratic in the depth.
	isWhole := writer != nil && !w.mergesObjects()
	switch {
	case survives && (isWhole || !both[map[string]any](w)) && reflect.DeepEqual(w.Old, w.New):
		return found
	case isWhole:
		return append(found, Conflict[W]{Path: slices.Clone(w.Path), Value: w.Old, Writer: writer})
	}
	for _, s := range segmentsOf(w.Old) {
		below := Write{Path: append(w.Path, s), Policy: w.Policy}
		below.Old, _ = fieldpath.Child(w.Old, s)
		below.New, survives = fieldpath.Child(w.New, s)
		found = l.children[s].conflicts(found, below, survives, writer)
	}
	return found
}

func (w Write) onlyAppends() bool { return w.Policy.Append && both[[]any](w) }

func (w Write) mergesObjects() bool { return w.Policy.Merge && both[map[string]any](w) }

func both[T []any | map[string]any](w Write) bool {
	_, oldIs := w.Old.(T)
	_, newIs := w.New.(T)
	return oldIs && newIs
}

func segmentsOf(v any) []fieldpath.Segment {
	var segments []fieldpath.Segment
	switch v := v.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			segments = append(segments, fieldpath.Segment{Key: key})
		}
	case []any:
		for i := range v {
			segments = append(segments, fieldpath.Segment{Index: i, IsIndex: true})
		}
	}
	return segments
}

// Record notes that a patch wrote source, which is its value before any merge.
// In a merge, the writer owns only the fields that it supplied.
func (l *Ledger[W]) Record(w Write, source any, writer *W) {
	l.node(w.Path...).record(w, source, writer)
}

// record is Record for the node of w's field.
func (l *Ledger[W]) record(w Write, source any, writer *W) {
	supplied, isObject := source.(map[string]any)
	if !isObject || !w.mergesObjects() {
		if w.onlyAppends() || reflect.DeepEqual(w.New, source) {
			*l = Ledger[W]{writer: writer}
		}
		return
	}
	for key, v := range supplied {
		s := fieldpath.Segment{Key: key}
		below := Write{Policy: w.Policy}
		below.Old, _ = fieldpath.Child(w.Old, s)
		var written bool
		if below.New, written = fieldpath.Child(w.New, s); written {
			l.node(s).record(below, v, writer)
		}
	}
}

// Assign makes writer the owner of the whole value at p.
func (l *Ledger[W]) Assign(p fieldpath.Path, writer *W) { *l.node(p...) = Ledger[W]{writer: writer} }

// node returns the node of a field, which it adds to the tree if need be.
func (l *Ledger[W]) node(p ...fieldpath.Segment) *Ledger[W] {
	for _, s := range p {
		if l.children == nil {
			l.children = map[fieldpath.Segment]*Ledger[W]{}
		}
		if l.children[s] == nil {
			l.children[s] = &Ledger[W]{}
		}
		l = l.children[s]
	}
	return l
}

// Clone returns a copy that can be changed without changing l.
func (l *Ledger[W]) Clone() *Ledger[W] {
	c := &Ledger[W]{writer: l.writer, children: maps.Clone(l.children)}
	for s, child := range c.children {
		c.children[s] = child.Clone()
	}
	return c
}
