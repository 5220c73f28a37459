package engine

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine/conflict"
	"github.com/function-versioned/function-versioned/internal/engine/merge"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A pendingWrite is a value that a patch is about to write.
type pendingWrite struct {
	target     *patchTarget
	patch      *patch
	value      any
	policy     merge.Policy
	onConflict onConflict
}

func (r *run) documentOf(target *patchTarget, to place) *document {
	switch to {
	case inComposite:
		return r.composite
	case inEnvironment:
		return r.environment
	default:
		return target.doc
	}
}

// write writes the value to the patch's toFieldPath, or to each field that its wildcards match.
func (r *run) write(c *pendingWrite) error {
	doc := r.documentOf(c.target, c.patch.to)
	if r.rules.NumbersCompareByValue {
		if err := doc.normalize(); err != nil {
			return err
		}
	}
	paths := []fieldpath.Path{c.target.bind(c.patch.toPath.Path)}
	if paths[0].HasWildcard() {
		var err error
		if paths, err = r.rules.Paths.Expand(doc.open(), paths[0], &r.budget); err != nil {
			return r.redactPathError(c.target, c.patch, err)
		}
		if len(paths) == 0 {
			r.traceSkip(c.target, c.patch, "its wildcard has nothing to match")
		}
	}
	for _, path := range paths {
		if err := r.budget.Scan(len(doc.keptPaths)); err != nil {
			return err
		}
		if c.policy.OneItem && doc.holdsObservedValue(path) {
			r.traceSkip(c.target, c.patch, "the list keeps its observed value, because a Required source is missing")
			continue
		}
		if !c.policy.Merge && len(doc.keptPaths) > 0 {
			doc.forgetObservedValues(path)
		}
		if err := r.put(c, doc, path); err != nil {
			return fmt.Errorf("cannot write %s: %w", r.redactPath(c.target, c.patch, path), r.redactPathError(c.target, c.patch, err))
		}
		if c.patch.mayLeaveGap {
			r.indexedWrites = append(r.indexedWrites, indexedWrite{target: c.target, patch: c.patch, path: path})
		}
	}
	if err := doc.normalize(); err != nil {
		return err
	}
	return doc.checkType()
}

func (r *run) put(c *pendingWrite, doc *document, path fieldpath.Path) error {
	if err := r.spendOnCopy(c.value, value.Size(c.value)); err != nil {
		return err
	}
	if len(path) == 0 {
		_, err := value.Normalize(c.value)
		return err
	}
	if path[0].Key == "kind" || path[0].Key == "apiVersion" {
		doc.hasValidType = false
	}
	if doc.bodySize > 0 && path[0].Key != "metadata" {
		before := doc.sizeAlong(path)
		defer func() { doc.bodySize += doc.sizeAlong(path) - before }()
	}
	field := doc.forget(path)
	if len(doc.justKept) > 0 {
		doc.justKept = slices.DeleteFunc(doc.justKept, path.MayOverlap)
	}
	if merged, err := r.mergeTexts(c, doc, path); merged {
		return err
	}
	v, err := value.Normalize(c.value)
	if err != nil {
		return err
	}
	if !c.policy.Merge && !r.keepsLedger() {
		// The old value does not matter, so the document may be normalized now. That costs less than after it is opened.
		if err := doc.normalize(); err != nil {
			return err
		}
		return r.rules.Paths.Set(doc.root(), path, v, &r.budget)
	}
	return r.putOverOld(c, doc, field, v)
}

// keepsLedger reports whether the run must know which patch wrote each field.
func (r *run) keepsLedger() bool { return r.tracksConflicts || r.trace != nil }

// putOverOld writes the normalized value v when the field's old value matters, for a merge or for the ledger.
func (r *run) putOverOld(c *pendingWrite, doc *document, field wideField, v any) error {
	path := field.path
	if r.keepsLedger() || doc.isAsReceived() {
		doc.open()
	}
	old, err := doc.get(r.rules.Paths, path)
	hadOld := err == nil
	if c.policy.Merge && !hadOld && !fieldpath.IsMissing(err) {
		return err
	}
	if c.policy.Merge || r.tracksConflicts {
		if field.size == 0 {
			field.size = value.Size(old)
		}
		if err := r.budget.Scan(field.size); err != nil {
			return err
		}
	}
	isWide := c.policy.Merge && field.size >= wideSize && r.trace == nil // A trace shows whole values.
	have, isList := old.([]any)
	if more, addsList := v.([]any); isWide && isList && addsList && c.policy.Append {
		return r.appendInPlace(c, doc, field, have, more)
	}
	w := conflict.Write{Path: path, Old: old, Policy: c.policy}
	narrows := isWide && !isList
	if narrows {
		w.Old = c.policy.Narrow(old, v)
	}
	if w.New, err = r.merge(c, w.Old, v); err != nil {
		return err
	}
	if r.keepsLedger() {
		var writes bool
		if w.New, writes, err = r.settleConflicts(c, doc, w, v, hadOld); !writes {
			return err
		}
	}
	if narrows {
		field.size += value.Size(w.New) - value.Size(w.Old)
		doc.remember(field)
		w.New = c.policy.Widen(old, v, w.New)
	}
	return r.rules.Paths.Set(doc.root(), path, w.New, &r.budget)
}

