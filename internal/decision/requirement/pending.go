//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
package requirement

import (
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Pending reports whether r asks for something that req does not hold yet. Crossplane will then fetch it and call
// again, so the response that has r is not the step's final one.
func Pending(req *fnv1.RunFunctionRequest, r *fnv1.Requirements) bool {
	// A function may ask in both fields, and each release of Crossplane answers in the ones that it knows. But 2.4 sends all
	// ahead in the new field, which is no answer for a function that asks only in the old one.
	for _, selectors := range []map[string]*fnv1.ResourceSelector{r.GetResources(), r.GetExtraResources()} {
		for key, selector := range selectors {
			isInNew := r.GetResources()[key] != nil && holds(req.GetRequiredResources(), key, selector)
			if !isInNew && !holds(req.GetExtraResources(), key, selector) {
				return true
			}
		}
	}
	for key := range r.GetSchemas() {
		if _, ok := req.GetRequiredSchemas()[key]; !ok && Supports(req, fnv1.Capability_CAPABILITY_REQUIRED_SCHEMAS) {
			return true
		}
	}
	return false
}

// holds reports whether fetched answers a selector. A function may ask for something else under a key that it has used
// before, so objects that do not fit the selector are no answer.
func holds(fetched map[string]*fnv1.Resources, key string, selector *fnv1.ResourceSelector) bool {
	answer, ok := fetched[key]
	if selector.GetMatchLabels() != nil && strings.HasPrefix(key, annotation.Prefix) {
		return ok // The dispatcher's own keys differ for different selectors, and the answer may be a whole fleet.
	}
	return ok && !slices.ContainsFunc(answer.GetItems(), func(item *fnv1.Resource) bool {
		return contradicts(wire.Read(item.GetResource()), selector)
	})
}

func contradicts(object wire.Value, selector *fnv1.ResourceSelector) bool {
	differs := func(field wire.Value, want string) bool { return want != "" && field.Exists() && field.Text() != want }
	metadata := object.At("metadata")
	for label, want := range selector.GetMatchLabels().GetLabels() {
		if labels := metadata.At("labels"); labels.Exists() && labels.At(label).Text() != want {
			return true
		}
	}
	return differs(object.At("kind"), selector.GetKind()) || differs(metadata.At("name"), selector.GetMatchName()) ||
		differs(metadata.At("namespace"), selector.GetNamespace())
}
