// Package engine composes resources from templates and patches. It compiles an
// input once into an immutable program, and runs that for each request.
//
// The engine does not know which logic version it serves. Where versions
// differ, each hands it its own Rules. All else is shared by the released
// versions, so a change here that alters an answer needs a new rule.
package engine

import (
	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/engine/merge"
	"github.com/function-versioned/function-versioned/internal/engine/readiness"
	"github.com/function-versioned/function-versioned/internal/engine/transform"
)

// Rules are everything that logic versions disagree on. A new switch must keep
// the old behaviour when it is false, so that no released version has to change.
type Rules struct {
	Transforms transform.Rules
	Paths      fieldpath.Rules
	Merge      merge.Rules
	Readiness  readiness.Rules

	// ExtensionsNeed refuses conditions, loops, moves, filters and the like, and
	// names the version that has them. If it is empty they are accepted.
	ExtensionsNeed string

	// CombinesExpandWildcards makes * a wildcard in a combine's toFieldPath.
	CombinesExpandWildcards bool
	// EnvironmentTakesAllCombines accepts CombineToEnvironment and
	// CombineFromEnvironment under environment.patches.
	EnvironmentTakesAllCombines bool
	// NumbersCompareByValue normalizes both sides before a merge, so that
	// appending finds the numbers that a list already has. Otherwise an object
	// is normalized after the first write to it, and a combine's value after
	// the merge.
	NumbersCompareByValue bool

	// KeepsObservedValues writes a field's observed value when its Required
	// source is missing.
	KeepsObservedValues bool
	// SeesLaterWrites lets a template that finds nothing in the environment see
	// what later templates write there.
	SeesLaterWrites bool
	// KeepsEarlierReadiness leaves alone the readiness that an earlier step gave
	// the XR, or a resource that a template only patches.
	KeepsEarlierReadiness bool

	// ChecksSecret treats the connection Secret's patches like any others, and
	// refuses to let the Secret replace a template.
	ChecksSecret bool
	// RefusesDuplicates refuses two patch sets, or templates with a base, of one name.
	RefusesDuplicates bool
	// ChecksCombinePolicies refuses an unknown policy on a combine patch.
	ChecksCombinePolicies bool
	// WarnsOfDroppedPatches warns of patches to the XR outside its status.
	WarnsOfDroppedPatches bool

	// Pitfalls lists, for lint, the parts of an input that this version is known
	// to get wrong. It may be nil.
	Pitfalls func(*v1beta1.Resources) problem.List
}
