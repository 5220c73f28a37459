package wire

import (
	"math/rand/v2"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"
)

// The check has short cuts for entries of under 128 bytes, and for longer objects. Damage each byte of entries on both sides of that.
func TestEveryByteIsChecked(t *testing.T) {
	number := []byte{tagNumber, 0x80, 0, 0xff, 0, 0, 0, 0xf8, 0xbf}
	for _, length := range []int{0, 3, 104, 112, 119, 120, 121, 130} {
		long := text(strings.Repeat("x", length))
		for _, key := range []string{"e", "é"} {
			inner := field(5, entry("d", field(5, entry("n", number))), entry("f", field(5, entry("g", field(5)))), entry("h", text("")))
			whole := field(requestInput, entry("a", long), entry("b", field(5, entry(key, long))), entry("c", field(6, field(1, long))),
				entry("", inner))
			for i, was := range whole {
				for _, whole[i] = range []byte{0, was + 1, was - 1, was + 8, was ^ 0x80, 0xff} {
					compareWithStock(t, whole)
				}
				whole[i] = was
			}
		}
	}
}

// Refusing valid bytes would not change an answer, because the standard decoder takes over. It would only be slow.
func TestWhatTheStandardEncoderWritesIsWellFormed(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 1000 {
		s, err := structpb.NewStruct(randomObject(r, 4))
		if err != nil || !isWellFormed(marshal(t, s)) {
			t.Fatalf("%v is refused (%v)", s, err)
		}
	}
}

// Each entry here is valid alone. But the inner object's length takes in an entry that lies after the end of the outer one.
func TestAnObjectMayNotOutrunItsParent(t *testing.T) {
	after := entry("c", text("x"))
	inner := entry("b", field(5, after))
	if b := append(entry("a", field(5, inner[:len(inner)-len(after)])), after...); isWellFormed(b) {
		t.Errorf("%x is accepted", b)
	}
}
