package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/oldmode"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// An Edit is a change to a fleet's objects that has not been applied.
type Edit struct {
	// Compositions are the changed or new ones that could reach an XR of the fleet.
	Compositions []*Composition
	// NewXRs are the XRs that the edit creates. A claim appears as its XR.
	NewXRs []*XR

	*changeSet
	fleet *Fleet
	// next has the objects as they are after the edit, but no XRs. It is the fleet itself if only Compositions are edited.
	next    *Fleet
	catalog func() *catalog // What XRs can choose from once the edit is applied.

	changed    map[string][]*Composition           // By name.
	byDocument map[*manifest.Document]*Composition // The same, by their own documents.
	added      map[groupKind][]*Composition        // Those with a new name, by the kind of their XRs.
	claims     map[*XR]change                      // Of the XRs that are given beside their claims.

	touchesAll, changesDefinitions, changesData bool

	reached sync.Map // A set of the *Composition that an XR is on.
}

// Edit reads changed and new objects, as if they were applied at the given time. No XR may be running meanwhile.
func (f *Fleet) Edit(documents []*manifest.Document, at time.Time) (*Edit, error) {
	return f.newEdit(f.changesTo(documents, false), at)
}

// Replace is like Edit, for a whole new state of the files. So it also deletes what that lacks.
func (f *Fleet) Replace(documents []*manifest.Document, at time.Time) (*Edit, error) {
	return f.newEdit(f.changesTo(documents, true), at)
}

func (f *Fleet) newEdit(changes *changeSet, at time.Time) (*Edit, error) {
	e := &Edit{
		changeSet: changes, fleet: f, next: f, changed: map[string][]*Composition{}, byDocument: map[*manifest.Document]*Composition{},
		added: map[groupKind][]*Composition{}, claims: map[*XR]change{},
	}
	if err := changes.check(); err != nil {
		return nil, err
	}
	if e.isWhole || slices.ContainsFunc(e.all, func(c change) bool { return !isComposition(c.object()) }) {
		if err := e.loadNext(); err != nil {
			return nil, err
		}
	}
	var edited []*Composition
	for _, change := range e.all {
		if change.after == nil || !isComposition(change.after) {
			continue
		}
		c, err := e.readComposition(change, at)
		if err != nil {
			return nil, err
		}
		edited = append(edited, c)
	}
	e.catalog = sync.OnceValue(func() *catalog {
		kept := slices.DeleteFunc(slices.Clone(e.next.Compositions), func(c *Composition) bool {
			return e.byDocument[c.Document] != nil || e.replacementOf(c) != nil
		})
		after := newCatalog(slices.Concat(edited, kept), e.next.Revisions)
		for key, h := range after.histories {
			h.isNew = f.catalog.histories[key] == nil
		}
		return after
	})
	return e, e.findNewXRs()
}

