package wire

import (
	"bytes"
	"iter"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// Mentions reports whether a text may be in some key or string of s. It searches the encoded bytes, so it can find the text where it
// is not, but it never misses it.
func Mentions(s *structpb.Struct, text string) bool {
	encoded := packedBytes(s)
	if encoded == nil {
		var err error
		if encoded, err = proto.Marshal(s); err != nil {
			return true
		}
	}
	return bytes.Contains(encoded, []byte(text))
}

// FieldsWithPrefix yields the fields of an object whose keys start with a prefix, in no order. It yields the rest of each key.
func (v Value) FieldsWithPrefix(prefix string) iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.kind != Object {
			return
		}
		for key, m := range v.message.GetStructValue().GetFields() {
			if rest, ok := strings.CutPrefix(key, prefix); ok && !yield(rest, fromMessage(m)) {
				return
			}
		}
		for b := v.content; len(b) > 0; {
			var key, value []byte
			key, value, b = cutEntry(b)
			if len(key) >= len(prefix) && string(key[:len(prefix)]) == prefix && !yield(string(key[len(prefix):]), v.child(value)) {
				return
			}
		}
	}
}
