package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

var errNoComposition = errors.New("the files hold no Composition")

func (x *XR) revisionName() string { return x.setting("compositionRevisionRef", "name").Text() }

func (x *XR) updatePolicy() string {
	return cmp.Or(x.setting("compositionUpdatePolicy").Text(), x.xrdSetting("defaultCompositionUpdatePolicy").Text(), "Automatic")
}

func (x *XR) isManual() bool { return x.updatePolicy() == "Manual" }

// revisionSelector returns the XR's compositionRevisionSelector. An XR gets its XRD's default only while it is on no revision.
func (x *XR) revisionSelector() wire.Value {
	if own := x.setting("compositionRevisionSelector"); own.IsSet() || x.revisionName() != "" {
		return own
	}
	return x.xrdSetting("defaultCompositionRevisionSelector")
}

// wantedRevisionLabels returns the labels that the XR's revision must have. Crossplane ignores the selector of a Manual XR.
func (x *XR) wantedRevisionLabels() map[string]string {
	if x.isManual() {
		return nil
	}
	return textMap(x.revisionSelector().At("matchLabels"))
}

// accepts reports whether the XR's revision selector lets it move to a Composition or revision.
func (x *XR) accepts(c *Composition) bool {
	return hasLabels(c.revisionLabels(), x.wantedRevisionLabels())
}

func (x *XR) wantedCompositionLabels() map[string]string {
	return textMap(x.setting("compositionSelector", "matchLabels"))
}

func (x *XR) enforcedComposition() string {
	return x.xrdSetting("enforcedCompositionRef", "name").Text()
}

// namedComposition returns the Composition that the XRD enforces, or else the one that the XR refers to, or "".
func (x *XR) namedComposition() string {
	return cmp.Or(x.enforcedComposition(), x.setting("compositionRef", "name").Text())
}

// defaultComposition returns the XRD's default Composition, or "" if the XR has a selector in its place.
func (x *XR) defaultComposition() string {
	if x.setting("compositionSelector").IsSet() {
		return ""
	}
	return x.xrdSetting("defaultCompositionRef", "name").Text()
}

// choose returns the revision that an XR is on. If it is on none yet, it returns what Crossplane would give it.
func (c *catalog) choose(x *XR) (*Composition, error) {
	if c.forced != nil {
		return c.forced, nil
	}
	name := x.revisionName()
	if name == "" {
		return c.chooseNewest(x)
	}
	if revision := c.revisions[name]; revision != nil {
		c.noteNewerRevision(x, revision)
		return revision, nil
	}
	// Only an XR that follows every edit is sure to have the same pipeline as its Composition.
	composition, err := c.chooseNewest(x)
	if err != nil || composition.IsRevision() || x.isManual() || len(x.wantedRevisionLabels()) > 0 {
		return nil, fmt.Errorf("it is on CompositionRevision %q, which was not found", name)
	}
	x.notef("CompositionRevision %q was not found, so the pipeline of %s is run", name, composition)
	return composition, nil
}

// noteNewerRevision notes that an Automatic XR is about to leave its revision, as it is just after an edit or while it is paused.
func (c *catalog) noteNewerRevision(x *XR, current *Composition) {
	h := c.histories[historyKey{kindOf(x.Document), cmp.Or(x.namedComposition(), current.CompositionName())}]
	if h == nil || x.setting("compositionUpdatePolicy").Text() != "Automatic" {
		return
	}
	for next := range h.byLabels.matching(x.wantedRevisionLabels()) {
		if !next.IsRevision() {
			continue
		}
		if next != current {
			x.notef("it is run on its %s, but Crossplane will move it to %s at its next reconcile", current, next.Name)
		}
		return
	}
}

// A choiceKey holds all that decides which Composition a new XR gets. Many XRs have the same.
type choiceKey struct{ apiVersion, kind, named, byDefault, selectors, referenceable string }

type choice struct {
	composition *Composition
	copies      nearIndex[*Composition] // Nil unless other Compositions that fit have the same name.
	note        string
	err         error
}

