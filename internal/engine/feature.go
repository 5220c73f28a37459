package engine

import "fmt"

// A Feature is a part of the input that not every logic version accepts. All
// versions share the input's types, so a version must enable a feature before
// the compiler accepts its fields.
type Feature uint8

// The features. Each needs a case in Feature.Since.
const (
	Expressions      Feature = iota + 1 // condition, FromExpression and a loop's expression.
	Loops                               // forEach, FromItemFieldPath and $(key).
	Moves                               // moved.
	Filters                             // include and exclude on a patch.
	ConflictPolicies                    // policy.onConflict.
	FixedValues                         // FromValue.
	NestedPatchSets                     // A patch set that uses another.
	DetailTransforms                    // transforms on a connection detail.
	Dependencies                        // dependsOn.
	AppendPolicy                        // policy.toFieldPath: Append.
	MixedArithmetic                     // In CEL, arithmetic on an int and a double.
	MapFunctions                        // In CEL, two-variable comprehensions and merge.
)

// Since returns the first logic version that enables f, or "" if f is not a
// feature. Older versions name it when they reject the feature. It is only
// wording: what a version accepts is decided by its own Rules.
func (f Feature) Since() string {
	switch f {
	case Expressions, Loops, Moves, Filters, ConflictPolicies, FixedValues, NestedPatchSets, DetailTransforms:
		return "v2"
	case Dependencies, AppendPolicy, MixedArithmetic, MapFunctions:
		return "v3"
	}
	return ""
}

// neededBy returns the message for a version that lacks f. What names the field or value that needs it.
func (f Feature) neededBy(what string) string {
	return fmt.Sprintf("%s needs %s: set logicVersion: %[2]s", what, f.Since())
}

// Features is a set of features. The zero value is empty, so a new feature is
// off in every version that exists already.
type Features uint64

// Enable adds features to the set.
func (s *Features) Enable(features ...Feature) {
	for _, f := range features {
		*s |= 1 << f
	}
}

// Has reports whether f is in the set.
func (s Features) Has(f Feature) bool { return s&(1<<f) != 0 }
