package lint

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// definitions finds the XRD or CRD of a kind. A repository may define one kind in several ways, as for two clouds.
type definitions struct {
	fleet   *fleet.Fleet
	clashes map[groupKind]bool
	kinds   []string // As KIND.GROUP.
}

type groupKind struct{ group, kind string }

// checkDefinitions warns of each XRD or CRD that differs from an earlier one for the same kind.
func (c *collector) checkDefinitions(f *fleet.Fleet) *definitions {
	found := &definitions{fleet: f, clashes: map[groupKind]bool{}, kinds: f.DefinedKinds()}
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

// checkClash reports whether the definitions of one kind differ in their schemas.
func (c *collector) checkClash(kind groupKind, documents []*manifest.Document) bool {
	versions := func(d *manifest.Document) []byte { return d.At("spec", "versions").AppendCanonical(nil) }
	first, differ := documents[0], false
	for _, d := range documents[1:] {
		if !bytes.Equal(versions(first), versions(d)) {
			differ = true
			c.add(d, Warning, duplicateDefinition, nil, fmt.Sprintf("%s defines %s.%s differently than the one at %s. "+
				"A cluster can have only one of them, and lint uses the nearest, or what holds for all that are equally near",
				d, kind.kind, kind.group, first.Locate(nil)))
		}
	}
	return differ
}

// checkXR warns of what an XR's own XRD refuses. Of several that are equally near, it goes by the one that fits best.
func (c *collector) checkXR(xr *fleet.XR, definitions *definitions) {
	var refusals []problem.List
	for _, definition := range definitions.fleet.Definitions(xr.APIVersion, xr.Kind, xr.Document) {
		refusals = append(refusals, definition.Check(xr.Map()))
	}
	if len(refusals) == 0 {
		return
	}
	for _, p := range slices.MinFunc(refusals, func(a, b problem.List) int { return len(a) - len(b) }) {
		c.add(xr.Document, Warning, invalidXR, p.Path, fmt.Sprintf("%s does not fit its XRD: %s", cmp.Or(xr.Claim, xr.Document), p.Message))
	}
}

// definitionOf returns the XRD or CRD of a kind that is nearest to the Composition, or nil. If several are equally near, each
// pass over the Composition gets another.
func (l *linter) definitionOf(apiVersion, kind string) *schema.Definition {
	nearest := l.Fleet.Definitions(apiVersion, kind, l.composition.Document)
	if len(nearest) == 0 {
		return nil
	}
	l.passes = max(l.passes, len(nearest))
	return nearest[l.pass%len(nearest)]
}

// checkUnderEachDefinition checks a Composition, and keeps the findings that hold whichever of the nearest definitions is meant.
func (c *collector) checkUnderEachDefinition(resolver *steps.Resolver, definitions *definitions, composition *fleet.Composition) []Step {
	var kept []Finding
	var ours []Step
	for pass, passes := 0, 1; pass < passes; pass++ {
		own := &collector{disabled: c.disabled, now: c.now}
		l := &linter{Resolver: resolver, collector: own, definitions: definitions, composition: composition, pass: pass}
		ours = l.checkComposition()
		passes = max(passes, l.passes)
		if pass == 0 {
			kept = l.findings
			continue
		}
		// The wording may differ, as in the nearest known field.
		found := map[Finding]bool{}
		for _, f := range l.findings {
			found[Finding{Position: f.Position, Check: f.Check}] = true
		}
		kept = slices.DeleteFunc(kept, func(f Finding) bool { return !found[Finding{Position: f.Position, Check: f.Check}] })
	}
	c.findings = append(c.findings, kept...)
	return ours
}
