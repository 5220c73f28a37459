package v2_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protojson"

	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

// A later step may put spec.word in a Secret. The commands can then hide that word, but not what was computed from it.
func TestAnErrorDoesNotQuoteWhatWasComputedFromTheSpec(t *testing.T) {
	for expression, shown := range map[string]bool{
		"timestamp(xr.spec.word)":                      true,
		"timestamp(xr.spec.word.upperAscii())":         false,
		"{'a': 1}[xr.spec.word]":                       true,
		"{'a': 1}[xr.spec.word.upperAscii()]":          false,
		"'a'.matches('(' + xr.spec.word.upperAscii())": false,
	} {
		req := &fnv1.RunFunctionRequest{}
		if err := protojson.Unmarshal(fmt.Appendf(nil, `{"observed": {"composite": {"resource": {"spec": {"word": "hunter2"}}}},
			"input": {"resources": [{"name": "a", "base": {"kind": "Thing"},
				"patches": [{"type": "FromExpression", "expression": "string(%s)", "toFieldPath": "spec.a"}]}]}}`, expression), req); err != nil {
			t.Fatal(err)
		}
		rsp, err := v2.New(time.Minute).Function.RunFunction(t.Context(), req)
		if err != nil || len(rsp.GetResults()) == 0 {
			t.Fatalf("%s: want a result, got %v and %v", expression, rsp, err)
		}
		if message := rsp.GetResults()[0].GetMessage(); strings.Contains(strings.ToLower(message), "hunter2") != shown {
			t.Errorf("%s: want the value shown to be %t: %s", expression, shown, message)
		}
	}
}
