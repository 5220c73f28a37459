package edition

import (
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// nameOf also checks that the server, which reads the input from the wire in any order, finds the same name.
func nameOf(t *testing.T, input string) Name {
	t.Helper()
	ordinary := &structpb.Struct{}
	if err := yaml.Unmarshal([]byte(input), ordinary); err != nil {
		t.Fatal(err)
	}
	name := Of("v2", Content(ordinary))
	for range 20 {
		sent, err := proto.Marshal(&fnv1.RunFunctionRequest{Input: ordinary})
		req := &fnv1.RunFunctionRequest{}
		if err != nil || wire.DecodeRequest(sent, req) != nil {
			t.Fatal("cannot send the request", err)
		}
		if got := Of("v2", Content(req.GetInput())); got != name {
			t.Fatalf("%s is %s from a file, but %s from the wire", input, name, got)
		}
	}
	return name
}

func TestOf(t *testing.T) {
	const input = `{b: [1.5, null, true, "", {z: {}, x: []}], a: {"": 9007199254740992, rollout: é}}`
	for other, same := range map[string]bool{
		`{a: {rollout: é, "": 9007199254740992}, b: [1.50, ~, true, '', {x: [], z: {}}]}`:   true,
		"{logicVersion: v1, recordName: net, rollout: {edits: true}, " + input[1:]:          true,
		`{b: [null, 1.5, true, "", {z: {}, x: []}], a: {"": 9007199254740992, rollout: é}}`: false,
		`{b: [1.5, null, true, "", {z: {}, x: []}], a: {"": 9007199254740992}}`:             false,
		"{c: null, " + input[1:]: false,
	} {
		if got := nameOf(t, other) == nameOf(t, input); got != same {
			t.Errorf("%s: want the same name to be %t", other, same)
		}
	}
	// Names are stored on users' resources.
	if got, want := nameOf(t, input), Name("v2@24037c643a00"); got != want {
		t.Errorf("want %s, got %s", want, got)
	}
	if got := nameOf(t, "{rollout: {}}"); got != "v2@e3b0c44298fc" {
		t.Errorf("want the digest of no bytes, got %s", got)
	}
}

func TestLeading(t *testing.T) {
	for message, want := range map[string]Name{
		"v2@3fa9c1d2e4b5 is healthy":       "v2@3fa9c1d2e4b5",
		"my logic@home@3fa9c1d2e4b5":       "my logic@home@3fa9c1d2e4b5",
		"v2@3fa9c1d2e4b56 is healthy":      "",
		"The step does not roll out edits": "",
	} {
		if got := Leading(message); got != want || got.IsValid() != (want != "") || want != "" && got.Digest() != "3fa9c1d2e4b5" {
			t.Errorf("%s: want %q, got %q", message, want, got)
		}
	}
}
