package lint

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
)

// checkOptionalSources finds the required fields that are set only from a field which an XR may leave out. The API server then
// refuses the resource.
func (l *linter) checkOptionalSources() {
	for i, t := range l.templates {
		if t.Base == nil || t.composed.schema == nil || t.Condition != nil || l.hasUnknownStepAfter(t.input.step) {
			continue
		}
		var optional []inputcheck.Patch
		certain := runtime.DeepCopyJSONValue(t.Base)
		for _, p := range t.writesWith(l.templates[i+1:]) {
			if l.optionalSourceOf(t, p) == nil {
				certain = setUnknown(certain, p.Target)
			} else {
				optional = append(optional, p)
			}
		}
		for _, missing := range t.composed.schema.Validate(certain, nil) {
			j := slices.IndexFunc(optional, func(p inputcheck.Patch) bool { return p.Target.MayOverlap(missing.Path) })
			if missing.Kind == schema.MissingField && j >= 0 {
				l.warnInf(t, optionalSource, optional[j].At, "in %s, %s, but an XR may leave out its only source, %s: "+
					"require that in the XRD, or give it a default", t.composed.kind, missing.Message, l.optionalSourceOf(t, optional[j]))
			}
		}
	}
}

// optionalSourceOf returns the field of the XR's spec without which a patch is skipped, if the XRD lets an XR leave that out.
func (l *linter) optionalSourceOf(t *template, p inputcheck.Patch) fieldpath.Path {
	isOwn := slices.ContainsFunc(t.Patches, func(own inputcheck.Patch) bool { return slices.Equal(own.At, p.At) })
	// With a Required source, the resource waits until the XR has the field.
	if !isOwn || p.From != patchtrace.Composite || t.input.valueAt(p.At.Field("policy").Field("fromFieldPath")) == "Required" {
		return nil
	}
	for _, source := range p.Sources {
		if len(source) > 1 && source[0].Key == "spec" && l.xr.at(source[:1]).MayLack(source[1:]) {
			return source
		}
	}
	return nil
}
