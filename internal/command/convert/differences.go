package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
)

// warnOfDifferences warns wherever the function would not do what Crossplane's old patching did. The end-to-end tests show each
// of these differences on Crossplane 1.20.
func (c *converter) warnOfDifferences(input map[string]any, warnings problem.List) {
	for _, w := range warnings {
		switch at := append(spec(), w.Path...); w.Kind {
		case "number-text":
			c.warnf(at, "Crossplane printed a whole number for %%d, but logic v1 writes text such as %%!d(float64=20): use --to v2")
		case "readiness":
			c.warnf(at, "this check worked in Crossplane, but never passes in logic v1, so the XR would not be ready: use --to v2")
		}
	}
	in := v1beta1.Resources{Environment: &v1beta1.Environment{}}
	_ = decode.Strict(input, &in, nil) // The check of the input has reported its mistakes.
	for i, p := range in.Environment.Patches {
		if p.Type == "FromEnvironmentFieldPath" || strings.Contains(p.Type, "ToComposite") {
			c.warnOfWriteToXR(p, spec("environment", "patches").Index(i))
		}
	}
	for i, set := range in.PatchSets {
		c.warnOfPatches(set.Patches, spec("patchSets").Index(i).Field("patches"))
	}
	for i, template := range in.Resources {
		c.warnOfPatches(template.Patches, spec("resources").Index(i).Field("patches"))
		c.warnOfIgnoredNames(template, in.PatchSets, spec("resources").Index(i))
	}
}

func (c *converter) warnOfPatches(patches []v1beta1.Patch, at fieldpath.Path) {
	for i, p := range patches {
		if strings.Contains(p.Type, "ToComposite") {
			c.warnOfWriteToXR(p, at.Index(i))
		} else if p.Policy != nil && p.Policy.MergeOptions != nil && !strings.Contains(p.Type, "ToEnvironment") {
			c.warnf(at.Index(i).Field("policy").Field("mergeOptions"), "Crossplane also merged this value with the live resource, "+
				"but a function merges only with the base and earlier patches: what was kept from earlier reconciles will be replaced")
		}
		for j, t := range p.Transforms {
			if c.version.Name == incumbentVersion && t.String != nil && t.String.Join != nil && len(t.String.Join.Separator) > 1 {
				c.warnf(at.Index(i).Field("transforms").Index(j),
					"Crossplane put this separator only between items, but logic v1 leaves part of it at the end: use --to v2")
			}
		}
	}
}

// warnOfIgnoredNames warns of a name or a namespace in a base, unless a patch replaces it.
func (c *converter) warnOfIgnoredNames(template v1beta1.Template, sets []v1beta1.PatchSet, at fieldpath.Path) {
	patches := slices.Clone(template.Patches)
	for _, set := range sets {
		if slices.ContainsFunc(template.Patches, func(p v1beta1.Patch) bool { return p.PatchSetName != nil && *p.PatchSetName == set.Name }) {
			patches = append(patches, set.Patches...)
		}
	}
	metadata, _ := template.Base["metadata"].(map[string]any)
	for _, field := range []string{"name", "namespace"} {
		writes := func(p v1beta1.Patch) bool {
			return !strings.Contains(p.Type, "To") && slices.Equal(targetOf(p), fieldpath.At("metadata", field))
		}
		if text, _ := metadata[field].(string); text != "" && !slices.ContainsFunc(patches, writes) {
			c.warnf(at.Field("base").Field("metadata").Field(field), "Crossplane ignored metadata.%s in a base, but a function does not. "+
				"Resources that exist keep theirs, and every new XR's resource gets %q: remove it, unless you want that", field, text)
		}
	}
}

// targetOf returns the field that a patch writes, or nil.
func targetOf(p v1beta1.Patch) fieldpath.Path {
	path, _ := fieldpath.Parse(*cmp.Or(p.ToFieldPath, p.FromFieldPath, new("")))
	return path
}

func (c *converter) warnOfWriteToXR(p v1beta1.Patch, at fieldpath.Path) {
	if path := targetOf(p); len(path) > 0 && path[0].Key != "status" {
		c.warnf(at, "Crossplane wrote %s of the XR, but a function can write only its status: "+
			"XRs that exist keep the value that they have, and new ones get none", path)
	}
}
