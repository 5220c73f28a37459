package flow

import (
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// A Level says how much of what is at a location is secret.
type Level uint8

// The levels, from least to most.
const (
	Nothing Level = iota
	Values
	KeysAndValues
)

// A Set holds the locations of secrets, as a tree of path segments. The zero Set is empty.
type Set struct {
	level   Level // Of everything at this node.
	highest Level // Of this node and all nodes below it.

	// patterns are the children whose segment is a wildcard or holds $(key).
	children, patterns map[fieldpath.Segment]*Set
}

// add reports whether the set has changed.
func (s *Set) add(at Location, level Level) bool {
	for _, segment := range at {
		s.highest = max(s.highest, level)
		s = s.child(segment)
	}
	changed := level > s.level
	s.level, s.highest = max(s.level, level), max(s.highest, level)
	return changed
}

func (s *Set) child(segment fieldpath.Segment) *Set {
	children := &s.children
	if isPattern(segment) {
		children = &s.patterns
	}
	if *children == nil {
		*children = map[fieldpath.Segment]*Set{}
	}
	if (*children)[segment] == nil {
		(*children)[segment] = &Set{}
	}
	return (*children)[segment]
}

// Touching returns the highest level of any secret that is at, above or below one of the locations.
func (s *Set) Touching(locations ...Location) Level {
	level := Nothing
	for _, at := range locations {
		level = max(level, s.find(at, true))
	}
	return level
}

// Covering returns the highest level of any secret that is at or above a location, and so includes all of it.
func (s *Set) Covering(at Location) Level { return s.find(at, false) }

func (s *Set) find(at Location, includeBelow bool) Level {
	switch {
	case s == nil:
		return Nothing
	case len(at) == 0 && includeBelow:
		return s.highest
	case len(at) == 0:
		return s.level
	}
	level := max(s.level, s.children[at[0]].find(at[1:], includeBelow))
	search := func(children map[fieldpath.Segment]*Set) {
		for segment, child := range children {
			if mayMatch(segment, at[0]) {
				level = max(level, child.find(at[1:], includeBelow))
			}
		}
	}
	search(s.patterns)
	if isPattern(at[0]) {
		search(s.children)
	}
	return level
}

func isPattern(s fieldpath.Segment) bool {
	return s.Wildcard || strings.Contains(s.Key, fieldpath.KeyVariable)
}

// mayMatch reports whether two segments, of which at least one is a pattern, can stand for the same key.
func mayMatch(a, b fieldpath.Segment) bool {
	prefixA, _, aHasKey := strings.Cut(a.Key, fieldpath.KeyVariable)
	prefixB, _, bHasKey := strings.Cut(b.Key, fieldpath.KeyVariable)
	return a.Wildcard || b.Wildcard || aHasKey && strings.HasPrefix(prefixB, prefixA) || bHasKey && strings.HasPrefix(prefixA, prefixB)
}
