package fleet

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// An Edit is a set of changed or new Compositions that have not been applied.
type Edit struct {
	// Compositions are those that could reach an XR of the fleet.
	Compositions []*Composition

	fleet   *Fleet
	catalog func() *catalog              // What XRs can choose from once the edit is applied.
	changed map[string]*Composition      // By name.
	added   map[groupKind][]*Composition // Those with a new name, by the kind of their XRs.
}

// Edit reads changed Compositions, as if they were applied at the given time. No XR may be running meanwhile.
func (f *Fleet) Edit(documents []*manifest.Document, at time.Time) (*Edit, error) {
	e := &Edit{fleet: f, changed: map[string]*Composition{}, added: map[groupKind][]*Composition{}}
	distinct := newObjects()
	for _, d := range documents {
		distinct.add(d)
	}
	f.edited = append(f.edited, distinct.documents...)
	var all []*Composition
	for _, d := range distinct.documents {
		if !isComposition(d) {
			continue
		}
		c, err := f.newEditedComposition(d, at)
		if err != nil {
			return nil, err
		}
		c.clash, all = distinct.Clash(d), append(all, c)
		switch kind := c.key().xr; {
		case f.catalog.histories[c.key()] != nil || len(f.byID[idOf(d)]) > 0:
			e.changed[c.Name] = c
		case f.catalog.composes(kind):
			e.added[kind] = append(e.added[kind], c)
		default:
			continue // It can matter only to a nested XR that another edit adds.
		}
		f.use(d)
		e.Compositions = append(e.Compositions, c)
	}
	e.catalog = sync.OnceValue(func() *catalog {
		after := newCatalog(slices.Concat(all, f.Compositions), f.Revisions)
		for key, h := range after.histories {
			h.isNew = f.catalog.histories[key] == nil
		}
		return after
	})
	return e, nil
}

func (f *Fleet) newEditedComposition(d *manifest.Document, at time.Time) (*Composition, error) {
	c, err := f.Read(d)
	if err != nil {
		return nil, err
	}
	if err := f.reuseRevision(c); err != nil {
		return nil, err
	}
	if created := []string{"metadata", "creationTimestamp"}; !wire.Read(c.Revision).At(created...).IsSet() {
		c.Revision, err = wire.With(c.Revision, at.UTC().Format(time.RFC3339), created...)
	}
	return c, err
}

func (f *Fleet) compositionsInUse() map[groupKind]map[string]bool {
	inUse := map[groupKind]map[string]bool{}
	for _, x := range f.XRs {
		if kind := kindOf(x.Document); x.Composition != nil {
			if inUse[kind] == nil {
				inUse[kind] = map[string]bool{}
			}
			inUse[kind][x.Composition.CompositionName()] = true
		}
	}
	return inUse
}

// Apply returns the XR as it would be after the edit, or x itself if the edit does not reach it. The string is a note for the
// user, such as why an edit of the XR's Composition would not reach it.
func (e *Edit) Apply(x *XR) (*XR, string) {
	if x.Err != nil {
		return x, ""
	}
	c, note := e.replacementFor(x)
	switch {
	case c == nil:
		return x, note
	case x.isManual() && x.revisionName() != "":
		return x, "the edit does not reach an XR whose compositionUpdatePolicy is Manual"
	case c.clash == nil && !x.accepts(c):
		return x, "the edit does not reach an XR whose compositionRevisionSelector does not match it"
	}
	edited := *x
	edited.Notes, edited.beforeEdit = slices.Clip(x.Notes), x
	edited.Err = edited.useComposition(c)
	if kind := kindOf(x.Document); edited.Err == nil && c.key().xr != kind {
		edited.Err = fmt.Errorf("the edited %s composes %s and not %s, and the API server refuses that change", c, c.XRKind, kind.kind)
	}
	if edited.Err == nil && x.revisionName() != "" {
		edited.Stored, edited.Err = wire.With(edited.Stored, c.revisionName(), x.CrossplaneField("compositionRevisionRef", "name")...)
	}
	return &edited, note
}

// replacementFor returns the edited form of an XR's Composition, or nil.
//
// A Composition with a new name replaces nothing in a cluster, because an XR keeps the one that it refers to. But an example in a
// repository often refers to none. If one Composition is in use for its kind, we assume that the new one is meant to replace it.
func (e *Edit) replacementFor(x *XR) (*Composition, string) {
	kind, name := kindOf(x.Document), x.Composition.CompositionName()
	if c := e.changed[name]; c != nil {
		return c, ""
	}
	added := e.added[kind]
	if len(added) == 0 || e.fleet.catalog.histories[x.Composition.key()] == nil {
		return nil, ""
	}
	isBound := x.namedComposition() != "" || x.defaultComposition() == name || (x.revisionName() != "" && name != x.Composition.Name)
	if isBound || len(added) > 1 || len(e.fleet.inUse[kind]) > 1 || !added[0].HasLabels(x.wantedCompositionLabels()) {
		names := firstFew(added, func(c *Composition) string { return c.Name })
		return nil, fmt.Sprintf("a Composition with a new name (%s) replaces nothing, so the XR stays on %s", names, name)
	}
	const assumed = "%s is assumed to replace %s, since the XR refers to no Composition. An XR in a cluster keeps the one that it has"
	return added[0], fmt.Sprintf(assumed, added[0], name)
}
