package v3

import (
	"slices"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/engine"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
)

// This file finds, for lint, the parts of an input that the versions before v3 get wrong.

// findTraps reports each trap of a kind. The format takes the trap's place in its expression.
func findTraps(kind expression.TrapKind, format string) func(*engine.Inspection) problem.List {
	return func(in *engine.Inspection) (found problem.List) {
		for _, trap := range in.Traps {
			if trap.Kind == kind {
				found.Addf(trap.At, format, trap.Place)
			}
		}
		return found
	}
}

func findEmptyLists(in *engine.Inspection) (found problem.List) {
	for _, p := range in.Patches {
		v, _ := fieldpath.Rules{}.Get(p.Template.Base, p.Target)
		if list, isList := v.([]any); isList && len(list) == 0 && p.ToResource && p.Merge.Append && !p.Merge.OneItem {
			found.Addf(p.At, "if the source is an empty list, this replaces the empty list in the base with null")
		}
	}
	return found
}

func findHeldBackBases(in *engine.Inspection) (found problem.List) {
	mayBeHeldBack := map[string]bool{}
	for _, p := range in.Patches {
		if p.Template.Base != nil && p.Required && !p.FromResource {
			mayBeHeldBack[p.Template.Name] = true
		}
	}
	for i, t := range in.Input.Resources {
		if t.Base == nil && mayBeHeldBack[t.Name] {
			found.Addf(fieldpath.At("resources").Index(i), "it has no base, so it is Fatal while a Required source holds %q back", t.Name)
		}
	}
	return found
}

func findLaterAnonymousStep(in *engine.Inspection) (found problem.List) {
	composes := slices.ContainsFunc(in.Input.Resources, func(t v1beta1.Template) bool { return t.Base != nil && t.Name != "" })
	for _, later := range in.LaterSteps {
		if !composes || len(later.Resources) == 0 {
			continue
		}
		if name, _ := fieldpath.Below(later.Resources[0], "name").(string); name == "" {
			found.Addf(nil, "step %q is Fatal for an XR that has none of its resources yet, but has those of step %q, "+
				"whose templates have no names", in.StepName, later.Name)
		}
	}
	return found
}

// findConnectionSecret needs writeConnectionSecretToRef. Without it, the input may be for legacy XRs, for which no Secret is composed.
func findConnectionSecret(in *engine.Inspection) (found problem.List) {
	hasDetails := slices.ContainsFunc(in.Input.Resources, func(t v1beta1.Template) bool { return len(t.ConnectionDetails) > 0 })
	if hasDetails && in.Input.WriteConnectionSecretToRef != nil {
		found.Addf(fieldpath.At("writeConnectionSecretToRef"),
			"the Secret loses a key while its source is missing, and is deleted while all of them are")
	}
	return found
}
