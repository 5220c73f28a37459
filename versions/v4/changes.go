package v4

import (
	"github.com/function-versioned/function-versioned/internal/engine"
	"github.com/function-versioned/function-versioned/versions/internal/successor"
)

// changes lists everything that differs from v3.
func changes() []successor.Change {
	return []successor.Change{{
		Name:   "built-in-readiness",
		Before: "With no readiness check, every resource needs a Ready condition. So a ConfigMap is never ready.",
		After:  "Kubernetes' own kinds, ProviderConfigs and EnvironmentConfigs are ready by rules of their own.",
		Apply:  func(r *engine.Rules) { r.Readiness.ByKind = isReadyByKind },
		Find:   findKindsThatAreNeverReady,
	}, {
		Name:   "overruled-readiness",
		Before: "A template with no base and no checks makes its resource ready, although an earlier template's checks have failed.",
		After:  "The resource stays unready. So it does if an earlier step has marked it as not ready.",
		Apply:  func(r *engine.Rules) { r.KeepsEarlierUnreadiness = true },
		Find:   findOverruledChecks,
	}, {
		Name:    "never-true",
		Before:  `A MatchCondition check with a status such as "true" waits for ever.`,
		After:   "A status other than True, False and Unknown is Fatal.",
		Refuses: engine.ImpossibleStatus,
	}, {
		Name:    "readiness-condition",
		Before:  "A template's condition or a loop's expression can read whether a resource is ready, and so deletes resources in an outage.",
		After:   "That is Fatal, and the message names dependsOn.",
		Refuses: engine.SwitchedByReadiness,
	}, {
		Name:   "unmatched",
		Before: "A match transform with no match and no fallback writes null over the field.",
		After:  "Its patch is skipped.",
		Apply:  func(r *engine.Rules) { r.Transforms.SkipsUnmatched = true },
		Find:   findMatchesWithoutFallback,
	}, {
		Name:   "number-to-bool",
		Before: "Every number but 1 converts to false.",
		After:  "Converting a number other than 0 and 1 to a boolean is Fatal.",
		Apply:  func(r *engine.Rules) { r.Transforms.ConvertsOnlyZeroAndOne = true },
		Find:   findNumbersToBool,
	}, {
		Name:   "object-as-text",
		Before: "A format or a string transform prints an object as map[a:1], and null as <nil>.",
		After:  "That is Fatal, and the message names ToJson.",
		Apply:  func(r *engine.Rules) { r.Transforms.RefusesObjectsAsText = true },
		Find:   findObjectsAsText,
	}, {
		Name:   "list-gap",
		Before: "A patch to zones[1] leaves null in zones[0] if nothing sets that.",
		After:  "That is Fatal, and the message names the list. While the item may still come from another resource, it is a warning.",
		Apply:  func(r *engine.Rules) { r.ChecksGaps = true },
		Find:   findGaps,
	}, {
		Name:   "item-over-list",
		Before: "Under the policies that append arrays, a value that is no list replaces the list, or is dropped.",
		After:  "That is Fatal, and the message names the policy Append.",
		Apply:  func(r *engine.Rules) { r.Merge.AppendsOnlyLists = true },
		Find:   findObjectsOverLists,
	}, {
		Name:   "last-item-wins",
		Before: "If a loop's items give one field of the XR or the environment, or one connection detail, different values, the last wins.",
		After:  "It still does, but with a warning, unless the patch has onConflict.",
		Apply:  func(r *engine.Rules) { r.WarnsOfCompetingItems = true },
		Find:   findCompetingItems,
	}, {
		Name:    "indirect-optional",
		Before:  "An optional that comes from orValue, a list or a macro is compared with a plain value, and never equals it.",
		After:   "Every such comparison is Fatal.",
		Apply:   func(r *engine.Rules) { r.CEL.ChecksComparisons = true },
		Refuses: engine.IndirectOptionalComparison,
	}, {
		Name: "no-effect",
		Before: "These are ignored: field paths and transforms on a PatchSet patch, and combine or patchSetName on a patch of another type. " +
			"An empty toFieldPath writes nothing.",
		After:   "Each is Fatal.",
		Refuses: engine.IgnoredField,
	}, {
		Name:   "swapped-templates",
		Before: "Unnamed templates of one kind swap their resources if they are reordered and edited at once.",
		After:  "If several have changed, or a new one fits a changed one's resource better, the result is Fatal and asks for names.",
		Apply:  func(r *engine.Rules) { r.RefusesPossibleSwaps = true },
		Find:   findUnnamedOfOneKind,
	}, {
		Name:   "misspelt-from",
		Before: "If from is misspelt in moved, the resource is deleted and another is created.",
		After:  "That is Fatal, if the name is near that of a resource of the same kind which would be deleted.",
		Apply:  func(r *engine.Rules) { r.RefusesMisspeltSources = true },
	}, {
		Name:   "kept-list",
		Before: "A list that keeps its observed value is copied for each item of a loop, which can exceed the limit on values.",
		After:  "It is copied once.",
		Apply:  func(r *engine.Rules) { r.KeepsObservedOnce = true },
		Find:   findListsKeptForEachItem,
	}}
}
