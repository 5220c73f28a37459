package pipeline

import (
	"errors"
	"reflect"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/flow"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// addFlows tells the evidence where each step's patches read and write. It covers the steps that will not be reached too, because a
// value that one step shows may be bound for a Secret in the next.
func (r *run) addFlows() {
	for _, step := range r.xr.Composition.Steps {
		var flows flow.Graph
		if role := r.Role(r.xr.Composition, step); role == steps.Ours || role == steps.Incumbent {
			flows = r.flowsOf(r.xr.Composition, step)
		}
		r.outcome.Evidence.AddStep(step.Input, flows)
	}
}

// addFlowsOfEdition does the same for an old input that an XR still runs, which is not in its Composition.
func (r *run) addFlowsOfEdition(e *decision.EditionReport) {
	if e != nil && e.InputIsOld && e.Input != nil {
		r.outcome.Evidence.AddStep(e.Input, r.cachedFlows(e.Ran.Digest(), func(string) *structpb.Struct { return e.Input }))
	}
}

func (r *Runner) flowsOf(composition *fleet.Composition, step *fleet.Step) flow.Graph {
	return r.cachedFlows(step, func(version string) *structpb.Struct {
		input, _ := r.Choice(composition, step).Directives.InputFor(version)
		return input
	})
}

// cachedFlows returns an input's flows under every version, so that what is masked does not depend on which version runs.
func (r *Runner) cachedFlows(key any, inputFor func(version string) *structpb.Struct) flow.Graph {
	cached, _ := r.flows.Load(key)
	if all, ok := cached.(flow.Graph); ok {
		return all
	}
	var all, previous flow.Graph
	for _, version := range r.Versions() {
		if checker, ok := version.Function.(inputcheck.Checker); ok {
			if flows := checker.Check(wire.Read(inputFor(version.Name)).DecodeObject()).Flows; !reflect.DeepEqual(flows, previous) {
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
		if e := o.Reports[i].Edition; e != nil {
			e.Objection, e.ObjectionDetail = o.Secrets.Message(e.Objection), o.Secrets.Message(e.ObjectionDetail)
		}
	}
	if fatal, ok := errors.AsType[*FatalError](o.Err); ok {
		fatal.Message = o.Secrets.Message(fatal.Message)
	} else if o.Err != nil {
		o.Err = errors.New(o.Secrets.Message(o.Err.Error()))
	}
}
