package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// WithRevisionsAsEdits returns an edit in which each revision is replaced by the Composition that it was made from. Applying
// that takes the Composition back to the revision. If the edit has a Composition, its revisions are only part of a dump.
func (f *Fleet) WithRevisionsAsEdits(documents []*manifest.Document) ([]*manifest.Document, error) {
	if slices.ContainsFunc(documents, isComposition) {
		return documents, nil
	}
	edit, seen := slices.Clone(documents), map[string]*manifest.Document{}
	for i, d := range documents {
		if kindOf(d) != (groupKind{crossplaneGroup, revisionKind}) {
			continue
		}
		name := cmp.Or(d.Label(lookup.CompositionNameLabel), controllerOf(d).At("name").Text())
		if known := slices.IndexFunc(f.Revisions, func(r *Composition) bool { return r.Name == d.Name }); known >= 0 {
			name = f.Revisions[known].CompositionName()
		}
		switch {
		case name == "":
			return nil, &manifest.Error{Position: d.Locate(nil), Message: fmt.Sprintf("%s lacks the label %s", d, lookup.CompositionNameLabel)}
		case seen[name] != nil:
			message := fmt.Sprintf("%s and %s are both revisions of Composition %s: give only one", seen[name], d, name)
			return nil, &manifest.Error{Position: d.Locate(nil), Message: message}
		}
		var err error
		if edit[i], err = compositionOf(d, name); err != nil {
			return nil, err
		}
		seen[name] = d
	}
	return edit, nil
}

func compositionOf(revision *manifest.Document, name string) (*manifest.Document, error) {
	metadata, spec := map[string]any{"name": name}, revision.Map("spec")
	delete(spec, "revision")
	for _, field := range []string{"labels", "annotations"} {
		own := revision.Map("metadata", field)
		maps.DeleteFunc(own, func(key string, _ any) bool {
			return key == lookup.CompositionNameLabel || key == hashLabel || key == annotation.Paused || strings.HasPrefix(key, annotation.StartOn)
		})
		if len(own) > 0 {
			metadata[field] = own
		}
	}
	return manifest.FromObject(revision.String(), map[string]any{
		"apiVersion": crossplaneGroup + "/v1", "kind": compositionKind, "metadata": metadata, "spec": spec,
	})
}
