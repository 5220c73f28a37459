// Package fleet sorts documents by what they are, and joins each XR to its
// Composition and its resources as Crossplane would. It stands in for a cluster.
package fleet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
)

const (
	crossplaneGroup = "apiextensions.crossplane.io"
	revisionKind    = "CompositionRevision"
)

// A Fleet is what some files hold.
type Fleet struct {
	XRs          []*XR // By namespace, name and kind.
	Compositions []*Composition
	Revisions    []*Composition
	Source       Source // Nil if the documents are all there is.

	documents   []*manifest.Document
	byID        map[id]*manifest.Document
	byKind      map[groupKind][]*manifest.Document
	definitions map[groupKind]*schema.Definition
	claimKinds  map[groupKind]bool
	clashes     []error
	used        sync.Map // Of *manifest.Document. Concurrent runs add to it.
}

type groupKind struct{ group, kind string }

// An id leaves out the API version, as an object is the same in all of them.
type id struct {
	groupKind
	namespace, name string
}

func kindOf(d *manifest.Document) groupKind { return groupKind{d.Group(), d.Kind} }

func idOf(d *manifest.Document) id { return id{kindOf(d), d.Namespace, d.Name} }

// New sorts documents into a Fleet. What is wrong with one XR is not an error
// here, but that XR's Err.
func New(documents []*manifest.Document) (*Fleet, error) {
	f := &Fleet{
		byID:        map[id]*manifest.Document{},
		byKind:      map[groupKind][]*manifest.Document{},
		definitions: map[groupKind]*schema.Definition{},
		claimKinds:  map[groupKind]bool{},
	}
	var errs []error
	for _, d := range withoutRenderedXRs(documents) {
		if f.index(d) {
			errs = append(errs, f.classify(d))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if err := f.labelRevisions(); err != nil {
		return nil, err
	}
	for _, d := range f.documents {
		if f.isXR(d) {
			f.XRs = append(f.XRs, f.newXR(d))
		}
	}
	slices.SortStableFunc(f.XRs, func(a, b *XR) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	f.assignResources()
	f.assignTitles()
	return f, nil
}

// index adds d, unless it is a copy of a document that is already there.
func (f *Fleet) index(d *manifest.Document) bool {
	first := f.byID[idOf(d)]
	switch {
	case first == nil || d.Name == "":
		f.byID[idOf(d)] = d
	case bytes.Equal(first.At().AppendCanonical(nil), d.At().AppendCanonical(nil)):
		return false
	case d.Group() != "pkg.crossplane.io":
		f.clashes = append(f.clashes, &manifest.Error{
			Position: d.Locate(nil),
			Message:  fmt.Sprintf("%s differs from the one at %s: give only one of them", d, first.Locate(nil)),
		})
	}
	f.documents = append(f.documents, d)
	f.byKind[kindOf(d)] = append(f.byKind[kindOf(d)], d)
	return true
}

func (f *Fleet) classify(d *manifest.Document) error {
	switch kindOf(d) {
	case groupKind{crossplaneGroup, "Composition"}:
		composition, err := newComposition(d)
		f.Compositions = append(f.Compositions, composition)
		f.use(d)
		return err
	case groupKind{crossplaneGroup, revisionKind}:
		revision, err := newComposition(d)
		f.Revisions = append(f.Revisions, revision)
		f.use(d)
		return err
	case groupKind{crossplaneGroup, "CompositeResourceDefinition"}, groupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}:
		f.use(d)
		return f.define(d)
	case groupKind{"pkg.crossplane.io", "Function"}:
		f.use(d)
	}
	if claim := d.At("spec", "claimRef"); claim.Exists() {
		f.claimKinds[groupKind{manifest.Group(claim.At("apiVersion").Text()), claim.At("kind").Text()}] = true
	}
	return nil
}

func (f *Fleet) define(d *manifest.Document) error {
	definition, err := schema.Define(d)
	if err != nil {
		return err
	}
	if definition.ClaimKind != "" {
		f.claimKinds[groupKind{definition.Group, definition.ClaimKind}] = true
	}
	// Crossplane makes a CRD from each XRD, but only the XRD says that its kind is an XR.
	if kind := (groupKind{definition.Group, definition.Kind}); f.definitions[kind] == nil || definition.Composite {
		f.definitions[kind] = definition
	}
	return nil
}

// Clashes returns an error if two different documents claim to be one object.
// Nothing can be run then, as either might be meant.
func (f *Fleet) Clashes() error { return errors.Join(f.clashes...) }

// Definition returns the XRD or CRD of a kind, or nil.
func (f *Fleet) Definition(apiVersion, kind string) *schema.Definition {
	definition := f.definitions[groupKind{manifest.Group(apiVersion), kind}]
	if definition == nil && f.Source != nil {
		return f.Source.Definition(apiVersion, kind)
	}
	return definition
}

// Get returns an object, or nil.
func (f *Fleet) Get(apiVersion, kind, namespace, name string) *manifest.Document {
	d := f.byID[id{groupKind{manifest.Group(apiVersion), kind}, namespace, name}]
	if d == nil || name == "" {
		return nil
	}
	f.use(d)
	return d
}

// List returns the objects of a kind that have all of the given labels, by
// namespace and name. An empty namespace stands for all.
func (f *Fleet) List(apiVersion, kind, namespace string, labels map[string]string) []*manifest.Document {
	var found []*manifest.Document
	for _, d := range f.byKind[groupKind{manifest.Group(apiVersion), kind}] {
		if (namespace == "" || d.Namespace == namespace) && d.HasLabels(labels) {
			f.use(d)
			found = append(found, d)
		}
	}
	slices.SortStableFunc(found, func(a, b *manifest.Document) int { return cmp.Compare(a.FullName(), b.FullName()) })
	return found
}

func (f *Fleet) use(d *manifest.Document) { f.used.LoadOrStore(d, nil) }

// Unused says of each document that nothing has needed so far why that is. Call
// it last, since a function may require any object.
func (f *Fleet) Unused() []string {
	var notes []string
	// An EnvironmentConfig that a selector passes over is no surprise.
	selects := slices.ContainsFunc(slices.Concat(f.Compositions, f.Revisions), (*Composition).selectsEnvironment)
	for _, d := range f.documents {
		if _, used := f.used.Load(d); !used && (!selects || !isEnvironmentConfig(d)) {
			notes = append(notes, fmt.Sprintf("%s: %s", d.Locate(nil), f.whyUnused(d)))
		}
	}
	return notes
}

func isEnvironmentConfig(d *manifest.Document) bool {
	return kindOf(d) == groupKind{crossplaneGroup, "EnvironmentConfig"}
}

func (f *Fleet) whyUnused(d *manifest.Document) string {
	switch {
	case d.APIVersion == "" || d.Kind == "":
		return "this document is not used: it has no apiVersion or no kind"
	case f.isClaim(d):
		return fmt.Sprintf("%s is not used: it is a claim, and functions run on its XR", d)
	case isEnvironmentConfig(d):
		return fmt.Sprintf("%s is not used: no Composition given selects an environment, so give it with --environment", d)
	case controllerOf(d).Exists() && d.Annotation(KeyAnnotation) == "":
		return fmt.Sprintf("%s is not used: it has an owner, but lacks the annotation %s of a composed resource", d, KeyAnnotation)
	}
	return fmt.Sprintf("%s is not used: no Composition given composes its kind, and no XR given owns it", d)
}
