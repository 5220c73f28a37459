package fleet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/schema"
)

// loadNext builds the objects as they are after an edit.
func (e *Edit) loadNext() error {
	f, next := e.fleet, newFleet()
	next.Source, next.used, next.deleted, next.files = f.Source, f.used, map[id]bool{}, maps.Clone(f.files)
	var documents []*manifest.Document
	for _, d := range f.documents {
		if _, isChanged := e.successors[d]; !isChanged {
			documents = append(documents, d)
		}
	}
	for _, c := range e.all {
		if c.after != nil {
			documents = append(documents, c.after)
		} else {
			next.deleted[idOf(c.before)] = true
		}
	}
	// Nearness is measured within one tree of folders: the new one if that is whole, and otherwise the old one.
	for _, c := range slices.Concat(e.all, e.unchanged) {
		switch {
		case c.after == nil:
		case e.isWhole || c.before == nil:
			next.files[c.after], next.files[cmp.Or(c.before, c.after)] = e.after.filesOf(c.after), e.after.filesOf(c.after)
		default:
			next.files[c.after] = f.filesOf(c.before)
		}
	}
	e.next = next
	return next.load(documents)
}

// findNewXRs sorts the edit's documents into new XRs, edits of XRs and claims, and objects that any XR may read.
func (e *Edit) findNewXRs() error {
	f, next := e.fleet, e.next
	if next == f {
		return nil
	}
	for i, c := range slices.Concat(e.all, e.unchanged) {
		d, isChanged := c.object(), i < len(e.all)
		x := f.xrOf[c.before]
		if x == nil && next.isClaim(d) {
			x = f.boundXR(d)
		}
		switch {
		case x != nil && isChanged:
			if f.use(d); x.Claim == nil && x.Document != c.before {
				e.claims[x] = c
			}
		case x == nil && c.after != nil && (next.isXR(d) || next.isClaim(d)):
			if err := e.addXR(d); err != nil {
				return err
			}
		case isChanged:
			e.noteObject(c)
		}
	}
	titles := map[string]int{}
	for _, x := range slices.Concat(f.XRs, e.NewXRs) {
		titles[x.Title]++
	}
	for _, x := range e.NewXRs {
		if titles[x.Title] > 1 {
			x.Title = fmt.Sprintf("%s (%s)", x.source, x.source.Locate(nil))
		}
	}
	return nil
}

// noteObject takes note of a change to an object that is no XR or claim.
func (e *Edit) noteObject(c change) {
	d := c.object()
	isDefinition := d.Kind == xrdKind || d.Kind == "CustomResourceDefinition"
	e.touchesAll, e.changesDefinitions = e.touchesAll || e.isShared(c), e.changesDefinitions || isDefinition
	e.changesData = e.changesData || (!isDefinition && !isComposition(d) && d.Group() != packageGroup)
}

// isShared reports whether a change may matter to any XR. One to an XRD or a Composition matters to the XRs that have that.
// But where a copy of a Composition comes or goes, another copy may become the nearest.
func (e *Edit) isShared(c change) bool {
	if d := c.object(); isComposition(d) {
		return (c.before == nil || c.after == nil) && len(e.fleet.byID[idOf(d)]) > 0 && len(e.next.byID[idOf(d)]) > 0
	}
	return kindOf(c.object()) != groupKind{crossplaneGroup, xrdKind}
}

func (e *Edit) addXR(source *manifest.Document) (err error) {
	d, claim := source, (*manifest.Document)(nil)
	if !e.next.isXR(source) {
		claim = source
		if d, err = claim.WithObject(e.next.xrObject(claim)); err != nil {
			return err
		}
	}
	e.fleet.use(source)
	x := e.next.newXR(d, claim, source, e.catalog())
	if x.Original, x.Title = x, cmp.Or(source.FullName(), source.String()); !e.fleet.selection.leavesOut(x) {
		e.NewXRs = append(e.NewXRs, x)
	}
	return nil
}

// Creates reports whether an XR is one of NewXRs.
func (e *Edit) Creates(x *XR) bool { return x.fleet != e.fleet }

// Deletes reports whether the edit deletes an XR, its claim or its XRD.
func (e *Edit) Deletes(x *XR) bool {
	successor, isChanged := e.successors[x.source]
	claim, isClaimChanged := e.claims[x]
	return (isChanged && successor == nil) || (isClaimChanged && claim.after == nil) ||
		(x.xrd != nil && e.next.xrd(kindOf(x.Document)) == nil)
}

// Rewrites reports whether the edit changes the XR itself, or its claim.
func (e *Edit) Rewrites(x *XR) bool {
	return x.Parent == nil && (e.successors[x.source] != nil || e.claims[x].after != nil)
}

