package fleet

import (
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// A Case is one XR or claim, with the documents that it is to be run with. The caller says what each document is for, so nothing
// is guessed from labels or owners.
type Case struct {
	XR       *manifest.Document
	Observed []*manifest.Document // Its composed resources.
	Others   []*manifest.Document // What its steps may require.
}

// With returns a Fleet that has f's documents and those of a Case. Its only XR is on f's first Composition, whichever it would
// select. It shares what f has parsed, and f does not change, so one Composition can be run on many Cases cheaply.
func (f *Fleet) With(c Case) (*Fleet, error) {
	composition, with := f.Compositions[0], newFleet()
	with.Compositions, with.catalog = f.Compositions, &catalog{histories: f.catalog.histories, forced: composition}
	with.claimXRDs, with.claimKinds = f.claimXRDs, f.claimKinds
	for kind, definitions := range f.definitions {
		with.definitions[kind] = slices.Clip(definitions)
	}
	for _, d := range slices.Concat(f.documents, []*manifest.Document{c.XR}, c.Observed) {
		with.add(d)
	}
	for _, d := range c.Others {
		if with.add(d) && kindOf(d) == (groupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}) {
			if err := with.define(d); err != nil {
				return nil, err
			}
		}
	}
	document, claim := c.XR, (*manifest.Document)(nil)
	if with.xrKindOfClaim(c.XR) != "" {
		var err error
		if document, err = c.XR.WithObject(with.xrObject(c.XR)); err != nil {
			return nil, err
		}
		claim = c.XR
	}
	if kindOf(document) != composition.key().xr {
		return nil, fmt.Errorf("%s composes %s of %s, but the XR is %s of %s: a claim needs its XRD",
			composition, composition.XRKind, composition.XRAPIVersion, document.Kind, document.APIVersion)
	}
	x := with.newXR(document, claim, c.XR, with.catalog)
	x.Title, x.Original, with.XRs = x.FullName(), x, []*XR{x}
	for _, d := range c.Observed {
		with.own(x, d)
	}
	return with, x.Err
}

// isForAnotherCommand reports whether d is a test or a Bundle. Those often lie beside the XRs, and need no note that they are unused.
func isForAnotherCommand(d *manifest.Document) bool {
	return d.APIVersion == v1beta1.APIVersion && (d.Kind == v1beta1.CompositionTestKind || d.Kind == v1beta1.BundleKind)
}
