package wire

import (
	"crypto/sha256"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// Sorted is like [Without], but also sorts the fields of every object in a packed Struct. [Sum256] and
// [Value.AppendCanonical] then need not do that again.
func Sorted(s *structpb.Struct, without ...string) *structpb.Struct {
	packed := packedBytes(s)
	if packed == nil {
		return Without(s, without...)
	}
	sorted := appendSorted(nil, Value{kind: Object, content: packed})
	sorted, _ = appendEntriesExcept(sorted[:0], sorted, without)
	s = pack(sorted)
	s.Fields = map[string]*structpb.Value{}
	return s
}

// isSorted reports whether a packed Struct came from Sorted. Only those have a map of fields, which is empty.
func isSorted(packed *structpb.Struct) bool { return packed.GetFields() != nil }

// Sum256 returns the SHA-256 of s, encoded as protobuf with the fields of every object sorted by key. A packed and an
// ordinary Struct with the same content have the same sum. Sums are stored on users' resources, so they must never change.
func Sum256(s *structpb.Struct) [sha256.Size]byte {
	switch packed := packedBytes(s); {
	case packed == nil:
		// Marshalling fails only for a string that is not UTF-8, which no request can hold.
		encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(s)
		return sha256.Sum256(encoded)
	case isSorted(s):
		return sha256.Sum256(packed)
	}
	return Sum256(Sorted(s))
}
