package fieldpath

import (
	"fmt"

	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Rules hold what logic versions do differently with field paths.
type Rules struct {
	// NullIsMissing treats a null on the way as a missing field. Otherwise it is an
	// error to write below null, or to read an index of it.
	NullIsMissing bool
	// WildcardMayMatchNothing makes a wildcard over an empty list or object do nothing. Otherwise it is an error.
	WildcardMayMatchNothing bool
	// WildcardKeysAreText visits each key as it is. Otherwise the expanded path
	// is printed and parsed again, and quotes and brackets in a key are syntax.
	WildcardKeysAreText bool
}

// Find returns the value at p in a request, without decoding it.
func (r Rules) Find(v wire.Value, p Path) (wire.Value, error) {
	for i, s := range p {
		switch kind := v.Kind(); {
		case s.IsIndex && kind == wire.List:
			v = v.Index(s.Index)
		case !s.IsIndex && kind == wire.Object:
			v = v.At(s.Key)
		case kind == wire.Missing || kind == wire.Null && r.passesNull(s):
			v = wire.Value{}
		default:
			return wire.Value{}, mismatch(p[:i+1])
		}
		if !v.Exists() {
			return v, &MissingError{Path: p}
		}
	}
	return v, nil
}

// Read decodes the value at p in a request.
func (r Rules) Read(v wire.Value, p Path) (any, error) {
	if len(p) == 0 {
		return nil, nil
	}
	v, err := r.Find(v, p)
	return v.Decode(), err
}

// Get returns the value at p, without copying it.
func (r Rules) Get(v any, p Path) (any, error) {
	if len(p) == 0 {
		return nil, nil
	}
	for i, s := range p {
		next, found, suits := step(v, s)
		if !suits && (v != nil || !r.passesNull(s)) {
			return nil, mismatch(p[:i+1])
		}
		if !found {
			return nil, &MissingError{Path: p}
		}
		v = next
	}
	return v, nil
}

func (r Rules) passesNull(s Segment) bool { return !s.IsIndex || r.NullIsMissing }

// Child returns the field or item of v that s names.
func Child(v any, s Segment) (child any, found bool) {
	child, found, _ = step(v, s)
	return child, found
}

func step(v any, s Segment) (child any, found, suits bool) {
	if draft, isDraft := v.(*wire.Draft); isDraft && !s.IsIndex {
		child, found = draft.Field(s.Key)
		return child, found, true
	}
	if !s.IsIndex {
		object, ok := v.(map[string]any)
		child, found = object[s.Key]
		return child, found, ok
	}
	list, ok := v.([]any)
	if s.Index >= len(list) {
		return nil, false, ok
	}
	return list[s.Index], true, true
}

// Set puts v at p, and makes the objects and lists on the way. It pads a list with nulls to reach an index. Root is a map or
// a wire.Draft. What Set makes is charged to the budget, unless that is nil.
func (r Rules) Set(root any, p Path, v any, budget *limit.Budget) error {
	for _, s := range p {
		if s.Index > limit.Index {
			return fmt.Errorf("index %d is over the limit of 1,024", s.Index)
		}
	}
	w := writer{rules: r, path: p, value: v}
	if _, err := w.into(root, 0); err != nil || budget == nil {
		return err
	}
	return budget.Spend(w.made)
}

// Below returns what lies below the given keys of nested maps or drafts, or nil.
func Below(v any, keys ...string) any {
	for _, key := range keys {
		v, _, _ = step(v, Segment{Key: key})
	}
	return v
}

// Remove removes a field from a map or a wire.Draft. It does nothing to any other value.
func Remove(object any, key string) {
	switch object := object.(type) {
	case map[string]any:
		delete(object, key)
	case *wire.Draft:
		object.Remove(key)
	}
}

type writer struct {
	rules Rules
	path  Path
	value any
	made  int
}

// into writes the rest of the path, from segment i on, below parent. It returns the value that replaces parent.
func (w *writer) into(parent any, i int) (any, error) {
	if i == len(w.path) {
		return w.value, nil
	}
	s := w.path[i]
	child, found, suits := step(parent, s)
	if !suits {
		return nil, mismatch(w.path[:i+1])
	}
	if child == nil && i+1 < len(w.path) && (!found || s.IsIndex || w.rules.NullIsMissing) {
		w.made += value.NodeSize
		child = emptyFor(w.path[i+1], parent)
	} else if draft, isDraft := child.(*wire.Draft); isDraft && i+1 < len(w.path) {
		_, err := w.into(draft, i+1) // It changes in place, so the parent need not be written.
		return parent, err
	}
	child, err := w.into(child, i+1)
	if err != nil {
		return nil, err
	}
	if !found {
		w.made += len(s.Key)
	}
	switch object := parent.(type) {
	case map[string]any:
		object[s.Key] = child
		return parent, nil
	case *wire.Draft:
		object.Set(s.Key, child)
		return parent, nil
	}
	list, _ := parent.([]any)
	if !found {
		w.made += (s.Index - len(list)) * value.NodeSize
		list = append(list, make([]any, s.Index+1-len(list))...)
	}
	list[s.Index] = child
	return list, nil
}

// emptyFor returns a new list or object to put in parent, in which s can be written.
func emptyFor(s Segment, parent any) any {
	if s.IsIndex {
		return []any(nil)
	}
	if draft, isDraft := parent.(*wire.Draft); isDraft {
		return draft.NewChild()
	}
	return map[string]any{}
}
