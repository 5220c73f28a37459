// Package field reads and writes JSON values by field paths, which may hold
// wildcards and a loop's key.
package field

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/fieldpath"
	"github.com/function-versioned/function-versioned/internal/limit"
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

// A Ref is a path as an input spells it, which fails only once it is used.
type Ref struct {
	Path    Path
	Mistake error
}

// Parse parses a path in which * is an ordinary key.
func Parse(text string) (Path, error) {
	segments, err := fieldpath.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("cannot parse the field path %q: %w", text, err)
	}
	if len(segments) > limit.Segments {
		return nil, limit.ErrSegments
	}
	p := make(Path, len(segments))
	for i, s := range segments {
		p[i] = Segment{Key: s.Key, Index: s.Index, IsIndex: s.IsIndex}
	}
	return p, nil
}

// ParsePattern parses a path in which, if it holds [*], every * is a wildcard.
func ParsePattern(text string) (Path, error) {
	p, err := Parse(text)
	if strings.Contains(text, "[*]") {
		for i := range p {
			p[i].Wildcard = p[i].Key == "*"
		}
	}
	return p, err
}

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
func (p Path) Below(s Segment) Path { return append(slices.Clip(p), s) }

// MayOverlap reports whether one path may lead through the other, once
// wildcards are expanded and keys bound.
func (p Path) MayOverlap(q Path) bool {
	for i := range min(len(p), len(q)) {
		if p[i] != q[i] && !p[i].varies() && !q[i].varies() {
			return false
		}
	}
	return true
}

func (s Segment) varies() bool { return s.Wildcard || s.hasKeyVariable() }

// Segments returns p with * for what varies.
func (p Path) Segments() fieldpath.Segments {
	segments := p.literal()
	for i, s := range p {
		if s.varies() {
			segments[i].Key = "*"
		}
	}
	return segments
}

func (p Path) literal() fieldpath.Segments {
	segments := make(fieldpath.Segments, len(p))
	for i, s := range p {
		segments[i] = fieldpath.Segment{Key: s.Key, Index: s.Index, IsIndex: s.IsIndex}
	}
	return segments
}

func (p Path) String() string { return p.literal().String() }

// A MissingError says that a path leads nowhere, which a policy may allow.
type MissingError struct{ Path Path }

func (e *MissingError) Error() string { return e.Path.String() + " is not set" }

// IsMissing reports whether err is, or wraps, a MissingError.
func IsMissing(err error) bool {
	_, ok := errors.AsType[*MissingError](err)
	return ok
}

// mismatch says that p's last segment does not suit what comes before it.
func mismatch(p Path) error {
	parent := p[:len(p)-1].String()
	if len(p) == 1 {
		parent = "the top level"
	}
	if p[len(p)-1].IsIndex {
		return fmt.Errorf("%s is not a list", parent)
	}
	return fmt.Errorf("%s is not an object", parent)
}
