package dispatch

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"

	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/directive"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A call is the dispatcher's work on one request.
type call struct {
	*Dispatcher

	req     *fnv1.RunFunctionRequest
	options decision.Options
	xr      composite.XR
	known   lookup.Known

	directives directive.Directives
	lookups    lookup.Log // What the dispatcher itself requires from Crossplane.
	record     record.Step
	ownsRecord bool // It is false if this step writes no record.
	recorded   record.Found

	report decision.Report
}

func (d *Dispatcher) newCall(ctx context.Context, req *fnv1.RunFunctionRequest, options decision.Options) *call {
	return &call{
		Dispatcher: d, req: req, options: options,
		xr:    composite.Read(req.GetObserved()),
		known: lookup.Known{Request: req, CanAsk: canAsk(ctx)},
	}
}

// canAsk reports whether the caller is sure to call again with what a response requires. A caller of the v1beta1
// service, as Crossplane was before 1.17, may take that response as final.
func canAsk(ctx context.Context) bool {
	method, _ := grpc.Method(ctx)
	return !strings.HasPrefix(method, "/apiextensions.fn.proto.v1beta1.")
}

// dispatch reads the input, chooses the target, and runs the version that is due. An error means that none could be run.
func (c *call) dispatch(ctx context.Context) (_ *fnv1.RunFunctionResponse, err error) {
	// The SDK's Serve would let a panic end the process.
	defer c.recoverInto(&err, "")

	if err := reserveForDirectives(ctx, c.req.GetInput()); err != nil {
		return nil, err
	}
	var problems problem.List
	c.directives, problems = c.bundle.Read(c.req.GetInput(), c.options.Force)
	c.report.InRollout = c.directives.Rollout != nil && !c.directives.Forced
	if len(problems) > 0 {
		problems = slices.Concat(problems, c.directives.CheckInputs(c.directives.LogicVersion), c.versionProblems(ctx))
		return nil, fmt.Errorf("invalid input: %w", problems)
	}
	if c.report.InRollout {
		c.report.Composition = c.xr.Composition()
		c.report.Wave, _ = c.directives.Rollout.WaveOf(c.xr)
	}
	target, err := c.chooseTarget()
	switch {
	case err != nil:
		return nil, err
	case c.lookups.Pending:
		return c.askBeforeRunning(), nil
	}
	c.report.Target, c.report.Rule = target.Version, target.Rule
	if target.Rule == decision.Passthrough {
		return c.passThrough(ctx, target)
	}
	if err := c.claimRecord(); err != nil {
		return nil, err
	}
	switch {
	case !c.report.InRollout:
		return c.runTarget(ctx, target)
	case c.directives.Rollout.Edits():
		return c.rollOutEdits(ctx, target.Version)
	}
	return c.rollOut(ctx, target.Version)
}

func (c *call) chooseTarget() (target decision.Target, err error) {
	var revision wire.Value
	if c.bundle.NeedsRevision(c.directives) {
		if revision, err = c.lookups.CurrentRevision(c.known, c.xr); err != nil || c.lookups.MustWait() {
			return target, err
		}
	}
	target = c.bundle.Choose(c.directives, revision)
	if err := c.bundle.CheckTarget(target); err != nil {
		return target, err
	}
	if err := c.directives.CheckInputs(target.Version).Err(); err != nil {
		return target, fmt.Errorf("invalid input: %w", err)
	}
	return target, nil
}

// passThrough answers as the older function would, with no record and no condition.
func (c *call) passThrough(ctx context.Context, target decision.Target) (*fnv1.RunFunctionResponse, error) {
	warnings := c.warnOfIgnoredPin(target)
	if c.directives.RecordName != "" {
		warnings = append(warnings, "recordName has no effect, as an input of this type writes no record until it has a logicVersion")
	}
	return c.finish(c.runAlone(ctx, c.logicOf(target.Version)), verdict{reason: string(target.Rule), warnings: warnings})
}

// runTarget answers for a step that has no rollout, so that every XR runs the target at once.
func (c *call) runTarget(ctx context.Context, target decision.Target) (*fnv1.RunFunctionResponse, error) {
	present, _ := c.recorded.Present(target.Version, c.bundle.Versions())
	version := target.Version
	if c.options.Stay && present != "" {
		version = present
	}
	return c.finish(c.runAlone(ctx, c.logicOf(version)), verdict{
		present:  present,
		reason:   string(target.Rule),
		settled:  true,
		message:  version + " is running, " + target.Why,
		warnings: c.warnOfIgnoredPin(target),
		moved:    present != "" && present != version && target.Rule != decision.Forced,
	})
}

// claimRecord decides whether this step writes the record. If an earlier step has written it, this one leaves it alone.
func (c *call) claimRecord() error {
	c.record = record.ForStep(c.directives.RecordName, c.xr, c.req.GetDesired())
	switch {
	case !c.record.WrittenEarlier():
		c.ownsRecord, c.recorded = true, c.record.Read()
	case c.directives.Rollout != nil:
		return fmt.Errorf("a rollout needs a record of its own, but an earlier step has written %s: "+
			"give this step a recordName that no other has", c.record.Key())
	}
	return nil
}

func (c *call) warnOfIgnoredPin(target decision.Target) []string {
	pin, ok := c.xr.Pin()
	if !ok || pin == target.Version || target.Rule == decision.Forced {
		return nil
	}
	return []string{
		fmt.Sprintf("annotation %s is %.100q, but a pin counts only during a rollout: the XR runs %s", annotation.Pin, pin, target.Version),
	}
}

// versionProblems returns the mistakes in the rest of the input, so that one message can list them all.
func (c *call) versionProblems(ctx context.Context) problem.List {
	checker, ok := c.function(c.directives.LogicVersion).(inputcheck.Checker)
	if !ok {
		return nil
	}
	input, _ := c.directives.InputFor(c.directives.LogicVersion)
	if !mayCheck(ctx, input) {
		return nil
	}
	return checker.Check(wire.Read(input).DecodeObject()).Errors
}

// neededVersions lists the versions without which this XR would get a Fatal result, oldest first.
func (c *call) neededVersions() []string {
	used := append(c.directives.RolloutVersions(), c.report.Version, c.report.Target)
	return slices.DeleteFunc(slices.Clone(c.bundle.Versions()), func(name string) bool { return !slices.Contains(used, name) })
}

func (c *call) time() time.Time {
	if !c.options.At.IsZero() {
		return c.options.At
	}
	return c.now()
}
