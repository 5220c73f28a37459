package wire

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
)

// This file checks every byte of a request, so it is the hottest code in the server. Go sends a map's entries in a random
// order, so the CPU cannot predict what comes next. Most of the cost is in branches, and the code is written to have few.

// isWellFormed reports whether b is a valid Struct, laid out as the standard encoder writes one. It does not count the objects
// within a short entry against MaxDepth, which leaves room for that.
func isWellFormed(b []byte) bool {
	c := checker{b: b}
	// If tags, lengths and numbers account for every byte that is not ASCII, then all the text is ASCII.
	return c.object(0, len(b), 0) && (c.highBytes == countHighBytes(b) || hasValidText(Value{kind: Object, content: b}))
}

// A checker checks everything but the text of keys and strings. Its methods take the start and end of a part of b, which is
// quicker than making slices.
type checker struct {
	b         []byte
	highBytes int // How many of the bytes that it has checked are 0x80 or more.
}

func (c *checker) object(at, end, depth int) bool {
	var open openObjects
	open.ends[0] = end
	for {
		if at = open.skipShortEntries(c.b[:end], at); at == end {
			return depth < MaxDepth
		}
		limit := open.ends[open.last%maxOpen]
		if at = c.entry(at, limit, depth); at == 0 {
			return false
		}
		open.last -= oneIf(at == limit)
	}
}

// maxOpen is more than the levels of objects that a short entry has room for.
const maxOpen = 32

// openObjects is a stack of the ends of the objects that enclose a position. Objects that end together share one item.
type openObjects struct {
	ends [maxOpen]int
	last uint
}

// skipShortEntries passes over well-formed entries of the commonest kind: all their lengths take one byte, and they hold a string
// or an object. It goes into each such object, with no branch and no recursion. It returns the position of the first other
// entry, or len(b).
func (open *openObjects) skipShortEntries(b []byte, at int) int {
	const shortest = 8
	last := open.last
	for at+shortest <= len(b) {
		// The entry's tag and length, and the key's.
		head, limit := binary.LittleEndian.Uint32(b[at:at+4]), open.ends[last%maxOpen]
		content, next := at+shortest+int(head>>24), at+2+int(head>>8&0xff)
		if head&0x80ff80ff != uint32(tagEntry)|uint32(tagKey)<<16 || content > next || next > limit {
			break
		}
		// The tags and lengths of the Value and of what it holds, less those of a string of this size. An object's leave one bit.
		const emptyText, objectBit = uint32(tagValue) | 2<<8 | uint32(tagString)<<16, 20
		size := next - content
		difference := binary.LittleEndian.Uint32(b[content-4:content]) - uint32(size)*0x01000100 - emptyText //nolint:gosec // It is under 128.
		if difference&^(1<<objectBit) != 0 {
			break
		}
		at = next - size&-int(difference>>objectBit)
		open.ends[(last+1)%maxOpen] = next
		last += oneIf(next != limit) - oneIf(at == next)
	}
	open.last = last
	return at
}

func oneIf(condition bool) uint {
	if condition {
		return 1
	}
	return 0
}

// entry checks any entry, and returns its end, or 0.
func (c *checker) entry(at, limit, depth int) int {
	if content, next := longObjectEntry(c.b[:limit], at); next > 0 {
		if c.highBytes += 3; !c.object(content, next, depth+1) {
			return 0
		}
		return next
	}
	valueAt, next := shortEntry(c.b[:limit], at)
	if next == 0 {
		var keyAt, valueEnd int
		keyAt, next = c.field(at, limit, tagEntry)
		_, valueAt = c.field(keyAt, next, tagKey)
		if valueAt, valueEnd = c.field(valueAt, next, tagValue); valueEnd != next {
			return 0
		}
	}
	if !c.value(valueAt, next, depth) {
		return 0
	}
	return next
}

// shortEntry returns the start and end of the Value in a well-formed entry whose lengths take one byte. For any other it returns zeros.
func shortEntry(b []byte, at int) (start, end int) {
	if at+4 > len(b) {
		return 0, 0
	}
	head := binary.LittleEndian.Uint32(b[at:])
	start, end = at+6+int(head>>24), at+2+int(head>>8&0xff)
	if head&0x80ff80ff != uint32(tagEntry)|uint32(tagKey)<<16 || start > end || end > len(b) ||
		b[start-2] != tagValue || int(b[start-1]) != end-start {
		return 0, 0
	}
	return start, end
}

