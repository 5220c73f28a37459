package lint

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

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

// checkXR warns of what an XR's own XRD refuses.
func (c *collector) checkXR(xr *fleet.XR, definitions *definitions) {
	definition, _ := definitions.nearest(xr.Document, xr.APIVersion, xr.Kind)
	if definition == nil {
		return
	}
	s, hasVersion := definition.Schema(xr.APIVersion)
	if !hasVersion {
		c.add(xr.Document, Warning, invalidXR, nil, fmt.Sprintf("%s: its XRD has no version %s", xr.Document, xr.APIVersion))
	}
	object := xr.Map()
	delete(object, "status") // Applying an XR does not set that.
	s.ApplyDefaults(object)
	for _, p := range append(s.CheckObject(object), s.Validate(object, nil)...) {
		c.add(xr.Document, Warning, invalidXR, p.Path, fmt.Sprintf("%s does not fit its XRD: %s", xr.Document, p.Message))
	}
}
