package v4

import (
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// This file says when a resource that has no Ready condition is ready. The kinds and their rules are frozen with v4, so they are spelt
// out here, and not taken from a library.

// A readinessRule reports whether a resource that exists is ready.
type readinessRule func(resource wire.Value) bool

func isReadyByKind(resource wire.Value) (ready, known bool) {
	rule := ruleFor(resource.At("apiVersion").Text(), resource.At("kind").Text())
	if rule == nil {
		return false, false
	}
	return !resource.IsBeingDeleted() && rule(resource), true
}

// ruleFor returns nil for a kind that needs a Ready condition.
func ruleFor(apiVersion, kind string) readinessRule {
	// Every provider has these in a group of its own.
	if kind == "ProviderConfig" || kind == "ClusterProviderConfig" {
		return exists
	}
	group, _, hasGroup := strings.Cut(apiVersion, "/")
	if !hasGroup {
		group = ""
	}
	return rules[group][kind]
}

//nolint:gochecknoglobals // It never changes.
var rules = map[string]map[string]readinessRule{
	"": {
		"ConfigMap": exists, "Endpoints": exists, "Event": exists, "LimitRange": exists, "Namespace": exists, "PodTemplate": exists,
		"ResourceQuota": exists, "Secret": exists, "ServiceAccount": exists,
		"PersistentVolume":      hasPhase("Available", "Bound"),
		"PersistentVolumeClaim": hasPhase("Bound"),
		"Pod":                   hasPhase("Succeeded"), // A Pod that still runs has a Ready condition.
		"ReplicationController": hasAvailableReplicas,
		"Service":               serviceIsReady,
	},
	"admissionregistration.k8s.io": {
		"MutatingAdmissionPolicy": exists, "MutatingAdmissionPolicyBinding": exists, "MutatingWebhookConfiguration": exists,
		"ValidatingAdmissionPolicy": exists, "ValidatingAdmissionPolicyBinding": exists, "ValidatingWebhookConfiguration": exists,
	},
	"apiextensions.crossplane.io": {"EnvironmentConfig": exists},
	"apiextensions.k8s.io":        {"CustomResourceDefinition": hasCondition("Established")},
	"apiregistration.k8s.io":      {"APIService": hasCondition("Available")},
	"apps": {
		"ControllerRevision": exists,
		"DaemonSet":          daemonSetHasRolledOut,
		"Deployment":         deploymentHasRolledOut,
		"ReplicaSet":         hasAvailableReplicas,
		"StatefulSet":        statefulSetHasRolledOut,
	},
	"autoscaling":                  {"HorizontalPodAutoscaler": exists},
	"batch":                        {"CronJob": exists, "Job": hasCondition("Complete")},
	"certificates.k8s.io":          {"CertificateSigningRequest": hasCondition("Approved"), "ClusterTrustBundle": exists},
	"coordination.k8s.io":          {"Lease": exists},
	"discovery.k8s.io":             {"EndpointSlice": exists},
	"events.k8s.io":                {"Event": exists},
	"flowcontrol.apiserver.k8s.io": {"FlowSchema": exists, "PriorityLevelConfiguration": exists},
	"networking.k8s.io":            {"IPAddress": exists, "Ingress": exists, "IngressClass": exists, "NetworkPolicy": exists},
	"node.k8s.io":                  {"RuntimeClass": exists},
	"policy":                       {"PodDisruptionBudget": exists},
	"rbac.authorization.k8s.io":    {"ClusterRole": exists, "ClusterRoleBinding": exists, "Role": exists, "RoleBinding": exists},
	"resource.k8s.io":              {"DeviceClass": exists, "ResourceClaim": exists, "ResourceClaimTemplate": exists, "ResourceSlice": exists},
	"scheduling.k8s.io":            {"PriorityClass": exists},
	"storage.k8s.io": {
		"CSIDriver": exists, "CSINode": exists, "CSIStorageCapacity": exists, "StorageClass": exists, "VolumeAttributesClass": exists,
		"VolumeAttachment": func(r wire.Value) bool { return r.At("status", "attached").Decode() == true },
	},
}

// exists believes a Ready condition if there is one, as there is on some providers' ProviderConfigs.
func exists(r wire.Value) bool { return !r.Condition("Ready").Exists() }

func hasCondition(conditionType string) readinessRule {
	return func(r wire.Value) bool { return r.Condition(conditionType).At("status").Is("True") }
}

func hasPhase(phases ...string) readinessRule {
	return func(r wire.Value) bool { return slices.ContainsFunc(phases, r.At("status", "phase").Is) }
}

func serviceIsReady(r wire.Value) bool {
	return !r.At("spec", "type").Is("LoadBalancer") || r.At("status", "loadBalancer", "ingress").Index(0).Exists()
}

// count reads a number from the status. Kubernetes leaves out one that is 0.
func count(r wire.Value, field string) float64 { return r.At("status", field).Number() }

func wantedReplicas(r wire.Value) float64 {
	if replicas := r.At("spec", "replicas"); replicas.IsSet() {
		return replicas.Number()
	}
	return 1
}

// statusIsCurrent reports whether the workload's controller has seen its latest spec.
func statusIsCurrent(r wire.Value) bool {
	return r.At("status").IsSet() && count(r, "observedGeneration") >= r.At("metadata", "generation").Number()
}

func hasAvailableReplicas(r wire.Value) bool {
	return statusIsCurrent(r) && count(r, "availableReplicas") >= wantedReplicas(r)
}

func deploymentHasRolledOut(r wire.Value) bool {
	updated := count(r, "updatedReplicas")
	return hasAvailableReplicas(r) && updated >= wantedReplicas(r) && count(r, "replicas") <= updated
}

func updatesOnDelete(r wire.Value) bool { return r.At("spec", "updateStrategy", "type").Is("OnDelete") }

func daemonSetHasRolledOut(r wire.Value) bool {
	wanted := count(r, "desiredNumberScheduled")
	return statusIsCurrent(r) && count(r, "numberAvailable") >= wanted && (updatesOnDelete(r) || count(r, "updatedNumberScheduled") >= wanted)
}

func statefulSetHasRolledOut(r wire.Value) bool {
	wanted, partition := wantedReplicas(r), r.At("spec", "updateStrategy", "rollingUpdate", "partition").Number()
	switch {
	case !statusIsCurrent(r) || count(r, "readyReplicas") < wanted:
		return false
	case updatesOnDelete(r):
		return true
	case partition > 0:
		return count(r, "updatedReplicas") >= wanted-partition
	}
	return r.At("status", "currentRevision").Text() == r.At("status", "updateRevision").Text()
}
