package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/base/inspect"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision/directive"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/requirement"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// A call is the dispatcher's work on one request.
type call struct {
	*Dispatcher

	req   *fnv1.RunFunctionRequest
	xr    rollout.XR
	probe *inspect.Probe // The caller's, or one that only the metrics read.

	directives directive.Directives
	revision   requirement.Revision
	record     record.Key // Empty if this step writes none.
	records    []string   // The versions under that key on the XR's resources.
}

func (d *Dispatcher) newCall(ctx context.Context, req *fnv1.RunFunctionRequest) *call {
	probe := inspect.From(ctx)
	if probe == nil {
		probe = &inspect.Probe{}
	}
	probe.Decision, probe.Patches = inspect.Decision{}, nil
	return &call{Dispatcher: d, req: req, xr: rollout.ReadXR(req.GetObserved()), probe: probe}
}

func (c *call) respond(ctx context.Context) *fnv1.RunFunctionResponse {
	rsp, err := c.dispatch(ctx)
	switch {
	case errors.Is(err, requirement.ErrPending):
		return c.askForRevision()
	case err != nil:
		return c.refuse(err)
	}
	return rsp
}

func (c *call) dispatch(ctx context.Context) (_ *fnv1.RunFunctionResponse, err error) {
	// The SDK's Serve would let a panic end the process.
	defer c.recoverInto(&err, "")

	var problems problem.List
	if c.directives, problems = c.inputs.Read(c.req.GetInput(), c.probe.Force); len(problems) > 0 {
		return nil, fmt.Errorf("invalid input: %w", append(problems, c.versionProblems()...))
	}
	target, err := c.choose(ctx)
	if err != nil {
		return nil, err
	}
	c.probe.Decision.Target, c.probe.Decision.Rule = target.version, string(target.rule)
	if target.rule == rulePassthrough {
		return c.passThrough(ctx, target)
	}
	if err := c.claimRecord(); err != nil {
		return nil, err
	}
	recorded := record.Present(c.records, target.version, c.names)
	if c.directives.Rollout != nil && target.rule != ruleForced {
		return c.rollOut(ctx, target.version, recorded)
	}
	return c.finish(c.runAlone(ctx, target.version), verdict{
		present:  recorded,
		reason:   string(target.rule),
		settled:  true,
		message:  target.version + " is running, " + target.why,
		warnings: c.ignoredPin(target),
		moved:    recorded != "" && recorded != target.version && target.rule != ruleForced,
	})
}

func (c *call) passThrough(ctx context.Context, target choice) (*fnv1.RunFunctionResponse, error) {
	warnings := c.ignoredPin(target)
	if c.directives.RecordName != "" {
		warnings = append(warnings, "recordName has no effect, as an input of this type writes no record until it has a logicVersion")
	}
	return c.finish(c.runAlone(ctx, target.version), verdict{reason: string(target.rule), warnings: warnings})
}

// claimRecord leaves the record to an earlier step that has written it.
func (c *call) claimRecord() error {
	key := record.KeyFor(c.directives.RecordName)
	switch {
	case len(key.Read(c.req.GetDesired())) == 0:
		c.record, c.records = key, key.Read(c.req.GetObserved())
	case c.directives.Rollout != nil:
		return fmt.Errorf("a rollout needs a record of its own, but an earlier step has written %s: give this step a recordName that no other has", key)
	}
	return nil
}

func (c *call) ignoredPin(target choice) []string {
	if pin, ok := c.xr.Pin(); ok && pin != target.version && target.rule != ruleForced {
		return []string{fmt.Sprintf("annotation %s is %.100q, but a pin counts only during a rollout: the XR runs %s", annotation.Pin, pin, target.version)}
	}
	return nil
}

// versionProblems lets one message hold all of an input's mistakes.
func (c *call) versionProblems() problem.List {
	checker, ok := c.function(c.directives.LogicVersion).(inspect.Checker)
	if !ok {
		return nil
	}
	return checker.Check(c.decodedInput(c.directives.LogicVersion)).Errors
}

// needs lists the versions without which this XR would get a Fatal result.
func (c *call) needs() []string {
	used := append(c.directives.Named(), c.probe.Decision.Version, c.probe.Decision.Target)
	return slices.DeleteFunc(slices.Clone(c.names), func(name string) bool { return !slices.Contains(used, name) })
}

func (c *call) time() time.Time {
	if !c.probe.At.IsZero() {
		return c.probe.At
	}
	return c.now()
}
