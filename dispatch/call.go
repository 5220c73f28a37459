package dispatch

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"

	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/directive"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/relay"
	"github.com/function-versioned/function-versioned/internal/decision/requirement"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/decision/trial"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A call is the dispatcher's work on one request.
type call struct {
	*Dispatcher

	req     *fnv1.RunFunctionRequest
	options decision.Options
	xr      composite.XR

	directives directive.Directives
	plan       *rollout.Plan // It is nil if the step has no rollout.
	target     decision.Target
	step       *edition.Step

	notes          relay.Notes // Those of our earlier steps.
	id             string      // It tells this step's calls from those of the step before.
	key, healthKey record.Key
	found          record.Found
	// hasReleasedRecord is whether an earlier release has recorded the logic version, but no edition.
	hasReleasedRecord bool

	lookups            *lookup.Log // What the dispatcher itself requires from Crossplane.
	queriesForTarget   int
	required           *fnv1.Requirements // What the editions require, under the keys that Crossplane is to see.
	awaitsRequirements bool
	trial              *trial.Trial // It is nil until an edition has been run through it.
	answers            []answer

	report decision.Report
}

func (d *Dispatcher) newCall(req *fnv1.RunFunctionRequest, options decision.Options) *call {
	return &call{
		Dispatcher: d, req: req, options: options,
		xr:      composite.Read(req.GetObserved()),
		lookups: &lookup.Log{Known: lookup.Known{Request: req}},
	}
}

// dispatch finds the target and what the XR runs, decides between them, and answers. An error means that nothing could be run.
//
// Each part goes as far as it can without the objects that it lacks, so that Crossplane is asked for all of them together.
func (c *call) dispatch(ctx context.Context) (_ *fnv1.RunFunctionResponse, err error) {
	// The SDK's Serve would let a panic end the process.
	defer c.recoverInto(&err, "")

	if err := c.readInput(ctx); err != nil {
		return nil, err
	}
	if err := c.chooseTarget(); err != nil {
		return nil, err
	}
	if c.lookups.Pending {
		c.askAhead()
		return c.ask(ctx)
	}
	if c.notes.Any(func(n relay.Note) bool { return n.IsRunning }) {
		return c.runAsVersion(ctx), nil
	}
	o := c.decide(ctx, c.situation(ctx))
	if c.isPending() {
		return c.ask(ctx)
	}
	if err := c.keepStepsTogether(ctx, &o); err != nil {
		return nil, err
	}
	if c.isPending() {
		return c.ask(ctx)
	}
	return c.finish(ctx, o)
}

func (c *call) isPending() bool { return c.lookups.Pending || c.awaitsRequirements }

// readInput reads the dispatcher's fields, and works out which step this is.
func (c *call) readInput(ctx context.Context) error {
	if err := reserveForDirectives(ctx, c.req.GetInput()); err != nil {
		return err
	}
	var problems problem.List
	c.directives, problems = c.bundle.Read(c.req.GetInput(), c.options.Force)
	target := edition.Read("", c.req.GetInput())
	target.Revision = c.xr.Revision()
	c.step = &edition.Step{XR: c.xr, Lookups: c.lookups, RecordName: c.directives.RecordName, VersionIn: c.bundle.VersionIn, Target: target}
	if !c.directives.Forced {
		c.plan = c.directives.Rollout
	}
	c.id = c.directives.RecordName + string(target.Name) + "+" + strconv.Itoa(len(c.req.GetDesired().GetResources()))
	notes, pipelineContext, err := relay.Receive(c.req.GetContext(), c.id)
	if err != nil {
		return err
	}
	if c.notes = notes; pipelineContext != c.req.GetContext() {
		c.req = wire.ShallowCopy(c.req)
		c.req.Context = pipelineContext
	}
	if c.key, c.healthKey = notes.KeysFor(c.directives.RecordName); c.directives.IsPipeline {
		c.takePipelineKeys()
	}
	if c.report.Key, c.report.Plan = c.key, c.plan; c.plan != nil {
		c.report.Composition, c.report.HealthCondition = c.xr.Composition(), health.ConditionType(c.healthKey)
	}
	if len(problems) > 0 {
		return fmt.Errorf("invalid input: %w", append(problems, c.versionProblems(ctx)...))
	}
	if c.plan != nil {
		c.report.Wave, _ = c.plan.WaveOf(c.xr)
	}
	return nil
}

// versionProblems returns the mistakes in the rest of the input, so that one message can list them all.
func (c *call) versionProblems(ctx context.Context) problem.List {
	checker, ok := c.function(c.directives.LogicVersion).(inputcheck.Checker)
	if !ok || !mayCheck(ctx, c.step.Target.Input) {
		return nil
	}
	return checker.Check(wire.Read(c.step.Target.Input).DecodeObject()).Errors
}

func (c *call) chooseTarget() (err error) {
	var revision wire.Value
	if c.bundle.NeedsRevision(c.directives) {
		if revision, err = c.lookups.CurrentRevision(c.xr); err != nil || c.lookups.Pending {
			return err
		}
	}
	c.target, c.queriesForTarget = c.bundle.Choose(c.directives, revision), len(c.lookups.Queries)
	if c.directives.IsPipeline {
		if err := c.targetPipeline(revision); err != nil {
			return err
		}
	}
	c.step.Target.Name = c.step.Target.Name.WithVersion(c.target.Version)
	c.report.Target, c.report.Rule = c.step.Target.Name, c.target.Rule
	return c.bundle.CheckTarget(c.target)
}

// askAhead is for a call that needs the XR's revision to know the target. If the XR may be behind, it names what the
// decision will then need, so that Crossplane fetches it in the same round.
func (c *call) askAhead() {
	if c.directives.IsPipeline {
		c.askAheadForPipeline()
		return
	}
	records := record.Read(c.xr, c.key).All()
	if c.plan == nil || len(records) == 0 || records[0].Revision == c.xr.Revision() {
		return
	}
	c.step.Target.Name = c.step.Target.Name.WithVersion("unknown")
	c.step.Load(records[0].Source)
	rollout.Decide(c.situationOf(*records[0]))
}

// runAsVersion answers for a bundle that is a version of another. That one keeps the record, and makes the decision.
func (c *call) runAsVersion(ctx context.Context) *fnv1.RunFunctionResponse {
	c.report.Ran, c.report.Reason = c.step.Target.Name, string(c.target.Rule)
	rsp := wire.ShallowCopy(c.answerAlone(ctx, c.step.Target).rsp)
	rsp.Requirements = requirement.Merge(c.required, c.lookups.Requirements())
	return rsp
}

// ask returns a response that Crossplane will follow with another call. That call gets this response's context, so the
// context must be the one that came in.
func (c *call) ask(ctx context.Context) (*fnv1.RunFunctionResponse, error) {
	// A caller of the v1beta1 service may take the response as final, and delete every resource.
	if method, _ := grpc.Method(ctx); strings.HasPrefix(method, "/apiextensions.fn.proto.v1beta1.") {
		return nil, errors.New("the step must fetch objects, such as the XR's CompositionRevision, and that needs Crossplane 1.17 or later: " +
			"set logicVersion in the input, and use no rollout")
	}
	c.report.Reason = reasonAsked
	rsp := response.To(c.req, c.ttl)
	rsp.Requirements = requirement.Merge(c.required, c.lookups.Requirements())
	removeTTL(rsp)
	return rsp, nil
}

func (c *call) time() time.Time {
	if !c.options.At.IsZero() {
		return c.options.At
	}
	return c.now()
}
