package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/flow"
)

// This file finds the nulls that a write to an index has padded a list with, and that no other patch has filled.
//
// Such a gap is Fatal, unless its item may still come from another resource. A Fatal result would then stop Crossplane from creating
// that resource, or from writing the status that carries the item, and so would never end.

// An indexedWrite is a write to a path that has an index other than 0.
type indexedWrite struct {
	target *patchTarget
	patch  *patch
	path   fieldpath.Path
}

func (r *run) checkGaps() error {
	warned := map[string]bool{} // Of lists in the XR.
	for _, w := range r.indexedWrites {
		gap, err := r.gapBefore(w)
		if err == nil && gap != nil {
			err = r.handleGap(w, gap, warned)
		}
		if err != nil {
			return r.patchError(w.target, w.patch, err)
		}
	}
	return nil
}

// documentNow returns the document that a write went to, as the last template has left it. It is nil if that is held back.
func (r *run) documentNow(w indexedWrite) *document {
	if w.patch.to == inComposite {
		return r.composite
	}
	if composed := r.composed[w.target.key]; composed != nil {
		return composed.doc
	}
	return nil
}

// gapBefore returns the path of a null that comes before an item which the write reached, or nil.
func (r *run) gapBefore(w indexedWrite) (fieldpath.Path, error) {
	doc := r.documentNow(w)
	for i, segment := range w.path {
		if segment.Index == 0 || doc == nil {
			continue
		}
		if err := r.budget.Scan(segment.Index); err != nil {
			return nil, err
		}
		v, _ := doc.get(r.rules.Paths, w.path[:i])
		list, _ := v.([]any)
		if gap := slices.Index(list[:min(segment.Index, len(list))], nil); gap >= 0 {
			return w.path[:i].Index(gap), nil
		}
	}
	return nil, nil
}

func (r *run) handleGap(w indexedWrite, gap fieldpath.Path, warned map[string]bool) error {
	list := gap[:len(gap)-1]
	if w.patch.to == inComposite && warned[list.String()] {
		return nil
	}
	if err := r.budget.Scan(r.patches); err != nil {
		return err
	}
	problem := fmt.Sprintf("the list %s has a gap, because nothing has set its item %d",
		r.redactPath(w.target, w.patch, list), gap[len(list)].Index)
	switch {
	case !r.mayStillFill(w, gap):
		return errors.New(problem + ": give that item a default in the base, or build the list with the policy Append")
	case w.patch.to == inComposite:
		warned[list.String()] = true
		r.warn(r.patchError(w.target, w.patch, errors.New(problem+" yet")))
	case !w.target.exists:
		_ = r.holdBack(r.patchError(w.target, w.patch, errors.New(problem)))
		r.noteHeldBack(w.target)
		r.withheldKeys = append(r.withheldKeys, w.target.key)
		delete(r.composed, w.target.key)
	default:
		r.warn(r.patchError(w.target, w.patch, errors.New(problem+", so the list keeps its observed value")))
		return r.keepObservedList(w, list)
	}
	return nil
}

// mayStillFill reports whether the gap's item may come from anything but the input and the XR's spec and metadata.
func (r *run) mayStillFill(w indexedWrite, gap fieldpath.Path) bool {
	earlier := r.req.GetDesired().GetResources()
	may := w.patch.to == inComposite && len(earlier) > 0 || earlier[w.target.key] != nil
	for _, t := range r.templates {
		if w.patch.to == inComposed && t.Name != w.target.Name && t.Name != w.target.name {
			continue
		}
		walkPatches(t.patches, func(p *patch) {
			if p.set == nil && p.to == w.patch.to && p.toPath.Path.MayOverlap(gap) {
				sources := slices.Concat(t.flowOf(p).From, t.expressionSources(p.condition))
				may = may || slices.ContainsFunc(sources, func(at flow.Location) bool { return !isInXR(at) })
			}
		})
	}
	return may
}

// keepObservedList leaves the list out if the resource does not have it yet.
func (r *run) keepObservedList(w indexedWrite, list fieldpath.Path) error {
	doc := r.documentNow(w)
	if v, err := r.rules.Paths.Read(w.target.observed, list); err == nil {
		return r.put(&pendingWrite{target: w.target, patch: w.patch, value: v}, doc, list)
	}
	var parent any = doc.open()
	if len(list) > 1 {
		parent, _ = r.rules.Paths.Get(parent, list[:len(list)-1])
	}
	fieldpath.Remove(parent, list[len(list)-1].Key)
	return nil
}
