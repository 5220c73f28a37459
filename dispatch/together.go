package dispatch

import (
	"context"
	"fmt"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/relay"
	"github.com/function-versioned/function-versioned/internal/decision/requirement"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// keepStepsTogether returns an error if an earlier step moves in this reconcile, but this one cannot go along. A Fatal
// result is the only way to keep Crossplane from applying the earlier step's answer.
func (c *call) keepStepsTogether(ctx context.Context, o *outcome) error {
	var allowed []string
	moves := false
	for _, note := range c.notes {
		moves, allowed = moves || note.Moves, append(allowed, note.AllowDeletions...)
	}
	const nothingApplied = "Nothing is applied, as the steps of a pipeline move together"
	switch {
	case !moves || o.isFatal() || requirement.Pending(c.req, c.required):
		return nil
	case o.wait.Reason == rollout.Blocked:
		return fmt.Errorf("an earlier step is due to move, but this one is Blocked: %s. %s", strings.Join(o.warnings, "; "), nothingApplied)
	case o.move != nil && o.move.Haste == rollout.AtOnce:
		return nil // Its own edit may delete anything, as it has no rollout.
	}
	// The trial cannot see these losses, as both of its editions get the earlier step's new answer.
	kept := composite.Resources{}
	for key, r := range c.found.ByResource {
		if r != nil && !r.IsCarried {
			kept[key] = c.xr.Resources[key]
		}
	}
	losses := c.losses(kept, o.answer, allowed)
	if len(losses) == 0 {
		for future := range c.lookAhead(ctx, o.answer, o.answer) {
			if losses = c.losses(kept, future.answer, allowed); len(losses) > 0 {
				break
			}
		}
	}
	if len(losses) > 0 {
		objection := c.objectTo(ctx, losses, o.answer, "an earlier step is due to move, and this one would then ", "")
		return fmt.Errorf("%s. %s", objection, nothingApplied)
	}
	return nil
}

// earlierSteps yields the edition that each of our earlier steps runs, and what its move may delete.
func (c *call) earlierSteps(yield func(edition.Edition, []string) bool) {
	for _, note := range c.notes {
		if note.Runs.Name != "" && !yield(c.step.LoadOther(note.Runs), note.AllowDeletions) {
			return
		}
	}
}

// runEarlier runs an earlier step's edition. What that step was given is not known. So it gets no desired state, and is run
// both with this step's context and with none, as what later steps have added there may hide one of its resources.
func (c *call) runEarlier(ctx context.Context, e edition.Edition, req *fnv1.RunFunctionRequest) [2]answer {
	withContext := wire.ShallowCopy(req)
	withContext.Desired = nil
	without := wire.ShallowCopy(withContext)
	without.Context = nil
	return [2]answer{c.settle(ctx, e, withContext), c.settle(ctx, e, without)}
}

// askForEarlierSteps names what lossesOfEarlierSteps may need. If that waited for this step's own requirements, it would
// take more rounds than Crossplane allows.
func (c *call) askForEarlierSteps(ctx context.Context, isDue bool) {
	for e := range c.earlierSteps {
		if isDue && !c.lookups.Pending {
			c.runEarlier(ctx, e, c.req)
		}
	}
}

// lossesOfEarlierSteps returns what one of our earlier steps would lose in a later reconcile, for the XR status that this
// step writes. It also returns that step's answer of today.
func (c *call) lossesOfEarlierSteps(ctx context.Context, later *fnv1.RunFunctionRequest) ([]rollout.Loss, answer) {
	for e, allowed := range c.earlierSteps {
		todays, futures := c.runEarlier(ctx, e, c.req), c.runEarlier(ctx, e, later)
		for i, today := range todays {
			if losses := c.losses(today.resources(), futures[i], allowed); len(losses) > 0 {
				return losses, today
			}
		}
	}
	return nil, answer{}
}

// sendNote tells our later steps what this one has done.
func (c *call) sendNote(rsp *fnv1.RunFunctionResponse, o outcome, recordText string, waits bool) (err error) {
	note := relay.Note{Key: c.key, HasRollout: c.plan != nil, IsBlocked: o.wait.Reason == rollout.Blocked, Waits: waits}
	if len(o.resources()) == 0 {
		note.Record = recordText
	} else {
		note.Runs = o.Source
	}
	if o.move != nil && o.move.Haste&(rollout.Start|rollout.Upgrade|rollout.AtOnce) == 0 {
		note.Moves, note.AllowDeletions, note.Status = true, c.plan.AllowDeletions(), o.nextStatus
	}
	fetched := len(c.req.GetRequiredResources()) + len(c.req.GetExtraResources()) //nolint:staticcheck // Crossplane 1.x sends nothing else.
	if !requirement.IsEmpty(rsp.GetRequirements()) || fetched > 0 {
		note.Call = c.id
		// An edition that Crossplane answers directly expects to get its own context back.
		if (c.trial != nil || requirement.IsEmpty(c.required)) && rsp.GetContext() != c.req.GetContext() {
			if note.Before, err = relay.Save(c.req.GetContext()); err != nil {
				return err
			}
		}
	}
	rsp.Context, err = c.notes.Send(rsp.GetContext(), note)
	return err
}
