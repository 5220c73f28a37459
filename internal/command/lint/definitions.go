package lint

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
)

// definitions finds the XRD or CRD of a kind. A repository may define one kind in several ways, as for two clouds.
type definitions struct {
	fleet   *fleet.Fleet
	clashes map[groupKind][]*schema.Definition
}

type groupKind struct{ group, kind string }

// checkDefinitions warns of each XRD or CRD that differs from an earlier one for the same kind.
func (c *collector) checkDefinitions(f *fleet.Fleet) *definitions {
	found := &definitions{fleet: f, clashes: map[groupKind][]*schema.Definition{}}
	// XRDs come last, so that they win over the CRDs that Crossplane made from them.
	for _, documents := range [][]*manifest.Document{
		f.List("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", nil),
		f.List("apiextensions.crossplane.io/v1", "CompositeResourceDefinition", "", nil),
	} {
		byKind := map[groupKind][]*manifest.Document{}
		for _, d := range documents {
			kind := groupKind{d.At("spec", "group").Text(), d.At("spec", "names", "kind").Text()}
			byKind[kind] = append(byKind[kind], d)
		}
		for kind, documents := range byKind {
			found.clashes[kind] = c.checkClash(kind, documents)
		}
	}
	return found
}

// checkClash returns the definitions of one kind if their schemas differ, and otherwise nil.
func (c *collector) checkClash(kind groupKind, documents []*manifest.Document) []*schema.Definition {
	versions := func(d *manifest.Document) []byte { return d.At("spec", "versions").AppendCanonical(nil) }
	first, differ := documents[0], false
	for _, d := range documents[1:] {
		if !bytes.Equal(versions(first), versions(d)) {
			differ = true
			c.add(d, Warning, duplicateDefinition, nil, fmt.Sprintf("%s defines %s.%s differently than the one at %s. "+
				"A cluster can have only one of them, and lint uses the one whose file is nearest",
				d, kind.kind, kind.group, first.Locate(nil)))
		}
	}
	if !differ {
		return nil
	}
	var all []*schema.Definition
	for _, d := range documents {
		if definition, err := schema.Define(d); err == nil {
			all = append(all, definition)
		}
	}
	return all
}

// nearest returns the definition of a kind, or nil. Of several, it guesses the one that shares the most folders with a document.
func (d *definitions) nearest(to *manifest.Document, apiVersion, kind string) (definition *schema.Definition, isGuessed bool) {
	clashing := d.clashes[groupKind{manifest.Group(apiVersion), kind}]
	if len(clashing) == 0 {
		return d.fleet.Definition(apiVersion, kind), false
	}
	own := strings.Split(filepath.ToSlash(to.Locate(nil).File), "/")
	shared := func(definition *schema.Definition) (n int) {
		other := strings.Split(filepath.ToSlash(definition.Document.Locate(nil).File), "/")
		for n < min(len(own), len(other)) && own[n] == other[n] {
			n++
		}
		return n
	}
	return slices.MaxFunc(clashing, func(a, b *schema.Definition) int { return shared(a) - shared(b) }), true
}

// checkXR warns of what an XR's own XRD refuses. Of several XRDs for its kind, it goes by the one that fits best.
func (c *collector) checkXR(xr *fleet.XR, definitions *definitions) {
	candidates := definitions.clashes[groupKind{xr.Group(), xr.Kind}]
	if len(candidates) == 0 {
		candidates = []*schema.Definition{definitions.fleet.Definition(xr.APIVersion, xr.Kind)}
	}
	var refusals []problem.List
	for _, definition := range candidates {
		refusals = append(refusals, refusalsOf(xr, definition))
	}
	for _, p := range slices.MinFunc(refusals, func(a, b problem.List) int { return len(a) - len(b) }) {
		c.add(xr.Document, Warning, invalidXR, p.Path, fmt.Sprintf("%s does not fit its XRD: %s", cmp.Or(xr.Claim, xr.Document), p.Message))
	}
}

func refusalsOf(xr *fleet.XR, definition *schema.Definition) problem.List {
	if definition == nil {
		return nil
	}
	s, hasVersion := definition.Schema(xr.APIVersion)
	if !hasVersion {
		return problem.List{{Message: "that has no version " + xr.APIVersion}}
	}
	object := xr.Map()
	delete(object, "status") // Applying an XR does not set that.
	s.ApplyDefaults(object)
	refusals := s.Validate(object, nil)
	// A value of the wrong type is reported once, and not again for each of its fields.
	unknown := slices.DeleteFunc(s.CheckObject(object), func(p problem.Problem) bool {
		return slices.ContainsFunc(refusals, func(r problem.Problem) bool { return r.Kind == schema.WrongType && r.Path.MayOverlap(p.Path) })
	})
	return append(refusals, unknown...)
}
