package schema

import (
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// BuiltInScope returns the scope of a kind that Kubernetes or Crossplane brings, whose CRD is never among the files. It returns ""
// for any other kind.
func BuiltInScope(apiVersion, kind string) string {
	clusterKinds, isKnown := clusterScopedKinds(manifest.Group(apiVersion))
	switch {
	case !isKnown:
		return ""
	case clusterKinds == "*" || slices.Contains(strings.Fields(clusterKinds), kind):
		return Cluster
	}
	return Namespaced
}

// clusterScopedKinds lists the kinds of an API group that have no namespace, or returns "*" if none has one.
func clusterScopedKinds(group string) (kinds string, isKnown bool) {
	switch group {
	case "":
		return "Namespace Node PersistentVolume", true
	case "apps", "batch", "autoscaling", "policy":
		return "", true
	case "rbac.authorization.k8s.io":
		return "ClusterRole ClusterRoleBinding", true
	case "networking.k8s.io":
		return "IngressClass IPAddress ServiceCIDR", true
	case "storage.k8s.io":
		return "StorageClass CSIDriver CSINode VolumeAttachment VolumeAttributesClass", true
	case "protection.crossplane.io":
		return "ClusterUsage", true
	case "admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "node.k8s.io", "scheduling.k8s.io",
		"apiextensions.crossplane.io", "pkg.crossplane.io":
		return "*", true
	}
	return "", false
}
