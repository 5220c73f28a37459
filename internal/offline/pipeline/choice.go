package pipeline

import (
	"context"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/base/inspect"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// The rules that choose a version, as in inspect.Decision.
const (
	ByPassthrough = "Passthrough"
	ByInput       = "Input"
	ByRevision    = "Revision"
	ByDefault     = "Default"
)

// A Choice is what a step asks for, with no XR at hand. The versions in it may
// be missing from the build.
type Choice struct {
	Target string // Empty if nothing chooses and there is no default.
	Rule   string
	Others []string // What the step's rollout names.
}

// Versions returns every version that the step needs, the target first.
func (c Choice) Versions() []string { return append([]string{c.Target}, c.Others...) }

// Choice returns the versions that one of our steps asks for. It goes on where
// the dispatcher would refuse the input, so that lint can find its other mistakes.
func (c *Casting) Choice(composition *fleet.Composition, step *fleet.Step) Choice {
	choice := Choice{Target: c.Dispatcher.Default(), Rule: ByDefault}
	if version := step.InputField("logicVersion"); version.Decode() != nil && version.Decode() != "" {
		choice = Choice{Target: version.Text(), Rule: ByInput}
	} else if version, ok := c.passthrough(step); ok {
		choice = Choice{Target: version, Rule: ByPassthrough}
	} else if label := composition.At("metadata", "labels", annotation.LogicVersion); label.Exists() {
		choice = Choice{Target: label.Text(), Rule: ByRevision}
	}
	others := []string{step.InputField("rollout").At("from").Text()}
	for version := range step.InputField("rollout").At("inputs").Fields() {
		others = append(others, version)
	}
	slices.Sort(others)
	choice.Others = slices.DeleteFunc(slices.Compact(others), func(version string) bool { return version == "" || version == choice.Target })
	return choice
}

// passthrough returns the version that takes a step's type of input with no
// look at the label. Only the dispatcher knows, so it is asked, in a call that
// is cancelled before any version can run.
func (c *Casting) passthrough(step *fleet.Step) (string, bool) {
	if hasDirective(step) {
		return "", false
	}
	input, err := wire.Pack(map[string]any{"apiVersion": step.InputField("apiVersion").Text()})
	if err != nil {
		return "", false
	}
	var probe inspect.Probe
	ctx, cancel := context.WithCancel(inspect.With(context.Background(), &probe))
	cancel()
	_, err = c.Dispatcher.RunFunction(ctx, &fnv1.RunFunctionRequest{Input: input})
	return probe.Decision.Target, err == nil && probe.Decision.Rule == ByPassthrough
}
