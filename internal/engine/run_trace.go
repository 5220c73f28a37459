package engine

import (
	"reflect"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine/conflict"
)

func (p place) object() patchtrace.Object {
	switch p {
	case inComposite:
		return patchtrace.Composite
	case inEnvironment:
		return patchtrace.Environment
	default:
		return patchtrace.Composed
	}
}

func (r *run) event(target *patchTarget, p *patch, path fieldpath.Path, outcome patchtrace.Outcome) patchtrace.Event {
	e := patchtrace.Event{Patch: p.at, Resource: target.key, Target: p.to.object(), Field: path, Outcome: outcome}
	if p.to == inSecretReference {
		e.Resource, e.Field = r.secretKey(), append(fieldpath.Path{{Key: "metadata"}}, path...)
	}
	return e
}

func (r *run) traceSkip(target *patchTarget, p *patch, why string) {
	if r.trace == nil {
		return
	}
	e := r.event(target, p, target.bind(p.toPath.Path), patchtrace.Skipped)
	e.Why = why
	r.trace.Patches = append(r.trace.Patches, e)
}

// traceTemplate records that a template was skipped, with all of its patches.
func (r *run) traceTemplate(target *patchTarget, why string) {
	if r.trace != nil {
		r.traceSkip(target, &patch{at: target.at}, why)
	}
}

// traceWrite must be called before the write is recorded in the ledger.
func (r *run) traceWrite(c *pendingWrite, doc *document, w conflict.Write, hadOld bool, undone []conflict.Conflict[patch]) {
	if r.trace == nil {
		return
	}
	e := r.event(c.target, c.patch, w.Path, patchtrace.Wrote)
	e.Value, e.Previous, e.HadPrevious = value.Clone(w.New), value.Clone(w.Old), hadOld
	if hadOld && w.Policy.Keep && reflect.DeepEqual(w.Old, w.New) && !reflect.DeepEqual(w.Old, c.value) {
		e.Outcome, e.Value, e.Why = patchtrace.Kept, value.Clone(c.value), "its merge policy keeps what is there"
	}
	by := doc.ledger.Writer(w.Path)
	if len(undone) > 0 {
		by = undone[0].Writer
	}
	if by != nil && hadOld {
		e.PreviousBy = by.at
	}
	r.trace.Patches = append(r.trace.Patches, e)
}

func (r *run) traceKept(c *pendingWrite, w conflict.Write, kept conflict.Conflict[patch]) {
	if r.trace == nil {
		return
	}
	lost := w.New
	for _, s := range kept.Path[len(w.Path):] {
		lost, _ = fieldpath.Child(lost, s)
	}
	e := r.event(c.target, c.patch, kept.Path, patchtrace.Kept)
	e.Why = "onConflict is Keep"
	e.Value, e.Previous, e.HadPrevious, e.PreviousBy = value.Clone(lost), value.Clone(kept.Value), true, kept.Writer.at
	r.trace.Patches = append(r.trace.Patches, e)
}
