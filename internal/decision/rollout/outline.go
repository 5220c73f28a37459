package rollout

import (
	"reflect"
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/window"
)

// This file describes a Plan to the commands, so that none of them reads a rollout for itself.

// A WaveOutline describes one wave.
type WaveOutline struct {
	Name string // As WaveOf gives it.
	// Approved is empty if the wave needs no approval. It may be ApprovesNothing.
	Approved   edition.Name
	FinishSoak bool
	// IsWatched is whether the gate of a later wave watches this one.
	IsWatched bool
	// After is the index of the wave that this one's gate watches, and CoveredBy that of an earlier wave which admits all of
	// this one's XRs. Each is -1 if there is none.
	After, CoveredBy int
}

// Outline describes the waves, in order.
func (p *Plan) Outline() []WaveOutline {
	var outlines []WaveOutline
	for i, w := range p.orNone().waves {
		o := WaveOutline{Name: w.name, Approved: w.approved, FinishSoak: w.finishSoak, IsWatched: len(w.watchers) > 0, After: -1}
		if w.gate != nil {
			o.After = slices.Index(p.waves, w.gate.watched)
		}
		// A percentage counts from the same end in each wave.
		o.CoveredBy = slices.IndexFunc(p.waves[:i], func(earlier *wave) bool {
			return (earlier.include == nil || reflect.DeepEqual(earlier.include, w.include)) && earlier.percent >= w.percent
		})
		outlines = append(outlines, o)
	}
	return outlines
}

// Withdrawn returns the editions that no XR may move to. The caller must not change them.
func (p *Plan) Withdrawn() []edition.Name { return p.orNone().withdrawn }

// A WindowOutline describes a rollout's window. The caller must not change it.
type WindowOutline struct {
	window.Spec

	// FromFieldPaths are where an XR may have a window of its own.
	FromFieldPaths []fieldpath.Path
	Freezes        window.Freezes
}

// Window describes the rollout's window. It is zero if there is none.
func (p *Plan) Window() WindowOutline {
	if w := p.orNone().windows; w != nil {
		return WindowOutline{Spec: w.base, FromFieldPaths: w.paths, Freezes: w.freezes}
	}
	return WindowOutline{}
}

// PlaceInSpread orders the XRs of a wave that has a spread. The lowest moves first.
func PlaceInSpread(xr composite.XR) int64 { return bucket(filter.SubjectOf(xr.Object)) }