// touches reports whether the edit may do more to an XR than change its Composition.
func (e *Edit) touches(x *XR) bool {
	isSameFile := func(a, b *schema.Definition) bool { return a.Document == b.Document }
	kind := kindOf(x.Document)
	return e.touchesAll || e.Rewrites(x) || e.deletesCompositionOf(x) ||
		!slices.EqualFunc(e.fleet.definitions[kind], e.next.definitions[kind], isSameFile)
}

func (e *Edit) deletesCompositionOf(x *XR) bool {
	composition := id{groupKind{crossplaneGroup, compositionKind}, "", x.Composition.CompositionName()}
	return e.next.deleted[composition] && len(e.next.byID[composition]) == 0
}

// carryOver returns an XR among the edited objects, with the edit's changes to itself and its claim. It keeps its resources.
func (e *Edit) carryOver(x *XR) *XR {
	d, claim, err := e.rewrite(x)
	if err != nil {
		failed := *x
		failed.Err = err
		return &failed
	}
	next := e.next.newXR(d, claim, x.source, e.catalog())
	next.Title, next.Resources, next.Parent, next.Original, next.FromParent = x.Title, x.Resources, x.Parent, x.Original, x.FromParent
	next.file, next.beforeEdit = x.file, x
	name := x.Composition.CompositionName()
	switch isOnSame := next.namedComposition() == "" || next.namedComposition() == name; {
	case isOnSame && e.deletesCompositionOf(x):
		next.Err = fmt.Errorf("its Composition %s is deleted, and an XR that exists does not choose another", name)
	case next.Err != nil || next.revisionName() == "" || next.isManual():
	case !isOnSame || x.isManual() || !maps.Equal(x.wantedRevisionLabels(), next.wantedRevisionLabels()):
		var c *Composition
		if c, next.Err = e.catalog().chooseNewest(next); next.Err == nil {
			next.Err = next.moveTo(c)
		}
	}
	return next
}

// rewrite returns the document of an XR after the edit, and the claim that it is made from, or nil.
func (e *Edit) rewrite(x *XR) (xr, claim *manifest.Document, err error) {
	if !e.Rewrites(x) {
		return x.Document, x.Claim, nil
	}
	xr = x.Document
	switch edited := e.successors[x.source]; {
	case x.Claim != nil:
		if claim, err = applyOver(x.Claim, edited.Map(), lastApplied(x.Claim), edited); err != nil {
			return nil, nil, err
		}
		xr, err = claim.WithObject(e.next.xrObject(claim))
		return xr, claim, err
	case edited != nil:
		if xr, err = applyOver(xr, edited.Map(), lastApplied(xr), edited); err != nil {
			return nil, nil, err
		}
	}
	c := e.claims[x]
	if c.after == nil {
		return xr, nil, nil
	}
	earlier := map[string]any{"spec": ownSpec(xr)}
	if c.before != nil {
		earlier = e.fleet.xrObject(c.before)
		if c.after, err = applyOver(c.before, c.after.Map(), lastApplied(c.before), c.after); err != nil {
			return nil, nil, err
		}
	}
	applied := e.next.xrObject(c.after)
	applied["apiVersion"] = xr.APIVersion
	xr, err = applyOver(xr, applied, earlier, c.after)
	return xr, nil, err
}

// applyOver returns an XR or a claim after kubectl has applied an object in place of an earlier one. The result has the position of at.
func applyOver(live *manifest.Document, applied, earlier map[string]any, at *manifest.Document) (*manifest.Document, error) {
	// Crossplane writes these, so they stay when a file leaves them out.
	kept := []string{"resourceRef", "resourceRefs", "compositionRevisionRef"}
	if isFromCluster(live) {
		kept = append(kept, "compositionRef")
	}
	for _, field := range kept {
		unstructured.RemoveNestedField(earlier, "spec", field)
		unstructured.RemoveNestedField(earlier, "spec", "crossplane", field)
	}
	delete(earlier, "status")
	delete(applied, "status")
	object := apply(live.Map(), applied, earlier)
	if metadata, ok := object["metadata"].(map[string]any); ok {
		metadata["name"] = live.Name // For a claim's XR, applied has the name that we would make up.
	}
	return at.WithObject(object)
}

// lastApplied returns the fields of an object that its owner has set, as far as that is known.
func lastApplied(d *manifest.Document) map[string]any {
	if !isFromCluster(d) {
		return d.Map()
	}
	var applied map[string]any
	if err := json.Unmarshal([]byte(d.Annotation(lastAppliedAnnotation)), &applied); err != nil {
		return map[string]any{"spec": ownSpec(d)}
	}
	return applied
}

// ownSpec returns an XR's or a claim's spec without Crossplane's fields.
func ownSpec(d *manifest.Document) map[string]any {
	spec := d.Map("spec")
	maps.DeleteFunc(spec, func(field string, _ any) bool {
		return isCrossplaneField(specPath().Field(field)) || field == "writeConnectionSecretToRef"
	})
	return spec
}