// longObjectEntry returns the start and end of the object in a well-formed entry of the next commonest kind: the key's length
// takes one byte, and the other three take two. For any other entry it returns zeros.
func longObjectEntry(b []byte, at int) (start, end int) {
	if at+0x80 > len(b) || b[at] != tagEntry || b[at+3] != tagKey || b[at+4] >= 0x80 {
		return 0, 0
	}
	value := at + 5 + int(b[at+4])
	start, end = value+6, at+3+int(b[at+1]&0x7f)+int(b[at+2])<<7
	if end-start < 0x80 || end > len(b) || b[at+1] < 0x80 || b[at+2] >= 0x80 ||
		!isLongHead(b[value:], tagValue, end-value-3) || !isLongHead(b[value+3:], tagObject, end-start) {
		return 0, 0
	}
	return start, end
}

func isLongHead(b []byte, tag byte, size int) bool {
	return int(b[2]) == size>>7 && int(b[1]) == size&0x7f|0x80 && b[0] == tag
}

func (c *checker) list(at, end, depth int) bool {
	for at < end {
		item, next := c.field(at, end, tagItem)
		if !c.value(item, next, depth) {
			return false
		}
		at = next
	}
	return depth < MaxDepth
}

func (c *checker) value(at, end, depth int) bool {
	if at+2 > end || depth >= MaxDepth {
		return false
	}
	tag := c.b[at]
	switch tag {
	case tagNull:
		return end-at == 2 && c.b[at+1] == 0
	case tagBool:
		return end-at == 2 && c.b[at+1] <= 1
	case tagNumber:
		if end-at == 9 {
			c.highBytes += bits.OnesCount64(highBitsOf(c.b[at+1 : end]))
		}
		return end-at == 9
	}
	at, contentEnd := c.field(at, end, tag)
	return contentEnd == end &&
		(tag == tagObject && c.object(at, end, depth+1) || tag == tagString || tag == tagList && c.list(at, end, depth+1))
}

// field returns the start and end of the content of the field at b[at]. If that has another tag, or does not end by limit,
// it returns an empty range that no other method accepts.
func (c *checker) field(at, limit int, tag byte) (start, end int) {
	if at+2 > limit || c.b[at] != tag {
		return 0, 0
	}
	start, size := at+2, int(c.b[at+1])
	// Only the shortest encoding of a length is accepted.
	for shift := 7; c.b[start-1] >= 0x80; start, shift = start+1, shift+7 {
		if start == limit || c.b[start] == 0 || shift > 28 {
			return 0, 0
		}
		size += (int(c.b[start]) - 1) << (shift & 63) // The 1 is the high bit of the byte before.
		c.highBytes++
	}
	if size < 0 || size > limit-start {
		return 0, 0
	}
	return start, start + size
}

// cutChecked is like cut, for bytes that may be malformed. It also requires the field to have the given tag.
func cutChecked(b []byte, tag byte) (content, rest []byte, ok bool) {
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

func countHighBytes(b []byte) (count int) {
	at := 0
	for ; at+64 <= len(b); at += 64 {
		// Each word's high bits go to a different place, so that one instruction counts them all.
		w := (*[64]byte)(b[at : at+64])
		count += bits.OnesCount64(highBitsOf(w[:8]) | highBitsOf(w[8:])>>1 | highBitsOf(w[16:])>>2 | highBitsOf(w[24:])>>3 |
			highBitsOf(w[32:])>>4 | highBitsOf(w[40:])>>5 | highBitsOf(w[48:])>>6 | highBitsOf(w[56:])>>7)
	}
	for _, c := range b[at:] {
		count += int(c >> 7)
	}
	return count
}

func highBitsOf(word []byte) uint64 { return binary.LittleEndian.Uint64(word) & 0x8080808080808080 }

// hasValidText reports whether every key and string in v is UTF-8.
func hasValidText(v Value) bool {
	if v.kind != Object && v.kind != List {
		return v.kind != String || utf8.Valid(v.content)
	}
	for b := v.content; len(b) > 0; {
		var key, value []byte
		if v.kind == Object {
			key, value, b = cutEntry(b)
		} else {
			value, b = cut(b)
		}
		if !utf8.Valid(key) || !hasValidText(fromBytes(value)) {
			return false
		}
	}
	return true
}
