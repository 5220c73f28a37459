package lint

import (
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
)

// checkWildcards names each item of a base that a patch's wildcard skips, because the item lacks the field.
func (l *linter) checkWildcards(t *template, later []*template) {
	var written []fieldpath.Path
	for _, patcher := range t.patchers(later) {
		for _, p := range patcher.Patches {
			if p.To != patchtrace.Composed || len(p.Target) == 0 {
				continue
			}
			target := patcher.targetOf(p)
			if !target.HasWildcard() {
				written = append(written, target)
				continue
			}
			for _, lacking := range skippedFields(t.Base, target, 0) {
				// An earlier patch may add the field, or replace the item. If the base lacks the list itself, there is no item to name.
				if !slices.Equal(lacking, target) && !slices.ContainsFunc(written, lacking.MayOverlap) {
					l.warnInf(patcher, wildcardSkips, p.At, "the base has no %s, so this patch skips that item: add the field to the base", lacking)
				}
			}
		}
	}
}

// targetOf returns a patch's target with its wildcards, which the outline does not tell from a loop's key.
func (t *template) targetOf(p inputcheck.Patch) fieldpath.Path {
	text, isGiven := t.input.valueAt(p.At.Field("toFieldPath")).(string)
	if !isGiven {
		text, _ = t.input.valueAt(p.At.Field("fromFieldPath")).(string)
	}
	path, _ := fieldpath.ParsePattern(text) // The version has reported its mistakes.
	return path
}

// skippedFields fills in the wildcards of a path from segment i on, and returns the paths that lead nowhere. Value is what lies at path[:i].
func skippedFields(value any, path fieldpath.Path, i int) []fieldpath.Path {
	if i == len(path) || path[i:i+1].HasKeyVariable() {
		return nil
	}
	if !path[i].Wildcard {
		child, found := fieldpath.Child(value, path[i])
		if !found {
			return []fieldpath.Path{path}
		}
		return skippedFields(child, path, i+1)
	}
	var segments []fieldpath.Segment
	list, _ := value.([]any)
	for index := range list {
		segments = append(segments, fieldpath.Item(index))
	}
	object, _ := value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(object)) {
		segments = append(segments, fieldpath.Segment{Key: key})
	}
	var skipped []fieldpath.Path
	for _, segment := range segments {
		skipped = append(skipped, skippedFields(value, slices.Concat(path[:i].Below(segment), path[i+1:]), i)...)
	}
	return skipped
}
