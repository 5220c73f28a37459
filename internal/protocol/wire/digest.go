package wire

import (
	"crypto/sha256"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

//nolint:gochecknoglobals // It only saves allocations.
var sortBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Sum256 returns the SHA-256 of s, encoded as protobuf with the fields of every object sorted by key. A packed and an
// ordinary Struct with the same content have the same sum. Sums are stored on users' resources, so they must never change.
func Sum256(s *structpb.Struct) [sha256.Size]byte {
	packed := packedBytes(s)
	if packed == nil {
		// Marshalling fails only for a string that is not UTF-8, which no request can hold.
		encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(s)
		return sha256.Sum256(encoded)
	}
	buffer := sortBuffers.Get().(*[]byte) //nolint:forcetypeassert // The pool holds nothing else.
	defer sortBuffers.Put(buffer)
	sorted := sorter{out: slices.Grow((*buffer)[:0], len(packed))}
	sorted.object(packed)
	*buffer = sorted.out
	return sha256.Sum256(sorted.out)
}
