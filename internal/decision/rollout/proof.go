package rollout

import (
	"cmp"
	"slices"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// maxCandidates bounds how many editions an XR considers besides the target. Each takes a revision, and all are fetched in one round.
const maxCandidates = 3

// olderDestinations returns what the XR might take while it cannot have the target, the best first.
func (x *decider) olderDestinations() []edition.Edition {
	if to, ok := x.soakToJoin(); ok {
		return []edition.Edition{to}
	}
	// An XR that waits for its window watches no other XR.
	if x.gate() == nil || holdByWave(x, Move{}).Holds() || holdByWindow(x, Move{}).Holds() {
		return nil
	}
	w := x.watch(x.gate())
	// A canary that is taking a revision does not count for its own edition. An older one would be a needless move.
	if w == nil || w.isShut() || slices.ContainsFunc(w.canaries, func(c canary) bool { return health.IsTakingRevision(c.xr, x.Now) }) {
		return nil
	}
	return x.provenEditions(w, func(name edition.Name) bool { return !x.isWithdrawn(name) })
}

// provenEditions returns the editions between the XR's and the target that a gate's canaries have proven, the newest first.
func (x *decider) provenEditions(w *watch, isWanted func(edition.Name) bool) []edition.Edition {
	var sources []edition.Source
	for _, source := range w.editionsAfter(x.Record.Name, x.IsNew) {
		if !x.same(source.Name, x.goal.Name) && isWanted(source.Name) && w.judge(source.Name, w.terms()).IsOpen(x.Now) {
			if sources = append(sources, source); len(sources) == maxCandidates {
				break
			}
		}
	}
	return x.verify(sources)
}

// verify checks what other XRs say of some editions against their revisions. It returns those that the XR may take, the newest first.
func (x *decider) verify(sources []edition.Source) []edition.Edition {
	var editions []edition.Edition
	numbers := map[edition.Name]int64{}
	for _, source := range sources {
		source.Name = x.inOwnVersion(source.Name)
		revision, _ := x.Revision(source.Revision)
		// Each of these may ask for something, so none is skipped.
		e, isAhead, isAccepted := x.LoadTarget(source), x.isAhead(revision), x.accepts(revision)
		if e.Err == nil && isAhead && isAccepted && x.canRun(e.Name) {
			editions, numbers[e.Name] = append(editions, e), numberOf(revision)
		}
	}
	slices.SortStableFunc(editions, func(a, b edition.Edition) int { return cmp.Compare(numbers[b.Name], numbers[a.Name]) })
	return editions
}

// isAhead reports whether a revision was the newest more recently than the one whose edition the XR runs.
func (x *decider) isAhead(revision wire.Value) bool {
	if x.IsNew {
		return true
	}
	present, err := x.Revision(x.Record.Revision)
	return err == nil && numberOf(revision) > numberOf(present)
}

// accepts reports whether a revision is one that the XR could have been on. It is not if the Composition has gone back to
// one that was made before it.
func (x *decider) accepts(revision wire.Value) bool {
	current, err := x.Revision(x.XR.Revision())
	for label, value := range x.XR.RevisionSelector() {
		if !revision.At("metadata", "labels", label).Is(value) {
			return false
		}
	}
	return err == nil && revision.Exists() && numberOf(revision) <= numberOf(current) && !isOlder(current, revision)
}

// isOlder reports whether one revision is known to have been made before another.
func isOlder(revision, than wire.Value) bool {
	return !createdAt(revision).IsZero() && createdAt(revision).Before(createdAt(than))
}

func (x *decider) canRun(name edition.Name) bool {
	return name.Version() == x.Target.Name.Version() || slices.Contains(x.Versions, name.Version())
}

// findApproved looks for an edition's revision in all that the XR has seen, and then in its canaries' records.
func (x *decider) findApproved(name edition.Name) (edition.Edition, bool) {
	if name == x.goal.Name {
		return x.goal, true
	}
	var sources []edition.Source
	for _, seen := range x.Record.Awaited {
		sources = append(sources, seen.Source)
	}
	for _, s := range x.Record.Earlier {
		sources = append(sources, s.Source)
	}
	if w := x.watch(x.gate()); w != nil {
		sources = append(sources, w.editionsAfter("", true)...)
	}
	sources = slices.DeleteFunc(sources, func(s edition.Source) bool { return !x.same(s.Name, name) })
	if found := x.verify(sources[:min(len(sources), maxCandidates)]); len(found) > 0 {
		return found[0], true
	}
	return edition.Edition{}, false
}
