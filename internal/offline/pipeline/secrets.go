package pipeline

import (
	"errors"
	"reflect"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// addFlows tells the evidence where each step's patches read and write. It covers the steps that will not be reached too, because a
// value that one step shows may be bound for a Secret in the next.
func (r *run) addFlows(composition *fleet.Composition) {
	for _, step := range composition.Steps {
		var flows flow.Graph
		if role := r.Role(composition, step); (role == steps.Ours || role == steps.Incumbent) && !step.IsPipeline() {
			flows = r.cachedFlows(step, step.Input)
		}
		r.outcome.Evidence.AddStep(step.Input, flows)
	}
}

// addFlowsOfEdition does the same for an old input that an XR still runs, which is not in its Composition.
func (r *run) addFlowsOfEdition(report decision.Report) {
	if report.InputIsOld() && report.Input != nil && !report.Ran.IsPipeline() {
		r.outcome.Evidence.AddStep(report.Input, r.cachedFlows(report.Ran.Digest(), report.Input))
	}
}

// cachedFlows returns an input's flows under every version, so that what is masked does not depend on which version runs.
func (r *Runner) cachedFlows(key any, input *structpb.Struct) flow.Graph {
	cached, _ := r.flows.Load(key)
	if all, ok := cached.(flow.Graph); ok {
		return all
	}
	var all, previous flow.Graph
	for _, version := range r.Versions() {
		if checker, ok := version.Function.(inputcheck.Checker); ok {
			if flows := checker.Check(wire.Read(edition.Content(input)).DecodeObject()).Flows; !reflect.DeepEqual(flows, previous) {
				all.Add(flows)
				previous = flows
			}
		}
	}
	r.flows.Store(key, all)
	return all
}

// hideSecrets works out the outcome's secrets, and removes them from its messages.
func (o *Outcome) hideSecrets() {
	for _, report := range o.Reports {
		for _, event := range report.Patches {
			o.Evidence.AddResourceKey(event.Resource)
		}
	}
	o.Secrets = o.Evidence.Secrets()
	for i := range o.Results {
		o.Results[i].Message = o.Secrets.Message(o.Results[i].Message)
	}
	for i := range o.Notes {
		o.Notes[i] = o.Secrets.Message(o.Notes[i])
	}
	for i := range o.Reports {
		o.Reports[i].Message = o.Secrets.Message(o.Reports[i].Message)
		o.Reports[i].Wait.Why = o.Secrets.Message(o.Reports[i].Wait.Why)
		if objection := o.Reports[i].Objection; objection != nil {
			objection.Summary, objection.Detail = o.Secrets.Message(objection.Summary), o.Secrets.Message(objection.Detail)
		}
	}
	if fatal, ok := errors.AsType[*FatalError](o.Err); ok {
		fatal.Message = o.Secrets.Message(fatal.Message)
	} else if o.Err != nil {
		o.Err = errors.New(o.Secrets.Message(o.Err.Error()))
	}
}
