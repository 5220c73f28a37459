package edition

import (
	"testing"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

func TestACachedEditionIsTheOneOfItsInput(t *testing.T) {
	for range 2 {
		for _, text := range []string{
			`{"a": {"x": 1, "y": 2}, "b": [1, 2]}`,
			`{"b": [1, 2], "a": {"y": 2, "x": 1}, "rollout": {}}`,
			`{"a": {"x": 2, "y": 1}, "b": [1, 2]}`,
			`{"a": {"x": 1, "y": 2}, "b": [2, 1]}`,
			`{"logicVersion": "v1"}`,
		} {
			input, err := wire.PackJSON([]byte(text))
			if err != nil {
				t.Fatal(err)
			}
			got, want := Read("v1", input), Of("v1", Content(input))
			// The server reuses a request's bytes, and the next round must not see that.
			clear(input.ProtoReflect().GetUnknown())
			if got.Name != want || Of("v1", got.Input) != want {
				t.Errorf("%s is %s with the content of %s, want %s", text, got.Name, Of("v1", got.Input), want)
			}
		}
	}
}

func TestTheNameThatAMessageStartsWith(t *testing.T) {
	for message, want := range map[string]Name{
		"v2@3fa9c1d2e4b5":                       "v2@3fa9c1d2e4b5",
		"v2@3fa9c1d2e4b5 was v1@000000000000 ":  "v2@3fa9c1d2e4b5",
		"my @ version@3fa9c1d2e4b5 is healthy":  "my @ version@3fa9c1d2e4b5",
		"@3fa9c1d2e4b5 is healthy":              "",
		"v2@3fa9c1d2e4b5a is healthy":           "",
		"v2@3fa9c1d2e4b5\nis healthy":           "",
		"Another line\nv2@3fa9c1d2e4b5 follows": "",
		"":                                      "",
	} {
		if got := Leading(message); got != want {
			t.Errorf("%q starts with %q, want %q", message, got, want)
		}
	}
}
