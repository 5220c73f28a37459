package pipeline

import (
	"context"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// standIns lets a step of kind Pipeline run the steps of any revision, in the way that those of the XR's own are run. It
// collects the reports of our steps among them, by revision.
func (r *run) standIns(reports map[string]*[]StepReport) *decision.StandIns {
	callFor := func(ctx context.Context, revision *structpb.Struct, name string) exchange.Call {
		composition, err := r.compositionOf(revision)
		if err != nil {
			return failWith(err)
		}
		step := composition.Steps[slices.IndexFunc(composition.Steps, func(step *fleet.Step) bool { return step.Name == name })]
		// The command has dealt with the functions that it cannot run in the XR's own revision, but knows of no others.
		isKnown := slices.ContainsFunc(r.Steps(r.xr.Composition, steps.Skipped), func(own *fleet.Step) bool { return own.FunctionRef == step.FunctionRef })
		if err := r.CheckStep(composition, step); err != nil && !isKnown {
			return failWith(err)
		}
		key := wire.Read(revision).At("metadata", "name").Text()
		if reports[key] == nil {
			reports[key] = new([]StepReport)
			r.addFlows(composition)
		}
		call := r.callFor(ctx, composition, step, reports[key])
		if call == nil {
			return nil
		}
		return func(req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
			rsp, err := call(req)
			r.outcome.Evidence.AddAnswer(rsp.GetDesired(), rsp.GetContext())
			return rsp, err
		}
	}
	return &decision.StandIns{For: callFor, Context: r.firstContext, SkipsSteps: len(r.Steps(r.xr.Composition, steps.Skipped)) > 0}
}

func failWith(err error) exchange.Call {
	return func(*fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) { return nil, err }
}

// compositionOf returns the document of a revision that the dispatcher has fetched. One that is only implied has none, so it gets one.
func (r *run) compositionOf(revision *structpb.Struct) (*fleet.Composition, error) {
	name := wire.Read(revision).At("metadata", "name")
	if name.Is(wire.Read(r.xr.Composition.Revision).At("metadata", "name").Text()) {
		return r.xr.Composition, nil
	}
	key := wire.Sum256(revision)
	cached, _ := r.revisions.Load(key)
	if composition, ok := cached.(*fleet.Composition); ok {
		return composition, nil
	}
	if i := slices.IndexFunc(r.Fleet.Revisions, func(c *fleet.Composition) bool { return name.Is(c.Name) && wire.Sum256(c.Revision) == key }); i >= 0 {
		r.revisions.Store(key, r.Fleet.Revisions[i])
		return r.Fleet.Revisions[i], nil
	}
	document, err := manifest.FromObject("<"+name.Text()+">", wire.Read(revision).DecodeObject())
	if err != nil {
		return nil, err
	}
	composition, err := r.Fleet.Read(document)
	if err == nil {
		r.revisions.Store(key, composition)
	}
	return composition, err
}
