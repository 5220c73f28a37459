package wire

import (
	"bytes"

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
