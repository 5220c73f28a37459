// Package wire reads and writes protobuf Structs without decoding them. Most of a request is observed state that nothing
// reads, and decoding it would cost more than running the logic.
//
// A Struct has one of two forms:
//
//   - An ordinary Struct is what protobuf's decoder makes. Its content is in Fields.
//   - A packed Struct is still encoded. Fields is empty, and the bytes are kept as protobuf's "unknown fields", so that
//     the standard encoder writes them out unchanged.
//
// Everything in this package accepts both. Other packages must use [Read], because Fields, GetFields and AsMap find
// nothing in a packed Struct. A lint rule enforces that.
//
// Only well-formed bytes are packed, which here means laid out as the standard encoder writes a valid Struct. They are
// checked once, when the request arrives, so reading them later cannot fail.
package wire

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/structpb"
)

// The one-byte tags of google/protobuf/struct.proto.
const (
	tagEntry = 1<<3 | byte(protowire.BytesType) // In a Struct.
	tagKey   = 1<<3 | byte(protowire.BytesType) // In an entry.
	tagValue = 2<<3 | byte(protowire.BytesType)
	tagItem  = 1<<3 | byte(protowire.BytesType) // In a ListValue.

	tagNull   = 1<<3 | byte(protowire.VarintType) // In a Value.
	tagNumber = 2<<3 | byte(protowire.Fixed64Type)
	tagString = 3<<3 | byte(protowire.BytesType)
	tagBool   = 4<<3 | byte(protowire.VarintType)
	tagObject = 5<<3 | byte(protowire.BytesType)
	tagList   = 6<<3 | byte(protowire.BytesType)
)

// MaxDepth is how deep objects and lists may nest. The standard decoder allows 10,000 nested messages, and each level
// takes up to three of them.
const MaxDepth = 3000

// pack returns a Struct that holds well-formed bytes, which must not change.
func pack(b []byte) *structpb.Struct {
	s := &structpb.Struct{}
	if len(b) > 0 {
		s.ProtoReflect().SetUnknown(b[:len(b):len(b)])
	}
	return s
}

// packedBytes returns the bytes of a packed Struct, or nil for an ordinary one. A decoder never treats a field with tagEntry
// as unknown, so the two forms cannot be confused.
func packedBytes(s *structpb.Struct) []byte {
	if s == nil || len(s.GetFields()) > 0 {
		return nil
	}
	if b := s.ProtoReflect().GetUnknown(); len(b) > 0 && b[0] == tagEntry {
		return b
	}
	return nil
}

// cut splits well-formed bytes after their first field, which has a one-byte tag
// and a length.
func cut(b []byte) (content, rest []byte) {
	// This reads the length itself, because a call to protowire would keep the compiler from inlining it.
	for i, n := 1, 0; ; i++ {
		if n |= int(b[i]&0x7f) << (7 * (i - 1)); b[i] < 0x80 {
			b = b[i+1:]
			return b[:n], b[n:]
		}
	}
}

// cutEntry splits a well-formed Struct after its first entry.
func cutEntry(b []byte) (key, value, rest []byte) {
	// Most entries are so short that each length in them takes one byte.
	if end, keyEnd := int(b[1])+2, int(b[3])+4; end < 0x80+2 {
		return b[4:keyEnd], b[keyEnd+2 : end], b[end:]
	}
	entry, rest := cut(b)
	key, entry = cut(entry)
	value, _ = cut(entry)
	return key, value, rest
}

// span is like cut for the field at b[at], but returns the start and end of its content.
func span(b []byte, at int) (start, end int) {
	start, size := at+2, int(b[at+1])
	for shift := 7; b[start-1] >= 0x80; start, shift = start+1, shift+7 {
		size += (int(b[start]) - 1) << (shift & 63) // The 1 is the high bit of the byte before.
	}
	return start, start + size
}
