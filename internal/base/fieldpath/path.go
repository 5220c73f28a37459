// Package fieldpath parses Crossplane's field paths, such as spec.rules[0].port and
// metadata.labels[example.org/team], and reads and writes JSON values by them. A path may hold wildcards and a loop's
// key. The same type says where in an input a mistake is.
//
// Fuzz tests compare this package with crossplane-runtime's package of the same name. We cannot link that one: it
// imports every Kubernetes API type, which would add half to an idle server's memory.
package fieldpath

import (
	"errors"
	"slices"
	"strings"
)

// KeyVariable stands for the key of a loop's item.
const KeyVariable = "$(key)"

// A Segment is one step of a Path: an object's key or a list's index.
type Segment struct {
	Key      string
	Index    int
	IsIndex  bool
	Wildcard bool
}

// A Path is immutable. The empty Path reads as null, and writing it does nothing.
type Path []Segment

// A Ref is a path from an input, with any error from parsing it. The error is
// returned only when the path is used.
type Ref struct {
	Path    Path
	Mistake error
}

// Item returns the Segment of a list's item.
func Item(i int) Segment { return Segment{Index: i, IsIndex: true} }

// At returns the path of the field below these keys.
func At(keys ...string) Path {
	var p Path
	for _, key := range keys {
		p = append(p, Segment{Key: key})
	}
	return p
}

// Field returns the path of a field of the object at p.
func (p Path) Field(name string) Path { return p.Below(Segment{Key: name}) }

// Index returns the path of an item of the list at p.
func (p Path) Index(i int) Path { return p.Below(Item(i)) }

// HasWildcard reports whether p must be expanded before it is written.
func (p Path) HasWildcard() bool {
	return slices.ContainsFunc(p, func(s Segment) bool { return s.Wildcard })
}

// HasKeyVariable reports whether p must be bound before it is used in a loop.
func (p Path) HasKeyVariable() bool { return slices.ContainsFunc(p, Segment.hasKeyVariable) }

func (s Segment) hasKeyVariable() bool { return strings.Contains(s.Key, KeyVariable) }

// Bind puts key in the place of KeyVariable. The path is not parsed again, so
// a key that holds dots, brackets, digits or * is still one key.
func (p Path) Bind(key string) Path {
	if !p.HasKeyVariable() {
		return p
	}
	bound := slices.Clone(p)
	for i := range bound {
		bound[i].Key = strings.ReplaceAll(bound[i].Key, KeyVariable, key)
	}
	return bound
}

// Below returns the path of a field or item of the value at p.
func (p Path) Below(s Segment) Path { return slices.Concat(p, Path{s}) }

// MayOverlap reports whether one path may equal the other or be a prefix of it,
// once wildcards are expanded and $(key) is replaced.
func (p Path) MayOverlap(q Path) bool {
	for i := range min(len(p), len(q)) {
		if p[i] != q[i] && !p[i].Varies() && !q[i].Varies() {
			return false
		}
	}
	return true
}

// Varies reports whether s can stand for different keys: it is a wildcard, or holds $(key).
func (s Segment) Varies() bool { return s.Wildcard || s.hasKeyVariable() }

// Pattern returns p with a plain key * in place of each wildcard and each key that depends on a loop's item.
func (p Path) Pattern() Path {
	pattern := slices.Clone(p)
	for i, s := range p {
		if s.Varies() {
			pattern[i] = Segment{Key: "*"}
		}
	}
	return pattern
}

// A MissingError says that a field does not exist. A patch's policy may allow that.
type MissingError struct{ Path Path }

func (e *MissingError) Error() string { return e.Path.String() + " is not set" }

// IsMissing reports whether err is, or wraps, a MissingError.
func IsMissing(err error) bool {
	_, ok := errors.AsType[*MissingError](err)
	return ok
}

// A TypeError says that a path cannot go on, because the value at Path is of the wrong type.
type TypeError struct {
	Path    Path
	Problem string // Such as "is not a list".
}

func (e *TypeError) Error() string {
	if len(e.Path) == 0 {
		return "the top level " + e.Problem
	}
	return e.Path.String() + " " + e.Problem
}

// mismatch returns the error for a last segment that does not fit its parent, such as an index into an object.
func mismatch(p Path) error {
	parent := slices.Clone(p[:len(p)-1])
	if p[len(p)-1].IsIndex {
		return &TypeError{Path: parent, Problem: "is not a list"}
	}
	return &TypeError{Path: parent, Problem: "is not an object"}
}
