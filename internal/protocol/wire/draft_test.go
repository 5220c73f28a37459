package wire

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/function-versioned/function-versioned/internal/base/value"
)

// randomValue makes values on both sides of each short cut: short and long, ASCII and not, narrow and wide.
func randomValue(r *rand.Rand, depth int) any {
	switch kind := r.IntN(8); {
	case kind < 3 && depth > 0:
		return randomObject(r, depth-1)
	case kind == 3 && depth > 0:
		return []any{randomValue(r, depth-1), randomValue(r, depth-1)}[:r.IntN(3)]
	case kind == 4:
		return []any{nil, true, false, -1.5, 3.0}[r.IntN(5)]
	case kind == 5:
		return strings.Repeat("x", 100+r.IntN(40))
	}
	return []string{"", "text", "é"}[r.IntN(3)]
}

func randomKey(r *rand.Rand, keys int) string {
	return []string{"", "", "", "long-prefix-", "ü"}[r.IntN(5)] + strconv.Itoa(r.IntN(keys))
}

func randomObject(r *rand.Rand, depth int) map[string]any {
	object, keys := map[string]any{}, 3
	if r.IntN(8) == 0 {
		keys, depth = widestSearched, min(depth, 1)
	}
	for range r.IntN(2 * keys) {
		object[randomKey(r, keys)] = randomValue(r, depth)
	}
	return object
}

// editBoth makes one random change to a Draft, and the same to the maps that it should equal.
func editBoth(t *testing.T, r *rand.Rand, d *Draft, want map[string]any, keys int) {
	t.Helper()
	key := randomKey(r, keys)
	switch r.IntN(6) {
	case 0:
		d.Remove(key)
		delete(want, key)
	case 1:
		want[key] = randomValue(r, 2)
		d.Set(key, value.Clone(want[key]))
	case 2:
		want[key] = map[string]any{}
		d.Set(key, d.NewChild())
	default:
		got, found := d.Field(key)
		if _, exists := want[key]; found != exists {
			t.Fatalf("the field %q is found: %t, want %t", key, found, exists)
		}
		switch got := got.(type) {
		case *Draft:
			editBoth(t, r, got, want[key].(map[string]any), keys)
		case map[string]any:
			got["added"], want[key].(map[string]any)["added"] = true, true
		case []any:
			clear(got)
			clear(want[key].([]any))
		}
	}
}

func TestADraftEqualsEditedMaps(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		drafts := NewDrafts()
		original := randomObject(r, 3)
		base, _ := NewBase(value.CloneObject(original), value.Clone)
		if base == nil {
			original = map[string]any{}
		}
		d, want, keys := drafts.New(base), value.CloneObject(original), []int{3, widestSearched}[r.IntN(2)]
		for range r.IntN(8 * keys) {
			editBoth(t, r, d, want, keys)
		}
		packed, err := d.Pack(nil)
		if got := Read(packed).Decode(); err != nil || !reflect.DeepEqual(want, got) || !isWellFormed(packedBytes(packed)) {
			t.Fatalf("packed as %v (%v), want %v", got, err, want)
		}
		if plain, _ := Pack(want); len(packedBytes(plain)) != len(packedBytes(packed)) {
			t.Fatalf("the encoding of %v repeats a field", want)
		}
		if got := slices.Sorted(maps.Keys(maps.Collect(d.All()))); !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
			t.Fatalf("it yields the keys %v, want those of %v", got, want)
		}
		if got := d.Map(); !reflect.DeepEqual(want, got) {
			t.Fatalf("as maps it is %v, want %v", got, want)
		}
		if got := drafts.New(base).Map(); !reflect.DeepEqual(original, got) {
			t.Fatalf("the base changed to %v, from %v", got, original)
		}
		drafts.Release()
	}
}
