package dispatch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/decision/trial"
	"github.com/function-versioned/function-versioned/internal/protocol/client"
	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// runPipeline returns what the steps of an edition answer to a request.
func (c *call) runPipeline(ctx context.Context, e edition.Edition, req *fnv1.RunFunctionRequest) answer {
	if e.Name == c.step.Target.Name && req == c.req {
		// Crossplane has just run those.
		return answer{Edition: e, rsp: response.To(req, c.ttl), isOwn: true}
	}
	if e.Err != nil {
		return answer{Edition: e, rsp: c.fatal(fmt.Errorf("%w. %s", e.Err, c.untilItsTurn()))}
	}
	if c.trial == nil {
		c.trial = trial.New(c.req)
	}
	ctx, cancel := halfTime(ctx)
	defer cancel()
	rsp, err := c.runSteps(ctx, e, req)
	c.required = c.trial.Requirements()
	if err == nil {
		return answer{Edition: e, rsp: rsp, isOwn: true}
	}
	c.awaitsRequirements = c.awaitsRequirements || errors.Is(err, trial.ErrPending)
	message := c.hideCredentials(fmt.Sprintf("cannot run %s from CompositionRevision %.253q: %v", e.Name, e.Revision, err))
	a := answer{Edition: e, rsp: c.fatal(fmt.Errorf("%s. %s", message, c.untilItsTurn()))}
	// No later attempt would get more rounds, so that is no failure to answer.
	if _, lacksRounds := errors.AsType[*trial.RoundsError](err); !lacksRounds {
		a.failure = errors.New(message)
	}
	return a
}

// runSteps runs an edition's steps as Crossplane would, for an XR that names their revision.
func (c *call) runSteps(ctx context.Context, e edition.Edition, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	revision := wire.Read(e.Input)
	if !revision.At("spec", "pipeline").IsSet() {
		return nil, errors.New("it has no pipeline")
	}
	observed, err := c.onRevision(req.GetObserved(), revision.At("metadata", "name").Text())
	if err != nil {
		return nil, err
	}
	p := exchange.Pipeline{
		Meta: c.req.GetMeta(), Observed: observed, Secret: c.secret, Fetch: c.fetchForStep, Desired: &fnv1.State{}, Context: &structpb.Struct{},
	}
	if c.options.StandIns != nil {
		p.Context = c.options.StandIns.Context
	}
	var steps []exchange.Step
	var declared []*fnv1.Requirements
	for _, v := range edition.StepsOf(revision) {
		step := exchange.ReadStep(v)
		steps, declared = append(steps, step), append(declared, step.Required)
	}
	// What the revision declares is known now, so it takes one round for all steps.
	if err := c.trial.Fetch(&fnv1.RunFunctionRequest{}, c.roundsLeft(), declared...); err != nil {
		return nil, err
	}
	rsp := &fnv1.RunFunctionResponse{Meta: &fnv1.ResponseMeta{Tag: c.req.GetMeta().GetTag()}}
	for _, step := range steps {
		call := c.callFor(ctx, e, step)
		if call == nil {
			continue
		}
		results, err := p.Run(step, call)
		if err != nil {
			return nil, fmt.Errorf("step %.253q (Function %.253s): %w", step.Name, cmp.Or(step.Function, step.Package), err)
		}
		if c.addStepResults(rsp, e, step, results); response.IsFatal(rsp) {
			break
		}
	}
	if rsp.Desired, rsp.Context, rsp.Conditions = p.Desired, p.Context, p.Conditions; p.TTL > 0 {
		rsp.Meta.Ttl = durationpb.New(p.TTL)
	}
	return rsp, nil
}

func (c *call) addStepResults(rsp *fnv1.RunFunctionResponse, e edition.Edition, step exchange.Step, results []*fnv1.Result) {
	for _, r := range results {
		r = wire.ShallowCopy(r)
		if r.Message = c.hideCredentials(r.GetMessage()); r.GetSeverity() == fnv1.Severity_SEVERITY_FATAL {
			r.Message = fmt.Sprintf("step %.253q of %s is Fatal: %s", step.Name, e.Name, r.GetMessage())
		}
		rsp.Results = append(rsp.Results, r)
	}
}

// onRevision returns an observed state whose XR names a revision.
func (c *call) onRevision(observed *fnv1.State, name string) (*fnv1.State, error) {
	field := []string{"spec", "crossplane", "compositionRevisionRef", "name"}
	if !c.xr.Object.At(field...).Exists() {
		field = []string{"spec", "compositionRevisionRef", "name"}
	}
	xr, err := wire.With(observed.GetComposite().GetResource(), name, field...)
	observed = wire.ShallowCopy(observed)
	observed.Composite = wire.ShallowCopy(observed.GetComposite())
	observed.Composite.Resource = xr
	return observed, err
}

func (c *call) roundsLeft() int { return exchange.MaxFetches - c.lookups.Rounds() }

// fetchForStep gets what a step requires. A step of ours may ask for its revision, which this one has already.
//
//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
func (c *call) fetchForStep(next *fnv1.RunFunctionRequest, wanted *fnv1.Requirements) error {
	wanted = wire.ShallowCopy(wanted)
	share := func(selectors *map[string]*fnv1.ResourceSelector, answers *map[string]*fnv1.Resources) {
		for _, q := range c.lookups.Queries {
			found := cmp.Or(c.req.GetRequiredResources()[q.Key], c.req.GetExtraResources()[q.Key])
			if found == nil || !proto.Equal((*selectors)[q.Key], q.Selector) {
				continue
			}
			shared := map[string]*fnv1.Resources{}
			maps.Copy(shared, *answers)
			shared[q.Key], *answers, *selectors = found, shared, maps.Clone(*selectors)
			delete(*selectors, q.Key)
		}
	}
	share(&wanted.Resources, &next.RequiredResources)
	share(&wanted.ExtraResources, &next.ExtraResources)
	return c.trial.Fetch(next, c.roundsLeft(), wanted)
}

// callFor returns how to call a step's Function. It returns nil for a step that a command skips.
func (c *call) callFor(ctx context.Context, e edition.Edition, step exchange.Step) exchange.Call {
	if c.options.StandIns != nil {
		return c.options.StandIns.For(ctx, e.Input, step.Name)
	}
	if own := c.ownStep(); step.Function == own.Function && step.Package == own.Package {
		return func(req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
			rsp, _ := c.respond(ctx, req, decision.Options{At: c.options.At})
			return rsp, ctx.Err()
		}
	}
	return func(req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		functions, isFetched := c.lookups.Find(lookup.FunctionRevisions())
		if !isFetched {
			return nil, trial.ErrPending
		}
		endpoint, err := lookup.Endpoint(functions, step)
		if err != nil {
			return nil, err
		}
		peers, err := client.PeersOf(ctx)
		if err != nil {
			return nil, err
		}
		return peers.Call(ctx, cmp.Or(step.Function, step.Package), endpoint, withOwnTag(req))
	}
}

// ownStep returns this step, as the XR's revision has it.
func (c *call) ownStep() exchange.Step {
	own, _ := edition.PipelineStep(c.targetRevision())
	return exchange.ReadStep(own)
}

// withOwnTag gives a request a tag that no other request has, as a function may cache its answers under that.
func withOwnTag(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionRequest {
	req = wire.ShallowCopy(req)
	req.Meta = wire.ShallowCopy(req.GetMeta())
	encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(req) // If it cannot be encoded, the call fails too.
	sum := sha256.Sum256(encoded)
	req.Meta.Tag = hex.EncodeToString(sum[:])
	return req
}
