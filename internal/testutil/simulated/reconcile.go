package simulated

import (
	"context"
	"maps"
	"slices"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const (
	// reactionTime is how long the provider takes to act on a resource, which then wakes the XR.
	reactionTime = 2 * time.Second
	// retryTime is how long Crossplane waits after a reconcile has failed.
	retryTime = time.Minute
	never     = 100 * 365 * 24 * time.Hour
)

// RevisionNotChecked is the message of an XR's Synced condition just after it has got a new revision.
const RevisionNotChecked = "selected CompositionRevision does not have a valid function pipeline: pipeline status unknown"

// Reconcile runs the pipeline for one XR and applies the result.
func (c *Cluster) Reconcile(ctx context.Context, x *XR) error {
	if x.Revision == "" || x.Machinery["compositionUpdatePolicy"] != "Manual" {
		// Crossplane 2 fails the first reconcile on a new revision, whose functions it has not checked yet.
		if x.Revision != c.Latest && x.Core.Advertises && x.Conditions["Synced"].Status == "True" {
			x.setCondition("Synced", Condition{Status: "False", Reason: "ReconcileError", Message: RevisionNotChecked}, c.Now)
		}
		x.Revision = c.Latest
	}
	x.store()
	defer x.store()
	observed := &fnv1.State{Composite: &fnv1.Resource{Resource: x.stored}, Resources: map[string]*fnv1.Resource{}}
	for key, r := range x.Resources {
		observed.Resources[key] = &fnv1.Resource{Resource: r}
	}
	conditions, ttl, err := c.runPipeline(ctx, x, observed)
	if err != nil {
		return err
	}
	c.Observe(x, x.Answer)
	x.Wakes = c.Now.Add(time.Duration(float64(ttl) * c.Jitter()))
	switch {
	case response.IsFatal(x.Answer):
		c.fail(x, conditions)
	case !c.apply(x, x.Answer.GetDesired().GetResources()):
		c.fail(x, nil)
	default:
		c.setConditions(x, conditions)
		x.setCondition("Synced", Condition{Status: "True", Reason: "ReconcileSuccess"}, c.Now)
		// Readiness comes from the state before the apply.
		ready := Condition{Status: "True", Reason: "Available"}
		for key := range x.Resources {
			if wire.Read(observed.GetResources()[key].GetResource()).Condition("Ready").At("status").Text() != "True" {
				ready = Condition{Status: "False", Reason: "Creating"}
			}
		}
		if ready.Status != x.Conditions["Ready"].Status {
			x.Wakes = c.Now.Add(reactionTime)
		}
		x.setCondition("Ready", ready, c.Now)
	}
	return nil
}

func (c *Cluster) runPipeline(ctx context.Context, x *XR, observed *fnv1.State) (conditions []*fnv1.Condition, ttl time.Duration, err error) {
	x.Answer, ttl = nil, never
	for i, step := range slices.Collect(wire.Read(c.Revisions[x.Revision]).At("spec", "pipeline").Items()) {
		req := &fnv1.RunFunctionRequest{
			Input: step.At("input").Struct(), Observed: observed, Desired: x.Answer.GetDesired(), Context: x.Answer.GetContext(),
		}
		if x.Answer, err = x.coreFor(i).Run(ctx, c.Function, req, c.objects()); err != nil {
			return nil, 0, err
		}
		conditions = append(conditions, x.Answer.GetConditions()...)
		if own := x.Answer.GetMeta().GetTtl().AsDuration(); own > 0 {
			ttl = min(ttl, own)
		}
		if response.IsFatal(x.Answer) {
			break
		}
	}
	return conditions, ttl, nil
}

// fail erases the conditions that were not returned.
func (c *Cluster) fail(x *XR, returned []*fnv1.Condition) {
	for conditionType := range x.Conditions {
		isReturned := slices.ContainsFunc(returned, func(r *fnv1.Condition) bool { return r.GetType() == conditionType })
		if !isReturned && conditionType != "Ready" && conditionType != "Synced" {
			x.setCondition(conditionType, Condition{Status: "Unknown", Reason: "FatalError"}, c.Now)
		}
	}
	c.setConditions(x, returned)
	x.setCondition("Synced", Condition{Status: "False", Reason: "ReconcileError"}, c.Now)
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

// apply deletes first, as Crossplane does, and reports whether every resource was applied.
func (c *Cluster) apply(x *XR, desired map[string]*fnv1.Resource) bool {
	maps.DeleteFunc(x.Resources, func(key string, _ *structpb.Struct) bool { return desired[key] == nil })
	keys := slices.Sorted(maps.Keys(desired))
	applied := c.Applies(x, len(keys))
	x.refs = nil
	for i, key := range keys {
		r := c.asStored(x, key, desired[key].GetResource())
		object := wire.Read(r)
		x.refs = append(x.refs, Object{
			"apiVersion": object.At("apiVersion").Text(), "kind": object.At("kind").Text(), "name": object.At("metadata", "name").Text(),
		})
		if i < applied && !proto.Equal(r, x.Resources[key]) {
			x.Resources[key], x.Wakes = r, c.Now.Add(reactionTime)
		}
	}
	return applied == len(keys)
}

// asStored returns a desired resource as it is once Crossplane has named it, and the provider has reported on it.
func (c *Cluster) asStored(x *XR, key string, r *structpb.Struct) *structpb.Struct {
	r = with(r, key, "metadata", "annotations", "crossplane.io/composition-resource-name")
	r = with(r, x.Name+"-"+key, "metadata", "name")
	if !x.HasClaim {
		r = with(r, x.Namespace, "metadata", "namespace")
	}
	synced := Object{"type": "Synced", "status": "True"}
	if c.Rejects(wire.Read(r)) {
		synced = Object{"type": "Synced", "status": "False", "message": "the provider rejects this spec"}
	}
	return with(r, []any{Object{"type": "Ready", "status": "True"}, synced}, "status", "conditions")
}
