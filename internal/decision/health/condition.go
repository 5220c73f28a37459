package health

import (
	"fmt"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
)

const conditionPrefix = "RolloutHealthy"

// ConditionType returns the type of a step's RolloutHealthy condition.
func ConditionType(key record.Key) string { return conditionPrefix + string(key) }

// IsConditionType reports whether a condition's type is RolloutHealthy, for any step.
func IsConditionType(conditionType string) bool {
	return strings.HasPrefix(conditionType, conditionPrefix)
}

// Message says how an XR is doing on an edition. It is given the key of the Resource as it may be shown.
//
// Gates measure time by the condition's lastTransitionTime, which Crossplane restarts whenever the message changes. So a
// Healthy message names the edition and nothing else, and its wording is stored data.
func (s Status) Message(on edition.Name, resource string) string {
	why := s.Why
	if s.Resource != "" {
		why = fmt.Sprintf("resource %.253q (%.63s) %s", resource, s.Kind, s.Why)
	}
	switch {
	case s.Reason == Disabled:
		return "The step has no rollout"
	case s.Reason == Healthy:
		return string(on) + " is healthy"
	case s.Reason == Unhealthy:
		return string(on) + " is unhealthy: " + why
	case why != "":
		return string(on) + " is being applied: " + why
	}
	return string(on) + " is being applied"
}

// Condition returns the condition that reports a reason.
func (r Reason) Condition(conditionType, message string) *fnv1.Condition {
	status := fnv1.Status_STATUS_CONDITION_FALSE
	switch r {
	case Disabled:
		status = fnv1.Status_STATUS_CONDITION_UNKNOWN
	case Healthy:
		status = fnv1.Status_STATUS_CONDITION_TRUE
	default:
	}
	return &fnv1.Condition{
		Type: conditionType, Status: status, Reason: string(r), Message: &message, Target: fnv1.Target_TARGET_COMPOSITE_AND_CLAIM.Enum(),
	}
}

// Reported is what an XR's RolloutHealthy condition says.
type Reported struct {
	Reason Reason
	// Edition is empty if the condition names none: it is missing, Disabled, or was erased by a failure of the pipeline.
	Edition edition.Name
	// Since is zero if the condition does not say.
	Since time.Time
}

// Read returns what an XR's condition of this type says.
func Read(xr composite.XR, conditionType string) Reported {
	condition := xr.Condition(conditionType)
	reported := Reported{Reason: Reason(condition.At("reason").Text())}
	if status := condition.At("status"); status.Is("True") || status.Is("False") && reported.Reason != Healthy {
		reported.Edition = edition.Leading(condition.At("message").Text())
		reported.Since, _ = time.Parse(time.RFC3339, condition.At("lastTransitionTime").Text())
	}
	return reported
}

// Is reports whether the condition gives this reason for this edition.
func (r Reported) Is(reason Reason, on edition.Name) bool {
	return r.Reason == reason && r.Edition == on && !r.Since.IsZero()
}
