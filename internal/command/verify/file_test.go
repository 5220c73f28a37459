package verify

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
)

func snapshotOf(object map[string]any) *snapshot {
	answer := &compare.Answer{Resources: map[string]compare.Resource{"a": {Object: object}}}
	return &snapshot{Format: currentFormat, Version: "v1", Answer: answer}
}

// fragments are joined to make strings. Most of them mean something in YAML.
var fragments = []string{
	"", " ", "  ", "\n", "\n\n", "\r", "\t", "a", "word ", "é", "😀", "<<", "=", "~", "-", "- ", "---", "...", ":", ": ", "?", "#", " #",
	"'", `"`, `\`, "|", ">", "&", "*", "!", "%", "@", "`", "{", "}", "[", "]", ",", "null", "yes", "n", "Off", "true", "0", "1", "7", "010",
	"0x", "0o", "0b", "_", ".", "e", "+", ".inf", ".nan", "1:30", "2027-01-15", "T12:00:00Z", "items", "\x00", "\x1b", "\x7f", "\u0085",
	"\u00a0", "\u00ad", "\u200b", "\u2028", "\u2029", "\u202e", "\ufeff", "\ufffd", "\ufffe", "\uffff", "\U000e0041", "\U0010ffff",
	strings.Repeat("long", 300), strings.Repeat("many words ", 20),
}

func randomText(r *rand.Rand) string {
	var text strings.Builder
	for range 1 + r.IntN(4) {
		if r.IntN(20) == 0 {
			text.WriteRune(r.Int32N(0x110000))
		} else {
			text.WriteString(fragments[r.IntN(len(fragments))])
		}
	}
	return text.String()
}

func randomNumber(r *rand.Rand) float64 {
	edges := []float64{0, -1, 0.1, 1e6, 1e-7, 1e20, 1e21, 1 << 53, 1 << 63, -1 << 63, 1 << 64, math.MaxFloat64, math.SmallestNonzeroFloat64}
	if r.IntN(2) == 0 {
		return edges[r.IntN(len(edges))]
	}
	return math.Ldexp(r.NormFloat64(), r.IntN(200)-100)
}

func randomValue(r *rand.Rand, depth int) any {
	switch choice := r.IntN(10); {
	case choice == 0:
		return []any{nil, true, false}[r.IntN(3)]
	case choice == 1:
		return randomNumber(r)
	case choice < 6 || depth == 0:
		return randomText(r)
	case choice < 8:
		list := make([]any, r.IntN(4))
		for i := range list {
			list[i] = randomValue(r, depth-1)
		}
		return list
	}
	object := map[string]any{}
	for range r.IntN(4) {
		object[randomText(r)] = randomValue(r, depth-1)
	}
	return object
}

func TestAnyJSONValueSurvivesASnapshot(t *testing.T) {
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		want := snapshotOf(map[string]any{randomText(r): randomValue(r, 4), randomText(r): randomValue(r, 4)})
		text, err := want.encode()
		if err != nil {
			t.Fatalf("seed %d: %v: %#v", seed, err, want.Answer.Resources)
		}
		got, err := decode("snapshot.yaml", text)
		if err != nil {
			t.Fatalf("seed %d: %v in:\n%s", seed, err, text)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("seed %d: -saved +loaded:\n%s\nin:\n%s", seed, diff, text)
		}
	}
}

func nested(depth int) map[string]any {
	var value any = "innermost"
	for range depth {
		value = []any{value}
	}
	return map[string]any{"spec": value}
}

func TestOnlyWhatCanBeReadBackIsEncoded(t *testing.T) {
	cases := map[string]struct {
		reason  string
		object  map[string]any
		wantErr bool
	}{
		"Deep":    {reason: "A function may answer with a value that is nested this deep.", object: nested(1200)},
		"TooDeep": {reason: "No later run could read this.", object: nested(3100), wantErr: true},
		"NotUTF8": {reason: "The file would hold another string.", object: map[string]any{"a": "\xff"}, wantErr: true},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			if _, err := snapshotOf(tc.object).encode(); (err != nil) != tc.wantErr {
				t.Errorf("%s\ngot the error %v", tc.reason, err)
			}
		})
	}
}

// The first release wrote the key "<<" without quotes.
func TestAnUnquotedMergeKeyIsAnOrdinaryKey(t *testing.T) {
	got, err := decode("snapshot.yaml", []byte(`
answer:
  resources:
    a:
      resource:
        <<:
          <<: <<
logicVersion: v1
snapshotFormat: 1
`))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(snapshotOf(map[string]any{"<<": map[string]any{"<<": "<<"}}), got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestPathOf(t *testing.T) {
	as := func(n int) string { return strings.Repeat("a", n) }
	cases := map[string]struct {
		reason string
		xr     fleet.Ref
		want   string
	}{
		"Namespaced": {
			reason: "The path names the XR.",
			xr:     fleet.Ref{APIVersion: "example.org/v1", Kind: "App", Namespace: "shop", Name: "orders"},
			want:   "v1/app.example.org/shop/orders.yaml",
		},
		"LongestThatFits": {
			reason: "A name that fits is never shortened, so snapshots of earlier releases are still found.",
			xr:     fleet.Ref{APIVersion: "example.org/v1", Kind: "App", Name: as(250)},
			want:   "v1/app.example.org/" + as(250) + ".yaml",
		},
		"LongName": {
			reason: "Kubernetes allows 253 characters, which leaves no room for the extension.",
			xr:     fleet.Ref{APIVersion: "example.org/v1", Kind: "App", Name: as(253)},
			want:   "v1/app.example.org/" + as(100) + "~32859a3ab65ac52932e16fad60606536.yaml",
		},
		"LongGroup": {
			reason: "A folder's name has the same limit.",
			xr:     fleet.Ref{APIVersion: as(253) + "/v1", Kind: "App", Name: "orders"},
			want:   "v1/app." + as(96) + "~1e16a76f8f33e7e559740cdf1cc9c1eb/orders.yaml",
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := pathOf(dir, "v1", tc.xr)
			if diff := cmp.Diff(filepath.Join(dir, tc.want), path); diff != "" {
				t.Errorf("%s\n-want +got:\n%s", tc.reason, diff)
			}
			if err := create(path, []byte("text")); err != nil {
				t.Fatal(err)
			}
			if err := create(path, nil); !os.IsExist(err) {
				t.Errorf("writing the file again gave the error %v, want one that says it exists", err)
			}
		})
	}
}
