package v2

import (
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine"
)

// A change is one way in which v2 differs from v1, and the rules that make it so.
type change struct {
	name, before, after string
	apply               func(*engine.Rules)
}

// changes is everything that differs from v1.
func changes() []change {
	return []change{{
		name:   "number-text",
		before: "%d of 20 gives %!d(float64=20), and a million prints as 1e+06.",
		after:  "Integer verbs take whole numbers. Numbers and booleans print as plain text.",
		apply:  func(r *engine.Rules) { r.Transforms.Text = plainText },
	}, {
		name:   "broken-text",
		before: "Join leaves part of a trailing separator. Format errors such as %!s(MISSING) are written to the field.",
		after:  "Join puts the separator between items only. A format that does not fit its values is Fatal.",
		apply:  func(r *engine.Rules) { r.Transforms.Join, r.Transforms.Format = strings.Join, checkedFormat },
	}, {
		name:   "arithmetic",
		before: "Clamps ignore fractions, integers wrap round, and 700m becomes 0.7000000000000001.",
		after:  "Clamps compare exactly, integer overflow is Fatal, and a quantity becomes the nearest float.",
		apply: func(r *engine.Rules) {
			t := &r.Transforms
			t.Compare, t.Multiply, t.Truncate, t.Quantity = compareExactly, multiply, truncate, nearestFloat
		},
	}, {
		name:   "needless-refusal",
		before: "These are Fatal: map or match on a number or boolean, a null map entry, and CombineToEnvironment or CombineFromEnvironment under environment.patches.",
		after:  "The value's text is looked up, null is written, and the two act as CombineFromComposite and CombineToComposite.",
		apply: func(r *engine.Rules) {
			r.Transforms.LookupKey, r.Transforms.MapsToNull = value.Text, true
			r.EnvironmentTakesAllCombines = true
		},
	}, {
		name:   "paths",
		before: "A write below null, an index into null and a wildcard over an empty list or object are Fatal. Combine patches take [*] for a key.",
		after:  "A null on the way counts as missing. A wildcard over nothing does nothing. Combine patches expand wildcards.",
		apply: func(r *engine.Rules) {
			r.Paths.NullIsMissing, r.Paths.WildcardMayBeIdle = true, true
			r.CombinesExpandWildcards = true
		},
	}, {
		name:   "merge",
		before: "The keeping policies overwrite false and 0. Appending repeats numbers in a list from an earlier step or the environment.",
		after:  `false and 0 are kept at any depth, while "" and null are still filled. Numbers compare by value.`,
		apply: func(r *engine.Rules) {
			r.Merge.IsBlank = func(v any) bool { return v == "" }
			r.NumbersCompareByValue = true
		},
	}, {
		name:   "lost-values",
		before: "A missing Required source drops the field from an existing resource. A template never sees what a later one writes to the environment.",
		after:  "The field keeps its observed value, still with a warning. A read that finds nothing in the environment sees later templates' writes.",
		apply:  func(r *engine.Rules) { r.KeepsObservedValues, r.SeesLaterWrites = true, true },
	}, {
		name:   "readiness",
		before: `MatchInteger never passes. NonEmpty passes on "" and null. Readiness from earlier steps is erased.`,
		after:  `MatchInteger works. NonEmpty fails on "" and null. The XR, and a template with no base and no checks, keep earlier readiness.`,
		apply: func(r *engine.Rules) {
			r.Readiness.MatchInteger = matchInteger
			r.Readiness.NonEmpty = func(v any) bool { return v != nil && v != "" }
			r.KeepsEarlierReadiness = true
		},
	}, {
		name:   "connection-secret",
		before: "Under writeConnectionSecretToRef, optional plain patches ignore all errors and optional combines ignore none. The Secret replaces a template of its name.",
		after:  "A missing optional source is skipped, and any other error is Fatal. So is the clash of names.",
		apply:  func(r *engine.Rules) { r.ChecksSecret = true },
	}, {
		name:   "silent-mistakes",
		before: "These are accepted: two patch sets, or templates with a base, of one name; an unknown policy on a combine patch; an unknown fallbackTo.",
		after:  "Each is Fatal, and the message quotes the name or value.",
		apply: func(r *engine.Rules) {
			r.RefusesDuplicates, r.ChecksCombinePolicies = true, true
			r.Transforms.RefusesUnknownFallback = true
		},
	}, {
		// Wording is not frozen, so the engine does this for every version.
		name:   "messages",
		before: "function-patch-and-transform quotes values read from Secrets, and leaves out the names of patch sets and invalid templates.",
		after:  "No message holds a value read from a Secret. Each names its template and patch set. v1's messages do too.",
	}, {
		name:   "crashes",
		before: "A negative regexp group and a MatchCondition without matchCondition are Fatal once reached. So is a wildcard that meets a key named *.",
		after:  "The first two are Fatal at once. A wildcard visits each key as it is, whatever it holds.",
		apply: func(r *engine.Rules) {
			r.Transforms.RefusesNegativeGroup, r.Readiness.RefusesBareMatchCondition = true, true
			r.Paths.WildcardKeysAreText = true
		},
	}, {
		// The limits are the engine's, and checkedFormat refuses the width.
		name:   "blow-ups",
		before: "An absurd width, as in %999999999d, writes a format error to the field.",
		after:  "It is Fatal, as is any input that passes a limit in either version.",
	}, {
		name:   "dropped-patches",
		before: "A patch to the XR outside status is dropped by Crossplane without a word.",
		after:  "The answer carries a warning.",
		apply:  func(r *engine.Rules) { r.WarnsOfDroppedPatches = true },
	}, {
		name:   "extensions",
		before: "These are Fatal: condition, forEach, moved, include, exclude, onConflict, FromValue, FromExpression, nested patch sets and transforms on connection details.",
		after:  "They work. $(key) in a field path is a loop's key, and is Fatal outside a loop.",
		apply:  func(r *engine.Rules) { r.ExtensionsNeed = "" },
	}}
}
