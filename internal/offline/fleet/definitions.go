package fleet

import (
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
)

func (f *Fleet) define(d *manifest.Document) error {
	definition, err := schema.Define(d)
	if err != nil {
		return err
	}
	// Crossplane makes a CRD from each XRD, but only the XRD says that its kind is an XR.
	switch kind := (groupKind{definition.Group, definition.Kind}); {
	case definition.Composite == (f.xrd(kind) != nil):
		f.definitions[kind] = append(f.definitions[kind], definition)
	case definition.Composite:
		f.definitions[kind] = []*schema.Definition{definition}
	}
	if claim := (groupKind{definition.Group, definition.ClaimKind}); claim.kind != "" && claim.kind != definition.Kind {
		f.claimKinds[claim], f.claimXRDs[claim] = definition.Kind, append(f.claimXRDs[claim], definition)
	}
	return nil
}

// Definitions returns the XRD or CRD of a kind, or none. Of several, it returns those that are nearest to the first document.
// The other documents break ties.
func (f *Fleet) Definitions(apiVersion, kind string, near ...*manifest.Document) []*schema.Definition {
	key := newGroupKind(apiVersion, kind)
	if all := f.definitions[key]; len(all) > 0 || f.Source == nil {
		return nearestCopies(f, key, all, documentOf, near...)
	}
	if definition := f.Source.Definition(apiVersion, kind); definition != nil {
		return []*schema.Definition{definition}
	}
	return nil
}

func documentOf(d *schema.Definition) *manifest.Document { return d.Document }

// DefinedKinds returns the kinds that the given XRDs and CRDs define, as KIND.GROUP, sorted.
func (f *Fleet) DefinedKinds() []string {
	var kinds []string
	for kind := range f.definitions {
		kinds = append(kinds, kind.kind+"."+kind.group)
	}
	for kind := range f.claimXRDs {
		kinds = append(kinds, kind.kind+"."+kind.group)
	}
	slices.Sort(kinds)
	return kinds
}

// xrd returns one of the XRDs of a kind of XR, or nil.
func (f *Fleet) xrd(kind groupKind) *schema.Definition {
	if all := f.definitions[kind]; len(all) > 0 && all[0].Composite {
		return all[0]
	}
	return nil
}

// xrdsOf returns the XRDs that define an XR's or a claim's kind and are nearest to some documents, and how many there are in all.
func (f *Fleet) xrdsOf(kind groupKind, near ...*manifest.Document) (nearest []*schema.Definition, count int) {
	type claimKind groupKind
	if all := f.claimXRDs[kind]; len(all) > 0 {
		return nearestCopies(f, claimKind(kind), all, documentOf, near...), len(all)
	}
	if f.xrd(kind) == nil {
		return nil, 0
	}
	return nearestCopies(f, kind, f.definitions[kind], documentOf, near...), len(f.definitions[kind])
}

// RunsKind reports whether objects of a kind, in any API group, are run as XRs or claims, or say how those are run.
func (f *Fleet) RunsKind(kind string) bool {
	isIt := func(known groupKind) bool { return known.kind == kind }
	return slices.Contains([]string{compositionKind, revisionKind, xrdKind, "EnvironmentConfig"}, kind) ||
		slices.ContainsFunc(slices.Collect(maps.Keys(f.catalog.byKind)), isIt) || slices.ContainsFunc(slices.Collect(maps.Keys(f.claimKinds)), isIt)
}
