package dispatch

import (
	"context"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/rollout"
)

// rollOut answers for a step that has a rollout. The plan makes the decision. This function only fetches what the plan
// asks for, and runs what it chooses.
func (c *call) rollOut(ctx context.Context, target string) (*fnv1.RunFunctionResponse, error) {
	plan := c.directives.Rollout
	s := rollout.Situation{Circumstances: c.circumstances(), Target: target, Remembered: c.recorded.Remembered}
	s.Recorded, s.AlsoRecorded = c.recorded.Present(target, c.bundle.Versions())
	d, err := plan.Decide(s)
	if err != nil {
		return nil, err
	}
	if c.lookups = d.Lookups; c.lookups.Pending {
		return c.askBeforeRunning(), nil
	}
	if d.TryFrom == "" {
		return c.finish(c.runAlone(ctx, c.logicOf(d.Version)), c.verdictOf(d))
	}

	t := c.try(ctx, c.logicOf(d.TryFrom), c.logicOf(d.Version), len(c.lookups.Queries))
	if t.pending {
		return c.askDuringTrial(t.present), nil
	}
	s.Trial = c.judge(t, c.keptBy(t.present))
	if d, err = plan.Decide(s); err != nil {
		return nil, err
	}
	if d.Version == t.present.version {
		return c.finish(t.present, c.verdictOf(d))
	}
	return c.finish(t.candidate, c.verdictOf(d))
}

func (c *call) circumstances() rollout.Circumstances {
	return rollout.Circumstances{XR: c.xr, Now: c.time(), Known: c.known, Lookups: c.lookups, Stay: c.options.Stay}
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
