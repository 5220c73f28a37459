package fieldpath

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/value"
)

// Expand returns the paths that p's wildcards match. It never creates a
// field: only paths that exist in root match.
func (r Rules) Expand(root map[string]any, p Path, budget *limit.Budget) ([]Path, error) {
	e := expansion{rules: r, pattern: p, at: slices.Clone(p), budget: budget}
	if err := e.visit(root, 0); err != nil {
		return nil, err
	}
	if len(e.paths) == 0 && (!e.metNothing || !r.WildcardMayMatchNothing) {
		return nil, fmt.Errorf("%s matches no field that exists", p)
	}
	return e.paths, nil
}

type expansion struct {
	rules      Rules
	pattern    Path
	at         Path // The pattern, with the wildcards so far filled in.
	budget     *limit.Budget
	paths      []Path
	metNothing bool // A wildcard met null, or an empty list or object.
}

func (e *expansion) visit(v any, i int) error {
	if err := e.budget.Spend(value.NodeSize); err != nil {
		return err
	}
	if i == len(e.pattern) {
		return e.add()
	}
	if e.pattern[i].Wildcard {
		return e.visitEach(v, i)
	}
	return e.visitChild(v, i)
}

func (e *expansion) visitChild(v any, i int) error {
	child, found, suits := step(v, e.at[i])
	if !suits && (v != nil || !e.rules.passesNull(e.at[i])) {
		return mismatch(e.at[:i+1])
	}
	if !found {
		return nil
	}
	return e.visit(child, i+1)
}

func (e *expansion) visitEach(v any, i int) error {
	var segments []Segment
	switch v := v.(type) {
	case []any:
		for index := range v {
			segments = append(segments, Segment{Index: index, IsIndex: true})
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if !e.rules.WildcardKeysAreText {
				if key = unquote(key); key == "*" {
					return errors.New("a wildcard meets a key named *")
				}
			}
			segments = append(segments, Segment{Key: key})
		}
	case nil:
		if !e.rules.NullIsMissing {
			return &MissingError{Path: slices.Clone(e.at[:i])}
		}
	default:
		return &TypeError{Path: slices.Clone(e.at[:i]), Problem: "is neither a list nor an object"}
	}
	e.metNothing = e.metNothing || len(segments) == 0
	for _, e.at[i] = range segments {
		if err := e.visitChild(v, i); err != nil {
			return err
		}
	}
	return nil
}

func (e *expansion) add() error {
	if e.rules.WildcardKeysAreText {
		e.paths = append(e.paths, slices.Clone(e.at))
		return nil
	}
	p, err := Parse(e.at.String())
	if err != nil && !limit.Exceeded(err) {
		// The parser's own error would quote the key, which may be a secret.
		return fmt.Errorf("%s meets a key that cannot be part of a field path", e.pattern)
	}
	e.paths = append(e.paths, p)
	return err
}
