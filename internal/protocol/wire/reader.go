package wire

import (
	"encoding/binary"

	"google.golang.org/protobuf/types/known/structpb"
)

// A Reader reads the Structs of one call. Values that come from it differ from those of [Read] in two ways:
//
//   - A large object or list gets an index, so that reading each of its n entries does not take n times as long.
//   - Decode first asks whether there is memory for the result.
//
// A Reader and its Values are not safe for concurrent use.
type Reader struct {
	// Reserve is told about how many bytes Decode will allocate. If it fails, Decode returns an empty value of the same kind,
	// and the caller must discard whatever it has made of that.
	Reserve func(bytes int) error

	indexes map[*byte]*index // By the first byte of the object or list.
}

// Read returns a view of s, which is Missing if s is nil.
func (r *Reader) Read(s *structpb.Struct) Value {
	v := Read(s)
	v.reader = r
	return v
}

const (
	// longestScan is how many entries are searched one by one before an index is considered.
	longestScan = 32
	// scansBeforeIndex is about how many searches cost as much as building an index.
	scansBeforeIndex = 8
)

// An index holds the encoded Values of an object or a list, once that has been searched often enough.
type index struct {
	scans  int
	fields map[string][]byte
	items  [][]byte
}

// find returns the encoded Value of a field of an object, or nil. The Reader may be nil.
func (r *Reader) find(object []byte, key string) (value []byte) {
	// If a key is repeated, the last entry wins, so the search cannot stop early.
	for at, seen := 0, 0; at+4 < len(object); seen++ {
		if seen == longestScan {
			if x := r.indexOf(Object, object); x != nil {
				return x.fields[key]
			}
		}
		head := binary.LittleEndian.Uint32(object[at : at+4])
		keyAt, keyEnd, next := at+4, at+4+int(head>>24), at+2+int(head>>8&0xff)
		if head&0x8000 != 0 { // The entry's length takes more than one byte.
			keyAt, next = span(object, at)
			keyAt, keyEnd = span(object, keyAt)
		}
		if keyEnd-keyAt == len(key) && string(object[keyAt:keyEnd]) == key {
			start, _ := span(object, keyEnd)
			value = object[start:next]
		}
		at = next
	}
	return value
}

// indexOf returns the index of a large object or list, or nil if that would not pay yet.
func (r *Reader) indexOf(kind Kind, content []byte) *index {
	if r == nil {
		return nil
	}
	if r.indexes == nil {
		r.indexes = map[*byte]*index{}
	}
	x := r.indexes[&content[0]]
	if x == nil {
		x = &index{}
		r.indexes[&content[0]] = x
	}
	switch x.scans++; {
	case x.scans < scansBeforeIndex:
		return nil
	case x.scans > scansBeforeIndex:
	case kind == Object:
		x.fields = map[string][]byte{}
		for b := content; len(b) > 0; {
			var key, value []byte
			key, value, b = cutEntry(b)
			x.fields[string(key)] = value
		}
	default:
		for b := content; len(b) > 0; {
			var item []byte
			item, b = cut(b)
			x.items = append(x.items, item)
		}
	}
	return x
}

// mayDecode reports whether there is memory for the decoded form of v.
func (r *Reader) mayDecode(v Value) bool {
	return r == nil || r.Reserve == nil || r.Reserve(v.DecodedBytes()) == nil
}

// The memory that Go takes for the parts of a decoded value, including the interface that holds each.
const (
	mapBytes     = 48
	groupBytes   = 288 // A map with any entry has room for eight.
	groupEntries = 8
	entryBytes   = 72 // For each entry of a larger map, which is about half empty.
	listBytes    = 24
	itemBytes    = 16
	boxedBytes   = 16 // A string's header, or a number.
)

// EncodedBytes returns the size of a packed value, and 0 for any other.
func (v Value) EncodedBytes() int { return len(v.content) }

// DecodedBytes returns about how much memory the result of Decode takes. It is 0 for a value of an ordinary Struct, whose
// larger form is in memory already.
func (v Value) DecodedBytes() int {
	total, entries := 0, 0
	switch {
	case v.message != nil:
	case v.kind == Object:
		for b := v.content; len(b) > 0; entries++ {
			var key, value []byte
			key, value, b = cutEntry(b)
			total += len(key) + fromBytes(value).DecodedBytes()
		}
		if total += mapBytes; entries > 0 {
			total += max(groupBytes, entryBytes*(entries-groupEntries/2))
		}
	case v.kind == List:
		for b := v.content; len(b) > 0; {
			var item []byte
			item, b = cut(b)
			total += itemBytes + fromBytes(item).DecodedBytes()
		}
		total += listBytes
	case v.kind == String || v.kind == Number:
		total = boxedBytes + len(v.content)
	}
	return total
}
