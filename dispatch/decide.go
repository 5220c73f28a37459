package dispatch

import (
	"context"
	"fmt"
	"maps"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
)

// An outcome is a decision that has been carried out.
type outcome struct {
	answer

	record record.Record
	// move is nil if the XR stays.
	move *rollout.Move
	// nextStatus is the XR's status as it will be after that move, if it changes.
	nextStatus map[string]any
	wait       rollout.Hold
	isPinned   bool
	warnings   []string
	// health is zero if the step has no rollout, or if it is not known what the XR runs.
	health, before health.Status
}

// decide has package rollout make the decision. It only runs what that chooses, and tries a move before making it.
func (c *call) decide(ctx context.Context, s rollout.Situation) outcome {
	d := rollout.Decide(s)
	if c.options.Outlook {
		c.report.Outlook = d.Outlook()
	}
	if !s.IsNew {
		c.report.Present = d.Record.Name
	}
	switch m := d.Move; {
	case m != nil && (m.Haste == rollout.Start || m.Haste == rollout.AtOnce && (!d.Record.InRollout || s.IsForced)):
		return c.moveUntried(ctx, d)
	case m != nil && m.Haste != rollout.Upgrade && c.options.Stay:
		d.Move, d.Wait = nil, rollout.Hold{Reason: rollout.Paused, Edition: m.To.Name, Why: "is not taken, as this preview makes no move"}
	}
	present := c.step.Load(d.Record.Source)
	if c.xr.Object.IsBeingDeleted() && !c.canFinishDeletion(ctx, present) {
		// It could never finish otherwise, where its deletion waits for the pipeline.
		d.Move, d.Wait = &rollout.Move{To: c.step.Target, Haste: rollout.AtOnce}, rollout.Hold{}
		return c.moveUntried(ctx, d)
	}
	if d.Move != nil || d.Wait.Holds() {
		c.askForEarlierSteps(ctx, d.Move != nil)
	}
	switch {
	case c.lookups.Pending:
		return outcome{}
	case d.Move == nil:
		return c.stay(ctx, d, c.answerAlone(ctx, present))
	}
	a := c.answerOf(ctx, present)
	before := c.judge(a, d)
	if isHurried := d.Move.Haste&(rollout.Back|rollout.RollBack|rollout.FirstFix) != 0; isHurried && !c.isPending() {
		// The decision went by the XR's condition, which is a reconcile behind.
		isStuck := d.Move.Haste == rollout.FirstFix && !s.HasResources && before.Reason != health.Healthy
		if s.IsRecovered = before.Reason != health.Unhealthy && !isStuck; s.IsRecovered {
			return c.decide(ctx, s)
		}
	} else if before.IsByApply && d.Reported.Edition != present.Name {
		before = health.Status{Reason: health.Progressing} // What failed was an earlier attempt at this move.
	}
	o := c.tryMove(ctx, d, a, before)
	if d.Move.Haste == rollout.RollBack && o.wait.Reason == rollout.Blocked {
		// The way back must not stand in the way of a fix.
		if s.CannotRollBack = true; rollout.Decide(s).Move != nil {
			c.report.Objection = nil
			return c.decide(ctx, s)
		}
	}
	return o
}

func (c *call) stay(ctx context.Context, d rollout.Decision, a answer) outcome {
	o := outcome{answer: c.guard(ctx, a, d.Record), wait: d.Wait, isPinned: d.IsPinned, warnings: d.Warnings}
	if c.plan != nil {
		o.health = c.judge(o.answer, d)
	}
	o.record = d.Stayed(o.health)
	return o
}

// moveUntried is for a step that is new to the XR, or that has no rollout.
func (c *call) moveUntried(ctx context.Context, d rollout.Decision) outcome {
	if c.lookups.Pending {
		return outcome{}
	}
	if c.options.Stay && d.Move.Haste == rollout.AtOnce && !c.directives.Forced {
		d.Move.To.Name = d.Move.To.Name.WithVersion(d.Record.Name.Version())
	}
	o := outcome{answer: c.answerAlone(ctx, d.Move.To), move: d.Move, wait: d.Wait, isPinned: d.IsPinned, warnings: d.Warnings}
	if d.Move.Haste != rollout.Start {
		// The old edition is not run, so the new one says which of the resources that exist are ready.
		existing := maps.Clone(c.ownResources(o.answer))
		maps.DeleteFunc(existing, func(key string, _ *fnv1.Resource) bool { return c.xr.Resources[key] == nil })
		o.before = health.Judge(c.evidence(o.answer, existing, d.Record))
	}
	o.record = d.Moved(o.before)
	if d.Move.Haste == rollout.Start {
		o.answer = c.guard(ctx, o.answer, o.record)
	}
	if c.plan != nil && !o.isFatal() {
		o.health = health.Judge(c.evidence(o.answer, c.ownResources(o.answer), o.record))
	}
	return o
}

