package wire

import (
	"bytes"
	"encoding/binary"
	"math"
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
	b = protowire.AppendVarint(append(b, byte(v.kind)), uint64(len(v.content)))
	if v.sorted || v.kind != Object && v.kind != List {
		return append(b, v.content...)
	}
	return appendSorted(b, v)
}

// appendSorted appends the content of a packed object or list, with the entries of each object in order of key.
func appendSorted(b []byte, v Value) []byte {
	s := sorter{in: v.content, out: slices.Grow(b, len(v.content))[:len(b)+len(v.content)], pending: make([]sortedEntry, 0, 32)}
	if v.kind == Object {
		s.object(0, len(s.in), len(b))
	} else {
		s.list(0, len(s.in), len(b))
	}
	return s.out
}

// A sorter copies well-formed bytes. No length changes, so tags and lengths are copied as they are. Its methods take the
// start and end of a part of in, and the position in out at which that belongs. They fill out from left to right.
type sorter struct {
	in, out []byte
	pending []sortedEntry // A stack that holds the entries of each object that is being copied.
}

// A sortedEntry locates an entry. It holds no pointers, which makes it cheap to move.
type sortedEntry struct {
	prefix            uint64 // The first bytes of the key, which nearly always decide the order.
	start, value, end int
}

func (s *sorter) list(at, end, to int) {
	for at < end {
		value, next := span(s.in, at)
		s.field(at, value, next, to)
		at, to = next, to+next-at
	}
}

func (s *sorter) object(at, end, to int) {
	first, in, pending := len(s.pending), s.in, s.pending
	for at < end {
		key, value, next := at+4, at+6+int(in[at+3]), at+2+int(in[at+1])
		keyEnd := value - 2
		if in[at+1] >= 0x80 {
			key, next = span(in, at)
			key, keyEnd = span(in, key)
			value, _ = span(in, keyEnd)
		}
		pending = append(pending, sortedEntry{prefixOf(in[key:], keyEnd-key), at, value, next})
		at = next
	}
	s.pending = pending
	sortEntries(pending[first:], in)
	for _, e := range pending[first:] {
		s.field(e.start, e.value, e.end, to)
		to += e.end - e.start
	}
	s.pending = s.pending[:first]
}

// field copies an entry of an object or an item of a list, which ends with a Value.
func (s *sorter) field(at, value, end, to int) {
	tag, content := s.in[value], end
	if tag >= tagObject {
		content, _ = span(s.in, value)
	}
	// Copying too much is harmless, as the rest is overwritten later. A fixed size saves a call and its branches.
	const chunk = 64
	if from, into := s.in[at:], s.out[to:]; content-at <= chunk && len(from) >= chunk && len(into) >= chunk {
		copied := [chunk]byte(from)
		*(*[chunk]byte)(into) = copied
	} else {
		copy(into, from[:content-at])
	}
	switch tag {
	case tagObject:
		s.object(content, end, to+content-at)
	case tagList:
		s.list(content, end, to+content-at)
	}
}

// prefixOf returns a number that orders keys as their first eight bytes do. The key is the start of b.
func prefixOf(b []byte, length int) uint64 {
	var word [8]byte
	if len(b) >= len(word) {
		word = [8]byte(b)
	} else {
		copy(word[:], b)
	}
	return binary.BigEndian.Uint64(word[:]) &^ (math.MaxUint64 >> (8 * uint(length)))
}

// sortEntries must be stable, because the last of several entries with one key wins.
func sortEntries(entries []sortedEntry, in []byte) {
	compareKeys := func(a, b sortedEntry) int {
		keyA, _, _ := cutEntry(in[a.start:])
		keyB, _, _ := cutEntry(in[b.start:])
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
