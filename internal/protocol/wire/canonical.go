package wire

import (
	"bytes"
	"encoding/binary"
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
	s := sorter{out: slices.Grow(b, len(v.content)+16), pending: make([]sortedEntry, 0, 32)}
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

// A sortedEntry locates an entry in its object. It holds no pointers, which makes it cheap to move.
type sortedEntry struct {
	prefix                 uint64 // The first bytes of the key, which nearly always decide the order.
	start, valueStart, end int
}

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

func (s *sorter) object(object []byte, without ...string) {
	first := len(s.pending)
	for b := object; len(b) > 0; {
		key, value, rest := cutEntry(b)
		end := len(object) - len(rest)
		if len(without) == 0 || !slices.Contains(without, string(key)) {
			s.pending = append(s.pending, sortedEntry{prefixOf(key), len(object) - len(b), end - len(value), end})
		}
		b = rest
	}
	entries := s.pending[first:]
	sortEntries(entries, object)
	for _, e := range entries {
		s.field(object[e.start:e.end], object[e.valueStart:e.end])
	}
	s.pending = s.pending[:first]
}

// prefixOf returns a number that orders keys as their first eight bytes do.
func prefixOf(key []byte) uint64 {
	if len(key) >= 8 {
		return binary.BigEndian.Uint64(key)
	}
	var prefix uint64
	for i, c := range key {
		prefix |= uint64(c) << (56 - 8*i)
	}
	return prefix
}

// sortEntries must be stable, because the last of several entries with one key wins.
func sortEntries(entries []sortedEntry, object []byte) {
	compareKeys := func(a, b sortedEntry) int {
		keyA, _, _ := cutEntry(object[a.start:])
		keyB, _, _ := cutEntry(object[b.start:])
		return bytes.Compare(keyA, keyB)
	}
	const mostForInsertion = 12
	if len(entries) > mostForInsertion {
		slices.SortStableFunc(entries, compareKeys)
		return
	}
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && (entries[j-1].prefix > e.prefix || entries[j-1].prefix == e.prefix && compareKeys(entries[j-1], e) > 0); j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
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
