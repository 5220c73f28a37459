package mask_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/command/render"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	v3 "github.com/function-versioned/function-versioned/versions/v3"
)

// A listener notes the messages that the server would send, before any command has masked them.
type listener struct {
	dispatch.Function
	messages []string
}

func (l *listener) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp, err := l.Function.RunFunction(ctx, req)
	for _, result := range rsp.GetResults() {
		l.messages = append(l.messages, result.GetMessage())
	}
	return rsp, err
}

type noProgress struct{}

func (noProgress) Expect(int) {}
func (noProgress) Step()      {}

func newRunner(t *testing.T, files string, function dispatch.Function) *pipeline.Runner {
	t.Helper()
	documents, err := manifest.Parse("files.yaml", []byte(files))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, files)
	}
	f, err := fleet.New(documents)
	if err != nil {
		t.Fatal(err)
	}
	d, err := dispatch.New([]dispatch.Version{{Name: "v3", Function: function}})
	if err != nil {
		t.Fatal(err)
	}
	resolver := &steps.Resolver{Dispatcher: d, Fleet: f, Names: []string{"fn"}}
	return &pipeline.Runner{Resolver: resolver, Timeout: time.Minute, Progress: noProgress{}}
}

func run(t *testing.T, r *pipeline.Runner) *pipeline.Outcome {
	t.Helper()
	return r.Run(t.Context(), r.Fleet.XRs[0], pipeline.Options{})
}

func asJSON(t *testing.T, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func showsMarker(text string) bool { return strings.Contains(strings.ToLower(text), "canary") }

func TestAMarkerIsNeverShown(t *testing.T) {
	const seeds = 300
	function := v3.New(time.Minute).Function
	composed, reported := 0, 0
	for seed := range uint64(seeds) {
		s := newScenario(seed)
		runner, server := newRunner(t, s.files(), function), &listener{Function: function}
		outcome := run(t, runner)
		if strings.Contains(fmt.Sprint(outcome.Err), "invalid input") {
			t.Fatalf("seed %d: %v in:\n%s", seed, outcome.Err, s.files())
		}
		explanation, err := render.Explain(t.Context(), runner, "")
		if err != nil {
			t.Fatal(err)
		}
		shown := map[string]string{"explain": asJSON(t, explanation), "a command's messages": fmt.Sprint(outcome.Err, outcome.Results)}
		if run(t, newRunner(t, s.files(), server)); !s.beyondTheServer {
			shown["the server's messages"] = strings.Join(server.messages, "\n")
			reported += min(len(server.messages), 1)
		}
		if outcome.Err == nil {
			shown["a snapshot"] = asJSON(t, compare.Of(outcome)[0])
			if !strings.Contains(shown["a snapshot"], plainValue) {
				t.Errorf("seed %d: a value that is no secret is masked in %s", seed, shown["a snapshot"])
			}
			if showsMarker(outcome.Desired.String() + outcome.Context.String()) {
				composed++
			}
			// The pipeline before the edit is the first step's first two templates.
			before := *s
			before.steps = [][]string{s.steps[0][:2]}
			answers := compare.Of(run(t, newRunner(t, before.files(), function)), outcome)
			shown["diff"] = asJSON(t,
				[][]compare.Change{compare.Compare(answers[0], answers[1], nil), compare.Compare(answers[1], answers[0], nil)})
		}
		for where, text := range shown {
			if showsMarker(text) {
				t.Fatalf("seed %d: the marker is in %s:\n%s\nfrom:\n%s", seed, where, text, s.files())
			}
		}
	}
	if composed < seeds/4 || reported < seeds/4 {
		t.Errorf("of %d scenarios, only %d compose the marker and %d give a message", seeds, composed, reported)
	}
}
