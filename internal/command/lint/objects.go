package lint

import (
	"maps"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

const overwrites = "which is overwritten on every reconcile, or is Fatal from v3"

// checkObjectNames finds the templates and loops that give one object two keys, whatever the XR holds.
func (l *linter) checkObjectNames() {
	byIdentity := map[string]*template{}
	for i, t := range l.templates {
		// A later template with a base and the same name replaces this one.
		isReplaced := slices.ContainsFunc(l.templates[i+1:], func(other *template) bool { return other.Base != nil && other.Name == t.Name })
		if t.Base == nil || t.Name != "" && isReplaced || l.hasUnknownStepAfter(t.input.step) {
			continue
		}
		name, _ := valueAt(t.Base, fieldpath.At("metadata", "name")).(string)
		patches := slices.DeleteFunc(t.writesWith(l.templates[i+1:]), func(p inputcheck.Patch) bool { return !writesIdentity(p.Target) })
		isNamed := name != "" || slices.ContainsFunc(patches, func(p inputcheck.Patch) bool {
			return slices.Equal(p.Target, fieldpath.At("metadata", "name"))
		})
		if !isNamed || slices.ContainsFunc(patches, t.mayVary) {
			continue
		}
		if t.IsLoop && (t.Condition == nil || !t.Condition.UsesItem) {
			l.warnInf(t, duplicateObject, t.At, "every item of this loop composes the same %s, %s: patch metadata.name from the item",
				describeObject(t.composed.kind, name, patches), overwrites)
		}
		if t.IsLoop || t.Condition != nil {
			continue
		}
		identity := t.identity(patches)
		if first := byIdentity[identity]; first == nil {
			byIdentity[identity] = t
		} else {
			l.warnInf(t, duplicateObject, t.At, "this template and %s compose the same %s, %s",
				first.Owner, describeObject(t.composed.kind, name, patches), overwrites)
		}
	}
}

func writesIdentity(target fieldpath.Path) bool {
	return slices.ContainsFunc([]fieldpath.Path{
		fieldpath.At("metadata", "name"), fieldpath.At("metadata", "namespace"), fieldpath.At("apiVersion"), fieldpath.At("kind"),
	}, target.MayOverlap)
}

// mayVary reports whether a patch may write something else for another item or template of the same XR.
func (t *template) mayVary(p inputcheck.Patch) bool {
	isConditional := func(use inputcheck.Patch) bool {
		written, _ := t.input.valueAt(use.At).(map[string]any)
		return written["condition"] != nil || written["include"] != nil || written["exclude"] != nil
	}
	isOwn := slices.ContainsFunc(t.Patches, func(own inputcheck.Patch) bool { return slices.Equal(own.At, p.At) })
	readsEnvironment := p.From == patchtrace.Environment || p.Expression != nil &&
		slices.ContainsFunc(p.Expression.Reads, func(r inputcheck.Read) bool { return r.Path[0].Key != "xr" })
	// The use of a patch set has no target. Its condition holds for the set's patches.
	mayBeInConditionalSet := p.At[0].Key == "patchSets" &&
		slices.ContainsFunc(t.Patches, func(use inputcheck.Patch) bool { return len(use.Target) == 0 && isConditional(use) })
	return !isOwn || p.UsesItem || readsEnvironment || isConditional(p) || mayBeInConditionalSet
}

// identity returns text that is equal for two templates if they name their objects in the same way.
func (t *template) identity(patches []inputcheck.Patch) string {
	apiVersion, _ := t.Base["apiVersion"].(string)
	metadata, _ := t.Base["metadata"].(map[string]any)
	parts := []any{manifest.Group(apiVersion), t.composed.kind, metadata["name"], metadata["namespace"]}
	for _, p := range patches {
		written, _ := t.input.valueAt(p.At).(map[string]any)
		written = maps.Clone(written)
		delete(written, "type") // One may state the default, and the other not.
		parts = append(parts, written)
	}
	return terminal.Value(parts)
}

func describeObject(kind, name string, patches []inputcheck.Patch) string {
	if len(patches) > 0 {
		return kind
	}
	return kind + " " + terminal.Value(name)
}
