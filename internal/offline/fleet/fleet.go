// Package fleet stands in for a cluster. It sorts documents by what they are, and joins each XR to its Composition and its
// composed resources as Crossplane would.
package fleet

import (
	"errors"
	"sync"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
)

const (
	crossplaneGroup = "apiextensions.crossplane.io"
	compositionKind = "Composition"
	revisionKind    = "CompositionRevision"
	xrdKind         = "CompositeResourceDefinition"
)

// A Fleet is the XRs in some documents, with everything that is needed to run them. It is safe for concurrent use.
type Fleet struct {
	XRs          []*XR // Sorted by namespace, name and kind. A claim appears as its XR.
	Compositions []*Composition
	Revisions    []*Composition
	Source       Source // Nil if the documents are all there is.

	objects
	catalog     *catalog
	definitions map[groupKind][]*schema.Definition // An XRD is listed under the kind of its XRs.
	claimXRDs   map[groupKind][]*schema.Definition // By the kind of their claims.
	claimKinds  map[groupKind]string               // The kind of each claim's XR.
	byClaim     map[id]*XR                         // The XRs that refer to a claim.
	xrOf        map[*manifest.Document]*XR         // By the document of the XR, and by that of its claim.

	byCompositionName map[string][]*Composition // Each Composition and its revisions.
	revisionsOf       map[historyKey][]*Composition
	inUse             map[groupKind]map[string]bool // The names of the Compositions that the XRs of each kind are on.

	selection Selection
	deleted   map[id]bool // What an edit has deleted, although the Source still has it.

	edited      []*manifest.Document // The Compositions that Edit was given.
	used        *sync.Map            // A set of *manifest.Document.
	nearIndexes sync.Map
	listings    sync.Map
}

type groupKind struct{ group, kind string }

func kindOf(d *manifest.Document) groupKind { return groupKind{d.Group(), d.Kind} }

func newGroupKind(apiVersion, kind string) groupKind {
	return groupKind{manifest.Group(apiVersion), kind}
}

// New sorts documents into a Fleet. If something is wrong with a single XR, that is not an error here, but the XR's Err.
func New(documents []*manifest.Document) (*Fleet, error) {
	f := newFleet()
	if err := f.load(documents); err != nil {
		return nil, err
	}
	if err := f.findXRs(); err != nil {
		return nil, err
	}
	f.assignTitles()
	f.assignResources()
	f.inUse = f.compositionsInUse()
	return f, nil
}

func newFleet() *Fleet {
	return &Fleet{
		objects:           newObjects(),
		definitions:       map[groupKind][]*schema.Definition{},
		claimXRDs:         map[groupKind][]*schema.Definition{},
		claimKinds:        map[groupKind]string{},
		byClaim:           map[id]*XR{},
		xrOf:              map[*manifest.Document]*XR{},
		byCompositionName: map[string][]*Composition{},
		revisionsOf:       map[historyKey][]*Composition{},
		used:              &sync.Map{},
	}
}

// load adds the documents, and reads the Compositions and definitions among them.
func (f *Fleet) load(documents []*manifest.Document) error {
	var errs []error
	var rendered []*manifest.Document
	for _, d := range documents {
		if isRenderedXR(d) {
			rendered = append(rendered, d)
		} else if f.add(d) {
			errs = append(errs, f.classify(d))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	f.addUnlessKnown(rendered)
	if err := f.linkRevisions(); err != nil {
		return err
	}
	f.catalog = newCatalog(f.Compositions, f.Revisions)
	return nil
}

func (f *Fleet) classify(d *manifest.Document) error {
	switch kindOf(d) {
	case groupKind{crossplaneGroup, compositionKind}:
		composition, err := f.Read(d)
		f.Compositions = append(f.Compositions, composition)
		f.use(d)
		return err
	case groupKind{crossplaneGroup, revisionKind}:
		revision, err := f.Read(d)
		f.Revisions = append(f.Revisions, revision)
		f.use(d)
		return err
	case groupKind{crossplaneGroup, xrdKind}, groupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}:
		f.use(d)
		return f.define(d)
	}
	if d.Group() == packageGroup || isPackageMetadata(d) || isForAnotherCommand(d) {
		f.use(d)
	}
	if claim, ok := claimOf(d); ok && f.claimKinds[claim.groupKind] == "" {
		f.claimKinds[claim.groupKind] = d.Kind
	}
	return nil
}