// mergeTexts is a short cut for the commonest merge, of tags or labels into a small object of a draft. It copies neither side. It reports
// whether the write was of that kind.
func (r *run) mergeTexts(c *pendingWrite, doc *document, path fieldpath.Path) (bool, error) {
	texts, isObject := c.value.(map[string]any)
	if !isObject || texts == nil || !c.policy.Merge || c.policy.OneItem || doc.draft == nil || r.keepsLedger() {
		return false, nil
	}
	for _, v := range texts {
		if text, isText := v.(string); !isText || !utf8.ValidString(text) {
			return false, nil
		}
	}
	found, _ := r.rules.Paths.Get(doc.draft, path)
	old, isDraft := found.(*wire.Draft)
	if !isDraft {
		return false, nil
	}
	size := draftSize(old)
	if size >= wideSize {
		return false, nil
	}
	return true, cmp.Or(r.budget.Scan(size), r.rules.Merge.Into(draftFields{old}, texts, c.policy))
}

// merge merges the patch's value into old. Normalized is the normalized form of that value.
func (r *run) merge(c *pendingWrite, old, normalized any) (any, error) {
	if c.patch.combine == nil || r.rules.NumbersCompareByValue {
		return r.rules.Merge.Apply(old, normalized, c.policy)
	}
	merged, err := r.rules.Merge.Apply(old, c.value, c.policy)
	if err != nil {
		return nil, err
	}
	return value.Normalize(merged)
}

// settleConflicts applies the patch's onConflict, and keeps the ledger. It returns the value to write, if there is one.
func (r *run) settleConflicts(c *pendingWrite, doc *document, w conflict.Write, source any, hadOld bool) (v any, writes bool, err error) {
	var conflicts []conflict.Conflict[patch]
	if hadOld {
		conflicts = doc.ledger.Conflicts(w)
	}
	for _, earlier := range conflicts {
		if c.onConflict == fail {
			return nil, false, r.describeConflict(c, earlier)
		}
		if c.onConflict == warn && len(r.warnings) <= maxWarnings {
			r.warn(r.patchError(c.target, c.patch, fmt.Errorf("%w, and is overwritten", r.describeConflict(c, earlier))))
		}
	}
	if c.onConflict == keep && len(conflicts) > 0 {
		v, writes = r.keepEarlier(c, doc, w, source, conflicts)
		return v, writes, nil
	}
	r.traceWrite(c, doc, w, hadOld, conflicts)
	doc.ledger.Record(w, source, c.patch)
	return w.New, true, nil
}

func (r *run) describeConflict(c *pendingWrite, earlier conflict.Conflict[patch]) error {
	by := earlier.Writer.at.String()
	if earlier.Writer.setName != "" {
		by += " in " + setOwner(earlier.Writer.setName)
	}
	return fmt.Errorf("conflict: %s has a different value from %s", r.redactPath(c.target, c.patch, earlier.Path), by)
}

// keepEarlier returns w's value with the values that it conflicts with put back, or false if nothing of it is left.
func (r *run) keepEarlier(c *pendingWrite, doc *document, w conflict.Write, source any, kept []conflict.Conflict[patch]) (any, bool) {
	const root = "value"
	holder, fits := map[string]any{root: value.Clone(w.New)}, true
	for _, k := range kept {
		r.traceKept(c, w, k)
		below := append(fieldpath.Path{{Key: root}}, k.Path[len(w.Path):]...)
		fits = fits && len(below) > 1 && r.rules.Paths.Set(holder, below, k.Value, &r.budget) == nil
	}
	if !fits {
		return nil, false
	}
	w.New = holder[root]
	r.traceWrite(c, doc, w, true, nil)
	doc.ledger.Record(w, source, c.patch)
	if !w.Policy.Merge {
		doc.ledger.Assign(w.Path, c.patch)
	}
	for _, k := range kept {
		doc.ledger.Assign(k.Path, k.Writer)
	}
	return w.New, true
}

// keepObserved is for a patch whose Required source is missing. It writes the observed value
// of each field that the patch would have written, and reports whether there was any.
func (r *run) keepObserved(target *patchTarget, p *patch, on onConflict) (bool, error) {
	observed := target.observed
	if p.to == inComposite {
		observed = r.xr
	} else if p.to != inComposed {
		return false, nil
	}
	doc := r.documentOf(target, p.to)
	if err := doc.normalize(); err != nil {
		return false, err
	}
	paths := []fieldpath.Path{target.bind(p.toPath.Path)}
	if paths[0].HasWildcard() {
		// With no field to match, the patch would have had nothing to write either.
		paths, _ = r.rules.Paths.Expand(doc.open(), paths[0], &r.budget)
	}
	kept := false
	for _, path := range paths {
		if slices.ContainsFunc(doc.justKept, func(kept fieldpath.Path) bool { return slices.Equal(kept, path) }) {
			kept = true
		} else if v, err := r.rules.Paths.Read(observed, path); err == nil && len(path) > 0 {
			if err := r.put(&pendingWrite{target: target, patch: p, value: v, onConflict: on}, doc, path); err != nil {
				return false, fmt.Errorf("cannot keep the observed %s: %w",
					r.redactPath(target, p, path), r.redactPathError(target, p, err))
			}
			if kept = true; r.hasAppends {
				doc.keptPaths = append(doc.keptPaths, path)
			}
			if r.rules.KeepsObservedOnce && p.policy.Merge && len(doc.justKept) < mostRemembered {
				doc.justKept = append(doc.justKept, path)
			}
		}
	}
	return kept, r.budget.Spend(0)
}
