package health

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

func rollingOut() finding { return finding{severity: underWay, why: "has not finished rolling out"} }

// judgeWorkload judges a resource that runs pods, or a provider-kubernetes Object that holds one. It returns false for any other.
func judgeWorkload(object, status wire.Value, isStarting bool) (finding, bool) {
	// Most resources are none, and this look at the kind alone allocates nothing.
	if !slices.ContainsFunc([]string{"Deployment", "StatefulSet", "DaemonSet", "Job", "Rollout", "Object"}, object.At("kind").Is) {
		return finding{}, false
	}
	switch composite.TypeOf(object).GroupKind().String() {
	case "Deployment.apps", "StatefulSet.apps", "DaemonSet.apps":
		if !isStarting && isDown(object, status) {
			return finding{severity: fault, why: "has stopped being ready"}, true
		}
		return byKstatus(object, status), true
	case "Job.batch":
		f := byKstatus(object, status)
		// For kstatus it is enough that a Job has started, but it may yet fail.
		if f.severity != fault && !object.Condition("Complete").At("status").Is("True") {
			f = finding{severity: underWay, why: "has not completed"}
		}
		if f.severity != fault && object.At("spec", "suspend").Decode() == true {
			f = finding{}
		}
		return f, true
	case "Rollout.argoproj.io":
		return judgeArgoRollout(object, status), true
	case "Object.kubernetes.crossplane.io", "Object.kubernetes.m.crossplane.io":
		live := status.At("atProvider", "manifest")
		return judgeWorkload(live, live.At("status"), isStarting)
	}
	return finding{}, false
}

// byKstatus decodes only the fields that kstatus reads. Most of a workload is its pod template.
func byKstatus(object, status wire.Value) finding {
	spec := map[string]any{}
	for _, field := range []string{"replicas", "progressDeadlineSeconds", "updateStrategy", "parallelism", "completions"} {
		if value := object.At("spec", field); value.IsSet() {
			spec[field] = value.Decode()
		}
	}
	small := map[string]any{"apiVersion": object.At("apiVersion").Text(), "kind": object.At("kind").Text(), "spec": spec}
	if generation := object.At("metadata", "generation"); generation.IsSet() {
		small["metadata"] = map[string]any{"generation": generation.Decode()}
	}
	if status.IsSet() {
		small["status"] = status.Decode()
	}
	makeIntegers(small)
	switch result, err := kstatus.Compute(&unstructured.Unstructured{Object: small}); {
	case object.Condition("Failed").At("status").Is("True"), err == nil && result.Status == kstatus.FailedStatus:
		return finding{severity: fault, why: "has failed"}
	case err != nil || result.Status != kstatus.CurrentStatus:
		return rollingOut()
	}
	return finding{}
}

// makeIntegers turns the numbers in nested objects into the type that kstatus expects. Protobuf has only floats.
func makeIntegers(object map[string]any) {
	for key, value := range object {
		switch value := value.(type) {
		case float64:
			object[key] = int64(value)
		case map[string]any:
			makeIntegers(value)
		}
	}
}

// isDown reports whether a workload has no ready pod, although no update is under way. kstatus cannot tell that from an update.
func isDown(object, status wire.Value) bool {
	// A DaemonSet has its own name for each count.
	count := func(field, inDaemonSet string) float64 {
		return status.At(field).Number() + status.At(inDaemonSet).Number()
	}
	wanted := count("replicas", "desiredNumberScheduled")
	isUpdating := status.At("observedGeneration").Number() < object.At("metadata", "generation").Number() ||
		count("updatedReplicas", "updatedNumberScheduled") < wanted
	switch object.At("kind").Text() {
	case "Deployment":
		isUpdating = isUpdating || !object.Condition("Progressing").At("reason").Is("NewReplicaSetAvailable")
	case "StatefulSet":
		isUpdating = isUpdating || status.At("currentRevision").Text() != status.At("updateRevision").Text()
	default:
		isUpdating = isUpdating || wanted == 1 // A DaemonSet does not show that it is replacing its only pod.
	}
	return wanted > 0 && count("readyReplicas", "numberReady") == 0 && !isUpdating
}

func judgeArgoRollout(object, status wire.Value) finding {
	// Argo writes this number as text.
	seen, err := strconv.ParseFloat(status.At("observedGeneration").Text(), 64)
	switch phase := status.At("phase"); {
	case phase.Is("Degraded"):
		return finding{severity: fault, why: "is Degraded"}
	case phase.Is("Paused"):
		return finding{severity: unknown, why: "is paused"}
	case !phase.Is("Healthy"), err == nil && seen < object.At("metadata", "generation").Number():
		return rollingOut()
	}
	return finding{}
}
