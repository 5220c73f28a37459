package edition_test

import (
	"fmt"
	"testing"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

func pipelineRevision(t *testing.T, metadata, steps string) wire.Value {
	t.Helper()
	revision, err := wire.PackJSON(fmt.Appendf(nil, `{"metadata": {%s}, "spec": {"pipeline": [%s]}}`, metadata, steps))
	if err != nil {
		t.Fatal(err)
	}
	return wire.Read(revision)
}

func TestWhatAPipelinesEditionCovers(t *testing.T) {
	const (
		a, b = `{"step": "a", "functionRef": {"name": "f"}, "input": {"x": 1}}`, `{"step": "b"}`
		last = `{"step": "last", "input": {"apiVersion": "versioned.fn.crossplane.io/v1beta1", "kind": "Pipeline", "rollout": {"paused": true}}}`
	)
	// Names are stored data.
	base := edition.OfPipeline(pipelineRevision(t, "", a+","+b)).Name
	if want := edition.Name("pipeline@73711c3582fe"); base != want {
		t.Errorf("want %s, got %s", want, base)
	}
	for name, tc := range map[string]struct {
		metadata, steps string
		isSame          bool
	}{
		"LastStepAndLater": {`"name": "other", "labels": {"team": "blue"}`, a + "," + b + "," + last + `, {"step": "later"}`, true},
		"OrderOfFields":    {"", `{"input": {"x": 1}, "functionRef": {"name": "f"}, "step": "a"},` + b, true},
		"OrderOfSteps":     {"", b + "," + a, false},
		"Function":         {"", `{"step": "a", "functionRef": {"name": "g"}, "input": {"x": 1}},` + b, false},
		"Credentials":      {"", a + `, {"step": "b", "credentials": [{"name": "c"}]}`, false},
		"VersionLabel":     {`"labels": {"versioned.fn.crossplane.io/logic-version": "v2"}`, a + "," + b, false},
	} {
		if got := edition.OfPipeline(pipelineRevision(t, tc.metadata, tc.steps)).Name; (got == base) != tc.isSame {
			t.Errorf("%s: the edition is %s, and was %s", name, got, base)
		}
	}
}

func TestAnEditedRevisionGetsItsOwnName(t *testing.T) {
	names := edition.NewPipelineNames()
	for i, metadata := range []string{
		`"uid": "a", "resourceVersion": "1"`, `"uid": "a", "resourceVersion": "2"`, `"uid": "b", "resourceVersion": "2"`, `"uid": "b"`, `"uid": "b"`,
	} {
		revision := pipelineRevision(t, `"name": "app-1", `+metadata, fmt.Sprintf(`{"step": "s%d"}`, i))
		for range 2 {
			if got, want := names.Of(revision).Source, edition.OfPipeline(revision).Source; got != want {
				t.Errorf("with %s: want %v, got %v", metadata, want, got)
			}
		}
	}
}
