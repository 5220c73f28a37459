package steps_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
)

// The inputs that tell something about a step.
const (
	none        = "null"
	builtIn     = "{apiVersion: versioned.fn.crossplane.io/v1beta1}"
	incumbent   = "{apiVersion: pt.fn.crossplane.io/v1beta1}"
	environment = "{apiVersion: environmentconfigs.fn.crossplane.io/v1beta1}"
	versioned   = "{apiVersion: example.org/v1, logicVersion: v1}"
)

func step(function, input string) string {
	return fmt.Sprintf("{step: %s-step, functionRef: {name: %[1]s}, input: %s}", function, input)
}

func TestWhoRunsAStep(t *testing.T) {
	type flags struct{ names, remotes, fallbacks, skip []string }
	for name, tc := range map[string]struct {
		reason   string
		ownLogic bool
		labels   string
		steps    []string
		flags    flags
		want     []steps.Role
		refused  bool // Whether diff and verify refuse the pipeline.
	}{
		"OurInput": {
			reason: "The input tells, whatever the Function is called. function-auto-ready changes nothing that diff compares.",
			steps:  []string{step("env", environment), step("any", builtIn), step("function-auto-ready", none)},
			want:   []steps.Role{steps.Environment, steps.Ours, steps.Skipped},
		},
		"IncumbentAlone": {
			reason: "A pipeline that has not been migrated is previewed as if it had been.",
			steps:  []string{step("pt", incumbent)},
			want:   []steps.Role{steps.Ours},
		},
		"IncumbentBesideUs": {
			reason: "Beside a step of ours, another Function with that input is the real function-patch-and-transform.",
			steps:  []string{step("pt", incumbent), step("us", builtIn)},
			want:   []steps.Role{steps.Incumbent, steps.Ours},
		},
		"Unknown": {
			reason:  "A comparison that left a step out could miss a difference.",
			steps:   []string{step("other", none), step("us", builtIn)},
			want:    []steps.Role{steps.Skipped, steps.Ours},
			refused: true,
		},
		"SkippedByUser": {
			reason: "--skip-step wins over everything, and accepts the risk.",
			steps:  []string{step("other", none), step("us", builtIn)},
			flags:  flags{skip: []string{"other-step"}, remotes: []string{"other"}, fallbacks: []string{"other"}},
			want:   []steps.Role{steps.Skipped, steps.Ours},
		},
		"Function": {
			reason: "--function wins over the steps that we could run ourselves.",
			steps:  []string{step("env", environment), step("us", builtIn)},
			flags:  flags{remotes: []string{"env", "us"}},
			want:   []steps.Role{steps.Remote, steps.Remote},
		},
		"FunctionsFile": {
			reason: "--functions is only for the steps that we cannot run.",
			steps:  []string{step("env", environment), step("other", none), step("us", builtIn)},
			flags:  flags{fallbacks: []string{"env", "other", "us"}},
			want:   []steps.Role{steps.Environment, steps.Remote, steps.Ours},
		},
		"OwnLogicByInput": {
			reason:   "Only a dispatcher reads logicVersion. Without the built-in logic, we cannot stand in for the incumbent.",
			ownLogic: true,
			steps:    []string{step("pt", incumbent), step("mine", versioned)},
			want:     []steps.Role{steps.Skipped, steps.Ours},
			refused:  true,
		},
		"OwnLogicByName": {
			reason:   "--function-name settles what the files do not tell.",
			ownLogic: true,
			steps:    []string{step("a", none), step("b", none)},
			flags:    flags{names: []string{"b"}},
			want:     []steps.Role{steps.Skipped, steps.Ours},
			refused:  true,
		},
		"TheOnlyCandidate": {
			reason:  "In a Composition with our label, the one step that is no well-known function must be ours.",
			labels:  "versioned.fn.crossplane.io/logic-version: v1",
			steps:   []string{step("function-go-templating", none), step("mine", none)},
			want:    []steps.Role{steps.Skipped, steps.Ours},
			refused: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newResolver(t, tc.ownLogic, fmt.Sprintf(
				"{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {labels: {%s}}, spec: {pipeline: [%s]}}",
				tc.labels, strings.Join(tc.steps, ", ")))
			r.Names, r.Remotes, r.Fallbacks, r.Skip = tc.flags.names, tc.flags.remotes, tc.flags.fallbacks, tc.flags.skip
			composition := r.Fleet.Compositions[0]
			var got []steps.Role
			for _, step := range composition.Steps {
				got = append(got, r.Role(composition, step))
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\n-want +got:\n%s", tc.reason, diff)
			}
			if err := r.CheckRunnable(composition); (err != nil) != tc.refused {
				t.Errorf("%s\nCheckRunnable gave %v", tc.reason, err)
			}
		})
	}
}

func newResolver(t *testing.T, ownLogic bool, text string) *steps.Resolver {
	t.Helper()
	version := v1.New(time.Minute)
	if ownLogic {
		version = dispatch.Version{Name: "v1", Function: fnv1.UnimplementedFunctionRunnerServiceServer{}}
	}
	dispatcher, err := dispatch.New([]dispatch.Version{version})
	if err != nil {
		t.Fatal(err)
	}
	documents, err := manifest.Parse("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	f, err := fleet.New(documents)
	if err != nil {
		t.Fatal(err)
	}
	return &steps.Resolver{Dispatcher: dispatcher, Fleet: f}
}
