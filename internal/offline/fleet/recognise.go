package fleet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// findXRs makes an XR of each document that is one, and of each claim whose XR is not among the documents.
func (f *Fleet) findXRs() error {
	var claims []*manifest.Document
	for _, d := range f.documents {
		if f.isXR(d) {
			x := f.addXR(d, nil)
			if claim, ok := claimOf(d); ok {
				f.byClaim[claim] = x
			}
		} else if f.isClaim(d) {
			claims = append(claims, d)
		}
	}
	for _, claim := range claims {
		f.use(claim)
		if bound := f.boundXR(claim); bound != nil {
			f.xrOf[claim] = bound
			continue
		}
		d, err := claim.WithObject(f.xrObject(claim))
		if err != nil {
			return err
		}
		f.xrOf[claim] = f.addXR(d, claim)
	}
	slices.SortStableFunc(f.XRs, func(a, b *XR) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return nil
}

func (f *Fleet) addXR(d, claim *manifest.Document) *XR {
	f.use(d)
	x := f.newXR(d, claim, cmp.Or(claim, d), f.catalog)
	x.Original = x
	f.XRs, f.xrOf[d] = append(f.XRs, x), x
	return x
}

// isXR reports whether d is run as an XR. A nested XR whose Composition is not given counts only as a composed resource, so
// that its parent can be previewed by itself.
func (f *Fleet) isXR(d *manifest.Document) bool {
	return d.APIVersion != "" && d.Kind != "" && (f.catalog.composes(kindOf(d)) || (d.Annotation(KeyAnnotation) == "" && f.looksLikeXR(d)))
}

func (f *Fleet) looksLikeXR(d *manifest.Document) bool {
	if f.xrd(kindOf(d)) != nil {
		return true
	}
	// A PersistentVolume has a claimRef too, but no XR is in Kubernetes' core group.
	if d.Group() == "" || isPackageMetadata(d) || f.xrKindOfClaim(d) != "" {
		return false
	}
	// Other kinds use spec.crossplane for the version of Crossplane that they need.
	fields := d.At("spec", "crossplane")
	return (fields.Kind() == wire.Object && !fields.At("version").Exists()) || hasLegacyFields(d)
}

// isClaim reports whether d is run as a claim. As with a nested XR, a composed one needs a Composition.
func (f *Fleet) isClaim(d *manifest.Document) bool {
	kind := f.xrKindOfClaim(d)
	return kind != "" && (d.Annotation(KeyAnnotation) == "" || f.catalog.composes(groupKind{d.Group(), kind}))
}

// isPackageMetadata reports whether d describes a package or a project, as crossplane.yaml and upbound.yaml do.
func isPackageMetadata(d *manifest.Document) bool {
	return slices.Contains([]string{"meta.pkg.crossplane.io", "dev.crossplane.io", "meta.pkg.upbound.io", "meta.dev.upbound.io"}, d.Group())
}

// hasLegacyFields reports whether d has Crossplane's fields directly under spec, as claims and the XRs of Crossplane 1 do.
func hasLegacyFields(d *manifest.Document) bool {
	spec := d.At("spec")
	return slices.ContainsFunc(legacyFields(), func(field string) bool { return spec.At(field).Exists() })
}

func legacyFields() []string {
	return []string{
		"compositionRef", "compositionSelector", "compositionRevisionRef", "compositionRevisionSelector", "compositionUpdatePolicy", "claimRef",
	}
}

// isRenderedXR reports whether d is an XR as render prints it, with nothing in its spec but its resourceRefs.
func isRenderedXR(d *manifest.Document) bool {
	spec := d.At("spec")
	return hasOnly(spec, "resourceRefs") || (hasOnly(spec, "crossplane") && hasOnly(spec.At("crossplane"), "resourceRefs"))
}

func hasOnly(object wire.Value, field string) bool {
	if !object.At(field).Exists() {
		return false
	}
	for key := range object.Fields() {
		if key != field {
			return false
		}
	}
	return true
}

// addUnlessKnown adds XRs as render prints them, except those that the user has also given in full or as claims. That lets the
// output of render be given back as the resources that exist.
func (f *Fleet) addUnlessKnown(rendered []*manifest.Document) {
	if len(rendered) == 0 {
		return
	}
	known := map[id]bool{}
	for _, d := range f.documents {
		known[idOf(d)] = true
		if xrd := f.xrd(kindOf(d)); xrd != nil {
			known[id{kindOf(d), namespaceUnder(xrd, d), d.Name}] = true
		}
		if f.xrKindOfClaim(d) != "" {
			known[f.xrID(d)] = true
		}
	}
	for _, d := range rendered {
		if !known[idOf(d)] {
			f.add(d)
		}
	}
}

// assignTitles gives each XR the shortest name that no other XR has. A claim's XR goes by the claim's name.
func (f *Fleet) assignTitles() {
	titles, uses := make([][]string, len(f.XRs)), map[string]int{}
	places, namesakes := map[string]int{}, map[id]int{}
	for i, x := range f.XRs {
		d := cmp.Or(x.Claim, x.Document)
		at := d.Locate(nil)
		titles[i] = []string{d.FullName(), d.String(), fmt.Sprintf("%s (%s)", d.FullName(), at.File), fmt.Sprintf("%s (%s)", d, at)}
		if d.Name == "" {
			titles[i] = []string{d.String(), titles[i][3]}
		}
		for _, title := range titles[i] {
			uses[title]++
		}
		namesakes[idOf(x.Document)]++
		places[x.String()+at.File]++
	}
	for i, x := range f.XRs {
		for _, x.Title = range titles[i] {
			if uses[x.Title] == 1 {
				break
			}
		}
		switch at := x.Locate(nil); {
		case places[x.String()+at.File] > 1 && namesakes[idOf(x.Document)] > 1:
			x.file = at.String()
		case namesakes[idOf(x.Document)] > 1:
			x.file = at.File
		}
	}
}
