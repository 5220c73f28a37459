package rewrite

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

func edited(t *testing.T, text string, edit func(*Object)) string {
	t.Helper()
	f, err := Open("file", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range f.Objects {
		edit(o)
	}
	result, err := f.Result()
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return string(result.Content)
}

// oddValues are values for the key "a", in forms whose end is hard to find.
var oddValues = map[string]string{
	"Empty":              "",
	"EmptyWithComment":   " # Nothing.",
	"OnlyAnAnchor":       " &x",
	"Tagged":             " !!str 5",
	"AnchorOnItsOwnLine": "\n  &x\n  b: c",
	"AnchorThenComment":  " &x # Why.\n  b: c",
	"AnchorAboveText":    " &x # text\n  text",
	"AnchorOnAKey":       "\n  &x b: c\n  d: *x",
	"PlainWithHash":      " a#b c\n  d",
	"DoubleQuoted":       " \"a \\\" # b\\\n  c\"",
	"SingleQuoted":       " 'it''s # b\n\n  c'",
	"Literal":            " | # Header.\n  # text\n\n  b: c",
	"EmptyLiteral":       " |-",
	"KeptEmptyLines":     " |+\n  text\n\n",
	"OnlyEmptyLines":     " |+\n\n",
	"SpacesInALiteral":   " |\n  text\n     \n  more  ",
	"BracketAtTheLeft":   " [\n  b, # One.\n  c\n]",
	"CommaFirst":         " { b: 1\n   , c: 2\n   }",
	"PairInAList":        " [b: c, {d}, {e: }, f: [g]]",
	"ExplicitKey":        "\n  ? b\n  : c",
	"NestedLists":        "\n- - b\n  -\n- c: d\n-\n  e: f",
	"WideCharacters":     " {\"日本😀\": é, b: [c]}",
	"LineSeparator":      " [\"b\u2028  c\", d]",
}

func TestAFieldMovesWhole(t *testing.T) {
	for name, value := range oddValues {
		t.Run(name, func(t *testing.T) {
			text := "a:" + value + "\n# About z.\nz: 1\n"
			if got := edited(t, text, func(*Object) {}); got != text {
				t.Errorf("with no edit: %s", cmp.Diff(text, got))
			}
			// Result fails unless the value is the same in its new place.
			got := edited(t, "first: 1\n"+text, func(o *Object) { o.Insert(nil, "z", New("m", Mapping{o.Cut(fieldpath.At("a"))})) })
			want := "first: 1\n# About z.\nz: 1\nm:" + reindent("\na:"+value, "", "  ") + "\n"
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestTheExamplesComeBackUnchanged(t *testing.T) {
	paths, _ := filepath.Glob("../../../example/*/*.yaml")
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		if diff := cmp.Diff(string(content), edited(t, string(content), func(*Object) {})); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
}

func TestEdits(t *testing.T) {
	set := func(text string) func(*Object) {
		return func(o *Object) { o.Set(fieldpath.At("a", "b"), Text(text), "") }
	}
	remove := func(o *Object) { o.Remove(fieldpath.At("a", "b")) }
	cases := map[string]struct {
		reason     string
		edit       func(*Object)
		text, want string
	}{
		"Boolean":   {"YAML would read a bare no as false.", set("no"), "a: {b: c}", `a: {b: "no"}`},
		"Syntax":    {"Text stays text.", set("x\nc: #'"), "a:\n  b: 'c'", "a:\n  b: \"x\\nc: #'\""},
		"Null":      {"An empty value has no space before it.", set("x"), "a:\n  b: # Why.\n", "a:\n  b: x # Why.\n"},
		"Alias":     {"An alias is replaced, and its anchor left alone.", set("x"), "z: &z c\na: {b: *z}", "z: &z c\na: {b: x}"},
		"EmptyJSON": {"An empty object in JSON gets JSON.", set("x"), `{"a": {}}`, `{"a": {"b": "x"}}`},
		"MixedEnds": {
			"Each document keeps its line endings.", set("x"), "a:\n  c: d\n---\r\na:\r\n  c: d\r\n",
			"a:\n  b: x\n  c: d\n---\r\na:\r\n  b: x\r\n  c: d\r\n",
		},
		"Comments":   {"A removed field's comments stay.", remove, "a:\n  # One.\n  b: c # Two.\n  d: e\n", "a:\n  # One.\n  # Two.\n  d: e\n"},
		"LastField":  {"A mapping with no fields is not null.", remove, "a:\n  b: c\n", "a:\n  {}\n"},
		"LastInJSON": {"JSON has no trailing comma.", remove, `{"a": {"d": 1, "b": 2}}`, `{"a": {"d": 1}}`},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, edited(t, c.text, c.edit)); diff != "" {
				t.Errorf("%s\n-want +got:\n%s", c.reason, diff)
			}
		})
	}
}
