package health

import (
	"slices"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const reasonPaused = "ReconcilePaused"

func (j *judge) judgeResource(r composite.Composed) {
	add := func(f finding) {
		f.resource = r.Key
		j.add(f)
	}
	if r.IsBeingDeleted {
		add(finding{severity: underWay, why: "is being deleted, and will be created again"})
		return
	}
	status := r.Object.At("status")
	reported, ready := readConditions(r.Object, status, r.Generation)
	if add(reported); j.Stale[r.Key] {
		add(finding{severity: underWay, why: "does not have the edition yet"})
	}
	isStarting := r.Annotations.At(annotation.Starting).Exists()
	workload, isWorkload := judgeWorkload(r.Object, status, isStarting)
	add(workload)

	switch isReady := j.isReady(r, status, ready); {
	case isReady && workload.severity == fine:
	case isStarting || !status.Exists() && !isKubernetesKind(r) || ready.At("reason").Is("Creating"):
		j.markStarting(r.Key)
		created, _ := time.Parse(time.RFC3339, r.Metadata.At("creationTimestamp").Text())
		if j.Evidence.isOverdue(created) && j.isOverdue && reported.severity != unknown {
			add(finding{severity: fault, why: "is not ready" + afterDeadline})
		}
		add(finding{severity: underWay, why: "is not ready yet"})
	case isWorkload:
		// Its readiness checks may fail at each update, so only its own status shows a fault.
		add(finding{severity: underWay, why: "is not ready yet"})
	case reported.severity != unknown:
		add(finding{severity: fault, why: "has stopped being ready"})
	}
}

func (j *judge) isReady(r composite.Composed, status, ready wire.Value) bool {
	switch j.Composed[r.Key].GetReady() {
	case fnv1.Ready_READY_TRUE:
		return true
	case fnv1.Ready_READY_FALSE:
		return false
	default:
	}
	if slices.Contains(j.FailedChecks, r.Key) {
		return false
	}
	if ready.Exists() {
		return ready.At("status").Is("True") && !j.StatesReadiness
	}
	return isKubernetesKind(r) && (!status.Exists() || !j.StatesReadiness)
}

// Kubernetes' own kinds never get a Ready condition, whereas a database that was created a second ago has none yet.
func isKubernetesKind(r composite.Composed) bool {
	group := composite.TypeOf(r.Object).GroupKind().Group
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
}

// readConditions returns the worst that a resource's controller has reported, and the Ready condition.
func readConditions(object, status wire.Value, generation float64) (worst finding, ready wire.Value) {
	var synced wire.Value
	for condition := range status.At("conditions").Items() {
		// Nearly every condition is one of the first two, so they are ruled out before any text is copied.
		conditionType := condition.At("type")
		if conditionType.Is("Ready") {
			ready = condition
			continue
		}
		if conditionType.Is("Synced") {
			if synced = condition; condition.At("status").Is("True") {
				continue
			}
		}
		if f := judgeCondition(object, conditionType.Text(), condition); f.severity > worst.severity {
			worst = f
		}
	}
	// A provider stamps Synced on every reconcile, but Ready perhaps only when that changes.
	stamped := synced
	if !stamped.Exists() {
		stamped = ready
	}
	for _, stamp := range []wire.Value{status, stamped} {
		if seen := stamp.At("observedGeneration").Number(); worst.severity == fine && seen > 0 && seen < generation {
			worst = finding{severity: underWay, why: "has not been reconciled yet"}
		}
	}
	return worst, ready
}

func judgeCondition(object wire.Value, conditionType string, condition wire.Value) finding {
	isFalse, reason := condition.At("status").Is("False"), condition.At("reason")
	nested := composite.XR{Object: object}
	switch {
	case conditionType == "Synced" && reason.Is(reasonPaused):
		return finding{severity: unknown, why: "is paused"}
	case conditionType == "Synced" && nested.IsComposite():
		return finding{severity: judgeLastReconcile(nested, nil).severity, why: "is an XR that is not Synced"}
	case (conditionType == "Synced" || conditionType == "LastAsyncOperation") && isFalse:
		return finding{severity: fault, why: "has " + conditionType + " False"}
	case conditionType == "AsyncOperation" && isFalse:
		return finding{severity: underWay, why: "is being changed by its provider"}
	case conditionType == "Stalled" && condition.At("status").Is("True"):
		return finding{severity: fault, why: "has Stalled True"}
	case conditionType == "Progressing" && reason.Is("ProgressDeadlineExceeded"):
		return finding{severity: fault, why: "has exceeded its progress deadline"}
	case IsConditionType(conditionType) && reason.Is(string(Unhealthy)):
		return finding{severity: fault, why: "is an XR that is unhealthy"}
	case IsConditionType(conditionType) && reason.Is(string(Progressing)):
		return finding{severity: underWay, why: "is an XR that is progressing"}
	}
	return finding{}
}
