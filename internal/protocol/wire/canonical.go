package wire

import (
	"bytes"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// AppendCanonical appends an encoding of v that does not depend on the order of its fields, for use as a cache key.
// Different values never give the same bytes.
func (v Value) AppendCanonical(b []byte) []byte {
	if v.message != nil {
		encoded, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend(append(b, 'm'), v.message)
		if err != nil {
			// Marshalling fails only for a string that is not UTF-8. Protobuf's text format can escape that.
			return append(append(b, 't'), v.message.String()...)
		}
		return encoded
	}
	s := sorter{out: slices.Grow(b, len(v.content)+16)}
	s.out = protowire.AppendVarint(append(s.out, byte(v.kind)), uint64(len(v.content)))
	if v.sorted {
		return append(s.out, v.content...)
	}
	s.content(v)
	return s.out
}

// A sorter copies well-formed bytes, with the entries of each object in order of
// key. No length changes, so tags and lengths are copied as they are.
type sorter struct {
	out     []byte
	pending []sortedEntry // A stack that holds the entries of each object that is being copied.
}

type sortedEntry struct{ key, whole, value []byte }

func (s *sorter) content(v Value) {
	switch v.kind {
	case Object:
		s.object(v.content)
	case List:
		for b := v.content; len(b) > 0; {
			item, rest := cut(b)
			s.field(b[:len(b)-len(rest)], item)
			b = rest
		}
	default:
		s.out = append(s.out, v.content...)
	}
}

func (s *sorter) object(b []byte, without ...string) {
	first := len(s.pending)
	for len(b) > 0 {
		key, value, rest := cutEntry(b)
		if len(without) == 0 || !slices.Contains(without, string(key)) {
			s.pending = append(s.pending, sortedEntry{key: key, whole: b[:len(b)-len(rest)], value: value})
		}
		b = rest
	}
	entries := s.pending[first:]
	// The sort must be stable, because the last of several entries with one key wins.
	slices.SortStableFunc(entries, func(a, b sortedEntry) int { return bytes.Compare(a.key, b.key) })
	for i := range entries {
		s.field(entries[i].whole, entries[i].value)
	}
	s.pending = s.pending[:first]
}

// field copies an entry of an object or an item of a list. value is the end of whole.
func (s *sorter) field(whole, value []byte) {
	if value[0] != tagObject && value[0] != tagList {
		s.out = append(s.out, whole...)
		return
	}
	v := fromBytes(value)
	s.out = append(s.out, whole[:len(whole)-len(v.content)]...)
	s.content(v)
}
