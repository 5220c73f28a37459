package dispatch

import (
	"context"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/rollout"
)

// rollOut answers for a step that has a rollout. The plan makes the decision. This function only fetches what the plan
// asks for, and runs what it chooses.
func (c *call) rollOut(ctx context.Context, target string) (*fnv1.RunFunctionResponse, error) {
	c.report.InRollout = true
	plan := c.directives.Rollout
	s := rollout.Situation{
		XR: c.xr, Target: target, Remembered: c.recorded.Remembered,
		Now: c.time(), Known: c.known, Lookups: c.lookups, Stay: c.options.Stay,
	}
	s.Recorded, s.AlsoRecorded = c.recorded.Present(target, c.bundle.Versions())
	d, err := plan.Decide(s)
	if err != nil {
		return nil, err
	}
	if c.lookups = d.Lookups; c.lookups.Pending {
		return c.askBeforeRunning(), nil
	}
	if d.TryFrom == "" {
		return c.finish(c.runAlone(ctx, d.Version), c.verdictOf(d))
	}

	present, candidate, pending := c.try(ctx, d.TryFrom, d.Version)
	switch {
	case pending && !c.known.CanAsk:
		s.Trial = rollout.Trial{
			Objection: d.Version + " cannot be tried", Detail: "answering requirements in a trial needs Crossplane 1.17 or later",
		}
		present = c.runAlone(ctx, d.TryFrom)
	case pending:
		return c.askDuringTrial(present), nil
	default:
		s.Trial = c.judge(present, candidate)
	}
	if d, err = plan.Decide(s); err != nil {
		return nil, err
	}
	if d.Version == present.version {
		return c.finish(present, c.verdictOf(d))
	}
	return c.finish(candidate, c.verdictOf(d))
}

func (c *call) verdictOf(d rollout.Decision) verdict {
	return verdict{
		present:    d.Present,
		reason:     string(d.Reason),
		settled:    d.Reason.Settled(),
		message:    d.Message,
		warnings:   d.Warnings,
		moved:      d.Version != d.Present && !c.xr.IsNew(),
		nextWindow: d.NextWindow,
		revisit:    d.Revisit,
	}
}
