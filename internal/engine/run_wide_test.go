package engine

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine/merge"
)

// The sizes count against a limit, so a wrong one could change an answer.
func TestRememberedSizesStayExact(t *testing.T) {
	paths := []string{"a", "a.b", "a.b.c", "a.l", "a.l[0]", "a.l[4].x", "a.l[2][3]", "metadata.labels", "metadata"}
	policies := []merge.Policy{{}, {Merge: true}, {Merge: true, Keep: true}, {Merge: true, Append: true}, {Merge: true, Append: true}}
	wide := strings.Repeat("x", wideSize)
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		rules := &Rules{Merge: merge.Rules{IsBlank: func(any) bool { return false }}, Paths: fieldpath.Rules{NullIsMissing: seed%2 == 0}}
		r := &run{call: &call{program: &program{rules: rules}}}
		doc := &document{object: map[string]any{"kind": "Thing"}, normalized: true}
		for step := range 30 {
			key := fmt.Sprint("k", random.IntN(4))
			values := []any{
				nil,
				key,
				[]any{wide},
				[]any{key},
				map[string]any{key: wide},
				map[string]any{key: nil},
				map[string]any{"b": map[string]any{key: wide}, "l": []any{key}},
			}
			path, _ := fieldpath.Parse(paths[random.IntN(len(paths))])
			write := &pendingWrite{patch: &patch{}, value: values[random.IntN(len(values))], policy: policies[random.IntN(len(policies))]}
			_ = r.put(write, doc, path) // A write that fails must leave the sizes right too.
			for _, f := range doc.merged {
				if v, _ := rules.Paths.Get(doc.object, f.path); f.size != value.Size(v) {
					t.Fatalf("seed %d, step %d: %s has the size %d, not %d", seed, step, f.path, value.Size(v), f.size)
				}
			}
			if step%3 == 0 && doc.size() != value.Size(doc.object) {
				t.Fatalf("seed %d, step %d: the size is %d, not %d", seed, step, value.Size(doc.object), doc.size())
			}
		}
	}
}