// chooseNewest returns the newest revision that the XR accepts, of the Composition that Crossplane would select for it.
func (c *catalog) chooseNewest(x *XR) (*Composition, error) {
	selectors := fmt.Sprintf("%q %q", x.wantedCompositionLabels(), x.wantedRevisionLabels())
	key := choiceKey{x.APIVersion, x.Kind, x.namedComposition(), x.defaultComposition(), selectors, ""}
	if x.xrd != nil {
		key.referenceable = x.xrd.Referenceable
	}
	cached, ok := c.choices.Load(key)
	if !ok {
		cached, _ = c.choices.LoadOrStore(key, c.makeChoice(x).withCopies(c, x))
	}
	chosen, _ := cached.(choice)
	if chosen.note != "" {
		x.Notes = append(x.Notes, chosen.note)
	}
	if chosen.copies == nil {
		return chosen.composition, chosen.err
	}
	nearest := chosen.copies.nearest(x.fleet.filesOf(x.source)[0])
	documents := make([]*manifest.Document, len(nearest))
	for i, composition := range nearest {
		documents[i] = composition.Document
	}
	if err := checkAlike(documents); err != nil {
		return nil, err
	}
	x.Notes = append(x.Notes, nearestNote(documents[0]))
	return nearest[0], nil
}

// withCopies adds the Compositions that have the name of the chosen one, and fit the XR as well.
func (chosen choice) withCopies(c *catalog, x *XR) choice {
	if chosen.composition == nil || chosen.composition.IsRevision() {
		return chosen
	}
	copies := c.histories[chosen.composition.key()].heads()
	if len(copies) == 1 {
		return chosen
	}
	copies = preferring(preferring(copies, x.accepts), x.isCompatible)
	copies = preferring(copies, func(c *Composition) bool { return c.HasLabels(x.wantedCompositionLabels()) })
	chosen.copies = newNearIndex(copies, func(c *Composition) []string { return c.files })
	return chosen
}

func (c *catalog) makeChoice(x *XR) choice {
	histories, wanted := c.candidates(x)
	labels := x.wantedRevisionLabels()
	if len(labels) > 0 {
		wanted += ", with a revision that its compositionRevisionSelector matches"
	}
	histories = slices.DeleteFunc(histories, func(h *history) bool { return h.newest(labels) == nil })
	histories = preferring(histories, func(h *history) bool { return x.isCompatible(h.newest(labels)) })
	histories = preferring(histories, func(h *history) bool { return !h.isNew })
	missingDefault := x.defaultComposition()
	if x.namedComposition() != "" || c.histories[historyKey{kindOf(x.Document), missingDefault}] != nil {
		missingDefault = ""
	}
	switch {
	case len(histories) == 1 && missingDefault != "":
		const note = "Crossplane would use the XRD's default, Composition %s. That was not found, so %s is run"
		return choice{composition: histories[0].newest(labels), note: fmt.Sprintf(note, missingDefault, histories[0].name)}
	case len(histories) == 1:
		return choice{composition: histories[0].newest(labels)}
	case missingDefault != "":
		return choice{err: fmt.Errorf("%w named %q for its kind", errNoComposition, missingDefault)}
	case len(histories) == 0:
		return choice{err: fmt.Errorf("%w %s", errNoComposition, wanted)}
	}
	names := firstFew(histories, func(h *history) string { return h.name })
	return choice{err: fmt.Errorf("several Compositions fit it (%s): give only one, or set its compositionRef", names)}
}

// candidates returns the Compositions that the XR may get, and says what they have in common.
func (c *catalog) candidates(x *XR) ([]*history, string) {
	kind, name := kindOf(x.Document), x.namedComposition()
	if name == "" && c.histories[historyKey{kind, x.defaultComposition()}] != nil {
		name = x.defaultComposition()
	}
	if name != "" {
		wanted := fmt.Sprintf("named %q for its kind", name)
		if h := c.histories[historyKey{kind, name}]; h != nil {
			return []*history{h}, wanted
		}
		return nil, wanted
	}
	wanted, labels := fmt.Sprintf("for its kind, %s of %s", x.Kind, x.APIVersion), x.wantedCompositionLabels()
	if len(labels) > 0 {
		wanted = "that its compositionSelector matches"
	}
	if !c.composes(kind) {
		return nil, wanted
	}
	var histories []*history
	for head := range c.byKind[kind].matching(labels) {
		histories = append(histories, c.histories[head.key()])
	}
	return slices.Compact(histories), wanted
}

// preferring returns the items that are preferred, or all of them if none is.
func preferring[T any](items []T, isPreferred func(T) bool) []T {
	if !slices.ContainsFunc(items, isPreferred) {
		return items
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !isPreferred(item) })
}
