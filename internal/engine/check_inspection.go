package engine

import (
	"slices"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/engine/merge"
)

// An Inspection is an input, laid out so that a version's changes can each find the places that they would affect.
type Inspection struct {
	inputcheck.Surroundings

	Input *v1beta1.Resources
	// Patches are in the order in which they apply. A patch of a set is listed for each use of that set.
	Patches  []PatchUse
	Traps    []TrapUse
	Mistakes map[Mistake]problem.List

	written map[*patch]*v1beta1.Patch
}

// A PatchUse is one patch, where it is applied.
type PatchUse struct {
	*v1beta1.Patch

	At       fieldpath.Path
	Template *v1beta1.Template // It is empty for a patch that belongs to no template.

	FromXR       []fieldpath.Path // The fields of the XR that it reads by their paths.
	FromResource bool
	Required     bool

	ToResource bool
	Target     fieldpath.Path
	Merge      merge.Policy
}

// A TrapUse is a trap in the expression at a place in the input.
type TrapUse struct {
	expression.Trap

	At fieldpath.Path
}

// FindOldBehaviours implements inputcheck.Successor.
func (f *Function) FindOldBehaviours(input map[string]any, around inputcheck.Surroundings) problem.List {
	if f.rules.FindOldBehaviours == nil {
		return nil
	}
	c := f.newCompiler()
	in := &Inspection{Surroundings: around, Input: &c.input, Mistakes: map[Mistake]problem.List{}, written: map[*patch]*v1beta1.Patch{}}
	c.inspection = in
	if c.compile(input); c.program.patches > limit.Patches {
		return nil
	}
	in.addPatches(&v1beta1.Template{}, c.program.environmentPatches)
	for _, t := range c.program.templates {
		in.addPatches(&c.input.Resources[t.index], t.patches)
	}
	in.addPatches(&v1beta1.Template{}, c.program.secret.patches)

	seen := map[string]bool{}
	return slices.DeleteFunc(c.attribute(f.rules.FindOldBehaviours(in)), func(p problem.Problem) bool {
		isRepeated := seen[p.String()]
		seen[p.String()] = true
		return isRepeated
	})
}

func (in *Inspection) addPatches(t *v1beta1.Template, patches []*patch) {
	walkPatches(patches, func(p *patch) {
		use := PatchUse{
			Patch: in.written[p], At: p.at, Template: t, FromResource: p.from == inComposed, Required: p.sourcePolicy == required,
			ToResource: p.to == inComposed, Target: p.toPath.Path, Merge: p.policy,
		}
		for _, source := range p.sources {
			if p.from == inComposite {
				use.FromXR = append(use.FromXR, source.Path)
			}
		}
		in.Patches = append(in.Patches, use)
	})
}
