package dispatch

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/memory"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/requirement"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A logic is a version together with the input that it is to run.
type logic struct {
	version string
	input   *structpb.Struct
	inputAt fieldpath.Path // Where the input lies in the step's input, if it is an entry of rollout.inputs.

	// These are set only in a rollout of edits.
	edition *record.Edition // The record to write.
	err     error           // Why the input cannot be had.
}

func (c *call) logicOf(version string) logic {
	input, at := c.directives.InputFor(version)
	return logic{version: version, input: input, inputAt: at}
}

// name returns the name of the edition, or of the version if there is no edition.
func (l logic) name() string {
	if l.edition != nil {
		return string(l.edition.Name)
	}
	return l.version
}

// An answer is what one logic said.
type answer struct {
	logic

	// The version may keep or share rsp, so copy it before changing it.
	rsp *fnv1.RunFunctionResponse
	// requirements replace those in rsp. They have the keys that Crossplane is to see.
	requirements *fnv1.Requirements
	// failure is set if the version gave no response. The dispatcher has then written a Fatal one.
	failure error
	patches []patchtrace.Event
}

// runAlone runs a version outside a trial, so that Crossplane answers its requirements directly.
func (c *call) runAlone(ctx context.Context, l logic) answer {
	a := c.run(ctx, l, requirement.ForVersion(c.req))
	a.requirements = requirement.FromVersion(a.rsp.GetRequirements())
	return a
}

// run gives a version its input and runs it once. Any failure becomes a Fatal response.
func (c *call) run(ctx context.Context, l logic, req *fnv1.RunFunctionRequest) answer {
	if l.err != nil {
		return answer{logic: l, rsp: c.fatal(l.err)}
	}
	if err := c.bundle.CheckVersion(l.version); err != nil {
		return answer{logic: l, rsp: c.fatal(fmt.Errorf("cannot run the version recorded on the XR's resources: %w", err))}
	}
	req = wire.ShallowCopy(req)
	req.Input = l.input
	var trace patchtrace.Trace
	rsp, err := c.callVersion(ctx, l.version, req, &trace)
	if err != nil {
		return c.failed(l, err)
	}
	return answer{logic: l, rsp: rsp, patches: trace.Patches}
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
	if tracer, ok := fn.(patchtrace.Tracer); ok && c.options.Trace {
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

func (c *call) failed(l logic, err error) answer {
	return answer{logic: l, rsp: c.fatal(fmt.Errorf("logic version %s failed: %w", l.version, err)), failure: err}
}

// function returns nil for a version that is not bundled.
func (d *Dispatcher) function(version string) Function {
	if i := slices.Index(d.bundle.Versions(), version); i >= 0 {
		return d.versions[i].Function
	}
	return nil
}
