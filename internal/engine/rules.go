// Package engine composes resources from templates and patches. It compiles an
// input once into an immutable program, and runs that for each request.
//
// The engine does not know which logic version it serves. Each version passes
// in its own Rules, which hold everything that versions do differently. All
// other code is shared by the released versions, so a change here that alters
// an answer must be switched on by a new rule.
//
// A file's name says when its code runs:
//
//   - compile*.go runs once for each input, and never sees a request.
//   - program*.go describes the result, which calls share and never change.
//   - run*.go runs for each request, and never sees the input's Go types.
//
// function.go joins the two halves through the cache, and check.go compiles an input for lint.
package engine

import (
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/engine/merge"
	"github.com/function-versioned/function-versioned/internal/engine/readiness"
	"github.com/function-versioned/function-versioned/internal/engine/transform"
)

// Rules hold everything that logic versions do differently.
//
// The zero value of a new rule must mean the old behaviour, so that no released
// version has to be edited. Rules contain no maps, slices or pointers: a version
// starts from a copy of its predecessor's, and must not be able to change the original.
type Rules struct {
	// Features are the optional parts of the input that the version accepts.
	Features Features
	// Refuses are the mistakes for which it rejects an input.
	Refuses Mistakes

	Transforms transform.Rules
	Paths      fieldpath.Rules
	Merge      merge.Rules
	Readiness  readiness.Rules
	CEL        expression.Rules

	// CombinesExpandWildcards makes [*] a wildcard in the toFieldPath of a combine patch.
	CombinesExpandWildcards bool
	// EnvironmentTakesAllCombines accepts CombineToEnvironment and
	// CombineFromEnvironment under environment.patches.
	EnvironmentTakesAllCombines bool
	// NumbersCompareByValue normalizes the numbers on both sides before a merge,
	// so that appending recognizes a number that the list already has. Without
	// it, an object is normalized only after the first write to it, and the value
	// of a combine patch only after the merge.
	NumbersCompareByValue bool

	// KeepsObservedValues writes a field's observed value when the patch's
	// Required source is missing.
	KeepsObservedValues bool
	// KeepsObservedOnce does not write that value again while the field still has it.
	KeepsObservedOnce bool
	// SeesLaterWrites lets a template that finds nothing in the environment see
	// what later templates write there.
	SeesLaterWrites bool
	// KeepsEarlierReadiness keeps the readiness that an earlier step gave to the
	// XR, or to a resource that a template only patches.
	KeepsEarlierReadiness bool
	// KeepsEarlierUnreadiness stops a template with no base and no checks from judging a resource that was found to be unready.
	KeepsEarlierUnreadiness bool
	// ObservedReadyFollowsCondition makes ready, in the CEL variable observed, show
	// the resource's Ready condition. Crossplane itself never sets that field.
	ObservedReadyFollowsCondition bool
	// SkipsPatchesOfHeldBack skips a template with no base while the resource that
	// it patches is held back. Otherwise the call is Fatal.
	SkipsPatchesOfHeldBack bool
	// AllowsLaterAnonymousStep lets a step whose templates have names find out that
	// the anonymous resources belong to a later step. Otherwise it assumes that they
	// are its own, until it has composed something.
	AllowsLaterAnonymousStep bool
	// KeepsSecret keeps the connection Secret once it exists, with the observed value
	// of each key whose source is missing.
	KeepsSecret bool

	// ChecksSecret handles errors in the connection Secret's patches like those in
	// any other patch. It also stops the Secret from replacing a template of the same name.
	ChecksSecret bool
	// RefusesDuplicates rejects two patch sets with the same name, and two
	// templates with the same name that both have a base.
	RefusesDuplicates bool
	// RefusesSharedObjects makes a call Fatal if two keys stand for one Kubernetes object.
	RefusesSharedObjects bool
	// RefusesPossibleSwaps makes a call Fatal if anonymous templates of one kind may have changed places.
	RefusesPossibleSwaps bool
	// RefusesMisspeltSources makes a call Fatal if it would delete a resource whose name is nearly the source of a move.
	RefusesMisspeltSources bool
	// ChecksGaps looks for the nulls that a write to an index leaves in a list. See run_gap.go.
	ChecksGaps bool
	// ChecksCombinePolicies rejects an unknown policy on a combine patch.
	ChecksCombinePolicies bool
	// WarnsOfCompetingItems adds a Warning result if the items of a loop give one field or connection detail different values.
	WarnsOfCompetingItems bool
	// WarnsOfDroppedPatches adds a Warning result for patches to the XR outside its status.
	WarnsOfDroppedPatches bool

	// FindOldBehaviours lists, for lint, the parts of an input that earlier versions
	// get wrong and this one does not. It changes no answer, and may be nil.
	FindOldBehaviours func(*Inspection) problem.List
}

// ignoresFailure reports whether the version ignores every error from p, as v1 does for some of the Secret's patches.
func (r *Rules) ignoresFailure(p *patch) bool {
	return !r.ChecksSecret && p.to == inSecretReference && p.sourcePolicy == optional && p.combine == nil && p.errBeforeRead == nil
}
