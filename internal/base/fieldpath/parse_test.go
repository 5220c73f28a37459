package fieldpath_test

import (
	"slices"
	"testing"

	reference "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"", "a.b", "a[0][1].b", "a[b.c/d]", `a['80']["x"]`, "a.0", "[0]", "a[0]b", "a.*[*]", "a[4294967296]", "a[+1]", "a[007]", "''.é",
		".a", "a.", "a..b", "a.[0]", "a[]", "a[b", "a]", "a[b[c]]", "a[0].", "a.]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		want, wantErr := reference.Parse(path)
		got, err := fieldpath.Split(path)
		same := slices.EqualFunc(want, got, func(w reference.Segment, g fieldpath.Segment) bool {
			return g == fieldpath.Segment{Key: w.Field, Index: int(w.Index), IsIndex: w.Type == reference.SegmentIndex}
		})
		if (err == nil) != (wantErr == nil) || !same || got.String() != want.String() {
			t.Fatalf("%q is %#v (%v), want %#v (%v)", path, got, err, want, wantErr)
		}
	})
}
