package dispatch

import (
	"context"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/relay"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// explain returns the reason and the message of the LogicVersion condition. The message starts with the version that ran.
func (c *call) explain(o outcome) (reason, message string) {
	running := o.Name.Version() + " is running as edition " + string(o.Name)
	switch {
	case o.wait.Holds():
		return string(o.wait.Reason), running + "; " + o.wait.String()
	case o.isPinned:
		return string(rollout.Pinned), running + ", pinned by the annotation " + annotation.Pin
	case c.plan != nil:
		return string(rollout.RolledOut), running + ", the target of the rollout"
	}
	return string(c.target.Rule), o.Name.Version() + " is running, " + c.target.Why
}

// reasonCondition returns the LogicVersion condition, or nil if another step is to write it. Our steps share it, and it
// describes the first of them that waits, or else the last. If two wrote it, its time would change at each reconcile. A
// step of kind Pipeline that waits comes before all others.
func (c *call) reasonCondition(o outcome) *fnv1.Condition {
	status := fnv1.Status_STATUS_CONDITION_FALSE
	if c.notesBehind(o.answer).Any(func(n relay.Note) bool { return n.Waits }) && (!c.directives.IsPipeline || !o.wait.Holds()) {
		return nil
	}
	if !o.wait.Holds() {
		isEarlier := func(key record.Key) bool { return key == c.key || c.notes.Has(key) }
		if !c.directives.IsPipeline && !o.isFatal() && len(record.OtherKeys(c.xr, isEarlier)) > 0 {
			return nil
		}
		status = fnv1.Status_STATUS_CONDITION_TRUE
	}
	return &fnv1.Condition{
		Type: record.ReasonCondition, Status: status, Reason: c.report.Reason, Message: new(c.report.Message),
		Target: fnv1.Target_TARGET_COMPOSITE_AND_CLAIM.Enum(),
	}
}

// healthCondition returns the step's RolloutHealthy condition, or nil.
func (c *call) healthCondition(ctx context.Context, o outcome) *fnv1.Condition {
	conditionType, status := health.ConditionType(c.healthKey), o.health
	switch {
	case c.plan == nil:
		// Crossplane keeps a condition that is no longer returned, and other XRs would go on believing it.
		reported := health.Read(c.xr, conditionType).Edition
		if reported == "" || reported != c.report.Present && !reported.IsPipeline() {
			return nil
		}
		status.Reason = health.Disabled
	case status.Reason == "":
		return c.healthAsItWas()
	}
	if c.key != record.PipelineKey && record.HasPipeline(c.xr) {
		return nil // That step reports the health of all.
	}
	resource := status.Resource
	if resource != "" {
		resource = c.keyShower(ctx, o.Edition)(resource)
	}
	return status.Reason.Condition(conditionType, status.Message(o.Name, resource))
}

// healthAsItWas returns the step's observed RolloutHealthy condition, or nil if that names no edition.
func (c *call) healthAsItWas() *fnv1.Condition {
	conditionType := health.ConditionType(c.healthKey)
	if health.Read(c.xr, conditionType).Edition == "" {
		return nil
	}
	return asItWas(c.xr.Condition(conditionType))
}

// recordsAsTheyWere is for a Fatal response. Crossplane then applies nothing, so no step's record changes. But it would write
// the conditions of the earlier steps, and erase those of the later ones.
func (c *call) recordsAsTheyWere() []*fnv1.Condition {
	var conditions []*fnv1.Condition
	for observed := range c.xr.Object.At("status", "conditions").Items() {
		if !record.IsConditionType(observed.At("type").Text()) {
			continue
		}
		if condition := asItWas(observed); condition != nil {
			condition.Target = fnv1.Target_TARGET_COMPOSITE.Enum()
			conditions = append(conditions, condition)
		}
	}
	return conditions
}

// asItWas returns an observed condition, so that it can be set again unchanged. It returns nil for one that says nothing.
func asItWas(condition wire.Value) *fnv1.Condition {
	status := condition.At("status").Text()
	if status != "True" && status != "False" {
		return nil
	}
	return &fnv1.Condition{
		Type: condition.At("type").Text(), Status: fnv1.Status(fnv1.Status_value["STATUS_CONDITION_"+strings.ToUpper(status)]),
		Reason: condition.At("reason").Text(), Message: new(condition.At("message").Text()),
		Target: fnv1.Target_TARGET_COMPOSITE_AND_CLAIM.Enum(),
	}
}

// addConditions skips those that are nil. It drops the version's own of the same types, which an older bundle would return.
func addConditions(rsp *fnv1.RunFunctionResponse, conditions []*fnv1.Condition) {
	conditions = slices.DeleteFunc(conditions, func(c *fnv1.Condition) bool { return c == nil })
	others := slices.DeleteFunc(slices.Clone(rsp.GetConditions()), func(other *fnv1.Condition) bool {
		return slices.ContainsFunc(conditions, func(c *fnv1.Condition) bool { return c.GetType() == other.GetType() })
	})
	rsp.Conditions = slices.Concat(others, conditions)
}
