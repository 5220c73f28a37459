package dispatch

import (
	"context"
	"errors"
	"maps"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/requirement"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
)

// rollOut gathers what the plan needs to decide, and runs what it decides.
func (c *call) rollOut(ctx context.Context, target, recorded string) (*fnv1.RunFunctionResponse, error) {
	plan := c.directives.Rollout
	s := rollout.Situation{XR: c.xr, Target: target, Recorded: recorded, Now: c.time()}
	d := plan.Decide(s)
	if d.NeedsRevision {
		if err := c.fetchRevision(ctx); err != nil {
			return nil, err
		}
		// A revision made for a local render has no such time, which leaves it zero.
		s.RevisionCreated, _ = time.Parse(time.RFC3339, c.revision.Object.At("metadata", "creationTimestamp").Text())
		d = plan.Decide(s)
	}
	if d.Version == d.Present {
		return c.finish(c.runAlone(ctx, d.Version), c.verdictOf(d))
	}

	present, candidate, pending := c.try(ctx, d.Present, d.Version)
	switch {
	case pending && !requirement.CanAsk(ctx):
		s.Trial = rollout.Trial{Objection: d.Version + " cannot be tried", Detail: "answering requirements in a trial needs Crossplane 1.17 or later"}
		present = c.runAlone(ctx, d.Present)
	case pending:
		return c.askDuringTrial(present)
	default:
		s.Trial = c.judge(present, candidate)
	}
	if d = plan.Decide(s); d.Version == d.Present {
		return c.finish(present, c.verdictOf(d))
	}
	return c.finish(candidate, c.verdictOf(d))
}

// try runs both versions, and reports whether either awaits requirements.
func (c *call) try(ctx context.Context, from, to string) (present, candidate answer, pending bool) {
	trial := requirement.NewTrial(c.req, c.revision)
	settle := func(version string, replay func(string, requirement.Runner) (*fnv1.RunFunctionResponse, error)) answer {
		ctx, cancel := halfTime(ctx)
		defer cancel()
		rsp, err := replay(version, func(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse { return c.run(ctx, version, req) })
		if errors.Is(err, requirement.ErrPending) {
			pending = true
		} else if err != nil {
			rsp = c.failed(version, err)
		}
		return answer{version: version, rsp: rsp, patches: c.probe.Patches}
	}
	present = settle(from, trial.Present)
	candidate = settle(to, trial.Candidate)
	present.requirements, candidate.requirements = trial.Requirements(), trial.Requirements()
	return present, candidate, pending
}

// halfTime leaves time to use the other version's answer if one version hangs.
func halfTime(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, time.Until(deadline)/2)
}

func (c *call) judge(present, candidate answer) rollout.Trial {
	isFatal := candidate.version + " is Fatal for this XR"
	if i := response.FirstFatal(candidate.rsp); i >= 0 {
		return rollout.Trial{Objection: isFatal, Detail: candidate.rsp.GetResults()[i].GetMessage()}
	}
	if _, err := c.recorded(candidate); err != nil {
		return rollout.Trial{Objection: isFatal, Detail: err.Error()}
	}
	return c.directives.Rollout.Judge(c.xr, rollout.Move{
		To:       candidate.version,
		Observed: c.req.GetObserved().GetResources(),
		Kept:     c.keptBy(present),
		Proposed: candidate.rsp.GetDesired().GetResources(),
	})
}

// keptBy returns the resources that the XR would keep by staying.
func (c *call) keptBy(present answer) rollout.Resources {
	if !response.IsFatal(present.rsp) {
		return present.rsp.GetDesired().GetResources()
	}
	observed := c.req.GetObserved().GetResources()
	recorded := maps.Clone(observed)
	maps.DeleteFunc(recorded, func(_ string, r *fnv1.Resource) bool { return c.record.On(r) == "" })
	if len(recorded) == 0 {
		// Nothing tells this step's resources from others', so all may be its own.
		return observed
	}
	return recorded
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
