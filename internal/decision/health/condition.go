package health

import (
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
)

const conditionPrefix = "RolloutHealthy"

// ConditionType returns the type of a step's RolloutHealthy condition.
func ConditionType(recordName string) string { return conditionPrefix + record.Suffix(recordName) }

// Condition returns the condition that reports this status on an edition.
//
// Gates measure time by its lastTransitionTime, which Crossplane restarts whenever the message changes. So a Healthy
// message names the edition and nothing else, and its wording is stored data.
func (s Status) Condition(recordName string, on edition.Name) *fnv1.Condition {
	status, message := fnv1.Status_STATUS_CONDITION_FALSE, string(on)
	switch s.Reason {
	case Disabled:
		status, message = fnv1.Status_STATUS_CONDITION_UNKNOWN, "The step does not roll out edits"
	case Progressing:
		message += " is being applied"
	case Unhealthy:
		message += " is unhealthy: " + s.Why
	case Healthy:
		status, message = fnv1.Status_STATUS_CONDITION_TRUE, message+" is healthy"
	}
	return &fnv1.Condition{
		Type: ConditionType(recordName), Status: status, Reason: string(s.Reason), Message: &message,
		Target: fnv1.Target_TARGET_COMPOSITE_AND_CLAIM.Enum(),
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

// Read returns what an XR's condition says about one step.
func Read(xr composite.XR, recordName string) Reported {
	condition := xr.Condition(ConditionType(recordName))
	reported := Reported{Reason: Reason(condition.At("reason").Text())}
	if status := condition.At("status").Text(); status == "True" || status == "False" && reported.Reason != Healthy {
		reported.Edition = edition.Leading(condition.At("message").Text())
		reported.Since, _ = time.Parse(time.RFC3339, condition.At("lastTransitionTime").Text())
	}
	return reported
}