const blockedPrefix = "the move is blocked, as "

// tryMove makes a move, unless the trial objects.
func (c *call) tryMove(ctx context.Context, d rollout.Decision, present answer, before health.Status) outcome {
	o := outcome{
		answer: c.answerOf(ctx, d.Move.To), record: d.Moved(before), move: d.Move, wait: d.Wait, isPinned: d.IsPinned, warnings: d.Warnings,
	}
	if c.isPending() {
		return outcome{}
	}
	objection := c.try(ctx, present, &o, d.Record)
	isUpgrade := d.Move.Haste == rollout.Upgrade
	if isUpgrade && objection == nil {
		objection = c.objectToLiveChange(ctx, present, o.answer)
	}
	c.report.IsUntried = c.options.CannotRun && objection == nil
	switch {
	case objection == nil && c.plan != nil && isUpgrade:
		o.health = before
		return o
	case objection == nil && c.plan != nil:
		o.health = health.OnMove(c.xr, c.ownResources(o.answer), d.Reported.Edition == o.Name)
		return o
	case objection == nil:
		return o
	case isUpgrade:
		d.Wait = rollout.AwaitsChoice(o.Name)
		d.Warnings = append(d.Warnings, fmt.Sprintf("the XR stays on %s, as no version is named and %s. See the changes with diff --to %s, "+
			"and then set logicVersion", present.Name.Version(), objection.Summary, o.Name.Version()))
	default:
		c.report.Objection = objection
		d.Wait = rollout.Hold{Reason: rollout.Blocked, Why: blockedPrefix + objection.Summary, Revisit: d.Wait.Revisit}
		d.Warnings = append(d.Warnings, fmt.Sprintf("the XR stays on %s, as %s", present.Name, objection))
	}
	d.IsPinned = false
	return c.stay(ctx, d, present)
}

// judge returns the XR's health on the edition that it has been running.
func (c *call) judge(a answer, d rollout.Decision) health.Status {
	switch {
	case a.isFatal() && !c.report.WasRecorded:
		// The XR is not known to run this edition, and the condition may be the only sign of the one that it does run.
		return health.Status{}
	case a.isFatal() && a.isOwn:
		return health.Status{Reason: health.Unhealthy, Why: "it is Fatal for this XR"}
	case a.isFatal():
		return health.Status{Reason: health.Progressing, Why: "it cannot be run"}
	case c.options.AssumeHealthy:
		return health.Status{Reason: health.Healthy}
	}
	e := c.evidence(a, c.ownResources(a), d.Record)
	if len(c.found.ByResource) == len(c.xr.Resources) && !c.found.IsMixed {
		return health.Judge(e)
	}
	e.Composed, e.Stale = maps.Clone(e.Composed), map[string]bool{}
	for key := range e.Composed {
		switch r := c.found.ByResource[key]; {
		case r != nil:
			e.Stale[key] = r.Name != a.Name
		case c.xr.HasLive(key) && c.found.IsOnLiveResource() && c.xr.IsSynced():
			delete(e.Composed, key) // A later step has replaced it, and the record with it.
		}
	}
	return health.Judge(e)
}

func (c *call) evidence(a answer, composed composite.Resources, r record.Record) health.Evidence {
	isIncomplete := a.rsp.GetDesired().GetComposite().GetReady() == fnv1.Ready_READY_FALSE
	return health.Evidence{
		XR: c.xr, Composed: composed, StatesReadiness: c.statesReadiness(a), FailedChecks: a.trace.FailedChecks,
		IsIncomplete: isIncomplete && (c.directives.IsPipeline || c.req.GetDesired().GetComposite().GetReady() != fnv1.Ready_READY_FALSE),
		Stay:         r.Stay, Now: c.time(), Deadline: c.plan.ProgressDeadline(),
	}
}
