package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

func (f *Fleet) use(d *manifest.Document) { f.used.LoadOrStore(d, nil) }

func (f *Fleet) isUsed(d *manifest.Document) bool {
	_, used := f.used.Load(d)
	return used
}

// Unused returns a line for each document that nothing has needed so far, with the reason. Call it last, because a function
// may require any object.
func (f *Fleet) Unused() []string {
	var notes []string
	// It is no surprise if a Composition selects some EnvironmentConfigs and not others.
	selects := slices.ContainsFunc(slices.Concat(f.Compositions, f.Revisions), (*Composition).selectsEnvironment)
	for _, d := range f.documents {
		if !f.isUsed(d) && (!selects || !isEnvironmentConfig(d)) {
			notes = append(notes, fmt.Sprintf("%s: %s", d.Locate(nil), whyUnused(d)))
		}
	}
	for _, d := range f.edited {
		if !f.isUsed(d) {
			notes = append(notes, fmt.Sprintf("%s: %s is not used: it replaces no Composition that an XR is on", d.Locate(nil), d))
		}
	}
	return notes
}

func isComposition(d *manifest.Document) bool {
	return kindOf(d) == groupKind{crossplaneGroup, compositionKind}
}

func isEnvironmentConfig(d *manifest.Document) bool {
	return kindOf(d) == groupKind{crossplaneGroup, "EnvironmentConfig"}
}

func whyUnused(d *manifest.Document) string {
	switch {
	case d.APIVersion == "" || d.Kind == "":
		return "this document is not used: it has no apiVersion or no kind"
	case isEnvironmentConfig(d):
		return fmt.Sprintf("%s is not used: no Composition given selects an environment, so give it with --environment", d)
	case controllerOf(d).Exists() && d.Annotation(KeyAnnotation) == "":
		return fmt.Sprintf("%s is not used: it has an owner, but lacks the annotation %s of a composed resource", d, KeyAnnotation)
	case d.Namespace != "" && d.Annotation(KeyAnnotation) == "" && d.At("spec").Exists():
		return fmt.Sprintf("%s is not used: no Composition given composes its kind, and no XRD given makes it a claim", d)
	}
	return fmt.Sprintf("%s is not used: no Composition given composes its kind, and no XR given owns it", d)
}

// Inventory counts the documents of each kind, the most common first. An example is "2 of kind Composition, 1 with no kind".
func (f *Fleet) Inventory() string {
	counts := map[string]int{}
	for _, d := range f.documents {
		counts[d.Kind]++
	}
	kinds := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	return firstFew(kinds, func(kind string) string {
		if kind == "" {
			return fmt.Sprintf("%d with no kind", counts[kind])
		}
		return fmt.Sprintf("%d of kind %s", counts[kind], kind)
	})
}
