package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/offline/envconfig"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A run is one pass over one XR's pipeline.
type run struct {
	*Runner
	xr       *fleet.XR
	options  Options
	observed *fnv1.State
	outcome  *Outcome
	objects  *fleet.Lookup

	firstContext *structpb.Struct
}

func (r *run) runSteps(ctx context.Context) error {
	r.observed = r.observe()
	r.addFlows(r.xr.Composition)
	if r.Environment != nil {
		var err error
		if r.outcome.Context, err = withEnvironment(r.outcome.Context, r.Environment); err != nil {
			return err
		}
	}
	r.firstContext = r.outcome.Context
	p := &exchange.Pipeline{
		Meta: requestMeta(), Observed: r.observed, Secret: r.credential, Fetch: r.fetchRequired, Desired: r.outcome.Desired, Context: r.firstContext,
	}
	toRun := r.xr.Composition.Steps
	// If that step cannot run its editions, it has no use for a part of one.
	if step := r.xr.Composition.PipelineStep(); step != nil && r.CannotRun(r.xr.Composition, step) {
		toRun = toRun[len(r.xr.Composition.HeldSteps()):]
	}
	for _, step := range toRun {
		if err := r.runStep(ctx, p, step); err != nil {
			return err
		}
	}
	// Our notes to our later steps are of no use to anyone now, and may hold a copy of the environment.
	for key := range wire.Read(r.outcome.Context).FieldsWithPrefix(annotation.Prefix) {
		r.outcome.Context = wire.Without(r.outcome.Context, annotation.Prefix+key)
	}
	return r.prepareApply()
}

// runStep runs one of the XR's own steps, and adds its answer to the outcome.
func (r *run) runStep(ctx context.Context, p *exchange.Pipeline, step *fleet.Step) error {
	composition, o := r.xr.Composition, r.outcome
	call := r.callFor(ctx, composition, step, &o.Reports)
	if call == nil {
		return nil
	}
	toRun := composition.ToRun(step)
	if r.Role(composition, step) == steps.Environment || r.CannotRun(composition, step) {
		toRun.Credentials = nil // Nothing here would read them.
	}
	results, err := p.Run(toRun, call)
	if err != nil {
		return fmt.Errorf("step %q: %w", step.Name, err)
	}
	o.Desired, o.Context, o.Conditions, o.TTL = p.Desired, p.Context, p.Conditions, p.TTL
	o.Evidence.AddAnswer(o.Desired, o.Context)
	return o.addResults(step, results)
}

// callFor returns how to call a step's function, or nil if the step is skipped. A step of ours adds itself to the reports.
func (r *run) callFor(ctx context.Context, composition *fleet.Composition, step *fleet.Step, reports *[]StepReport) exchange.Call {
	switch r.Role(composition, step) {
	case steps.Remote:
		return func(req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
			return r.Clients[r.RemoteName(step)].RunFunction(ctx, req)
		}
	case steps.Ours, steps.Incumbent:
		if err := r.CheckFunction(composition, step); err != nil {
			return failWith(err)
		}
		return func(req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
			return r.dispatch(ctx, StepReport{Composition: composition, Step: step}, req, reports), nil
		}
	case steps.Environment:
		return func(req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
			context, err := r.selectEnvironment(step, req)
			return &fnv1.RunFunctionResponse{Desired: req.GetDesired(), Context: context}, err
		}
	default:
		return nil
	}
}

// dispatch makes one call to a step of ours. Its report replaces that of the step's last call.
func (r *run) dispatch(ctx context.Context, report StepReport, req *fnv1.RunFunctionRequest, reports *[]StepReport) (rsp *fnv1.RunFunctionResponse) {
	composition, step := report.Composition, report.Step
	options := decision.Options{At: cmp.Or(r.options.At, r.At), Trace: r.options.Trace, CannotRun: r.CannotRun(composition, step)}
	if r.Role(composition, step) == steps.Ours {
		keepsEdition := r.options.Editions == KeepEdition && r.Choice(composition, step).Directives.Rollout.HoldsEdits()
		if step.IsPipeline() || r.HasVersion(step, r.options.Version) {
			options.Force = r.options.Version
		}
		options.Stay = r.options.Stay || keepsEdition
		options.AssumeHealthy, options.Outlook = r.options.AssumeHealthy, r.options.Outlook
		options.Take = r.options.Editions == TakeEdition
	}
	options.Force = cmp.Or(options.Force, r.VersionToForce(composition, step))
	byRevision := map[string]*[]StepReport{}
	if step.IsPipeline() {
		options.StandIns = r.standIns(byRevision)
	}
	rsp, report.Report = r.DispatcherOf(step).Preview(ctx, req, options)
	r.addFlowsOfEdition(report.Report)
	if step.IsPipeline() && report.InputIsOld() {
		// What the steps before it did has been discarded.
		*reports = *cmp.Or(byRevision[report.Record.Revision], new([]StepReport))
	}
	*reports = append(slices.DeleteFunc(*reports, func(earlier StepReport) bool { return earlier.Step == step }), report)
	return rsp
}

// addResults returns a *FatalError at the first Fatal result.
func (o *Outcome) addResults(step *fleet.Step, results []*fnv1.Result) error {
	for _, result := range results {
		severity := Warning
		switch result.GetSeverity() {
		case fnv1.Severity_SEVERITY_FATAL:
			return &FatalError{Step: step.Name, Message: result.GetMessage()}
		case fnv1.Severity_SEVERITY_NORMAL:
			severity = "Normal"
		default:
		}
		o.Results = append(o.Results, Result{Step: step.Name, Severity: severity, Reason: result.GetReason(), Message: result.GetMessage()})
	}
	return nil
}

// selectEnvironment stands in for function-environment-configs. It returns the context for the next step.
func (r *run) selectEnvironment(step *fleet.Step, req *fnv1.RunFunctionRequest) (*structpb.Struct, error) {
	earlier := wire.Read(req.GetContext()).At(envconfig.ContextKey).DecodeObject()
	if r.Environment != nil {
		return withEnvironment(req.GetContext(), envconfig.WithDefaults(step.InputMap(), earlier))
	}
	result, err := envconfig.Resolve(envconfig.Request{
		Input: step.InputMap(), XR: wire.Read(req.GetObserved().GetComposite().GetResource()).DecodeObject(), Earlier: earlier,
		IsNative: step.FunctionRef.Name == "", Store: r.objects,
	})
	for _, note := range result.Notes {
		if note = fmt.Sprintf("step %q: %s", step.Name, note); !slices.Contains(r.outcome.Notes, note) {
			r.outcome.notef("%s", note)
		}
	}
	if err != nil || result.Environment == nil {
		return req.GetContext(), err
	}
	return withEnvironment(req.GetContext(), result.Environment)
}

func withEnvironment(context *structpb.Struct, environment map[string]any) (*structpb.Struct, error) {
	return wire.With(context, environment, envconfig.ContextKey)
}
