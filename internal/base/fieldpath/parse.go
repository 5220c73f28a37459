package fieldpath

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/limit"
)

// Parse parses a path in which * is an ordinary key.
func Parse(text string) (Path, error) {
	p, err := Split(text)
	if err != nil {
		return nil, fmt.Errorf("cannot parse the field path %q: %w", text, err)
	}
	if len(p) > limit.Segments {
		return nil, limit.ErrSegments
	}
	// Compiled inputs keep their paths, so drop the spare capacity.
	return append(make(Path, 0, len(p)), p...), nil
}

// ParsePattern parses a path that may have wildcards. If it holds [*], every * in it is one.
func ParsePattern(text string) (Path, error) {
	p, err := Parse(text)
	if strings.Contains(text, "[*]") {
		for i := range p {
			p[i].Wildcard = p[i].Key == "*"
		}
	}
	return p, err
}

// Split is Parse with no limit on the path's length. The empty path has no segments.
func Split(path string) (Path, error) {
	var segments Path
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
			segments, rest = append(segments, Segment{Key: unquote(rest[:end])}), rest[end:]
		}
	}
	return segments, nil
}

func unexpected(path string, at int) error {
	return fmt.Errorf("the %q at position %d is out of place, or lacks a key or a closing bracket", path[at], at)
}

func keyOrIndex(text string) Segment {
	if i, err := strconv.ParseUint(text, 10, 32); err == nil {
		return Item(int(i))
	}
	return Segment{Key: unquote(text)}
}

// unquote removes the quotes around a key, as Parse does.
func unquote(key string) string { return strings.Trim(key, `'"`) }

func (p Path) String() string {
	var b strings.Builder
	for _, s := range p {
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
