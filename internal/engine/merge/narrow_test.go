package merge

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/function-versioned/function-versioned/internal/base/value"
)

func randomObject(r *rand.Rand, depth int) map[string]any {
	object := map[string]any{}
	for range r.IntN(4) {
		values := []any{nil, "", "text", []any{}, []any{"item"}, []any{"item", float64(r.IntN(3))}}
		if depth > 0 {
			values = append(values, randomObject(r, depth-1), randomObject(r, depth-1))
		}
		object[[]string{"a", "b", "c"}[r.IntN(3)]] = values[r.IntN(len(values))]
	}
	return object
}

func TestANarrowedMergeEqualsAWholeOne(t *testing.T) {
	r, rules := rand.New(rand.NewPCG(1, 2)), Rules{IsBlank: func(v any) bool { return v == "" }}
	for range 20000 {
		dst, src, p := randomObject(r, 2), randomObject(r, 2), Policy{Merge: true, Keep: r.IntN(2) == 0, Append: r.IntN(2) == 0}
		want, wantErr := rules.Apply(dst, src, p)
		changed := value.Clone(dst)
		got, err := rules.Apply(p.Narrow(changed, src), src, p)
		if err == nil {
			got = p.Widen(changed, src, got)
		}
		if !reflect.DeepEqual(want, got) || !reflect.DeepEqual(wantErr, err) {
			t.Fatalf("%v into %v with %+v gives %v (%v), want %v (%v)", src, dst, p, got, err, want, wantErr)
		}
	}
}
