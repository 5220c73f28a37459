package engine

import "github.com/function-versioned/function-versioned/internal/base/fieldpath"

// A writeTree holds the paths that templates write in the environment.
type writeTree struct {
	// The index of the last template that writes this very field, and of the last that writes it or a field below. Zero can
	// stand for none, because the first template is later than no other.
	last, lastWithin int
	children         map[fieldpath.Segment]*writeTree
	anyChild         *writeTree // For a wildcard, or a key that holds $(key).
}

func (t *writeTree) add(p fieldpath.Path, template int) *writeTree {
	if t == nil {
		t = &writeTree{children: map[fieldpath.Segment]*writeTree{}}
	}
	switch t.lastWithin = template; {
	case len(p) == 0:
		t.last = template
	case p[0].Varies():
		t.anyChild = t.anyChild.add(p[1:], template)
	default:
		t.children[p[0]] = t.children[p[0]].add(p[1:], template)
	}
	return t
}

// overlapsAfter reports whether a template after this one writes a path that may overlap p.
func (t *writeTree) overlapsAfter(p fieldpath.Path, template int) bool {
	switch {
	case t == nil || t.lastWithin <= template:
		return false
	case len(p) == 0 || t.last > template || t.anyChild.overlapsAfter(p[1:], template):
		return true
	case !p[0].Varies():
		return t.children[p[0]].overlapsAfter(p[1:], template)
	}
	for _, child := range t.children {
		if child.overlapsAfter(p[1:], template) {
			return true
		}
	}
	return false
}
