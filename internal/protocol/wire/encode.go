package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/structpb"
)

// Pack returns a packed Struct for a JSON object, whose numbers must be float64 or int64.
func Pack(object map[string]any) (*structpb.Struct, error) {
	e := newEncoder()
	e.object(object, 0)
	return e.finish(nil)
}

// An encoder fills its buffer from the end. A field's length comes before its content, and this way it is known in time.
type encoder struct {
	buffer []byte
	start  int // The index of the first byte that has been written.
	err    error
}

var encoders = sync.Pool{New: func() any { return &encoder{} }} //nolint:gochecknoglobals // Scratch space, not state.

func newEncoder() *encoder {
	e := encoders.Get().(*encoder) //nolint:forcetypeassert // The pool holds nothing else.
	e.start, e.err = len(e.buffer), nil
	return e
}

func (e *encoder) release() {
	const maxKept = 1 << 20
	if len(e.buffer) <= maxKept {
		encoders.Put(e)
	}
}

// finish returns a Struct whose entries are what has been written, and releases the encoder.
func (e *encoder) finish(in *Arena) (*structpb.Struct, error) {
	defer e.release()
	if e.err != nil {
		return nil, e.err
	}
	return pack(in.clone(e.written())), nil
}

func (e *encoder) written() []byte { return e.buffer[e.start:] }

func (e *encoder) size() int { return len(e.buffer) - e.start }

// reserve adds n bytes in front of what has been written, and returns them for the caller to fill.
func (e *encoder) reserve(n int) []byte {
	if n > e.start {
		e.grow(n)
	}
	e.start -= n
	return e.buffer[e.start : e.start+n]
}

func (e *encoder) grow(n int) {
	grown := make([]byte, 2*len(e.buffer)+n+1024)
	e.start = len(grown) - copy(grown[len(grown)-e.size():], e.written())
	e.buffer = grown
}

// wrap puts a tag and a length in front of everything that was written since size returned mark.
func (e *encoder) wrap(tag byte, mark int) {
	n := uint64(e.size() - mark) //nolint:gosec // The size only grows.
	if n < 0x80 && e.start >= 2 {
		e.start -= 2
		e.buffer[e.start], e.buffer[e.start+1] = tag, byte(n)
		return
	}
	b := e.reserve(1 + protowire.SizeVarint(n))
	b[0] = tag
	binary.PutUvarint(b[1:], n)
}

func (e *encoder) text(tag byte, s string) {
	if !utf8.ValidString(s) {
		e.err = errors.New("a string is not UTF-8")
	}
	mark := e.size()
	copy(e.reserve(len(s)), s)
	e.wrap(tag, mark)
}

func (e *encoder) number(f float64) {
	b := e.reserve(9)
	b[0] = tagNumber
	binary.LittleEndian.PutUint64(b[1:], math.Float64bits(f))
}

func (e *encoder) object(object map[string]any, depth int) {
	for key, v := range object {
		e.field(key, v, depth)
	}
}

func (e *encoder) field(key string, v any, depth int) {
	if text, isText := v.(string); isText && depth < MaxDepth && e.shortTextEntry(key, text) {
		return
	}
	mark := e.size()
	e.value(v, depth)
	e.entry(key, mark)
}

// shortTextEntry writes the commonest kind of entry in one step: ASCII text, with every length in one byte. It returns false
// for any other.
func (e *encoder) shortTextEntry(key, text string) bool {
	size := 8 + len(key) + len(text)
	if size-2 >= 0x80 {
		return false
	}
	b := e.reserve(size)
	b[0], b[1], b[2], b[3] = tagEntry, byte(size-2), tagKey, byte(len(key)) //nolint:gosec // They are under 128.
	value := b[4+copy(b[4:], key):]
	value[0], value[1], value[2], value[3] = tagValue, byte(len(text)+2), tagString, byte(len(text)) //nolint:gosec // As above.
	copy(value[4:], text)
	if !allASCII(b) {
		e.start += size
		return false
	}
	return true
}

// allASCII needs at least eight bytes.
func allASCII(b []byte) bool {
	high := highBitsOf(b[len(b)-8:])
	for ; len(b) > 8; b = b[8:] {
		high |= highBitsOf(b)
	}
	return high == 0
}

// entry turns the Value that was written since size returned mark into a map entry with the given key.
func (e *encoder) entry(key string, mark int) {
	e.wrap(tagValue, mark)
	e.text(tagKey, key)
	e.wrap(tagEntry, mark)
}

func (e *encoder) value(v any, depth int) {
	if depth >= MaxDepth {
		e.err = fmt.Errorf("objects and lists nest more than %d deep", MaxDepth)
		return
	}
	mark := e.size()
	switch v := v.(type) {
	case nil:
		copy(e.reserve(2), []byte{tagNull, 0})
	case bool:
		copy(e.reserve(2), []byte{tagBool, byte(protowire.EncodeBool(v))}) //nolint:gosec // 0 or 1.
	case float64:
		e.number(v)
	case int64:
		e.number(float64(v))
	case string:
		e.text(tagString, v)
	case map[string]any:
		e.object(v, depth+1)
		e.wrap(tagObject, mark)
	case *Draft:
		e.draft(v, depth+1)
		e.wrap(tagObject, mark)
	case []any:
		for _, item := range slices.Backward(v) {
			mark := e.size()
			e.value(item, depth+1)
			e.wrap(tagItem, mark)
		}
		e.wrap(tagList, mark)
	default:
		e.err = fmt.Errorf("%T is not a JSON value", v)
	}
}
