package fleet

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

// A change is a document before and after an edit. One of the two is nil if the edit adds or deletes it.
type change struct {
	before, after *manifest.Document
	isSame        bool
}

func (c change) object() *manifest.Document { return cmp.Or(c.after, c.before) }

// A changeSet is what an edit does to a fleet's documents.
type changeSet struct {
	// isWhole is set if the edit is a whole new state of the files, and not just some objects to apply.
	isWhole bool
	after   objects // The edit's documents.

	all       []change
	unchanged []change
	// successors has the new form of each of the fleet's documents that changes. That is nil if it is deleted.
	successors map[*manifest.Document]*manifest.Document
}

// changesTo matches an edit's documents with the fleet's.
func (f *Fleet) changesTo(documents []*manifest.Document, isWhole bool) *changeSet {
	s := &changeSet{isWhole: isWhole, after: newObjects(), successors: map[*manifest.Document]*manifest.Document{}}
	for _, d := range documents {
		if isEditable(d) {
			s.after.add(d)
		}
	}
	matched, isDone := map[*manifest.Document]bool{}, map[id]bool{}
	for _, d := range s.after.documents {
		if isDone[idOf(d)] {
			continue
		}
		isDone[idOf(d)] = true
		for _, c := range match(f.namesakesOf(d), s.after.namesakesOf(d)) {
			matched[c.before] = true
			s.add(c)
		}
	}
	if isWhole {
		for _, d := range f.documents {
			if !matched[d] && isEditable(d) && !isFromCluster(d) {
				s.add(change{before: d})
			}
		}
	}
	return s
}

func (s *changeSet) add(c change) {
	// A Composition that is applied again is still previewed, since XRs may be behind it.
	if c.isSame && (s.isWhole || !isComposition(c.after)) {
		s.unchanged = append(s.unchanged, c)
		return
	}
	if s.all = append(s.all, c); c.before != nil {
		s.successors[c.before] = c.after
	}
}

// isEditable reports whether d is an object that people apply. Crossplane writes revisions and composed resources.
func isEditable(d *manifest.Document) bool {
	isCrossplanes := d.Annotation(KeyAnnotation) != "" || kindOf(d) == groupKind{crossplaneGroup, revisionKind} || isRenderedXR(d)
	return (d.APIVersion != "" && d.Kind != "" && !isCrossplanes && !isPackageMetadata(d)) || (!isCrossplanes && namesXRKind(d))
}

func namesXRKind(d *manifest.Document) bool { return d.At("spec", "compositeTypeRef").Exists() }

// namesakesOf returns the documents that have d's kind and name, even if that name is empty.
func (o *objects) namesakesOf(d *manifest.Document) []*manifest.Document {
	if d.Name != "" || o.byKind[kindOf(d)] == nil {
		return o.byID[idOf(d)]
	}
	return slices.DeleteFunc(slices.Clone(o.byKind[kindOf(d)].documents), func(other *manifest.Document) bool { return idOf(other) != idOf(d) })
}

// match returns a change for each document after an edit. All documents have one name. They are matched by their content, and
// then by how much of the end of their paths they share.
func match(before, after []*manifest.Document) (changes []change) {
	matchBy := func(isSame bool, keyOf func(*manifest.Document) string) {
		waiting, taken := map[string][]*manifest.Document{}, map[*manifest.Document]bool{}
		for _, d := range before {
			key := keyOf(d)
			waiting[key] = append(waiting[key], d)
		}
		after = slices.DeleteFunc(slices.Clone(after), func(d *manifest.Document) bool {
			key := keyOf(d)
			if len(waiting[key]) == 0 {
				return false
			}
			changes, taken[waiting[key][0]] = append(changes, change{waiting[key][0], d, isSame}), true
			waiting[key] = waiting[key][1:]
			return true
		})
		before = slices.DeleteFunc(slices.Clone(before), func(d *manifest.Document) bool { return taken[d] })
	}
	matchBy(true, func(d *manifest.Document) string { return string(d.At().AppendCanonical(nil)) })
	const maxParts = 16
	for parts := maxParts; parts >= 0 && len(before) > 0 && len(after) > 0; parts-- {
		matchBy(false, func(d *manifest.Document) string {
			all := strings.Split(filepath.ToSlash(d.Locate(nil).File), "/")
			return strings.Join(all[max(0, len(all)-parts):], "/")
		})
	}
	for _, d := range after {
		changes = append(changes, change{after: d})
	}
	return changes
}

// check returns an error for each Composition of an edit that could not be applied, and so would seem to change nothing.
func (s *changeSet) check() error {
	var errs []error
	for _, c := range s.all {
		refuse := func(message string) {
			errs = append(errs, &manifest.Error{Position: c.after.Locate(nil), Message: message})
		}
		switch d := c.after; {
		case d == nil || c.isSame:
		case isComposition(d) && d.Name == "":
			refuse("this Composition has no metadata.name, so it cannot be applied")
		case !isComposition(d) && namesXRKind(d):
			refuse("this has a spec.compositeTypeRef, but not the apiVersion and kind of a Composition")
		case isComposition(d) && c.before == nil && !s.isWhole && s.after.clash(d) != nil:
			refuse(s.after.clash(d).Error())
		}
	}
	return errors.Join(errs...)
}

// IsEmpty reports whether an edit has no object that could matter to an XR.
func (e *Edit) IsEmpty() bool {
	return len(e.Compositions) == 0 && e.next == e.fleet && len(e.unchanged) == 0
}

// ChangesDefinitions reports whether an edit adds, changes or deletes an XRD or a CRD.
func (e *Edit) ChangesDefinitions() bool { return e.changesDefinitions }

// ChangesData reports whether an edit adds, changes or deletes an object that a step may read, such as an EnvironmentConfig.
func (e *Edit) ChangesData() bool { return e.changesData }

// ClaimOf returns an XR's claim before and after an edit. Both are nil unless both are given and differ.
func (e *Edit) ClaimOf(x *XR) (before, after *manifest.Document) {
	if c := e.claims[x]; c.before != nil && c.after != nil {
		return c.before, c.after
	}
	if x.Claim != nil && e.Rewrites(x) {
		return x.Claim, e.successors[x.Claim]
	}
	return nil, nil
}
