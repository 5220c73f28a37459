package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

func parse(t *testing.T, text string) []*Document {
	t.Helper()
	documents, err := Parse("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

func objects(documents []*Document) (all []any) {
	for _, d := range documents {
		all = append(all, d.At().Decode())
	}
	return all
}

func asKubernetesReads(text string) (value any, err error) {
	converted, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = json.Unmarshal(converted, &value)
	}
	return value, err
}

var trickyValues = []string{
	"a: [yes, No, ON, off, y, N, true, 'yes', \"on\", !!str no, yEs]",
	"a: [010, 0o10, 0x1F, 0b11, 1_000, 08, +1, -0, 1e3, 1.0, .5, 1:30, 1.2.3, 18446744073709551615]",
	"a: [~, null, Null, '', 'null']\nb:",
	"a: [2027-01-18, 2027-01-18T00:00:00Z, 02:00]",
	"{y: 1, 'n': 2, 7: 3, 1.5: 4, 010: 5}",
	"a: |\n  yes\n  ---x\nb: >-\n  no\nc: !!binary aGk=\nd: !!float 1",
	"base: &b {k: 1, l: 1}\nafter: {<<: *b, k: 2}\nbefore: {k: 2, <<: *b}\nseveral: {<<: [{k: 3}, *b]}",
	"a: &a\n  k: 1\n  l: 1\nb: &b\n  <<: *a\n  l: 2\nc:\n  k: 3\n  <<: [*b, *a]\n  '': 4\n",
	"kind: PrefixList\nmetadata: {name: a}\nitems:\n- x: 1\n",
	"a: \"b\nitems:\n- c\n\"\n",
}

func TestValuesAreThoseThatKubernetesReads(t *testing.T) {
	for _, text := range trickyValues {
		want, err := asKubernetesReads(text)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff([]any{want}, objects(parse(t, text))); diff != "" {
			t.Errorf("%s\n-want +got:\n%s", text, diff)
		}
	}
}

func TestSavedFormsGiveTheSameDocuments(t *testing.T) {
	const clean = "kind: A\ntext: |\n  é😀\n---\nkind: B\nsize: 1\n"
	const a, b = `{"kind": "A", "text": "\u00e9\ud83d\ude00\n"}`, `{"kind": "B", "size": 1}`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"ByteOrderMark":    "\ufeff" + clean,
		"UTF16":            utf16,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"EmptyDocuments":   "---\n# note\n---\n" + clean + "--- # end\n\n---",
		"Directives":       "%YAML 1.1\n---\nkind: A\ntext: \"é😀\\n\"\n...\n%YAML 1.1\n---\nkind: B\nsize: 1\n...\n",
		"List":             "apiVersion: v1\nitems:\n- kind: A\n  text: |\n    é😀\n# note\n- kind: B\n  size: 1\nkind: List\n",
		"IndentedList":     "kind: List\nitems:\n  - kind: A\n    text: |\n      é😀\n  -\n    kind: B\n    size: 1",
		"SharedAnchor":     "kind: List\nitems:\n- {<<: &b {kind: B}, kind: A, text: \"é😀\\n\"}\n- {<<: *b, size: 1}\n",
		"EmptyList":        "kind: List\nitems: []\n---\n" + clean,
		"JSONList":         "{\n\t\"items\": [" + a + ",\n" + b + "],\n\t\"kind\": \"List\"\n}",
		"JSONArray":        "[" + a + "," + b + "]",
		"JSONLists":        `{"kind": "List", "items": [` + a + `]} {"kind": "List", "items": [` + b + "]}",
		"JSONListWithMore": `{"kind": "List", "more": 1, "items": [` + a + "," + b + "]}",
		"JSONStream":       a + "\n" + b + "\n",
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(objects(parse(t, clean)), objects(parse(t, text))); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestErrorsHaveAPlace(t *testing.T) {
	bomb := []string{"a0: &a0 [" + strings.Repeat("x", 1000) + "]"}
	for i := range 40 {
		bomb = append(bomb, fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]", i+1, i))
	}
	for name, tc := range map[string]struct {
		text, says string
		line       int
	}{
		"DuplicateKey":          {"a: 1\n---\nb: 1\nc: 2\nb: 3\n", `duplicate key "b": it is already set on line 3`, 5},
		"DuplicateInList":       {"kind: List\nitems:\n- a: 1\n- b: 1\n  b: 2\n", "duplicate key", 5},
		"DuplicateInJSON":       {"{\n\"a\": 1,\n\"a\": 2}", "duplicate key", 3},
		"DuplicateAsBoolean":    {"on: 1\nyes: 2\n", `duplicate key "true"`, 2},
		"Tab":                   {"a: 1\n---\nb:\n\tc: 1\n", "indented with a tab", 4},
		"TabAfterAValue":        {"b:\n  c: 1\n\n\td: 1\n", "indented with a tab", 4},
		"TabInABlock":           {"b: |\n  text\n\tmore\n", "indented with a tab", 3},
		"HarmlessTab":           {"a: |\n  x\n  \ty\nb: c: d\n", "mapping values", 4},
		"NoBreakIndentation":    {"a:\n\u00a0\u00a0b: 1\n", "no-break space", 2},
		"NoBreakAfterColon":     {"a: 1\nb:\u00a02\nc: 3\n", "no-break space", 2},
		"NoBreakAfterDash":      {"a:\n-\u00a0b: 2\n  c: 3\n", "no-break space", 2},
		"NoBreakInTheOnlyField": {"a:\n  b:\u00a02\n", "no-break space", 2},
		"HarmlessNoBreak":       {"a: 'x:\u00a0y'\nb: c: d\n", "mapping values", 2},
		"DuplicateInJSONList":   {"{\"kind\": \"List\", \"items\": [\n{\"a\": 1,\n\"a\": 2}]}", "duplicate key", 3},
		"UnknownAnchor":         {"a: 1\n---\nb: 1\nc: *d\n", "unknown anchor", 4},
		"Template":              {"a: 1\nb: {{ x }}\n", "quote it", 2},
		"Latin1":                {"a: 1\nb: caf\xe9\n", "not UTF-8", 2},
		"NotANumber":            {"a: .nan\n", "quote it", 1},
		"AnchorInItself":        {"a: &a [*a]\n", "contains itself", 1},
		"AliasBomb":             {strings.Join(bomb, "\n"), "aliases expand", 2},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Parse("f.yaml", []byte(tc.text))
			got, ok := errors.AsType[*Error](err)
			if !ok || got.Position.File != "f.yaml" || got.Position.Line != tc.line || !strings.Contains(got.Message, tc.says) {
				t.Errorf("got %v, want %q on line %d", err, tc.says, tc.line)
			}
		})
	}
}

