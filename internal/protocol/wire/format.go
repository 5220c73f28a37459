// Package wire reads and writes protobuf Structs without building them. Most
// bytes of a request are observed state that nothing reads, and building them
// costs more than all of the logic.
//
// A packed Struct has no Fields: it holds its encoding where protobuf keeps
// unknown fields, so the stock encoder writes it out unchanged. Everything here
// takes packed and ordinary Structs alike. Code that may meet a packed one must
// not use its Fields.
//
// Only regular bytes are packed: those that an encoder writes for a valid
// Struct. They are checked once, on arrival, so reading them cannot fail.
package wire

import (
	"unicode/utf8"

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

// MaxDepth is how deep objects and lists may nest. Each level costs a stock
// decoder up to three of the 10,000 that it allows.
const MaxDepth = 3000

// pack returns a Struct that holds regular bytes, which must not change.
func pack(b []byte) *structpb.Struct {
	s := &structpb.Struct{}
	if len(b) > 0 {
		s.ProtoReflect().SetUnknown(b[:len(b):len(b)])
	}
	return s
}

// packedBytes returns nil for an ordinary Struct. No decoder leaves a field
// with tagEntry unknown, so the two kinds cannot be confused.
func packedBytes(s *structpb.Struct) []byte {
	if s == nil || len(s.GetFields()) > 0 {
		return nil
	}
	if b := s.ProtoReflect().GetUnknown(); len(b) > 0 && b[0] == tagEntry {
		return b
	}
	return nil
}

// cut splits regular bytes after their first field, which has a one-byte tag
// and a length.
func cut(b []byte) (content, rest []byte) {
	if n := int(b[1]); n < 0x80 {
		return b[2 : 2+n], b[2+n:]
	}
	content, n := protowire.ConsumeBytes(b[1:])
	return content, b[1+n:]
}

// cutEntry splits a regular Struct after its first entry.
func cutEntry(b []byte) (key, value, rest []byte) {
	entry, rest := cut(b)
	key, entry = cut(entry)
	value, _ = cut(entry)
	return key, value, rest
}

// expect is cut for bytes that have not been checked.
func expect(b []byte, tag byte) (content, rest []byte, ok bool) {
	if len(b) < 2 || b[0] != tag {
		return nil, nil, false
	}
	if n := int(b[1]); n < 0x80 && 2+n <= len(b) {
		return b[2 : 2+n], b[2+n:], true
	}
	content, n := protowire.ConsumeBytes(b[1:])
	if n < 0 {
		return nil, nil, false
	}
	return content, b[1+n:], true
}

func regularObject(b []byte, depth int) bool {
	for len(b) > 0 {
		entry, rest, ok := expect(b, tagEntry)
		if !ok {
			return false
		}
		key, entry, ok := expect(entry, tagKey)
		if !ok || !utf8.Valid(key) {
			return false
		}
		value, entry, ok := expect(entry, tagValue)
		if !ok || len(entry) > 0 || !regularValue(value, depth) {
			return false
		}
		b = rest
	}
	return true
}

func regularList(b []byte, depth int) bool {
	for len(b) > 0 {
		item, rest, ok := expect(b, tagItem)
		if !ok || !regularValue(item, depth) {
			return false
		}
		b = rest
	}
	return true
}

func regularValue(b []byte, depth int) bool {
	if len(b) < 2 {
		return false
	}
	switch b[0] {
	case tagNull:
		return len(b) == 2 && b[1] == 0
	case tagBool:
		return len(b) == 2 && b[1] <= 1
	case tagNumber:
		return len(b) == 9
	}
	content, rest, ok := expect(b, b[0])
	if !ok || len(rest) > 0 {
		return false
	}
	switch b[0] {
	case tagString:
		return utf8.Valid(content)
	case tagObject:
		return depth < MaxDepth && regularObject(content, depth+1)
	case tagList:
		return depth < MaxDepth && regularList(content, depth+1)
	}
	return false
}
