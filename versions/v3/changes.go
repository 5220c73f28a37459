package v3

import (
	"github.com/function-versioned/function-versioned/internal/engine"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/versions/internal/successor"
)

// changes lists everything that differs from v2.
func changes() []successor.Change {
	return []successor.Change{{
		Name:   "depends-on",
		Before: "dependsOn is Fatal.",
		After:  "A template's resources are not created until those of the templates in its dependsOn exist and are ready.",
		Apply:  func(r *engine.Rules) { r.Features.Enable(engine.Dependencies) },
	}, {
		Name:   "append",
		Before: "The policy toFieldPath: Append is Fatal.",
		After:  "It adds the value to a list as one item, and creates the list if there is none.",
		Apply:  func(r *engine.Rules) { r.Features.Enable(engine.AppendPolicy) },
	}, {
		Name:   "empty-lists",
		Before: "Under the policies that append arrays, two empty lists give null.",
		After:  "They give an empty list.",
		Apply:  func(r *engine.Rules) { r.Merge.KeepsEmptyList = true },
		Find:   findEmptyLists,
	}, {
		Name:   "mixed-arithmetic",
		Before: "In CEL, arithmetic on an int and a double is Fatal. So x * 1.5 fails only for XRs whose x is whole.",
		After:  "The result is a double.",
		Apply:  func(r *engine.Rules) { r.Features.Enable(engine.MixedArithmetic) },
		Find: findTraps(expression.FieldWithDouble,
			"a whole number in a field is an int, so this arithmetic with a double (%s) is Fatal for it: use double()"),
	}, {
		Name:    "optional-comparison",
		Before:  "In CEL, an optional never equals a plain value or null. So the condition xr.spec.?a == null deletes its resource.",
		After:   "Such a comparison is a mistake in the input, and is Fatal.",
		Refuses: engine.OptionalComparison,
	}, {
		Name:   "observed-ready",
		Before: "In CEL, ready under observed is always READY_UNSPECIFIED, because Crossplane never sets it.",
		After:  "It follows the resource's Ready condition.",
		Apply:  func(r *engine.Rules) { r.ObservedReadyFollowsCondition = true },
		Find:   findTraps(expression.ObservedReady, "Crossplane never sets ready under observed (%s), so it is always READY_UNSPECIFIED"),
	}, {
		Name:   "map-functions",
		Before: "CEL cannot build a map with computed keys from a list, or join two maps.",
		After:  "It has two-variable comprehensions, such as transformMap, and a.merge(b).",
		Apply:  func(r *engine.Rules) { r.Features.Enable(engine.MapFunctions) },
	}, {
		Name:   "held-back-base",
		Before: "A template with no base is Fatal while a Required source holds back the resource that it patches.",
		After:  "It is skipped while that resource is held back.",
		Apply:  func(r *engine.Rules) { r.SkipsPatchesOfHeldBack = true },
		Find:   findHeldBackBases,
	}, {
		Name:   "named-before-anonymous",
		Before: "A step with named templates and no resources yet is Fatal if it comes before a step with unnamed templates.",
		After:  "It may come before such a step.",
		Apply:  func(r *engine.Rules) { r.AllowsLaterAnonymousStep = true },
		Find:   findLaterAnonymousStep,
	}, {
		Name:   "shared-object",
		Before: "Two keys can stand for one Kubernetes object. Each overwrites the other in every reconcile.",
		After:  "That is Fatal, and the message names the object.",
		Apply:  func(r *engine.Rules) { r.RefusesSharedObjects = true },
	}, {
		Name:   "kept-secret",
		Before: "The connection Secret loses a key while its source is missing, and is deleted while all of them are.",
		After:  "Once the Secret exists it is kept, with the observed value of each key whose source is missing.",
		Apply:  func(r *engine.Rules) { r.KeepsSecret = true },
		Find:   findConnectionSecret,
	}}
}
