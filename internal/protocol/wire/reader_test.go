package wire

import (
	"errors"
	"fmt"
	"runtime"
	"testing"
)

func packedList(t *testing.T, item any) Value {
	t.Helper()
	items := make([]any, 5000)
	for i := range items {
		items[i] = item
	}
	s, err := Pack(map[string]any{"list": items})
	if err != nil {
		t.Fatal(err)
	}
	return Read(s)
}

// The server refuses a call by this estimate, so it must be neither far too low nor far too high.
func TestDecodedBytesIsClose(t *testing.T) {
	liveHeap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // The first only moves what pools hold.
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	wide := map[string]any{}
	for i := range 30 {
		wide[fmt.Sprint("field", i)] = "a value"
	}
	for name, item := range map[string]any{
		"Empty": map[string]any{}, "Nested": map[string]any{"a": map[string]any{"b": nil}}, "Wide": wide, "Scalars": []any{1.5, "text", true},
	} {
		v := packedList(t, item)
		before := liveHeap()
		decoded := v.Decode()
		if used, estimate := liveHeap()-before, v.DecodedBytes(); 2*estimate > 3*used || 2*used > 3*estimate {
			t.Errorf("%s takes %d bytes, and is said to take %d", name, used, estimate)
		}
		runtime.KeepAlive(decoded)
		runtime.KeepAlive(v)
	}
}

func TestDecodeBuildsNothingWithoutMemory(t *testing.T) {
	reader := Reader{Reserve: func(int) error { return errors.New("no memory") }}
	if list, ok := reader.Read(packedList(t, 1.0).Struct()).At("list").Decode().([]any); !ok || len(list) > 0 {
		t.Errorf("got %d items (a list: %t), want an empty list", len(list), ok)
	}
}
