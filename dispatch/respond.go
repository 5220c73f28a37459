package dispatch

import (
	"context"
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/durationpb"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/requirement"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const (
	// The reasons of events.
	reasonMoved     = "LogicVersionChanged"
	reasonEdited    = "EditionChanged"
	reasonWarning   = "LogicVersionWarning"
	reasonUnhealthy = "RolloutUnhealthy"

	// The reasons of calls that end with no condition, for the metrics.
	reasonAsked   = "AwaitingRequirements"
	reasonRefused = "Refused"
)

// finish turns an outcome into the step's response.
func (c *call) finish(ctx context.Context, o outcome) (*fnv1.RunFunctionResponse, error) {
	rsp, recordText, err := c.withRecord(ctx, o)
	if err != nil {
		return nil, err
	}
	r := &c.report
	r.Ran, r.Input, r.Failure, r.Patches = o.Name, o.Input, o.failure, o.trace.Patches
	r.Record, r.Wait, r.Health = o.record, o.wait, o.health
	r.Reason, r.Message = c.explain(o)
	noPeers := c.checkPeers(ctx)
	if noPeers != nil {
		r.Message += ". No XR can wait for an edit, since " + noPeers.Error()
	}

	rsp.Requirements = requirement.Merge(c.required, c.lookups.Requirements())
	healthCondition := c.healthCondition(ctx, o)
	c.addResults(rsp, o, healthCondition)
	conditions := []*fnv1.Condition{c.reasonCondition(o), healthCondition}
	switch {
	case c.function(o.Name.Version()) == nil && !c.directives.IsPipeline:
		r.Ran, r.Reason, r.Message = "", reasonRefused, ""
		conditions = append(c.recordsAsTheyWere(), healthCondition)
	case o.isFatal():
		conditions = append(conditions, c.recordsAsTheyWere()...)
	default:
		if o.record.InRollout || len(o.resources()) == 0 || c.xr.Condition(c.key.ConditionType()).Exists() || c.directives.IsPipeline {
			condition := c.key.Condition(recordText)
			if noPeers != nil {
				condition.Reason = record.NoClientCertificate
			}
			conditions = append(conditions, condition)
		}
		if err := c.sendNote(rsp, o, recordText, o.wait.Holds()); err != nil {
			return nil, err
		}
	}
	addConditions(rsp, conditions)

	// Crossplane takes a TTL of zero to mean that it need not call again.
	revisit := rollout.RevisitFor(o.health.Reason)
	if len(o.record.Regressions()) > 0 {
		revisit = rollout.Sooner(revisit, rollout.RevisitFor(health.Unhealthy)) // It may wait for its gate, to count as recovered.
	}
	if o.wait.Holds() {
		revisit = rollout.Sooner(revisit, o.wait.Revisit)
	}
	if ttl := rsp.GetMeta().GetTtl().AsDuration(); revisit > 0 && (ttl <= 0 || ttl > revisit) {
		rsp.Meta = wire.ShallowCopy(rsp.GetMeta())
		rsp.Meta.Tag, rsp.Meta.Ttl = c.req.GetMeta().GetTag(), durationpb.New(revisit)
	}
	if requirement.Pending(c.req, rsp.GetRequirements()) {
		removeTTL(rsp)
	}
	return rsp, checkSize(rsp, 0)
}

// withRecord returns a copy of the edition's response, with the step's record on its resources. It also returns the record.
func (c *call) withRecord(ctx context.Context, o outcome) (*fnv1.RunFunctionResponse, string, error) {
	rsp := wire.ShallowCopy(o.rsp)
	if o.isFatal() {
		return rsp, "", nil
	}
	o.record.IsCarried = len(o.resources()) == 0
	marks := record.Marks{Records: map[record.Key]string{c.key: o.record.Encode()}, Starting: o.health.Starting}
	for _, note := range c.notesBehind(o.answer) {
		if note.Record != "" {
			marks.Records[note.Key] = note.Record
		}
	}
	if c.plan != nil && len(o.record.Regressions()) > 0 && !c.plan.Excludes(c.xr) && len(validation.IsValidLabelValue(c.xr.Composition())) == 0 {
		marks.RegressedIn = c.xr.Composition()
	}
	desired, failed, err := marks.Write(wire.ArenaOf(ctx), c.xr, rsp.GetDesired())
	if err != nil {
		return nil, "", fmt.Errorf("cannot record the edition on resource %q: %w", c.keyShower(ctx, o.Edition)(failed), err)
	}
	rsp.Desired = desired
	return rsp, marks.Records[c.key], nil
}

// maxResponseBytes is the largest response that Crossplane can receive. No flag raises it.
const maxResponseBytes = 4 << 20

func checkSize(rsp *fnv1.RunFunctionResponse, more int) error {
	if size := wire.ResponseSize(rsp) + more; size > maxResponseBytes {
		return fmt.Errorf("the answer takes %d bytes, but Crossplane can receive at most 4 MiB (%d bytes): compose fewer or smaller resources",
			size, maxResponseBytes)
	}
	return nil
}

// removeTTL is for a response that Crossplane is to follow with another call. With its response cache on, Crossplane 1.20
// to 2.1 answers that call from the cache if the response has a TTL. It then takes the response as final, and deletes
// every resource that the response lacks.
func removeTTL(rsp *fnv1.RunFunctionResponse) {
	if rsp.GetMeta().GetTtl() != nil {
		rsp.Meta = wire.ShallowCopy(rsp.GetMeta())
		rsp.Meta.Ttl = nil
	}
}

func (c *call) addResults(rsp *fnv1.RunFunctionResponse, o outcome, healthCondition *fnv1.Condition) {
	var results []*fnv1.Result
	add := func(severity fnv1.Severity, reason, message string, target fnv1.Target) {
		results = append(results, &fnv1.Result{Severity: severity, Reason: &reason, Message: message, Target: &target})
	}
	for _, warning := range o.warnings {
		add(fnv1.Severity_SEVERITY_WARNING, reasonWarning, warning, fnv1.Target_TARGET_COMPOSITE)
	}
	isUnhealthy := healthCondition != nil && o.health.Reason == health.Unhealthy
	if isUnhealthy && !health.Read(c.xr, healthCondition.GetType()).Is(health.Unhealthy, o.Name) {
		add(fnv1.Severity_SEVERITY_WARNING, reasonUnhealthy, healthCondition.GetMessage(), fnv1.Target_TARGET_COMPOSITE_AND_CLAIM)
	}
	// With no rollout, an edit reaches every XR at once, as it does under any function. That is no news.
	from, to := c.report.Present, o.Name
	hasMoved := c.report.Moved() && !o.isFatal() && !c.directives.Forced
	if hasMoved && (o.move.Haste != rollout.AtOnce || from.Version() != to.Version()) {
		reason := reasonMoved
		if from.Version() == to.Version() {
			reason = reasonEdited
		}
		c.log.Debug("Moving an XR to another edition", "from", from, "to", to,
			"kind", c.xr.Kind(), "namespace", c.xr.Namespace(), "name", c.xr.Name())
		add(fnv1.Severity_SEVERITY_NORMAL, reason, fmt.Sprintf("Moved from edition %s to %s", from, to), fnv1.Target_TARGET_COMPOSITE_AND_CLAIM)
	}
	// Crossplane reads no result after a Fatal one.
	at := response.FirstFatal(rsp)
	if at < 0 {
		at = len(rsp.GetResults())
	}
	rsp.Results = slices.Insert(slices.Clip(rsp.GetResults()), at, results...)
}

// refuse answers a request that no version could be run for.
func (c *call) refuse(err error) *fnv1.RunFunctionResponse {
	c.report.Ran, c.report.Reason, c.report.Message = "", reasonRefused, ""
	rsp := c.fatal(err)
	conditions := append(c.recordsAsTheyWere(), c.healthAsItWas())
	if len(record.OtherKeys(c.xr, func(record.Key) bool { return false })) == 0 {
		// It may be all that an earlier release has left.
		conditions = append(conditions, asItWas(c.xr.Condition(record.ReasonCondition)))
	}
	addConditions(rsp, conditions)
	return rsp
}

func (c *call) fatal(err error) *fnv1.RunFunctionResponse {
	rsp := response.To(c.req, c.ttl)
	response.Fatal(rsp, err)
	if checkSize(rsp, 0) != nil {
		// Crossplane uses neither after a Fatal result, and the result must get through.
		rsp.Desired, rsp.Context = nil, nil
	}
	return rsp
}
