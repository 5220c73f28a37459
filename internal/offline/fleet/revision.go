package fleet

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// labelRevisions ties each revision to its Composition. Crossplane does that
// with a label, which a file written by hand often lacks.
func (f *Fleet) labelRevisions() (err error) {
	for _, r := range f.Revisions {
		if r.parent = r.Label(compositionNameLabel); r.parent != "" {
			continue
		}
		r.parent = cmp.Or(controllerOf(r.Document).At("name").Text(), f.parentByXR(r), f.parentByName(r), r.Name)
		if r.Revision, err = wire.With(r.Revision, r.parent, "metadata", "labels", compositionNameLabel); err != nil {
			return &manifest.Error{Position: r.Locate(nil), Message: fmt.Sprintf("%s is malformed: %v", r, err)}
		}
	}
	return nil
}

// parentByXR returns the Composition that an XR on the revision refers to.
func (f *Fleet) parentByXR(r *Composition) string {
	for _, d := range f.byKind[groupKind{manifest.Group(r.XRAPIVersion), r.XRKind}] {
		x := &XR{Document: d}
		if name := x.setting("compositionRef", "name").Text(); name != "" && x.revisionName() == r.Name {
			return name
		}
	}
	return ""
}

// parentByName returns the Composition whose name starts the revision's or,
// failing that, the only one for its kind.
func (f *Fleet) parentByName(r *Composition) string {
	var names []string
	longest := ""
	for _, c := range f.Compositions {
		if c.XRKind != r.XRKind || manifest.Group(c.XRAPIVersion) != manifest.Group(r.XRAPIVersion) {
			continue
		}
		names = append(names, c.Name)
		if strings.HasPrefix(r.Name, c.Name+"-") && len(c.Name) > len(longest) {
			longest = c.Name
		}
	}
	if len(names) == 1 {
		return names[0]
	}
	return longest
}
