package engine

import (
	"maps"
	"slices"
)

// A scope is where in an input a patch is written.
type scope uint8

const (
	templateScope scope = iota
	setScope
	environmentScope
	secretScope
)

// A reading is how a patch gets its value.
type reading uint8

const (
	readsField reading = iota
	readsCombination
	readsValue
	readsExpression
)

type patchType struct {
	from, to place
	reads    reading
	feature  Feature // Zero if every version has the type.
}

const (
	defaultPatchType = "FromCompositeFieldPath"
	patchSetType     = "PatchSet"
)

// patchTypes returns the types that a scope takes, PatchSet aside.
func (r *Rules) patchTypes(s scope) map[string]patchType {
	own := map[scope]place{
		templateScope: inComposed, setScope: inComposed, environmentScope: inEnvironment, secretScope: inSecretReference,
	}[s]
	types := map[string]patchType{
		defaultPatchType:       {from: inComposite, to: own},
		"CombineFromComposite": {from: inComposite, to: own, reads: readsCombination},
		"FromValue":            {to: own, reads: readsValue, feature: FixedValues},
		"FromExpression":       {to: own, reads: readsExpression, feature: Expressions},
	}
	if s == secretScope {
		return types
	}
	types["ToCompositeFieldPath"] = patchType{from: own, to: inComposite}
	types["CombineToComposite"] = patchType{from: own, to: inComposite, reads: readsCombination}
	if s == environmentScope {
		// Here the XR is the only other party, so each type has two names.
		types["ToEnvironmentFieldPath"], types["FromEnvironmentFieldPath"] = types[defaultPatchType], types["ToCompositeFieldPath"]
		if r.EnvironmentTakesAllCombines {
			types["CombineToEnvironment"], types["CombineFromEnvironment"] = types["CombineFromComposite"], types["CombineToComposite"]
		}
		return types
	}
	types["FromEnvironmentFieldPath"] = patchType{from: inEnvironment, to: own}
	types["ToEnvironmentFieldPath"] = patchType{from: own, to: inEnvironment}
	types["CombineFromEnvironment"] = patchType{from: inEnvironment, to: own, reads: readsCombination}
	types["CombineToEnvironment"] = patchType{from: own, to: inEnvironment, reads: readsCombination}
	types["FromItemFieldPath"] = patchType{from: inItem, to: own, feature: Loops}
	return types
}

func (r *Rules) patchTypeNames() []string {
	return append(slices.Sorted(maps.Keys(r.patchTypes(templateScope))), patchSetType)
}
