package lookup

import (
	"maps"
	"strings"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/requirement"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// MaxCanaries bounds how many XRs a gate's labels may match. Each of them is sent with every call that judges the gate.
const MaxCanaries = 100

const canariesPrefix = keyPrefix + "canaries/"

// IsForCanaries reports whether a requirement's key is that of a Canaries query. If more than MaxCanaries XRs answer it, the
// decision looks at none of them.
func IsForCanaries(key string) bool { return strings.HasPrefix(key, canariesPrefix) }

// PausedRevisions returns the query for the revisions of a Composition that have the pause label.
func PausedRevisions(composition string) Query {
	labels := map[string]string{CompositionNameLabel: composition, annotation.Paused: "true"}
	return Query{Key: keyPrefix + "paused/" + composition, Selector: byLabels(revisionAPIVersion, revisionKind, labels)}
}

// Regressed returns the query for the resources of one kind that belong to a Composition's regressed XRs.
func Regressed(composition string, kind composite.Type) Query {
	selector := byLabels(kind.APIVersion, kind.Kind, map[string]string{annotation.Regressed: composition})
	return Query{Key: keyPrefix + "regressed/" + requirement.Digest(selector), Selector: selector}
}

// Canaries returns the query for the XRs of this XR's kind that have the given labels. If a namespace is given, they must
// be in it. For a cluster-scoped kind, their claims must.
func Canaries(xr composite.XR, labels map[string]string, namespace string) Query {
	selector := byLabels(xr.Object.At("apiVersion").Text(), xr.Kind(), maps.Clone(labels))
	switch {
	case namespace != "" && xr.Namespace() != "":
		selector.Namespace = &namespace
	case namespace != "":
		selector.GetMatchLabels().Labels["crossplane.io/claim-namespace"] = namespace
	}
	return Query{Key: canariesPrefix + requirement.Digest(selector), Selector: selector}
}
