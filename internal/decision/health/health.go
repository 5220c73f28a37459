// Package health judges how an XR is doing on its edition, and spells the RolloutHealthy condition that tells other XRs.
//
// An XR's Ready condition is not enough. It is worked out before a change is applied, it stays True when a provider rejects
// a change, and its lastTransitionTime restarts at every new revision.
package health

import (
	"fmt"
	"strings"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Reason is the reason of the RolloutHealthy condition.
type Reason string

// The reasons. The first that fits counts.
const (
	Disabled    Reason = "Disabled"
	Progressing Reason = "Progressing"
	Unhealthy   Reason = "Unhealthy"
	Healthy     Reason = "Healthy"
)

// A Status is an XR's health.
type Status struct {
	Reason Reason
	// Why says what is wrong with an Unhealthy XR. It holds none of the XR's own text, so it can go in a condition.
	Why string
	// Resource is the key of the composed resource that is at fault, if one is.
	Resource string
	// Detail is the message of the condition that shows the fault. It is the provider's text, and is only for commands.
	Detail string
	// ByOutage is whether the XR is Unhealthy only because Crossplane could not call a function. Its edition is not to blame.
	ByOutage bool
}

// Judge returns the health of an XR that does not move in this call. Composed holds the resources in the step's answer,
// and lacking holds the live resources that do not have the edition's record yet.
func Judge(xr composite.XR, composed, lacking composite.Resources) Status {
	var fault Status
	isSynced := xr.IsSynced() || WasSyncedOnItsLastRevision(xr)
	for _, r := range xr.Composed() {
		if r.IsBeingDeleted {
			continue
		}
		status := readStatus(r.Object.At("status"))
		isBehind := status.generation > 0 && status.generation < r.Metadata.At("generation").Number()
		if isSynced && (isBehind || lacking[r.Key] != nil) && composed[r.Key] != nil {
			return Status{Reason: Progressing}
		}
		// Of several faults, report the same one every time.
		if status.fault != "" && (fault.Reason == "" || r.Key < fault.Resource) {
			why := fmt.Sprintf("a resource of kind %s %s", r.Object.At("kind").Text(), status.fault)
			fault = Status{Reason: Unhealthy, Why: why, Resource: r.Key, Detail: status.detail}
		}
	}
	switch ready := xr.Condition("Ready"); {
	case fault.Reason != "":
		return fault
	case !isSynced:
		message := xr.Condition("Synced").At("message").Text()
		byOutage := strings.Contains(message, callFailed) && ready.At("status").Text() == "True"
		return Status{Reason: Unhealthy, Why: "the XR is not Synced", Detail: message, ByOutage: byOutage}
	case ready.At("status").Text() != "True":
		return Status{Reason: Unhealthy, Why: "the XR is not Ready", Detail: ready.At("message").Text()}
	}
	return Status{Reason: Healthy}
}

// Crossplane gives every failed reconcile the same reason, so only these words in its message tell the two cases apart.
const (
	revisionNotChecked = "does not have a valid function pipeline"
	callFailed         = "cannot run Composition pipeline step"
)

// WasSyncedOnItsLastRevision reports whether the XR is not Synced only because its revision was new. Crossplane 2 fails an
// XR's reconciles until it has checked a new revision's functions, which takes a moment. If that counted, every edit would
// make every XR Unhealthy: it would restart the gates' clocks, and a revert would skip the windows of healthy XRs.
func WasSyncedOnItsLastRevision(xr composite.XR) bool {
	if !strings.Contains(xr.Condition("Synced").At("message").Text(), revisionNotChecked) {
		return false
	}
	// That failure has overwritten Synced, but it leaves other conditions as the last real reconcile left them.
	for condition := range xr.Object.At("status", "conditions").Items() {
		if reason := condition.At("reason").Text(); IsConditionType(condition.At("type").Text()) &&
			(reason == "FatalError" || reason == string(Unhealthy)) {
			return false
		}
	}
	return true
}

// A resourceStatus is what a composed resource's controller has reported.
type resourceStatus struct {
	generation    float64 // The generation that the controller has seen. It is 0 if the controller does not say.
	fault, detail string
}

func readStatus(status wire.Value) resourceStatus {
	var s resourceStatus
	var stamped wire.Value
	for condition := range status.At("conditions").Items() {
		conditionType := condition.At("type")
		// A provider stamps Synced on every reconcile, but Ready perhaps only when that changes.
		if conditionType.Is("Synced") || conditionType.Is("Ready") && !stamped.Exists() {
			stamped = condition
		}
		// Nearly every condition is one of these, so they are ruled out before any text is copied.
		if conditionType.Is("Ready") || conditionType.Is("Synced") && condition.At("status").Is("True") {
			continue
		}
		if fault := faultIn(conditionType.Text(), condition); fault != "" && s.fault == "" {
			s.fault, s.detail = fault, condition.At("message").Text()
		}
	}
	for _, stamp := range []wire.Value{status, stamped} {
		if generation := stamp.At("observedGeneration").Number(); generation > 0 && (s.generation == 0 || generation < s.generation) {
			s.generation = generation
		}
	}
	return s
}

func faultIn(conditionType string, condition wire.Value) string {
	switch {
	case (conditionType == "Synced" || conditionType == "LastAsyncOperation") && condition.At("status").Text() == "False":
		return "has " + conditionType + " False"
	case conditionType == "Stalled" && condition.At("status").Text() == "True":
		return "has Stalled True"
	case conditionType == "Progressing" && condition.At("reason").Text() == "ProgressDeadlineExceeded":
		return "has exceeded its progress deadline"
	case IsConditionType(conditionType) && condition.At("reason").Text() == string(Unhealthy):
		return "is an XR that is unhealthy"
	}
	return ""
}

// IsConditionType reports whether a condition's type is RolloutHealthy, for any recordName.
func IsConditionType(conditionType string) bool {
	return conditionType == conditionPrefix || strings.HasPrefix(conditionType, conditionPrefix+".")
}
