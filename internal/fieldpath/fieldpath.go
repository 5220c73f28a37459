// Package fieldpath parses Crossplane's field paths, such as spec.rules[0].port
// and metadata.labels[example.org/team].
//
// crossplane-runtime's package of this name is the reference, and a fuzz test
// holds this one against it. It cannot be linked: it brings in client-go and
// every Kubernetes type, which would add half to an idle server's memory.
package fieldpath

import (
	"fmt"
	"strconv"
	"strings"
)

// A Segment is one step of a path: an object's key or a list's index.
type Segment struct {
	Key     string
	Index   int
	IsIndex bool
}

// Index returns the Segment of a list's item.
func Index(i int) Segment { return Segment{Index: i, IsIndex: true} }

// Segments are a parsed path.
type Segments []Segment

// Parse parses a path. The empty path has no segments.
func Parse(path string) (Segments, error) {
	var segments Segments
	for rest := path; rest != ""; {
		at := len(path) - len(rest)
		switch rest[0] {
		case ']':
			return nil, unexpected(path, at)
		case '.':
			if at == 0 || len(rest) == 1 || rest[1] == '.' || rest[1] == '[' {
				return nil, unexpected(path, at)
			}
			rest = rest[1:]
		case '[':
			inside, after, closed := strings.Cut(rest[1:], "]")
			if !closed || inside == "" || strings.Contains(inside, "[") {
				return nil, unexpected(path, at)
			}
			segments, rest = append(segments, keyOrIndex(inside)), after
		default:
			end := strings.IndexAny(rest, ".[]")
			if end < 0 {
				end = len(rest)
			}
			segments, rest = append(segments, Segment{Key: Unquote(rest[:end])}), rest[end:]
		}
	}
	return segments, nil
}

func unexpected(path string, at int) error {
	return fmt.Errorf("the %q at position %d is out of place, or lacks a key or a closing bracket", path[at], at)
}

func keyOrIndex(text string) Segment {
	if i, err := strconv.ParseUint(text, 10, 32); err == nil {
		return Index(int(i))
	}
	return Segment{Key: Unquote(text)}
}

// Unquote removes the quotes around a key, as Parse does.
func Unquote(key string) string { return strings.Trim(key, `'"`) }

func (segments Segments) String() string {
	var b strings.Builder
	for _, s := range segments {
		switch {
		case s.IsIndex:
			b.WriteString("[" + strconv.Itoa(s.Index) + "]")
		case s.Key == "*" || strings.Contains(s.Key, "."):
			b.WriteString("[" + s.Key + "]")
		default:
			b.WriteString("." + s.Key)
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}
