package fleet

import (
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// IsPipeline reports whether the step rolls out all the steps before it.
func (s *Step) IsPipeline() bool { return edition.IsPipelineInput(wire.Read(s.Input)) }

// ToRun returns one of the Composition's steps as a runner of pipelines takes it.
func (c *Composition) ToRun(s *Step) exchange.Step {
	var written wire.Value
	if last := s.At[len(s.At)-1]; last.IsIndex {
		written = c.At("spec", "pipeline").Index(last.Index)
	}
	step := exchange.ReadStep(written)
	step.Name, step.Input = s.Name, s.Input
	return step
}

// PipelineStep returns the step that rolls out the steps before it, or nil.
func (c *Composition) PipelineStep() *Step {
	if i := slices.IndexFunc(c.Steps, (*Step).IsPipeline); i >= 0 {
		return c.Steps[i]
	}
	return nil
}

// HeldSteps returns the steps before the PipelineStep, or all of them if there is none.
func (c *Composition) HeldSteps() []*Step {
	if i := slices.IndexFunc(c.Steps, (*Step).IsPipeline); i >= 0 {
		return c.Steps[:i]
	}
	return c.Steps
}

// Stays returns what a step's record on the XR's resources says: the present stay, and then the earlier ones. It may be empty.
func (x *XR) Stays(key record.Key) []record.Stay {
	if r := record.Read(x.observed(), key).OnResources; r != nil {
		return r.Stays()
	}
	return nil
}

// RecordedVersions returns the logic versions that the records on the XR's resources say that it runs.
func (x *XR) RecordedVersions() []string {
	var versions []string
	for _, key := range record.OtherKeys(x.observed(), func(key record.Key) bool { return key == record.PipelineKey }) {
		versions = append(versions, x.Stays(key)[0].Name.Version())
	}
	return versions
}

func (x *XR) observed() composite.XR {
	resources := composite.Resources{}
	for key, d := range x.Resources {
		resources[key] = &fnv1.Resource{Resource: d.Object}
	}
	return composite.XR{Object: wire.Read(x.Stored), Resources: resources}
}
