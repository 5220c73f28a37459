package dispatch

import (
	"context"
	"errors"
	"maps"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/decision/trial"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
)

// try runs both versions, and reports whether either still waits for its requirements.
func (c *call) try(ctx context.Context, from, to string) (present, candidate answer, pending bool) {
	t := trial.New(c.req, len(c.lookups.Queries))
	settle := func(version string, replay func(string, trial.Runner) (*fnv1.RunFunctionResponse, error)) (last answer) {
		ctx, cancel := halfTime(ctx)
		defer cancel()
		_, err := replay(version, func(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
			last = c.run(ctx, version, req)
			return last.rsp
		})
		if errors.Is(err, trial.ErrPending) {
			pending = true
		} else if err != nil {
			return c.failed(version, err)
		}
		return last
	}
	present = settle(from, t.Present)
	candidate = settle(to, t.Candidate)
	present.requirements, candidate.requirements = t.Requirements(), t.Requirements()
	return present, candidate, pending
}

// halfTime gives a version half of the time that is left. If it hangs, there is still time to use the other's answer.
func halfTime(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, time.Until(deadline)/2)
}

// judge says whether the two answers allow the move.
func (c *call) judge(present, candidate answer) rollout.Trial {
	isFatal := candidate.version + " is Fatal for this XR"
	if i := response.FirstFatal(candidate.rsp); i >= 0 {
		return rollout.Trial{Fatal: true, Objection: isFatal, Detail: candidate.rsp.GetResults()[i].GetMessage()}
	}
	rsp, err := c.withRecord(candidate)
	if err == nil {
		err = checkSize(rsp)
	}
	if err != nil {
		return rollout.Trial{Fatal: true, Objection: isFatal, Detail: err.Error()}
	}
	return c.directives.Rollout.Judge(c.xr, rollout.Move{
		To:       candidate.version,
		Kept:     c.keptBy(present),
		Proposed: candidate.rsp.GetDesired().GetResources(),
	})
}

// keptBy returns the resources that the XR would keep if it stayed on the present version.
func (c *call) keptBy(present answer) composite.Resources {
	if !response.IsFatal(present.rsp) {
		return present.rsp.GetDesired().GetResources()
	}
	recorded := maps.Clone(c.xr.Resources)
	maps.DeleteFunc(recorded, func(_ string, r *fnv1.Resource) bool { return !c.record.IsOn(r) })
	if len(recorded) == 0 {
		// With no records, this step's resources cannot be told from other steps', so all of them may be its own.
		return c.xr.Resources
	}
	return recorded
}
