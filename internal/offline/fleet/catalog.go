package fleet

import (
	"cmp"
	"slices"
	"sync"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A catalog holds the Compositions and revisions that XRs choose from.
type catalog struct {
	histories map[historyKey]*history
	byKind    map[groupKind]*labelIndex[*Composition] // The heads of the histories, sorted by name.
	choices   sync.Map                                // From a choiceKey to a choice.
	revisions map[string]*Composition                 // By name.
	forced    *Composition                            // If it is set, every XR gets it.
}

type historyKey struct {
	xr   groupKind
	name string
}

// A history is one Composition with its revisions.
type history struct {
	name string
	// newestFirst starts with the Composition itself, if that is given, since Crossplane makes it the newest revision.
	newestFirst []*Composition
	byLabels    *labelIndex[*Composition]
	// isNew marks a Composition that an edit adds under a new name.
	isNew bool
}

func newCatalog(compositions, revisions []*Composition) *catalog {
	c := &catalog{histories: map[historyKey]*history{}, byKind: map[groupKind]*labelIndex[*Composition]{}, revisions: map[string]*Composition{}}
	highestFirst := slices.SortedStableFunc(slices.Values(revisions), func(a, b *Composition) int {
		return cmp.Compare(b.number, a.number)
	})
	byKind := map[groupKind][]*history{}
	for _, form := range slices.Concat(compositions, highestFirst) {
		key := form.key()
		if c.histories[key] == nil {
			c.histories[key] = &history{name: key.name}
			byKind[key.xr] = append(byKind[key.xr], c.histories[key])
		}
		c.histories[key].newestFirst = append(c.histories[key].newestFirst, form)
		if form.IsRevision() {
			c.revisions[form.Name] = form
		}
	}
	for kind, histories := range byKind {
		slices.SortFunc(histories, func(a, b *history) int { return cmp.Compare(a.name, b.name) })
		var heads []*Composition
		for _, h := range histories {
			h.byLabels, heads = newLabelIndex(h.newestFirst, (*Composition).revisionLabels), append(heads, h.heads()...)
		}
		c.byKind[kind] = newLabelIndex(heads, func(head *Composition) map[string]string { return labelsOf(head.At()) })
	}
	return c
}

func (c *catalog) composes(kind groupKind) bool { return c.byKind[kind] != nil }

// heads returns each copy of the Composition, or if none is given, its newest revision.
func (h *history) heads() []*Composition {
	if i := slices.IndexFunc(h.newestFirst, (*Composition).IsRevision); i >= 0 {
		return h.newestFirst[:max(i, 1)]
	}
	return h.newestFirst
}

// newest returns the newest revision that has the given labels, or nil.
func (h *history) newest(labels map[string]string) *Composition {
	for form := range h.byLabels.matching(labels) {
		return form
	}
	return nil
}

func (c *Composition) key() historyKey {
	return historyKey{newGroupKind(c.XRAPIVersion, c.XRKind), c.CompositionName()}
}

func (c *Composition) revisionLabels() map[string]string { return labelsOf(wire.Read(c.Revision)) }

func (c *Composition) revisionName() string {
	return wire.Read(c.Revision).At("metadata", "name").Text()
}

// RevisionIs reports whether c.Revision is what a function asks for.
func (c *Composition) RevisionIs(want RequiredResource) bool {
	if newGroupKind(want.APIVersion, want.Kind) != (groupKind{crossplaneGroup, revisionKind}) {
		return false
	}
	if want.Name != "" {
		return want.Name == c.revisionName()
	}
	return hasLabels(c.revisionLabels(), want.MatchLabels)
}
