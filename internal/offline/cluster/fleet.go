package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// A Scope says how much of a cluster a command needs.
type Scope int

// The scopes. Each includes those before it.
const (
	Schemas      Scope = iota // XRDs, and CRDs on demand.
	Compositions              // With their revisions.
	XRs                       // Without their composed resources.
	Everything
)

// An UnlistedKind is a kind of XR that could not be listed, so that the fleet may lack some XRs.
type UnlistedKind struct {
	Group, Kind string
	Err         error
}

// Unlisted returns the kinds of XR that Fleet could not list.
func (r *Reader) Unlisted() []UnlistedKind { return r.unlisted }

// Fleet returns the fleet of some files and the cluster together. An object in the files replaces the cluster's object of
// that name. If an XR's resources cannot be read, that is the XR's Err.
func (r *Reader) Fleet(files []*manifest.Document, selection fleet.Selection, scope Scope) (*fleet.Fleet, error) {
	set := newDocumentSet(files)
	xrds, err := r.readXRDs()
	if err != nil {
		return nil, err
	}
	set.add(xrds...)
	if scope >= Compositions {
		compositions, err := r.readCompositions()
		if err != nil {
			return nil, err
		}
		set.add(compositions...)
	}
	var xrs []*manifest.Document
	if scope >= XRs {
		xrs = r.readXRs(composedKinds(xrds, set.documents, selection.Composition), selection)
		set.add(xrs...)
	}
	var failures map[id]error
	if scope >= Everything {
		failures = r.readResources(slices.Concat(xrs, slices.DeleteFunc(slices.Clone(files), func(d *manifest.Document) bool {
			return !selection.Matches(d)
		})), selection.Namespace, set)
	}
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}

	f, err := fleet.New(set.documents)
	if err != nil {
		return nil, err
	}
	f.Source = r
	for _, xr := range f.XRs {
		if err := failures[idOf(xr.Document)]; err != nil || scope < Everything {
			// The notes would say that the resources do not exist.
			xr.Err, xr.Notes = cmp.Or(err, xr.Err), nil
		}
	}
	return f, nil
}

// A documentSet holds the first document of each name.
type documentSet struct {
	documents []*manifest.Document
	known     map[id]bool
}

// newDocumentSet keeps all files, so that the fleet can report those that clash.
func newDocumentSet(files []*manifest.Document) *documentSet {
	s := &documentSet{documents: slices.Clone(files), known: map[id]bool{}}
	for _, d := range files {
		s.known[idOf(d)] = true
	}
	return s
}

func (s *documentSet) add(documents ...*manifest.Document) {
	for _, d := range documents {
		if !s.known[idOf(d)] {
			s.known[idOf(d)], s.documents = true, append(s.documents, d)
		}
	}
}

func (r *Reader) readXRDs() ([]*manifest.Document, error) {
	const kind = "CompositeResourceDefinition"
	xrds, err := r.list("apiextensions.crossplane.io/v2", kind, "", "")
	if isNoSuchKind(err) {
		return r.list(crossplaneAPI, kind, "", "") // Crossplane 1.x.
	}
	return xrds, err
}

func (r *Reader) readCompositions() ([]*manifest.Document, error) {
	compositions, err := r.list(crossplaneAPI, "Composition", "", "")
	revisions, revisionsErr := r.list(crossplaneAPI, "CompositionRevision", "", "")
	// Functions only help to recognise function-auto-ready under another name.
	functions, _ := r.list("pkg.crossplane.io/v1", "Function", "", "")
	return slices.Concat(compositions, revisions, functions), errors.Join(err, revisionsErr)
}

// composedKinds returns the XRDs whose kind has a Composition among the documents. If name is set, only that one counts.
func composedKinds(xrds, documents []*manifest.Document, name string) []*manifest.Document {
	composed := map[id]bool{}
	for _, d := range documents {
		isWanted := name == "" || name == cmp.Or(d.Label(lookup.CompositionNameLabel), d.Name)
		if of := d.At("spec", "compositeTypeRef"); of.Exists() && isWanted {
			composed[id{group: manifest.Group(of.At("apiVersion").Text()), kind: of.At("kind").Text()}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(xrds), func(xrd *manifest.Document) bool { return !composed[definedKind(xrd)] })
}

func definedKind(xrd *manifest.Document) id {
	return id{group: xrd.At("spec", "group").Text(), kind: xrd.At("spec", "names", "kind").Text()}
}

// referenceableVersion returns the version in which Crossplane gives XRs to functions.
func referenceableVersion(xrd *manifest.Document) string {
	for version := range xrd.At("spec", "versions").Items() {
		if version.At("referenceable").Decode() == true {
			return version.At("name").Text()
		}
	}
	return xrd.At("spec", "versions").Index(0).At("name").Text()
}

func (r *Reader) readXRs(xrds []*manifest.Document, selection fleet.Selection) []*manifest.Document {
	selector := ""
	if selection.Labels != nil {
		selector = selection.Labels.String()
	}
	lists, errs := make([][]*manifest.Document, len(xrds)), make([]error, len(xrds))
	inParallel(len(xrds), func(i int) {
		kind := definedKind(xrds[i])
		lists[i], errs[i] = r.list(kind.group+"/"+referenceableVersion(xrds[i]), kind.kind, selection.Namespace, selector)
	})
	for i, err := range errs {
		if kind := definedKind(xrds[i]); err != nil {
			r.unlisted = append(r.unlisted,
				UnlistedKind{kind.group, kind.kind, fmt.Errorf("XRs of the kind %s are left out: %w", kind.kind, err)})
		}
	}
	return slices.DeleteFunc(slices.Concat(lists...), func(xr *manifest.Document) bool { return !selection.Matches(xr) })
}

func inParallel(n int, do func(i int)) {
	var workers errgroup.Group
	workers.SetLimit(parallelRequests)
	for i := range n {
		workers.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = workers.Wait() // No worker fails.
}
