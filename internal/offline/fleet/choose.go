package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

func (x *XR) revisionName() string { return x.setting("compositionRevisionRef", "name").Text() }

func (x *XR) isManual() bool { return x.setting("compositionUpdatePolicy").Text() == "Manual" }

// selector returns the labels that one of the XR's selectors asks for.
func (x *XR) selector(field string) map[string]string {
	labels := map[string]string{}
	for key, value := range x.setting(field, "matchLabels").Fields() {
		labels[key] = value.Text()
	}
	return labels
}

// choose returns the revision that an XR is on or, if it is on none yet, what
// it would be given.
func (f *Fleet) choose(x *XR) (*Composition, error) {
	wanted := x.revisionName()
	if i := slices.IndexFunc(f.Revisions, func(r *Composition) bool { return r.Name == wanted }); wanted != "" && i >= 0 {
		return f.Revisions[i], nil
	}
	composition, err := f.chooseComposition(x)
	if wanted == "" {
		return composition, err
	}
	// Only an XR that follows every edit is sure to have the Composition's input.
	if err != nil || composition.IsRevision() || x.isManual() || len(x.selector("compositionRevisionSelector")) > 0 {
		return nil, fmt.Errorf("it is on CompositionRevision %q, which is not among the files", wanted)
	}
	x.Notes = append(x.Notes, fmt.Sprintf("CompositionRevision %q is not among the files, so the pipeline of %s is run", wanted, composition))
	return composition, nil
}

func (f *Fleet) chooseComposition(x *XR) (*Composition, error) {
	candidates := f.latest(x)
	name, selector := x.setting("compositionRef", "name").Text(), x.selector("compositionSelector")
	if definition := f.definitions[kindOf(x.Document)]; definition != nil {
		name = cmp.Or(definition.Document.At("spec", "enforcedCompositionRef", "name").Text(), name)
		if name == "" && len(selector) == 0 && len(candidates) > 1 {
			name = definition.Document.At("spec", "defaultCompositionRef", "name").Text()
		}
	}
	wanted := fmt.Sprintf("for its kind, %s of %s", x.Kind, x.APIVersion)
	if name != "" {
		wanted = fmt.Sprintf("named %q for its kind", name)
		candidates = slices.DeleteFunc(candidates, func(c *Composition) bool { return c.CompositionName() != name })
	} else if len(selector) > 0 {
		wanted = "that its compositionSelector matches"
		candidates = slices.DeleteFunc(candidates, func(c *Composition) bool { return !c.HasLabels(selector) })
	}
	if len(x.selector("compositionRevisionSelector")) > 0 {
		wanted += ", with a revision that its compositionRevisionSelector matches"
	}
	switch len(candidates) {
	case 0:
		return nil, fmt.Errorf("the files hold no Composition %s", wanted)
	case 1:
		return candidates[0], nil
	}
	names := make([]string, len(candidates))
	for i, c := range candidates {
		names[i] = c.CompositionName()
	}
	slices.Sort(names)
	return nil, fmt.Errorf("several Compositions fit it (%s): give only one, or set its compositionRef", strings.Join(names, ", "))
}

// latest returns, for each Composition of the XR's kind, the newest form of it
// that the XR accepts.
func (f *Fleet) latest(x *XR) []*Composition {
	revisions := slices.SortedStableFunc(slices.Values(f.Revisions), func(a, b *Composition) int {
		return cmp.Compare(b.revisionNumber(), a.revisionNumber())
	})
	var latest []*Composition
	for _, c := range slices.Concat(f.Compositions, revisions) {
		isKnown := slices.ContainsFunc(latest, func(l *Composition) bool { return l.CompositionName() == c.CompositionName() })
		if !isKnown && c.composes(x.Document) && x.accepts(c) {
			latest = append(latest, c)
		}
	}
	return latest
}

func (c *Composition) revisionNumber() float64 {
	number, _ := c.At("spec", "revision").Decode().(float64)
	return number
}

// accepts applies the XR's revision selector, which a Manual policy turns off.
func (x *XR) accepts(c *Composition) bool {
	return x.isManual() || c.revisionHasLabels(x.selector("compositionRevisionSelector"))
}

// RevisionIs reports whether c.Revision is what a function asks for.
func (c *Composition) RevisionIs(want RequiredResource) bool {
	if (groupKind{manifest.Group(want.APIVersion), want.Kind}) != (groupKind{crossplaneGroup, revisionKind}) {
		return false
	}
	if want.Name != "" {
		return want.Name == wire.Read(c.Revision).At("metadata", "name").Text()
	}
	return c.revisionHasLabels(want.MatchLabels)
}

func (c *Composition) revisionHasLabels(labels map[string]string) bool {
	for key, value := range labels {
		if wire.Read(c.Revision).At("metadata", "labels", key).Text() != value {
			return false
		}
	}
	return true
}
