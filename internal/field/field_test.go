package field_test

import (
	"reflect"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/function-versioned/function-versioned/internal/field"
	"github.com/function-versioned/function-versioned/internal/limit"
	"github.com/function-versioned/function-versioned/internal/specimen"
	"github.com/function-versioned/function-versioned/internal/wire"
)

func object() map[string]any {
	return map[string]any{"a": map[string]any{"b": "c", "x.y": true, "n": nil}, "l": []any{nil, map[string]any{"b": "c"}, []any{"d"}}, "s": "t"}
}

// FuzzPath holds the zero Rules against crossplane-runtime, and the others
// against what was just written.
func FuzzPath(f *testing.F) {
	for _, seed := range []string{"a.b", "a[x.y]", "a['n'].b", "a.n[0]", "l[0].b", "l[2][3]", "l[9].b[1]", "s.t", "l.b", "[0]", "l[*].b", "a[*]", "a..b", "l[1025]", "a[$(key)]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := field.Parse(text)
		if err != nil || len(p) == 0 {
			return
		}
		want, wantErr := fieldpath.Pave(object()).GetValue(text)
		got, err := field.Rules{}.Get(object(), p)
		read, readErr := field.Rules{}.Read(wire.Read(specimen.Struct(object())), p)
		for _, err := range []error{err, readErr} {
			if (err == nil) != (wantErr == nil) || field.IsMissing(err) != fieldpath.IsNotFound(wantErr) {
				t.Fatalf("reading fails with %v, want %v", err, wantErr)
			}
		}
		if !reflect.DeepEqual(want, got) || !reflect.DeepEqual(want, read) {
			t.Fatalf("got %v and read %v, want %v", got, read, want)
		}

		ours, theirs := object(), object()
		err, wantErr = field.Rules{}.Set(ours, p, "new", &limit.Budget{}), fieldpath.Pave(theirs).SetValue(text, "new")
		if (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(theirs, ours) {
			t.Fatalf("wrote %v (%v), want %v (%v)", ours, err, theirs, wantErr)
		}
		checkExpansion(t, text)
	})
}

func checkExpansion(t *testing.T, text string) {
	t.Helper()
	rules, o := field.Rules{NullIsMissing: true, WildcardMayBeIdle: true, WildcardKeysAreText: true}, object()
	pattern, _ := field.ParsePattern(text)
	paths, _ := rules.Expand(o, pattern, &limit.Budget{})
	for _, p := range paths {
		if _, err := rules.Get(o, p); err != nil || !pattern.MayOverlap(p) {
			t.Fatalf("%s expands to %s: %v", text, p, err)
		}
	}
}
