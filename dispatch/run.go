package dispatch

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/base/inspect"
	"github.com/function-versioned/function-versioned/internal/decision/requirement"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// An answer is what one version said. The version may keep or share rsp, so it
// is copied before any change.
type answer struct {
	version      string
	rsp          *fnv1.RunFunctionResponse
	requirements *fnv1.Requirements // As Crossplane is to see them.
	patches      []inspect.PatchEvent
}

// runAlone runs a version that has Crossplane's requirements loop to itself.
func (c *call) runAlone(ctx context.Context, version string) answer {
	rsp := c.run(ctx, version, requirement.ForVersion(c.req))
	return answer{version: version, rsp: rsp, requirements: requirement.FromVersion(rsp.GetRequirements()), patches: c.probe.Patches}
}

// run gives a version its input and runs it once. Any failure is a Fatal answer.
func (c *call) run(ctx context.Context, version string, req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	c.probe.Patches = nil
	if err := c.inputs.Lacks(version); err != nil {
		return c.fatal(fmt.Errorf("cannot run the version recorded on the XR's resources: %w", err))
	}
	req = wire.ShallowCopy(req)
	req.Input = c.directives.InputFor(version)
	rsp, err := c.contain(ctx, version, req)
	if err != nil {
		return c.failed(version, err)
	}
	return rsp
}

func (c *call) contain(ctx context.Context, version string, req *fnv1.RunFunctionRequest) (rsp *fnv1.RunFunctionResponse, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	defer c.recoverInto(&err, version)
	if rsp, err = wire.Call(ctx, c.function(version), req); rsp == nil && err == nil {
		return nil, errors.New("it gave no answer")
	}
	return rsp, err
}

// recoverInto, when deferred, makes an error of a panic. It leaves out a value
// that the runtime did not write, as that may hold a secret.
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

func (c *call) failed(version string, err error) *fnv1.RunFunctionResponse {
	return c.fatal(fmt.Errorf("logic version %s failed: %w", version, err))
}

// function returns nil for a version that is not bundled.
func (d *Dispatcher) function(version string) Function {
	if i := slices.Index(d.names, version); i >= 0 {
		return d.versions[i].Function
	}
	return nil
}

func (c *call) decodedInput(version string) map[string]any {
	input, _ := wire.Read(c.directives.InputFor(version)).Decode().(map[string]any)
	return input
}
