package manifest

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Globs are patterns for paths relative to the working folder. In them, * stays within one name, and ** crosses folders.
type Globs struct {
	patterns []string
	matched  map[string]bool
}

// NewGlobs returns an error if a pattern is malformed.
func NewGlobs(patterns []string) (*Globs, error) {
	g := &Globs{matched: map[string]bool{}}
	for _, pattern := range patterns {
		if pattern == "" || !doublestar.ValidatePattern(filepath.ToSlash(pattern)) {
			return nil, fmt.Errorf("%q is not a valid pattern", pattern)
		}
		g.patterns = append(g.patterns, path.Clean(filepath.ToSlash(pattern)))
	}
	return g, nil
}

// Cover reports whether a pattern matches a path, or one of the folders that lead to it.
func (g *Globs) Cover(file string) bool {
	for ; file != filepath.Dir(file); file = filepath.Dir(file) {
		if g.match(file) {
			return true
		}
	}
	return false
}

func (g *Globs) match(file string) (found bool) {
	for _, pattern := range g.patterns {
		name := absolute(file)
		if relative, err := filepath.Rel(absolute("."), name); err == nil && !filepath.IsAbs(pattern) {
			name = relative
		}
		// A name such as [old] is a pattern too, but not one that matches itself.
		if name = filepath.ToSlash(name); name == pattern || (name != "." && doublestar.MatchUnvalidated(pattern, name)) {
			g.matched[pattern], found = true, true
		}
	}
	return found
}

// Unmatched returns the patterns that have matched nothing so far.
func (g *Globs) Unmatched() []string {
	return slices.DeleteFunc(slices.Clone(g.patterns), func(pattern string) bool { return g.matched[pattern] })
}
