package dispatch

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/memory"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/relay"
	"github.com/function-versioned/function-versioned/internal/decision/requirement"
	"github.com/function-versioned/function-versioned/internal/decision/trial"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// An answer is what one edition said.
type answer struct {
	edition.Edition

	// The version may keep or share rsp, so copy it before changing it.
	rsp *fnv1.RunFunctionResponse
	// failure is set if the version gave no response. The dispatcher has then written a Fatal one.
	failure error
	// isOwn is false if the dispatcher has written the response, for whatever reason.
	isOwn bool
	trace patchtrace.Trace
}

func (a answer) isFatal() bool { return response.IsFatal(a.rsp) }

func (a answer) resources() composite.Resources { return a.rsp.GetDesired().GetResources() }

// answerAlone runs the only edition that this call runs. Unless the dispatcher watches something that may change meanwhile,
// Crossplane answers the edition's requirements directly.
func (c *call) answerAlone(ctx context.Context, e edition.Edition) answer {
	mayRunAgain := c.notes.Any(func(n relay.Note) bool { return n.Moves }) // To see what that move does to this step.
	if c.trial != nil || mayRunAgain || len(c.lookups.Queries) > c.queriesForTarget || c.directives.IsPipeline || c.options.CannotRun {
		return c.answerOf(ctx, e)
	}
	a := c.run(ctx, e, requirement.ForVersion(c.req))
	c.required = requirement.FromVersion(a.rsp.GetRequirements())
	return a
}

// answerOf runs an edition once for each call, however often it is asked. The answer is of no use while the call is pending.
func (c *call) answerOf(ctx context.Context, e edition.Edition) answer {
	i := slices.IndexFunc(c.answers, func(a answer) bool { return a.Name == e.Name })
	if i < 0 {
		i, c.answers = len(c.answers), append(c.answers, c.settle(ctx, e, c.req))
	}
	a := c.answers[i]
	a.Edition = e
	return a
}

// settle runs an edition for a request, until its requirements are answered or Crossplane must be asked for them.
func (c *call) settle(ctx context.Context, e edition.Edition, req *fnv1.RunFunctionRequest) (last answer) {
	switch {
	case c.options.CannotRun && e.Err == nil:
		return c.answerAsLive(e)
	case c.directives.IsPipeline:
		return c.runPipeline(ctx, e, req)
	}
	if c.trial == nil {
		c.trial = trial.New(c.req)
	}
	ctx, cancel := halfTime(ctx)
	defer cancel()
	_, err := c.trial.Run(req, exchange.MaxFetches-c.lookups.Rounds(), func(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
		last = c.run(ctx, e, req)
		return last.rsp
	})
	if c.required = c.trial.Requirements(); errors.Is(err, trial.ErrPending) {
		c.awaitsRequirements = true
	} else if err != nil {
		return c.failed(e, err)
	}
	return last
}

// halfTime gives an edition half of the time that is left. If it hangs, there is still time to use another's answer.
func halfTime(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, time.Until(deadline)/2)
}

// run gives a version its input and runs it once. Any failure becomes a Fatal response.
func (c *call) run(ctx context.Context, e edition.Edition, req *fnv1.RunFunctionRequest) answer {
	version, err := e.Name.Version(), e.Err
	if err == nil {
		if err = c.bundle.CheckVersion(version); err != nil {
			err = fmt.Errorf("cannot run the version in the XR's record: %w", err)
		}
	}
	if err != nil {
		return answer{Edition: e, rsp: c.fatal(fmt.Errorf("%w. %s", err, c.untilItsTurn()))}
	}
	req = wire.ShallowCopy(req)
	if req.Input = e.Input; !c.isBuiltIn(version) {
		if req.Context, err = c.notes.Send(req.GetContext(), relay.Note{IsRunning: true}); err != nil {
			return c.failed(e, err)
		}
	}
	trace := patchtrace.Trace{SkipsPatches: !c.options.Trace}
	rsp, err := c.callVersion(ctx, version, req, &trace)
	if err != nil {
		return c.failed(e, err)
	}
	return answer{Edition: e, rsp: rsp, isOwn: true, trace: trace}
}

func (c *call) untilItsTurn() string {
	return fmt.Sprintf("Nothing is applied to the XR until its turn in the rollout. To move it now, annotate it with %s=%s",
		annotation.Pin, c.report.Target)
}

// callVersion calls a version's function, and turns a panic or a nil response into an error.
func (c *call) callVersion(
	ctx context.Context, version string, req *fnv1.RunFunctionRequest, trace *patchtrace.Trace,
) (rsp *fnv1.RunFunctionResponse, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	defer c.recoverInto(&err, version)
	fn := c.function(version)
	if tracer, ok := fn.(patchtrace.Tracer); ok && (c.options.Trace || c.plan != nil) {
		return tracer.RunTraced(ctx, req, trace)
	}
	if _, readsPacked := fn.(wire.Function); !readsPacked {
		if err := memory.MeterOf(ctx).Use(wire.Expansion * proto.Size(req)); err != nil {
			return nil, err
		}
	}
	if rsp, err = wire.Call(ctx, fn, req); rsp == nil && err == nil {
		return nil, errors.New("it gave no answer")
	}
	return rsp, err
}

// recoverInto turns a panic into an error. It must be deferred. The error leaves out a panic's value unless the Go
// runtime wrote it, because the value may hold a secret.
func (c *call) recoverInto(err *error, version string) {
	switch cause := recover().(type) {
	case nil:
		return
	case runtime.Error:
		*err = fmt.Errorf("the call panicked: %w", cause)
	default:
		*err = fmt.Errorf("the call panicked with a value of type %T: the function's log has the stack", cause)
	}
	c.log.Info("A call panicked", "version", version, "error", (*err).Error(), "stack", string(debug.Stack()))
}

func (c *call) failed(e edition.Edition, err error) answer {
	return answer{Edition: e, rsp: c.fatal(fmt.Errorf("logic version %s failed: %w", e.Name.Version(), err)), failure: err}
}

// statesReadiness reports whether a resource that an answer does not call ready is not. Many functions leave that to a later step.
func (c *call) statesReadiness(a answer) bool {
	switch {
	case c.options.CannotRun:
		return false
	case c.directives.IsPipeline:
		return c.isLastOfPipeline() && (c.options.StandIns == nil || !c.options.StandIns.SkipsSteps)
	}
	return c.isBuiltIn(a.Name.Version())
}

func (d *Dispatcher) isBuiltIn(version string) bool {
	_, ok := d.function(version).(inputcheck.Checker)
	return ok
}

// function returns nil for a version that is not bundled.
func (d *Dispatcher) function(version string) Function {
	if i := slices.Index(d.bundle.Versions(), version); i >= 0 {
		return d.versions[i].Function
	}
	return nil
}
