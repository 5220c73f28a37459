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
)

// A Fleet is the XRs in some documents, with everything that is needed to run them. It is safe for concurrent use.
type Fleet struct {
	XRs          []*XR // Sorted by namespace, name and kind. A claim appears as its XR.
	Compositions []*Composition
	Revisions    []*Composition
	Source       Source // Nil if the documents are all there is.

	objects
	catalog     *catalog
	definitions map[groupKind]*schema.Definition
	xrds        map[groupKind][]*manifest.Document // By the kind of their XRs, and again by that of their claims.
	claimKinds  map[groupKind]string               // The kind of each claim's XR.
	xrOf        map[*manifest.Document]*XR         // By the document of the XR, and by that of its claim.

	byCompositionName map[string][]*Composition // Each Composition and its revisions.
	revisionsOf       map[historyKey][]*Composition
	inUse             map[groupKind]map[string]bool // The names of the Compositions that the XRs of each kind are on.

	edited []*manifest.Document // The documents that Edit was given.
	used   sync.Map             // A set of *manifest.Document.
}

type groupKind struct{ group, kind string }

func kindOf(d *manifest.Document) groupKind { return groupKind{d.Group(), d.Kind} }

func newGroupKind(apiVersion, kind string) groupKind {
	return groupKind{manifest.Group(apiVersion), kind}
}

// New sorts documents into a Fleet. If something is wrong with a single XR, that is not an error here, but the XR's Err.
func New(documents []*manifest.Document) (*Fleet, error) {
	f := &Fleet{
		objects:           newObjects(),
		definitions:       map[groupKind]*schema.Definition{},
		xrds:              map[groupKind][]*manifest.Document{},
		claimKinds:        map[groupKind]string{},
		xrOf:              map[*manifest.Document]*XR{},
		byCompositionName: map[string][]*Composition{},
		revisionsOf:       map[historyKey][]*Composition{},
	}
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
		return nil, err
	}
	f.addUnlessKnown(rendered)
	if err := f.linkRevisions(); err != nil {
		return nil, err
	}
	f.catalog = newCatalog(f.Compositions, f.Revisions)
	if err := f.findXRs(); err != nil {
		return nil, err
	}
	f.assignTitles()
	f.assignResources()
	f.inUse = f.compositionsInUse()
	return f, nil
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
	case groupKind{crossplaneGroup, "CompositeResourceDefinition"}, groupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}:
		f.use(d)
		return f.define(d)
	}
	if d.Group() == packageGroup || isPackageMetadata(d) {
		f.use(d)
	}
	if claim, ok := claimOf(d); ok && f.claimKinds[claim.groupKind] == "" {
		f.claimKinds[claim.groupKind] = d.Kind
	}
	return nil
}

func (f *Fleet) define(d *manifest.Document) error {
	definition, err := schema.Define(d)
	if err != nil {
		return err
	}
	kind := groupKind{definition.Group, definition.Kind}
	// Crossplane makes a CRD from each XRD, but only the XRD says that its kind is an XR.
	if f.definitions[kind] == nil || definition.Composite {
		f.definitions[kind] = definition
	}
	if definition.Composite {
		f.xrds[kind] = append(f.xrds[kind], d)
	}
	if claim := (groupKind{definition.Group, definition.ClaimKind}); claim.kind != "" && claim != kind {
		f.claimKinds[claim], f.xrds[claim] = definition.Kind, append(f.xrds[claim], d)
	}
	return nil
}

// Definition returns the XRD or CRD of a kind, or nil.
func (f *Fleet) Definition(apiVersion, kind string) *schema.Definition {
	definition := f.definitions[newGroupKind(apiVersion, kind)]
	if definition == nil && f.Source != nil {
		return f.Source.Definition(apiVersion, kind)
	}
	return definition
}

// xrd returns the XRD of a kind of XR, or nil.
func (f *Fleet) xrd(kind groupKind) *schema.Definition {
	if definition := f.definitions[kind]; definition != nil && definition.Composite {
		return definition
	}
	return nil
}

// xrdClash returns an error if the documents disagree about the XRD of a kind of XR or claim.
func (f *Fleet) xrdClash(kind groupKind) error {
	switch xrds := f.xrds[kind]; len(xrds) {
	case 0:
		return nil
	case 1:
		return f.Clash(xrds[0])
	default:
		return clashError("the XRD of "+kind.kind, xrds)
	}
}
