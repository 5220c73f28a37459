package dispatch

import (
	"context"
	"errors"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/decision/trial"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
)

// An attempt holds the two answers of a trial.
type attempt struct {
	present, candidate answer
	// pending is whether either of them still waits for its requirements.
	pending bool
	// cannotAsk is whether they would wait for ever. The present answer is then that of a run outside the trial.
	cannotAsk bool
}

// try runs both. fetchesUsed is how often Crossplane fetches for the dispatcher itself, which leaves fewer for the trial.
func (c *call) try(ctx context.Context, from, to logic, fetchesUsed int) attempt {
	var a attempt
	t := trial.New(c.req, fetchesUsed)
	settle := func(l logic, replay func(string, trial.Runner) (*fnv1.RunFunctionResponse, error)) (last answer) {
		ctx, cancel := halfTime(ctx)
		defer cancel()
		_, err := replay(l.name(), func(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
			last = c.run(ctx, l, req)
			return last.rsp
		})
		if errors.Is(err, trial.ErrPending) {
			a.pending = true
		} else if err != nil {
			return c.failed(l, err)
		}
		return last
	}
	a.present = settle(from, t.Present)
	a.candidate = settle(to, t.Candidate)
	a.present.requirements, a.candidate.requirements = t.Requirements(), t.Requirements()
	if a.pending && !c.known.CanAsk {
		a.present, a.pending, a.cannotAsk = c.runAlone(ctx, from), false, true
	}
	return a
}

// halfTime gives a version half of the time that is left. If it hangs, there is still time to use the other's answer.
func halfTime(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, time.Until(deadline)/2)
}

// judge says whether the candidate may replace the present answer, given the resources that the XR would keep by staying.
func (c *call) judge(a attempt, kept composite.Resources) rollout.Trial {
	candidate := a.candidate
	if a.cannotAsk {
		return rollout.Trial{
			Objection: candidate.name() + " cannot be tried", Detail: "answering requirements in a trial needs Crossplane 1.17 or later",
		}
	}
	isFatal := candidate.name() + " is Fatal for this XR"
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
	move := rollout.Move{To: candidate.name(), Kept: kept, Proposed: candidate.rsp.GetDesired().GetResources()}
	trial := c.directives.Rollout.Judge(c.xr, move)
	c.report.Deletions = trial.Deletions
	return trial
}

// keptBy returns the resources that the XR would keep if it stayed on the present version.
func (c *call) keptBy(present answer) composite.Resources {
	if !response.IsFatal(present.rsp) {
		return present.rsp.GetDesired().GetResources()
	}
	recorded := c.record.Own(c.xr.Resources)
	if len(recorded) == 0 {
		// With no records, this step's resources cannot be told from other steps', so all of them may be its own.
		return c.xr.Resources
	}
	return recorded
}
