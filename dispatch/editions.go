package dispatch

import (
	"cmp"
	"context"
	"maps"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/requirement"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
)

// An editionCall is a call to a step that rolls out edits.
type editionCall struct {
	*call

	plan *rollout.Plan
	s    rollout.EditionSituation
}

// rollOutEdits is rollOut for a rollout of edits. Here too the plan decides, and this only fetches and runs.
func (c *call) rollOutEdits(ctx context.Context, version string) (*fnv1.RunFunctionResponse, error) {
	e := c.newEditionCall(version)
	d, err := e.plan.DecideEdition(e.s)
	if err != nil {
		return nil, err
	}
	if c.lookups = d.Lookups; c.lookups.Pending {
		return c.askBeforeRunning(), nil
	}
	if d.Next == nil {
		return e.finishEdition(e.guard(c.runAlone(ctx, logicFor(d.Current))), d)
	}

	t := c.try(ctx, logicFor(d.Current), logicFor(*d.Next), c.lookups.Rounds)
	if t.pending {
		return c.askDuringTrial(t.present), nil
	}
	kept := e.unexplained(t.present)
	maps.Copy(kept, c.keptBy(t.present))
	present := e.guard(t.present)
	e.s.Trial = c.judge(t, kept)
	e.s.Trial.PresentWorks = !response.IsFatal(present.rsp)
	if d, err = e.plan.DecideEdition(e.s); err != nil {
		return nil, err
	}
	if d.Next == nil {
		return e.finishEdition(present, d)
	}
	return e.finishEdition(t.candidate, d)
}

func (c *call) newEditionCall(version string) *editionCall {
	input := edition.Content(c.req.GetInput())
	target := edition.Of(version, input)
	records := c.record.ReadEditions(target)
	recordedVersion, _ := c.recorded.Present(version, c.bundle.Versions())
	return &editionCall{call: c, plan: c.directives.Rollout, s: rollout.EditionSituation{
		Circumstances: c.circumstances(), Take: c.options.Take,
		Target: target, Input: input, RecordName: c.directives.RecordName,
		Records: records, RecordedVersion: cmp.Or(recordedVersion, c.recorded.Remembered),
		IsUnhealthy: func() bool {
			// Nothing has run yet, so the resources that have the step's version record stand in for its answer.
			status := health.Judge(c.xr, c.record.Own(c.xr.Resources), records.Lacking)
			return status.Reason == health.Unhealthy && !status.ByOutage
		},
	}}
}

func logicFor(c rollout.Choice) logic {
	return logic{version: c.Record.Name.Version(), input: c.Input, edition: &c.Record, err: c.Err}
}

// guard turns the answer of the edition that the XR is taken to run into a Fatal one, if it would delete a resource that
// this edition did not compose.
func (e *editionCall) guard(a answer) answer {
	if len(e.s.Records.Lacking) == 0 || response.IsFatal(a.rsp) || requirement.Pending(e.req, a.requirements) {
		return a
	}
	move := rollout.Move{To: a.name(), Kept: e.unexplained(a), Proposed: a.rsp.GetDesired().GetResources()}
	if err := e.plan.Guard(e.xr, move, e.s.Target); err != nil {
		a.rsp, a.patches = e.fatal(err), nil
	}
	return a
}

// unexplained returns the resources that may be this step's, but have no record of the edition that the XR is taken to run.
func (e *editionCall) unexplained(present answer) composite.Resources {
	lacking := e.s.Records.Lacking
	// With no records at all, this step's resources cannot be told from later steps', unless it is known to have none.
	if e.s.Records.Live == nil && len(e.recorded.Versions) == 0 && !e.composedNothing(present) {
		return maps.Clone(lacking)
	}
	return e.record.Own(lacking)
}

// composedNothing reports whether the step has been running with no resources of its own, so that it could not write a record.
func (e *editionCall) composedNothing(present answer) bool {
	editsJustBegan := e.xr.Condition(record.ConditionType).Exists() && !e.xr.Condition(health.ConditionType(e.s.RecordName)).Exists()
	return e.recorded.Remembered != "" || editsJustBegan && len(present.rsp.GetDesired().GetResources()) == 0
}