func TestLocate(t *testing.T) {
	for name, tc := range map[string]struct{ text, path, want string }{
		"SecondDocument":  {"a: 1\n---\n# note\nb:\n  c: [x, z]\n", "b.c[1]", "f.yaml:5:10"},
		"MissingField":    {"a: 1\nb:\n  c: 1\n", "b.d.e", "f.yaml:2:1"},
		"ListItem":        {"kind: List\nitems:\n- a: 1\n- a: 2\n  b: 3\n", "b", "f.yaml:5:3"},
		"Merged":          {"a: &a\n  k: 1\nb:\n  <<: *a\n", "b.k", "f.yaml:2:3"},
		"CRLF":            {"\ufeffa: 1\r\n---\r\nb: 1\r\nc: 1\r\n", "c", "f.yaml:4:1"},
		"JSONListOnLines": {"{\"kind\": \"List\", \"items\": [\r\n {},\r\n {\r\n  \"b\": 1}]}", "b", "f.yaml:4:3"},
		"JSONOnOneLine":   {`{"kind": "List", "items": [{"é": 1}, {"b": 1}]}`, "b", "f.yaml:1:39"},
	} {
		t.Run(name, func(t *testing.T) {
			path, err := fieldpath.Split(tc.path)
			if err != nil {
				t.Fatal(err)
			}
			documents := parse(t, tc.text)
			if got := documents[len(documents)-1].Locate(path).String(); got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}
}

func TestAListIsParsedAnItemAtATime(t *testing.T) {
	for _, text := range []string{
		"apiVersion: v1\nitems:\n- a: 1\n- a: 2\nkind: List\n",
		`{"apiVersion": "v1", "items": [{"a": 1}, {"a": 2}], "kind": "List"}`,
	} {
		if documents := parse(t, text); documents[0].piece == documents[1].piece {
			t.Errorf("the whole List was held as one parse tree:\n%s", text)
		}
	}
}

var notComparable = regexp.MustCompile(`[!{]|---|List|0_*o_*[+-]`)

// isOneObject reports whether a text is one mapping in block style, which is all that Kubernetes' library can be compared on. It
// leaves out explicit tags and octals with a sign inside, such as 0o+1, on which the two YAML libraries differ.
func isOneObject(text string, documents []*Document) bool {
	return len(documents) == 1 && len(documents[0].path) == 1 && documents[0].Object != nil && documents[0].piece != nil &&
		!notComparable.MatchString(text)
}

// FuzzParse checks that values are those that Kubernetes reads, and that cutting a file into pieces never changes them.
func FuzzParse(f *testing.F) {
	for _, text := range trickyValues {
		f.Add(text)
	}
	f.Add("apiVersion: v1\nitems:\n- a: &x 1\n- b: |\n    - c\nkind: List\n---\nd: 1\n")
	f.Add(`{"kind": "List", "items": [{"a": [1]}, null, {"b": "c"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		documents, err := Parse("f.yaml", []byte(text))
		if _, isPlaced := errors.AsType[*Error](err); err != nil && !isPlaced {
			t.Fatalf("an error with no place: %v", err)
		}
		for _, d := range documents {
			if at := d.Locate(fieldpath.Path{}.Field("a").Index(0)); at.Line < 1 || at.Column < 1 {
				t.Fatalf("no position: %+v", at)
			}
		}
		if want, wantErr := asKubernetesReads(text); err == nil && wantErr == nil && isOneObject(text, documents) {
			if diff := cmp.Diff([]any{want}, objects(documents)); diff != "" {
				t.Fatalf("-Kubernetes +ours:\n%s", diff)
			}
		}
		if strings.ContainsAny(text, "\r\ufeff") || !utf8.ValidString(text) {
			return // Parse rewrites these before it cuts.
		}
		file := &piece{parser: &parser{aliases: newAliasBudget()}, text: []byte(text)}
		whole, wholeErr := file.documents()
		if err == nil && wholeErr == nil && file.parser.aliases.err() == nil {
			if diff := cmp.Diff(objects(whole), objects(documents)); diff != "" {
				t.Fatalf("-whole +in pieces:\n%s", diff)
			}
		}
	})
}
