package engine

import (
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// warnOfV3Change warns, for lint, of a behaviour that the named change of v3 replaces. Call it only if this version lacks
// the change.
func (c *compiler) warnOfV3Change(at fieldpath.Path, change, what string) {
	c.Warnf(at, "%s; v3 differs (%s)", what, change)
	c.Warnings[len(c.Warnings)-1].Kind = change
}

// warnOfOldBehaviours finds the templates that this version handles worse than a later one does. Unlike a version's
// Pitfalls, it can see what patch sets expand to.
func (c *compiler) warnOfOldBehaviours() {
	mayBeHeldBack := map[string]bool{}
	for _, t := range c.program.templates {
		c.Owner = t.owner
		if t.base == nil && mayBeHeldBack[t.Name] && !c.rules.SkipsPatchesOfHeldBack {
			c.warnOfV3Change(t.at, "held-back-base", fmt.Sprintf("it has no base, so it is Fatal while a Required source holds %q back", t.Name))
		}
		walkPatches(t.patches, func(p *patch) {
			if t.base != nil && p.sourcePolicy == required && p.from != inComposed {
				mayBeHeldBack[t.Name] = true
			}
			if !c.rules.Merge.KeepsEmptyList && appendsToEmptyList(t, p) {
				c.warnOfV3Change(p.at, "empty-lists", "if the source is an empty list, this replaces the empty list in the base with null")
			}
		})
	}
	c.Owner = ""
	// Without writeConnectionSecretToRef, the input may be for legacy XRs, for which no Secret is composed.
	hasDetails := slices.ContainsFunc(c.program.templates, func(t *template) bool { return len(t.details) > 0 })
	if hasDetails && c.input.WriteConnectionSecretToRef != nil && !c.rules.KeepsSecret {
		c.warnOfV3Change(fieldpath.At("writeConnectionSecretToRef"), "kept-secret",
			"the Secret loses a key while its source is missing, and is deleted while all of them are")
	}
}

func appendsToEmptyList(t *template, p *patch) bool {
	if !p.policy.Append || p.to != inComposed || t.base == nil {
		return false
	}
	v, _ := fieldpath.Rules{}.Get(t.base, p.toPath.Path)
	list, isList := v.([]any)
	return isList && len(list) == 0
}