// finishEdition judges the XR's health, and turns the chosen answer into the step's response.
func (e *editionCall) finishEdition(a answer, d rollout.EditionDecision) (*fnv1.RunFunctionResponse, error) {
	v := e.verdictOf(d.Decision)
	v.presentEdition, v.present = d.Current.Record.Name, d.Current.Record.Name.Version()
	composed := a.rsp.GetDesired().GetResources()

	var status health.Status
	switch {
	case d.Standing != rollout.Recorded && response.IsFatal(a.rsp):
		// The XR is not known to run this edition, and the condition may be the only sign of the one that it does run.
		v.health = e.healthAsItWas()
	case d.Next != nil, e.xr.IsNew() && len(composed) > 0:
		status.Reason = health.Progressing
	default:
		status = health.Judge(e.xr, composed, e.s.Records.Lacking)
	}
	if status.Reason != "" {
		v.health = status.Condition(e.s.RecordName, a.edition.Name)
	}
	if status.Reason == health.Healthy {
		a.edition.CreatedFor = ""
	}
	if len(composed) == 0 && a.edition.Name == e.s.Target {
		// No record can come back, so there is nothing to look for.
		v.revisit = 0
	}
	if soon := rollout.RevisitFor(status.Reason); soon > 0 {
		v.revisit = min(cmp.Or(v.revisit, soon), soon)
	}

	e.report.Edition = &decision.EditionReport{
		Ran: a.edition.Name, Present: v.presentEdition, Target: e.s.Target, Previous: a.edition.Previous,
		Revision: a.edition.Revision, InputIsOld: a.edition.Name.Digest() != e.s.Target.Digest(), Standing: d.Standing,
		Health: status, HealthCondition: health.ConditionType(e.s.RecordName), Gate: d.Gate, Expedited: e.plan.Expedite() == e.s.Target,
		Input: a.input, Objection: e.s.Trial.Objection, ObjectionDetail: e.s.Trial.Detail,
	}
	return e.finish(a, v)
}

// setHealth adds the step's RolloutHealthy condition, which may be nil, to a response.
func (c *call) setHealth(rsp *fnv1.RunFunctionResponse, condition *fnv1.Condition) {
	if !c.directives.Rollout.Edits() && c.mustDisableHealth(rsp) {
		condition = health.Status{Reason: health.Disabled}.Condition(c.directives.RecordName, "")
	}
	if condition == nil {
		return
	}
	// A version that is itself a bundle sees no rollout, and reports the condition as Disabled.
	others := slices.DeleteFunc(slices.Clone(rsp.GetConditions()), func(other *fnv1.Condition) bool {
		return other.GetType() == condition.GetType()
	})
	rsp.Conditions = append(others, condition) //nolint:gocritic // It replaces the list, of which others is a copy.
}

// mustDisableHealth reports whether the XR has this step's condition from a time when edits were on. Crossplane keeps a
// condition that is no longer returned, and other XRs would go on believing it.
func (c *call) mustDisableHealth(rsp *fnv1.RunFunctionResponse) bool {
	if !c.xr.Condition(health.ConditionType(c.directives.RecordName)).Exists() {
		return false
	}
	// The condition may belong to another step with the same recordName. Overwriting it would restart its clock.
	step := record.ForStep(c.directives.RecordName, c.xr, c.req.GetDesired())
	writesRecord := c.ownsRecord && len(rsp.GetDesired().GetResources()) > 0
	return !step.WrittenEarlier() && (writesRecord || step.ReadEditions("").Live == nil)
}

// healthAsItWas returns the step's observed RolloutHealthy condition, or nil if that names no edition.
func (c *call) healthAsItWas() *fnv1.Condition {
	if health.Read(c.xr, c.directives.RecordName).Edition == "" {
		return nil
	}
	return asItWas(c.xr.Condition(health.ConditionType(c.directives.RecordName)))
}
