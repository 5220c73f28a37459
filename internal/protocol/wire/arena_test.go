package wire

import (
	"bytes"
	"slices"
	"testing"
)

func TestAnArenaKeepsItsCopiesApart(t *testing.T) {
	space := make([]byte, 8)
	arena := ArenaOf(WithArena(t.Context(), space))
	want := [][]byte{[]byte("abc"), []byte("defg"), []byte("does not fit"), []byte("h")}
	var got [][]byte
	for _, b := range want {
		got = append(got, arena.clone(b))
	}
	_ = append(got[0], '!')
	if !slices.EqualFunc(want, got, bytes.Equal) || !bytes.HasPrefix(space, []byte("abcdefg")) {
		t.Errorf("the copies are %q in the space %q, want %q", got, space, want)
	}
}
