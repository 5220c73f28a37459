package fleet

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// History returns the revisions of a Composition, oldest first. If the Composition differs from the newest of them, it comes last.
func (f *Fleet) History(name string) []*Composition {
	var history, compositions []*Composition
	for _, c := range f.byCompositionName[name] {
		if c.IsRevision() {
			history = append(history, c)
		} else {
			compositions = append(compositions, c)
		}
	}
	slices.SortStableFunc(history, func(a, b *Composition) int { return cmp.Compare(a.number, b.number) })
	for _, c := range compositions {
		if len(history) == 0 || !c.runsLike(history[len(history)-1]) {
			history = append(history, c)
		}
	}
	return history
}

func (c *Composition) runsLike(other *Composition) bool {
	canonical := func(s *Step) []byte {
		return wire.Read(s.Input).AppendCanonical([]byte(s.Name + " " + s.FunctionRef.Name + " " + s.Package))
	}
	return c.Label(annotation.LogicVersion) == other.Label(annotation.LogicVersion) &&
		slices.EqualFunc(c.Steps, other.Steps, func(a, b *Step) bool { return bytes.Equal(canonical(a), canonical(b)) })
}

// Later returns the part of a History that comes after the XR's revision, less what its revision selector refuses.
func (x *XR) Later(history []*Composition) []*Composition {
	i := slices.Index(history, x.Composition)
	if i < 0 || x.history == nil {
		return nil
	}
	later := history[i+1:]
	for len(later) > 0 && later[0].IsRevision() && later[0].number == x.Composition.number {
		later = later[1:]
	}
	if wanted := x.wantedRevisionLabels(); len(wanted) > 0 {
		later = x.history.accepted(later, wanted)
	}
	// A Composition with no UID is a file from a repository, and may be an edit that nobody has applied. It counts only where
	// nothing else shows that a Manual XR has been left behind.
	if len(later) == 1 && x.isManual() {
		return later
	}
	for len(later) > 0 && !later[len(later)-1].IsRevision() && !later[len(later)-1].At("metadata", "uid").Exists() {
		later = later[:len(later)-1]
	}
	return later
}

// accepted returns those in the end of a History that have the wanted labels. It looks only at the revisions that have them.
func (h *history) accepted(end []*Composition, wanted map[string]string) []*Composition {
	var accepted []*Composition
	for c := range h.byLabels.matching(wanted) {
		if len(end) == 0 || (c.IsRevision() && (!end[0].IsRevision() || c.number < end[0].number)) {
			break
		}
		if c.IsRevision() || c == end[len(end)-1] {
			accepted = append(accepted, c)
		}
	}
	slices.Reverse(accepted)
	return accepted
}

// HasManualPolicy reports whether the XR keeps its revision until someone changes that.
func (x *XR) HasManualPolicy() bool { return x.isManual() }

// HasPauseLabel reports whether c has the label that pauses a rollout of edits.
func (c *Composition) HasPauseLabel() bool { return c.Label(annotation.Paused) == "true" }

// PublishedAt returns when a revision last became the newest. It is zero if that is not known.
func (c *Composition) PublishedAt() time.Time {
	if !c.IsRevision() {
		return time.Time{}
	}
	published := TimeOf(c.At("metadata", "creationTimestamp"))
	// A revert reuses an old revision, and only gives it a new number. Crossplane's write of that leaves one of these times.
	if generation, _ := c.At("metadata", "generation").Decode().(float64); generation <= 1 {
		return published
	}
	times := []time.Time{published}
	for condition := range c.At("status", "conditions").Items() {
		times = append(times, TimeOf(condition.At("lastTransitionTime")))
	}
	for entry := range c.At("metadata", "managedFields").Items() {
		if entry.At("fieldsV1", "f:spec", "f:revision").Exists() {
			times = append(times, TimeOf(entry.At("time")))
		}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// TimeOf reads a Kubernetes timestamp. It returns zero for anything else.
func TimeOf(value wire.Value) time.Time {
	t, _ := time.Parse(time.RFC3339, value.Text())
	return t.UTC()
}
