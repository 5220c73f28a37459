package pipeline

import (
	"cmp"
	"context"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/offline/envconfig"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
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
}

// A call is one call to a step's function.
type call func(context.Context, *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)

func (r *run) runSteps(ctx context.Context) error {
	r.observed = r.observe()
	r.addFlows()
	if r.Environment != nil {
		if err := r.setEnvironment(r.Environment); err != nil {
			return err
		}
	}
	for _, step := range r.xr.Composition.Steps {
		rsp, err := r.runStep(ctx, step)
		if err != nil {
			return fmt.Errorf("step %q: %w", step.Name, err)
		}
		if rsp == nil {
			continue
		}
		if err := r.accept(step, rsp); err != nil {
			return err
		}
	}
	// Our notes to our later steps are of no use to anyone now, and may hold a copy of the environment.
	for key := range wire.Read(r.outcome.Context).FieldsWithPrefix(annotation.Prefix) {
		r.outcome.Context = wire.Without(r.outcome.Context, annotation.Prefix+key)
	}
	return r.prepareApply()
}

// runStep returns the step's final answer, or nil if it calls no function.
func (r *run) runStep(ctx context.Context, step *fleet.Step) (*fnv1.RunFunctionResponse, error) {
	switch role := r.Role(r.xr.Composition, step); role {
	case steps.Remote:
		return r.callUntilSettled(ctx, step, r.Clients[r.RemoteName(step)].RunFunction)
	case steps.Ours, steps.Incumbent:
		return r.dispatch(ctx, step, role)
	case steps.Environment:
		return nil, r.selectEnvironment(step)
	default:
		return nil, nil
	}
}

func (r *run) dispatch(ctx context.Context, step *fleet.Step, role steps.Role) (*fnv1.RunFunctionResponse, error) {
	if err := r.CheckFunction(r.xr.Composition, step); err != nil {
		return nil, err
	}
	report := StepReport{Step: step}
	defer func() { r.outcome.Reports = append(r.outcome.Reports, report) }()
	keepsEdition := r.options.Editions == KeepEdition && r.Choice(r.xr.Composition, step).Directives.Rollout.HoldsEdits()
	return r.callUntilSettled(ctx, step, func(ctx context.Context, req *fnv1.RunFunctionRequest) (rsp *fnv1.RunFunctionResponse, _ error) {
		options := decision.Options{At: cmp.Or(r.options.At, r.At), Trace: r.options.Trace}
		if role == steps.Ours {
			if r.HasVersion(step, r.options.Version) {
				options.Force = r.options.Version
			}
			options.Stay = r.options.Stay || keepsEdition
			options.AssumeHealthy, options.Outlook = r.options.AssumeHealthy, r.options.Outlook
			options.Take = r.options.Editions == TakeEdition
		}
		options.Force = cmp.Or(options.Force, r.VersionToForce(r.xr.Composition, step))
		rsp, report.Report = r.DispatcherOf(step).Preview(ctx, req, options)
		r.addFlowsOfEdition(report.Report)
		return rsp, nil
	})
}

// accept hands a step's answer on to the next step.
func (r *run) accept(step *fleet.Step, rsp *fnv1.RunFunctionResponse) error {
	o := r.outcome
	o.Desired, o.Context = rsp.GetDesired(), rsp.GetContext()
	o.Conditions = append(o.Conditions, rsp.GetConditions()...)
	if ttl := rsp.GetMeta().GetTtl().AsDuration(); ttl > 0 && (o.TTL == 0 || ttl < o.TTL) {
		o.TTL = ttl
	}
	o.Evidence.AddAnswer(o.Desired, o.Context)
	for _, result := range rsp.GetResults() {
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

func (r *run) selectEnvironment(step *fleet.Step) error {
	earlier := wire.Read(r.outcome.Context).At(envconfig.ContextKey).DecodeObject()
	if r.Environment != nil {
		return r.setEnvironment(envconfig.WithDefaults(step.InputMap(), earlier))
	}
	result, err := envconfig.Resolve(envconfig.Request{
		Input: step.InputMap(), XR: wire.Read(r.xr.Stored).DecodeObject(), Earlier: earlier,
		IsNative: step.FunctionRef.Name == "", Store: r.objects,
	})
	for _, note := range result.Notes {
		r.outcome.notef("step %q: %s", step.Name, note)
	}
	if err != nil || result.Environment == nil {
		return err
	}
	return r.setEnvironment(result.Environment)
}

func (r *run) setEnvironment(environment map[string]any) (err error) {
	r.outcome.Context, err = wire.With(r.outcome.Context, environment, envconfig.ContextKey)
	return err
}
