package wire

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	kjson "sigs.k8s.io/json"
)

// FuzzPackJSON checks that PackJSON gives what Kubernetes' decoder and Pack give together.
func FuzzPackJSON(f *testing.F) {
	for _, text := range []string{
		`{}`, `[]`, `{"a": 1} {}`, `{"a": 1, "a": 2}`, `{"a": 1e999}`, `{"a": [`, `{"a": "\ud83d"}`,
		`{"": [[], {}, [1, [2, 3]], null, true, false], "n": [-0, -0.0, 1e3, 9007199254740993, 18446744073709551616]}`,
		`{"k\u00e9y": "\ud83d\ude00\n\"", "long": {"text": "` + strings.Repeat("x", 200) + `"}}`,
		`{"a": ` + strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth) + `}`,
		`{"a": ` + strings.Repeat(`{"a": `, MaxDepth+1) + "1" + strings.Repeat("}", MaxDepth+1) + `}`,
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := PackJSON(text)
		var object map[string]any
		duplicates, decodeErr := kjson.UnmarshalStrict(text, &object)
		want, packErr := Pack(object)
		isValid := decodeErr == nil && packErr == nil && len(duplicates) == 0 && object != nil
		switch {
		case err != nil:
			// Kubernetes' decoder replaces broken text, such as half of a surrogate pair. PackJSON refuses it.
			if isValid && utf8.Valid(text) && !bytes.Contains(bytes.ToLower(text), []byte(`\ud`)) {
				t.Fatalf("valid JSON was refused: %v", err)
			}
		case !isValid:
			t.Fatalf("invalid JSON was accepted: %v, %v, %v", decodeErr, packErr, duplicates)
		case !bytes.Equal(Read(got).AppendCanonical(nil), Read(want).AppendCanonical(nil)):
			t.Fatalf("got %v, want %v", Read(got).Decode(), object)
		}
	})
}
