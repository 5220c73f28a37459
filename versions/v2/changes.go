package v2

import (
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/versions/internal/successor"
)

// changes lists everything that differs from v1.
func changes() []successor.Change {
	return []successor.Change{{
		Name:   "number-text",
		Before: "%d of 20 gives %!d(float64=20), and a million prints as 1e+06.",
		After:  "Integer verbs take whole numbers. Numbers and booleans print as plain text.",
		Apply:  func(r *engine.Rules) { r.Transforms.Text = plainText },
		Find:   findIntegerVerbs,
	}, {
		Name:   "broken-text",
		Before: "Join leaves part of a trailing separator. Format errors such as %!s(MISSING) are written to the field.",
		After:  "Join puts the separator between items only. A format that does not fit its values is Fatal.",
		Apply:  func(r *engine.Rules) { r.Transforms.Join, r.Transforms.Format = strings.Join, checkedFormat },
		Find:   findBrokenText,
	}, {
		Name:   "arithmetic",
		Before: "Clamps ignore fractions, integers wrap round, and 700m becomes 0.7000000000000001.",
		After:  "Clamps compare exactly, integer overflow is Fatal, and a quantity becomes the nearest float.",
		Apply: func(r *engine.Rules) {
			t := &r.Transforms
			t.Compare, t.Multiply, t.Truncate, t.Quantity = compareExactly, multiply, truncate, nearestFloat
		},
		Find: findQuantities,
	}, {
		Name: "needless-refusal",
		Before: "A map or match transform of a number or boolean is Fatal. So is a null entry in a map, and CombineToEnvironment or " +
			"CombineFromEnvironment under environment.patches.",
		After: "A number or boolean is looked up as text, and a null entry is written. The two patch types act as " +
			"CombineFromComposite and CombineToComposite.",
		Apply: func(r *engine.Rules) {
			r.Transforms.LookupKey, r.Transforms.MapsToNull = value.Text, true
			r.EnvironmentTakesAllCombines = true
		},
	}, {
		Name: "paths",
		Before: "Writing below a null, indexing a null, and a wildcard over an empty list or object are Fatal. Combine patches treat " +
			"[*] as a key named *.",
		After: "A null in a path counts as a missing field. A wildcard that has nothing to match does nothing. Combine patches " +
			"expand wildcards.",
		Apply: func(r *engine.Rules) {
			r.Paths.NullIsMissing, r.Paths.WildcardMayMatchNothing = true, true
			r.CombinesExpandWildcards = true
		},
		Find: findPaths,
	}, {
		Name: "merge",
		Before: "The MergeObjects policies overwrite false and 0. Appending adds a number again if it is in a list from an earlier " +
			"step or the environment.",
		After: `false and 0 are kept at any depth, while "" and null are still overwritten. Numbers compare by value.`,
		Apply: func(r *engine.Rules) {
			r.Merge.IsBlank = func(v any) bool { return v == "" }
			r.NumbersCompareByValue = true
		},
		Find: findOverwrittenZeros,
	}, {
		Name: "lost-values",
		Before: "A missing Required source drops the field from an existing resource. A template never sees what a later one " +
			"writes to the environment.",
		After: "The field keeps its observed value, still with a warning. A read that finds nothing in the environment sees " +
			"later templates' writes.",
		Apply: func(r *engine.Rules) { r.KeepsObservedValues, r.SeesLaterWrites = true, true },
	}, {
		Name:   "readiness",
		Before: `MatchInteger never passes. NonEmpty passes on "" and null. Readiness from earlier steps is erased.`,
		After: `MatchInteger works. NonEmpty fails on "" and null. ` +
			`The XR, and a template with no base and no checks, keep earlier readiness.`,
		Apply: func(r *engine.Rules) {
			r.Readiness.MatchInteger = matchInteger
			r.Readiness.NonEmpty = func(v any) bool { return v != nil && v != "" }
			r.KeepsEarlierReadiness = true
		},
		Find: findMatchInteger,
	}, {
		Name: "connection-secret",
		Before: "Under writeConnectionSecretToRef, optional plain patches ignore all errors and optional combines ignore none. " +
			"The Secret replaces a template of its name.",
		After: "A missing optional source is skipped, and any other error is Fatal. So is the clash of names.",
		Apply: func(r *engine.Rules) { r.ChecksSecret = true },
	}, {
		Name: "silent-mistakes",
		Before: "Some mistakes are accepted: two patch sets with one name, two templates with a base and one name, an unknown policy " +
			"on a combine patch, and an unknown fallbackTo.",
		After: "Each is Fatal, and the message quotes the name or value.",
		Apply: func(r *engine.Rules) {
			r.RefusesDuplicates, r.ChecksCombinePolicies = true, true
			r.Transforms.RefusesUnknownFallback = true
		},
	}, {
		// Wording is not frozen, so the engine does this for every version.
		Name: "messages",
		Before: "function-patch-and-transform quotes values read from Secrets, and leaves out the names of patch sets and " +
			"invalid templates.",
		After: "No message holds a value read from a Secret. Each names its template and patch set. v1's messages do too.",
	}, {
		Name: "crashes",
		Before: "A negative regexp group and a MatchCondition without matchCondition are Fatal only when a call reaches them. So is " +
			"a wildcard that meets a key named *.",
		After: "The first two are Fatal in every call. A wildcard treats every key as plain text.",
		Apply: func(r *engine.Rules) {
			r.Transforms.RefusesNegativeGroup, r.Readiness.RefusesBareMatchCondition = true, true
			r.Paths.WildcardKeysAreText = true
		},
	}, {
		// The limits are the engine's, and checkedFormat refuses the width.
		Name:   "blow-ups",
		Before: "A huge width in a format, as in %999999999d, writes a format error to the field.",
		After:  "It is Fatal. In both versions, so is any input that exceeds a limit.",
	}, {
		Name:   "dropped-patches",
		Before: "Crossplane ignores a patch to the XR outside its status, and nothing says so.",
		After:  "The answer has a warning that names the patch.",
		Apply:  func(r *engine.Rules) { r.WarnsOfDroppedPatches = true },
	}, {
		Name: "extensions",
		Before: "These are Fatal: condition, forEach, moved, include, exclude, onConflict, FromValue, FromExpression, nested " +
			"patch sets and transforms on connection details.",
		After: "They work. $(key) in a field path is a loop's key, and is Fatal outside a loop.",
		Apply: func(r *engine.Rules) {
			r.Features.Enable(engine.Expressions, engine.Loops, engine.Moves, engine.Filters,
				engine.ConflictPolicies, engine.FixedValues, engine.NestedPatchSets, engine.DetailTransforms)
			r.CEL = expression.Rules{OptionalTypes: 2, Strings: 5, Lists: 3, Math: 2, Sets: 0, Encoders: 0, Bindings: 0}
		},
	}}
}
