package fieldpath_test

import (
	"reflect"
	"testing"

	reference "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
)

func object() map[string]any {
	return map[string]any{
		"a": map[string]any{"b": "c", "x.y": true, "n": nil},
		"l": []any{nil, map[string]any{"b": "c"}, []any{"d"}},
		"s": "t",
	}
}

// FuzzPath holds the zero Rules against crossplane-runtime, and the others
// against what was just written.
func FuzzPath(f *testing.F) {
	for _, seed := range []string{
		"a.b", "a[x.y]", "a['n'].b", "a.n[0]", "l[0].b", "l[2][3]", "l[9].b[1]", "s.t",
		"l.b", "[0]", "l[*].b", "a[*]", "a..b", "l[1025]", "a[$(key)]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := fieldpath.Parse(text)
		if err != nil || len(p) == 0 {
			return
		}
		want, wantErr := reference.Pave(object()).GetValue(text)
		got, err := fieldpath.Rules{}.Get(object(), p)
		read, readErr := fieldpath.Rules{}.Read(wire.Read(versiontest.Struct(object())), p)
		for _, err := range []error{err, readErr} {
			if (err == nil) != (wantErr == nil) || fieldpath.IsMissing(err) != reference.IsNotFound(wantErr) {
				t.Fatalf("reading fails with %v, want %v", err, wantErr)
			}
		}
		if !reflect.DeepEqual(want, got) || !reflect.DeepEqual(want, read) {
			t.Fatalf("got %v and read %v, want %v", got, read, want)
		}

		ours, theirs := object(), object()
		err, wantErr = fieldpath.Rules{}.Set(ours, p, "new", &limit.Budget{}), reference.Pave(theirs).SetValue(text, "new")
		if (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(theirs, ours) {
			t.Fatalf("wrote %v (%v), want %v (%v)", ours, err, theirs, wantErr)
		}
		checkExpansion(t, text)
	})
}

func checkExpansion(t *testing.T, text string) {
	t.Helper()
	rules, o := fieldpath.Rules{NullIsMissing: true, WildcardMayMatchNothing: true, WildcardKeysAreText: true}, object()
	pattern, _ := fieldpath.ParsePattern(text)
	paths, _ := rules.Expand(o, pattern, &limit.Budget{})
	for _, p := range paths {
		if _, err := rules.Get(o, p); err != nil || !pattern.MayOverlap(p) {
			t.Fatalf("%s expands to %s: %v", text, p, err)
		}
	}
}
