package simulated

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const (
	// reactionTime is how long a change to a resource takes to wake its XR.
	reactionTime = 2 * time.Second
	// retryTime is how long Crossplane waits after a reconcile has failed.
	retryTime = time.Minute
	never     = 100 * 365 * 24 * time.Hour
)

// RevisionNotChecked is the message of an XR's Synced condition just after it has got a new revision.
const RevisionNotChecked = "selected CompositionRevision does not have a valid function pipeline: pipeline status unknown"

// Reconcile runs the pipeline for one XR and applies the result.
func (c *Cluster) Reconcile(ctx context.Context, x *XR) error {
	before := maps.Clone(x.Conditions)
	if revision := c.revisionFor(x); revision != x.Revision {
		// Crossplane 2 fails the first reconcile on a new revision, whose functions it has not checked yet.
		if x.Revision = revision; x.Core.Advertises && x.Conditions["Synced"].Status == "True" {
			x.setCondition("Synced", Condition{Status: "False", Reason: "ReconcileError", Message: RevisionNotChecked}, c.Now)
		}
	}
	c.store(x)
	isApplied, err := c.compose(ctx, x)
	if c.store(x); err != nil {
		return err
	}
	if x.Parent != nil && !maps.Equal(before, x.Conditions) {
		x.Parent.wakeBy(c.Now.Add(reactionTime))
	}
	c.Reconciled(x, isApplied)
	return nil
}

func (c *Cluster) compose(ctx context.Context, x *XR) (isApplied bool, _ error) {
	for key, nested := range x.Nested {
		x.Resources[key] = nested.stored
	}
	observed := &fnv1.State{Composite: &fnv1.Resource{Resource: x.stored}, Resources: map[string]*fnv1.Resource{}}
	for key, r := range x.Resources {
		observed.Resources[key] = &fnv1.Resource{Resource: r}
	}
	run, err := c.runPipeline(ctx, x, observed)
	if err != nil {
		return false, err
	}
	if x.Answer != nil {
		c.Observe(x, x.Answer)
	}
	if run.failure != "" {
		c.fail(x, run.conditions, run.failure)
		return false, nil
	}
	x.Wakes = c.Now.Add(time.Duration(float64(run.ttl) * c.Jitter()))
	applied := c.apply(x, x.Answer.GetDesired().GetResources())
	if applied.failedAt != "" {
		c.fail(x, nil, fmt.Sprintf("cannot apply composed resource %q: the server is currently unable to handle the request", applied.failedAt))
		return applied.count > 0, nil
	}
	status := wire.Read(x.Answer.GetDesired().GetComposite().GetResource()).At("status").DecodeObject()
	if len(status)+len(x.Status) > 0 && !reflect.DeepEqual(status, x.Status) {
		x.Status = status
		x.wakeBy(c.Now.Add(reactionTime))
	}
	c.setConditions(x, run.conditions)
	synced := Condition{Status: "True", Reason: "ReconcileSuccess"}
	if len(applied.invalid) > 0 {
		synced = Condition{Status: "False", Reason: "ReconcileError", Message: "Unsynced resources: " + strings.Join(applied.invalid, ", ")}
	}
	c.setOwnCondition(x, "Synced", synced)
	// Readiness comes from the state before the apply.
	ready := Condition{Status: "True", Reason: "Available"}
	for key := range x.Answer.GetDesired().GetResources() {
		if !wire.Read(observed.GetResources()[key].GetResource()).Condition("Ready").At("status").Is("True") {
			ready = Condition{Status: "False", Reason: "Creating"}
		}
	}
	c.setOwnCondition(x, "Ready", ready)
	return true, nil
}

// setOwnCondition sets a condition of Crossplane's. A change to it wakes the XR.
func (c *Cluster) setOwnCondition(x *XR, conditionType string, condition Condition) {
	if old := x.Conditions[conditionType]; old.Status != condition.Status && old.Message != RevisionNotChecked {
		x.wakeBy(c.Now.Add(reactionTime))
	}
	x.setCondition(conditionType, condition, c.Now)
}

// A run is what the steps of a pipeline have returned. The last answer is the XR's.
type run struct {
	conditions []*fnv1.Condition
	ttl        time.Duration
	failure    string // In Crossplane's words.
}

func (c *Cluster) runPipeline(ctx context.Context, x *XR, observed *fnv1.State) (r run, err error) {
	x.Answer, r.ttl = nil, never
	objects := c.objects()
	for i, step := range slices.Collect(wire.Read(c.Revisions[x.Revision]).At("spec", "pipeline").Items()) {
		name := step.At("step").Text()
		if c.IsDown {
			r.failure = fmt.Sprintf("cannot run Composition pipeline step %q: rpc error: code = Unavailable desc = connection refused", name)
			return r, nil
		}
		req := &fnv1.RunFunctionRequest{
			Input: step.At("input").Struct(), Observed: observed, Desired: x.Answer.GetDesired(), Context: x.Answer.GetContext(),
		}
		core := x.coreFor(i)
		core.Races = c.Races()
		if x.Answer, err = core.Run(ctx, c.Function, req, objects); err != nil {
			return r, err
		}
		r.conditions = append(r.conditions, x.Answer.GetConditions()...)
		if own := x.Answer.GetMeta().GetTtl().AsDuration(); own > 0 {
			r.ttl = min(r.ttl, own)
		}
		if fatal := response.FirstFatal(x.Answer); fatal >= 0 {
			r.failure = fmt.Sprintf("pipeline step %q returned a fatal result: %s", name, x.Answer.GetResults()[fatal].GetMessage())
			return r, nil
		}
	}
	return r, nil
}

// fail erases the conditions that were not returned.
func (c *Cluster) fail(x *XR, returned []*fnv1.Condition, why string) {
	const erased = "A fatal error occurred before the status of this condition could be determined."
	for conditionType := range x.Conditions {
		isReturned := slices.ContainsFunc(returned, func(r *fnv1.Condition) bool { return r.GetType() == conditionType })
		if !isReturned && conditionType != "Ready" && conditionType != "Synced" {
			x.setCondition(conditionType, Condition{Status: "Unknown", Reason: "FatalError", Message: erased}, c.Now)
		}
	}
	c.setConditions(x, returned)
	x.setCondition("Synced", Condition{Status: "False", Reason: "ReconcileError", Message: "cannot compose resources: " + why}, c.Now)
	x.Wakes = c.Now.Add(retryTime)
}

func (c *Cluster) setConditions(x *XR, conditions []*fnv1.Condition) {
	statuses := map[fnv1.Status]string{
		fnv1.Status_STATUS_CONDITION_TRUE: "True", fnv1.Status_STATUS_CONDITION_FALSE: "False", fnv1.Status_STATUS_CONDITION_UNKNOWN: "Unknown",
	}
	for _, r := range conditions {
		x.setCondition(r.GetType(), Condition{Status: statuses[r.GetStatus()], Reason: r.GetReason(), Message: r.GetMessage()}, c.Now)
	}
}
