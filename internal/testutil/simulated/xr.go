package simulated

import (
	"maps"
	"slices"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
)

// An XR is a simulated composite resource. A change to its fields is stored at its next reconcile.
type XR struct {
	Name string
	// Namespace is the XR's own or, if it has a claim, the claim's. An XR with a claim is cluster scoped.
	Namespace string
	HasClaim  bool

	Labels, Annotations Object
	Spec                Object
	// Machinery holds further fields of Crossplane's, such as compositionUpdatePolicy.
	Machinery Object

	Core  Core
	Wakes time.Time

	Revision   string
	Resources  map[string]*structpb.Struct
	Conditions map[string]Condition
	// Status is what functions have written to the XR's status.
	Status Object
	// Nested are those of the Resources that are XRs themselves. Parent is nil unless this XR is one of those.
	Nested map[string]*XR
	Parent *XR
	// Answer is the last answer of the last reconcile.
	Answer *fnv1.RunFunctionResponse

	refs      []any
	reportsAt map[string]time.Time // When the provider will have acted on each resource's spec.
	laterCore map[int]*Core        // For the steps after the first.
	stored    *structpb.Struct
}

// A Condition is a status condition.
type Condition struct {
	Status, Reason, Message string
	Since                   time.Time
}

// setCondition keeps the time of a condition that has not changed.
func (x *XR) setCondition(conditionType string, c Condition, now time.Time) {
	old := x.Conditions[conditionType]
	if c.Since = old.Since; c != old {
		c.Since = now.Truncate(time.Second)
	}
	x.Conditions[conditionType] = c
}

// store makes the XR's present state visible to functions.
func (c *Cluster) store(x *XR) {
	machinery := Object{
		"compositionRef": Object{"name": Composition}, "compositionRevisionRef": Object{"name": x.Revision}, "resourceRefs": x.refs,
	}
	maps.Copy(machinery, x.Machinery)
	labels := Object{}
	maps.Copy(labels, x.Labels)
	metadata := Object{"name": x.Name, "labels": labels, "annotations": x.Annotations}
	spec := Object{"crossplane": machinery}
	if x.HasClaim {
		spec, labels["crossplane.io/claim-namespace"], labels["crossplane.io/claim-name"] = machinery, x.Namespace, x.Name
	} else {
		metadata["namespace"] = x.Namespace
	}
	maps.Copy(spec, x.Spec)
	var conditions []any
	for _, conditionType := range slices.Sorted(maps.Keys(x.Conditions)) {
		condition := x.Conditions[conditionType]
		conditions = append(conditions, Object{
			"type": conditionType, "status": condition.Status, "reason": condition.Reason, "message": condition.Message,
			"lastTransitionTime": stamp(condition.Since),
		})
	}
	status := Object{"conditions": conditions}
	maps.Copy(status, x.Status)
	x.stored = c.encode(Object{"apiVersion": APIVersion, "kind": Kind, "metadata": metadata, "spec": spec, "status": status})
}

// wakeBy has the XR reconciled at this time, if not sooner.
func (x *XR) wakeBy(t time.Time) {
	if t.Before(x.Wakes) {
		x.Wakes = t
	}
}

func (x *XR) coreFor(step int) *Core {
	if step == 0 {
		return &x.Core
	}
	if x.laterCore == nil {
		x.laterCore = map[int]*Core{}
	}
	if x.laterCore[step] == nil {
		core := x.Core
		core.last, x.laterCore[step] = nil, &core
	}
	return x.laterCore[step]
}
