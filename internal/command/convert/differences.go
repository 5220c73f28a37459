package convert

import (
	"strings"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
)

// faultsOfV1 holds, by the kind of v1's own warning, what Crossplane's old patching got right.
var faultsOfV1 = map[string]string{
	"v1-number-text": "Crossplane printed a whole number for %d, but logic v1 writes text such as %!d(float64=20): use --to v2",
	"v1-readiness":   "this check worked in Crossplane, but never passes in logic v1, so the XR would not be ready: use --to v2",
}

// warnOfDifferences warns wherever the function would not do what Crossplane's old patching did. The end-to-end tests show each
// of these differences on Crossplane 1.20.
func (c *converter) warnOfDifferences(input map[string]any, warnings problem.List) {
	for _, w := range warnings {
		if message, differs := faultsOfV1[w.Kind]; differs {
			c.warnf(append(spec(), w.Path...), "%s", message)
		}
	}
	in := v1beta1.Resources{Environment: &v1beta1.Environment{}}
	decode.Strict(input, &in, nil) // The check of the input has reported its mistakes.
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
	}
}

func (c *converter) warnOfPatches(patches []v1beta1.Patch, at fieldpath.Path) {
	for i, p := range patches {
		if strings.Contains(p.Type, "ToComposite") {
			c.warnOfWriteToXR(p, at.Index(i))
		}
	}
}

func (c *converter) warnOfWriteToXR(p v1beta1.Patch, at fieldpath.Path) {
	target := p.ToFieldPath
	if target == nil {
		target = p.FromFieldPath
	}
	if target == nil {
		return
	}
	if path, _ := fieldpath.Parse(*target); len(path) > 0 && path[0].Key != "status" {
		c.warnf(at, "Crossplane wrote %s of the XR, but a function can write only its status: "+
			"XRs that exist keep the value that they have, and new ones get none", path)
	}
}
