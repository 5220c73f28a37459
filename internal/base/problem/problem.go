// Package problem describes the mistakes in a function input, and where each one is.
package problem

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// A Problem is one mistake, or one thing to warn of.
type Problem struct {
	Path    fieldpath.Path
	Owner   string // Such as `template "db"`. It may be empty.
	Message string
	Kind    string // The name by which lint reports a warning. It may be empty.
}

func (p Problem) String() string {
	place := p.Path.String()
	if p.Owner != "" {
		place = p.Owner + ", " + place
	}
	if place == "" {
		return p.Message
	}
	return place + ": " + p.Message
}

// A List holds all of an input's mistakes, so that one edit can fix them all.
type List []Problem //nolint:errname // It is a list first: it also holds warnings.

// Addf appends a problem.
func (l *List) Addf(at fieldpath.Path, format string, args ...any) {
	*l = append(*l, Problem{Path: at, Message: fmt.Sprintf(format, args...)})
}

// Err returns l as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

// maxShown keeps the message within what a Kubernetes condition can hold.
const maxShown = 100

func (l List) Error() string {
	lines := make([]string, 0, min(len(l), maxShown+1))
	for _, p := range l[:min(len(l), maxShown)] {
		lines = append(lines, p.String())
	}
	if len(l) > maxShown {
		lines = append(lines, fmt.Sprintf("and %d more", len(l)-maxShown))
	}
	return strings.Join(lines, "; ")
}

// maxCompared bounds the quadratic cost of comparing a very long name.
const maxCompared = 100

// Nearest returns the known name that name is most likely a misspelling of, or "" if none is near. Case is ignored. If several are
// equally near it returns the first.
func Nearest(name string, known []string) string {
	name = strings.ToLower(name[:min(len(name), maxCompared)])
	nearest, least := "", 0
	for _, k := range known {
		candidate := strings.ToLower(k[:min(len(k), maxCompared)])
		if d := levenshtein.ComputeDistance(name, candidate); (nearest == "" || d < least) && isNear(name, candidate, d) {
			nearest, least = k, d
		}
	}
	return nearest
}

// isNear accepts one edit for every four letters, two letters that are swapped, and a short ending that is added or left out.
func isNear(a, b string, distance int) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	letters := func(s string) []byte { return slices.Sorted(slices.Values([]byte(s))) }
	return 4*distance <= len(b)+1 ||
		distance == 2 && slices.Equal(letters(a), letters(b)) ||
		len(a) >= 4 && 2*len(a) > len(b) && strings.HasPrefix(b, a)
}

// Hint returns the end of a message about an unknown name: the nearest known one, or else all of them if they are few.
func Hint(name string, known []string) string {
	if nearest := Nearest(name, known); nearest != "" {
		return fmt.Sprintf("; the nearest known one is %q", nearest)
	}
	const maxListed = 12
	if len(known) == 0 || len(known) > maxListed || slices.ContainsFunc(known, func(k string) bool { return len(k) > maxCompared }) {
		return ""
	}
	return "; the known ones are " + strings.Join(known, ", ")
}