func (e *Edit) readComposition(change change, at time.Time) (*Composition, error) {
	f, d := e.fleet, change.after
	c, err := e.next.Read(d)
	if err != nil {
		return nil, err
	}
	if err := f.reuseRevision(c); err != nil {
		return nil, err
	}
	if created := []string{"metadata", "creationTimestamp"}; !wire.Read(c.Revision).At(created...).IsSet() {
		if c.Revision, err = wire.With(c.Revision, at.UTC().Format(time.RFC3339), created...); err != nil {
			return nil, err
		}
	}
	c.files, e.byDocument[d] = e.next.filesOf(cmp.Or(change.before, d)), c
	if !e.isWhole {
		f.edited = append(f.edited, d)
	}
	switch kind := c.key().xr; {
	case f.catalog.histories[c.key()] != nil || len(f.byID[idOf(d)]) > 0:
		e.changed[c.Name] = append(e.changed[c.Name], c)
	case f.catalog.composes(kind):
		e.added[kind] = append(e.added[kind], c)
	default:
		return c, nil // It can matter only to an XR that the edit adds.
	}
	f.use(d)
	e.Compositions = append(e.Compositions, c)
	return c, nil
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
func (e *Edit) Apply(before *XR) (*XR, string) {
	x := before
	if x.Err == nil && x.fleet != e.next && e.touches(x) {
		x = e.carryOver(x)
	}
	if x.Err != nil {
		return x, ""
	}
	c, note := e.replacementFor(x)
	if c == nil {
		return x, note
	}
	e.reached.Store(c, nil)
	switch {
	case x.isManual() && x.revisionName() != "":
		return x, "the edit does not reach an XR whose compositionUpdatePolicy is Manual"
	case !x.accepts(c):
		return x, "the edit does not reach an XR whose compositionRevisionSelector does not match it"
	}
	edited := *x
	edited.Notes, edited.beforeEdit = slices.Clip(x.Notes), before
	edited.Err = cmp.Or(c.refusal(), edited.moveTo(c))
	if len(e.changed[c.Name]) > 1 && x.Composition.IsRevision() {
		edited.Err = cmp.Or(e.after.clash(c.Document), edited.Err)
	}
	return &edited, note
}

// moveTo puts an XR that is on one Composition or revision on another.
func (x *XR) moveTo(c *Composition) (err error) {
	if err := x.useComposition(c); err != nil {
		return err
	}
	if c.key().xr != kindOf(x.Document) {
		return fmt.Errorf("the edited %s composes %s and not %s, and the API server refuses that change", c, c.XRKind, x.Kind)
	}
	if x.revisionName() != "" {
		x.Stored, err = wire.With(x.Stored, c.revisionName(), x.CrossplaneField("compositionRevisionRef", "name")...)
	}
	return err
}

// refusal returns why the API server would refuse a Composition's pipeline, or nil.
func (c *Composition) refusal() error {
	named := map[string]bool{}
	for _, step := range c.Steps {
		switch {
		case step.At.MayOverlap(specPath().Field("environment")) || oldmode.UsedBy(c.Document):
		case step.Name == "" || step.FunctionRef.Name == "":
			return fmt.Errorf("the API server refuses the edited %s, as the step at %s lacks a name or a function", c, c.Locate(step.At))
		case named[step.Name]:
			return fmt.Errorf("the API server refuses the edited %s, as two steps are named %q", c, step.Name)
		}
		named[step.Name] = true
	}
	return nil
}

// replacementOf returns the edited form of a Composition or a revision, or nil.
func (e *Edit) replacementOf(c *Composition) *Composition {
	if edited := cmp.Or(e.byDocument[c.Document], e.byDocument[e.successors[c.Document]]); edited != nil {
		return edited
	}
	// A cluster has only one Composition of a name. So does an edit that is not a whole repository.
	if namesakes := e.changed[c.CompositionName()]; len(namesakes) > 0 && (c.IsRevision() || (len(namesakes) == 1 && !e.isWhole)) {
		return namesakes[0]
	}
	return nil
}

// NotCompared lists what the edit changes although no XR shows the effect. Call it when all runs have ended.
func (e *Edit) NotCompared() []string {
	var lines []string
	isUsed := len(e.all) == 0 || e.isWhole
	for _, change := range e.all {
		isUsed = isUsed || e.fleet.isUsed(change.after) || e.fleet.isUsed(change.before)
		c := e.byDocument[change.after]
		// A cluster shows all XRs, but a repository may have no example of those that there are.
		if c == nil || change.before == nil || change.isSame || isFromCluster(change.before) || e.fleet.Source != nil {
			continue
		}
		if _, isReached := e.reached.Load(c); !isReached && e.fleet.selection.IsAll() {
			lines = append(lines, fmt.Sprintf("%s: %s is edited, but no XR was run with it: add an example of one", c.Locate(nil), c))
		}
	}
	if !isUsed {
		d := e.all[0].after
		lines = append(lines, fmt.Sprintf("%s: no XR reads %s, nor anything else in the edit", d.Locate(nil), d))
	}
	return lines
}

// replacementFor returns the edited form of an XR's Composition, or nil.
//
// A Composition with a new name replaces nothing in a cluster, because an XR keeps the one that it refers to. But an example in a
// repository often refers to none. If one Composition is in use for its kind, we assume that the new one is meant to replace it.
func (e *Edit) replacementFor(x *XR) (*Composition, string) {
	kind, name := kindOf(x.Document), x.Composition.CompositionName()
	if c := e.replacementOf(x.Composition); c != nil {
		return c, ""
	}
	added := e.added[kind]
	if len(added) == 0 || e.isWhole || e.fleet.catalog.histories[x.Composition.key()] == nil {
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
