package fleet

import (
	"fmt"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// An Edit is a set of changed Compositions that have not been applied.
type Edit struct {
	Compositions []*Composition
	Unused       []string // Says of each other document why it changes nothing.

	replacements map[string]*Composition // By the name of what each replaces.
}

// Edit reads changed Compositions, as if they were applied at the given time.
// Each replaces the Composition of its name or, failing that, the only one that
// XRs of its kind use.
func (f *Fleet) Edit(documents []*manifest.Document, at time.Time) (*Edit, error) {
	edit := &Edit{replacements: map[string]*Composition{}}
	for _, d := range documents {
		if kindOf(d) != (groupKind{crossplaneGroup, "Composition"}) {
			edit.Unused = append(edit.Unused, fmt.Sprintf("%s: this document is not used: only a Composition can be an edit", d.Locate(nil)))
			continue
		}
		c, err := newComposition(d)
		if err != nil {
			return nil, err
		}
		if c.Revision, err = wire.With(c.Revision, at.UTC().Format(time.RFC3339), "metadata", "creationTimestamp"); err != nil {
			return nil, err
		}
		name := f.replacedBy(c)
		if name == "" {
			edit.Unused = append(edit.Unused, fmt.Sprintf("%s: %s is not used: it replaces no Composition that an XR is on", d.Locate(nil), d))
			continue
		}
		if edit.replacements[name] != nil {
			return nil, &manifest.Error{Position: d.Locate(nil), Message: fmt.Sprintf("this is the second edit of Composition %s", name)}
		}
		edit.replacements[name], edit.Compositions = c, append(edit.Compositions, c)
	}
	return edit, nil
}

func (f *Fleet) replacedBy(c *Composition) string {
	used := map[string]bool{}
	for _, x := range f.XRs {
		if x.Composition != nil && c.composes(x.Document) {
			used[x.Composition.CompositionName()] = true
		}
	}
	isGiven := slices.ContainsFunc(f.Compositions, func(old *Composition) bool { return old.Name == c.Name })
	if used[c.Name] || isGiven {
		return c.Name
	}
	for name := range used {
		if len(used) == 1 {
			return name
		}
	}
	return ""
}

// Apply returns the XR as it would be after the edit. If its Composition is
// edited but the edit would not reach it, the string says why.
func (e *Edit) Apply(x *XR) (*XR, string) {
	if x.Err != nil || e.replacements[x.Composition.CompositionName()] == nil {
		return x, ""
	}
	edited := *x
	edited.Composition = e.replacements[x.Composition.CompositionName()]
	switch {
	case x.isManual() && x.revisionName() != "":
		return x, "the edit does not reach an XR whose compositionUpdatePolicy is Manual"
	case !x.accepts(edited.Composition):
		return x, "the edit does not reach an XR whose compositionRevisionSelector does not match it"
	case x.revisionName() != "":
		name := wire.Read(edited.Composition.Revision).At("metadata", "name").Text()
		edited.Stored, edited.Err = wire.With(x.Stored, name, x.CrossplaneField("compositionRevisionRef", "name")...)
	default:
		edited.Stored, edited.Err = wire.With(x.Stored, edited.Composition.Name, x.CrossplaneField("compositionRef", "name")...)
	}
	return &edited, ""
}
