package wire

import (
	"encoding/binary"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
)

// This file checks every byte of a request, so it is the hottest code in the server.
//
// Most entries are under 128 bytes long, so that all their tags and lengths are ASCII. One test of such an entry then shows
// that all the text in it is valid UTF-8. The parameter isASCII passes that knowledge down.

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

func isWellFormedObject(b []byte, depth int, isASCII bool) bool {
	for len(b) > 0 {
		var key, value []byte
		entryIsASCII := isASCII
		if keyEnd, end := shortEntry(b); end > 0 {
			entryIsASCII = isASCII || allASCII(b[:end])
			key, value, b = b[4:keyEnd], b[keyEnd+2:end], b[end:]
			// Text and empty objects are most of the values, and need no call.
			if isWhole := int(value[1])+2 == len(value); entryIsASCII && isWhole &&
				(value[0] == tagString || value[0] == tagObject && value[1] == 0 && depth < MaxDepth) {
				continue
			}
		} else {
			var ok bool
			if key, value, b, ok = cutCheckedEntry(b); !ok {
				return false
			}
		}
		if !entryIsASCII && !utf8.Valid(key) || !isWellFormedValue(value, depth, entryIsASCII) {
			return false
		}
	}
	return true
}

// shortEntry returns where the key of b's first entry ends, and where the entry does. It returns zeros unless the entry's
// tags are right, all its lengths take one byte, and its value has at least two bytes.
func shortEntry(b []byte) (keyEnd, end int) {
	if len(b) < 4 || binary.LittleEndian.Uint32(b)&0x80ff80ff != uint32(tagEntry)|uint32(tagKey)<<16 {
		return 0, 0
	}
	keyEnd, end = int(b[3])+4, int(b[1])+2
	if end > len(b) || keyEnd+4 > end || b[keyEnd] != tagValue || int(b[keyEnd+1])+keyEnd+2 != end {
		return 0, 0
	}
	return keyEnd, end
}

// allASCII needs at least eight bytes.
func allASCII(b []byte) bool {
	bits := binary.LittleEndian.Uint64(b[len(b)-8:])
	for ; len(b) > 8; b = b[8:] {
		bits |= binary.LittleEndian.Uint64(b)
	}
	return bits&0x8080808080808080 == 0
}

// cutCheckedEntry is like cutEntry, for bytes that may be malformed.
func cutCheckedEntry(b []byte) (key, value, rest []byte, ok bool) {
	entry, rest, isEntry := cutChecked(b, tagEntry)
	key, entry, hasKey := cutChecked(entry, tagKey)
	value, entry, hasValue := cutChecked(entry, tagValue)
	return key, value, rest, isEntry && hasKey && hasValue && len(entry) == 0
}

func isWellFormedList(b []byte, depth int, isASCII bool) bool {
	for len(b) > 0 {
		item, rest, ok := cutChecked(b, tagItem)
		if !ok || !isWellFormedValue(item, depth, isASCII) {
			return false
		}
		b = rest
	}
	return true
}

func isWellFormedValue(b []byte, depth int, isASCII bool) bool {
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
	content, rest, ok := cutChecked(b, b[0])
	if !ok || len(rest) > 0 {
		return false
	}
	switch b[0] {
	case tagString:
		return isASCII || utf8.Valid(content)
	case tagObject:
		return depth < MaxDepth && isWellFormedObject(content, depth+1, isASCII)
	case tagList:
		return depth < MaxDepth && isWellFormedList(content, depth+1, isASCII)
	}
	return false
}
