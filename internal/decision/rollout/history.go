package rollout

import (
	"math"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/decision/record"
)

// regressionPeriod is how long after a move a fault is put down to it.
const regressionPeriod = 24 * time.Hour

// observe returns the record with what the XR has seen since it was written.
func (x *decider) observe() record.Record {
	r := x.Record
	r.Earlier, r.IsCarried, r.Composition = slices.Clone(r.Earlier), false, x.XR.Composition()
	r.InRollout = x.Plan != nil || r.InRollout && r.Name != x.goal.Name
	if r.Name == x.goal.Name || r.Revision == "" && r.Name.Digest() == x.goal.Name.Digest() {
		r.Revision = x.goal.Revision
	}
	if x.reported.Edition == r.Name && !r.WasRetried {
		// Crossplane's clock counts too. It is all there is for an XR that has never moved, or whose last answers were Fatal.
		r.Since = earlier(r.Since, x.reported.Since).UTC()
	}
	if x.reported.Is(health.Unhealthy, r.Name) {
		x.noteFault(&r, x.reported.Since.UTC())
	}
	x.noteRevert(&r)
	if x.reported.Is(health.Healthy, r.Name) {
		r.WasHealthy = true
		for _, g := range x.wave.watchedBy() {
			if x.Now.Sub(x.reported.Since) >= g.healthyFor {
				r.HealthySeconds = max(r.HealthySeconds, int64(g.healthyFor/time.Second))
			}
		}
	}
	x.noteTarget(&r)
	return r
}

// noteFault decides whether an XR that has turned Unhealthy has regressed.
func (x *decider) noteFault(r *record.Record, since time.Time) {
	isSoon := !r.WasHealthy || !r.Since.IsZero() && since.Sub(r.Since) <= regressionPeriod
	if x.Plan != nil && r.LeftHealthy && isSoon {
		r.RegressedAt = earlier(r.RegressedAt, since)
	}
}

// noteRevert takes away the proofs of the editions that the Composition has gone back from.
func (x *decider) noteRevert(r *record.Record) {
	undone := 0
	switch i := x.placeInHistory(x.goal.Name); {
	case r.Name == x.goal.Name:
		if undone = r.Undone; r.WasReverted {
			r.WasReverted, r.HealthySeconds = false, 0
		}
	case i >= r.Undone && !r.Earlier[i].WasReverted:
		undone, r.WasReverted = i, true
	case len(x.wave.watchedBy()) > 0 && x.XR.Revision() != "":
		// A canary skips editions when edits come fast. The revisions' ages then show that the goal is one of those.
		goal, _ := x.Revision(x.XR.Revision())
		if present, _ := x.Revision(r.Revision); isOlder(goal, present) {
			r.WasReverted = true
			for undone < len(r.Earlier) && r.Earlier[undone].Since.After(createdAt(goal)) {
				undone++
			}
		}
	}
	for i := range undone {
		r.Earlier[i].WasReverted = true
	}
}

// noteTarget remembers a target that the XR waits for. With that, minAge can tell when Crossplane uses a revision again, and
// an edition can be approved after a newer one has come, in a wave that has no canaries to ask for its revision.
func (x *decider) noteTarget(r *record.Record) {
	if x.wave == nil || x.wave.minAge == 0 && (x.wave.approved == "" || x.wave.gate != nil) {
		r.Awaited = nil
		return
	}
	if r.Name == x.goal.Name || x.XR.Revision() == "" {
		return
	}
	revision, _ := x.Lookups.CurrentRevision(x.XR)
	seen := record.Sighting{Source: x.goal.Source, Number: numberOf(revision)}
	i := slices.IndexFunc(r.Awaited, func(s record.Sighting) bool { return s.Revision == seen.Revision })
	if !revision.Exists() || i == 0 && r.Awaited[0].Number == seen.Number {
		return
	}
	// Only its number ever changes in a revision's spec.
	hasRun := slices.ContainsFunc(r.Earlier, func(s record.Stay) bool { return s.Revision == seen.Revision && s.WasReverted })
	if i >= 0 || hasRun || revision.At("metadata", "generation").Number() > 1 {
		seen.ReusedAt = x.stamp()
	}
	others := slices.DeleteFunc(slices.Clone(r.Awaited), func(s record.Sighting) bool { return s.Revision == seen.Revision })
	r.Awaited = append([]record.Sighting{seen}, others[:min(len(others), record.MaxEarlier-1)]...)
}

func (x *decider) stamp() time.Time { return x.Now.UTC().Truncate(time.Second) }

// Stayed returns the record of an XR that does not move, given its health.
func (d Decision) Stayed(status health.Status) record.Record {
	x, r := d.decider, d.Record
	switch status.Reason {
	case health.Healthy:
		r.WasHealthy, r.CreatedFor = true, ""
		if d.mayRecover {
			r.Earlier, r.RegressedAt = slices.Clone(r.Earlier), time.Time{}
			for i := range r.Earlier {
				r.Earlier[i].RegressedAt = time.Time{}
			}
		}
	case health.Unhealthy:
		if !x.reported.Is(health.Unhealthy, r.Name) {
			x.noteFault(&r, x.stamp())
		}
	default:
	}
	return r
}

// Moved returns the record of an XR that makes the Decision's move, given its health just before.
func (d Decision) Moved(before health.Status) record.Record {
	x, m, r := d.decider, d.Move, d.Stayed(before)
	switch m.Haste {
	case Start:
		r.Stay = record.Stay{Source: m.To.Source}
		if x.Plan != nil {
			r.IsFirst, r.CreatedFor = x.XR.IsNew(), x.Target.Name
		}
		return r
	case Upgrade:
		// Nothing live changes, so this is still the same stay.
		r.Source, r.Moves = m.To.Source, min(r.Moves, math.MaxUint32-1)+1
		return r
	default:
	}
	left := r.Stay
	left.LeftUnhealthy, left.WasRolledBack = before.Reason == health.Unhealthy, m.Haste == RollBack
	if x.reported.Is(health.Healthy, left.Name) {
		left.HealthySeconds = max(left.HealthySeconds, int64(x.Now.Sub(x.reported.Since)/time.Second))
	}
	r.LeftHealthy = !left.LeftUnhealthy && (left.WasHealthy || r.LeftHealthy)
	r.Stay, r.CreatedFor, r.Moves = record.Stay{Source: m.To.Source, Since: x.stamp()}, "", min(r.Moves, math.MaxUint32-1)+1
	r.InRollout, r.WasRetried = x.Plan != nil || r.InRollout && r.Name != x.goal.Name, x.reported.Edition == r.Name

	i := x.placeInHistory(m.To.Name)
	r.Earlier, r.Undone = append([]record.Stay{left}, r.Earlier...), x.undoneBy(*m, i)
	if i >= 0 {
		before := r.Earlier[i+1]
		if r.RegressedAt = before.RegressedAt; before.Proves(0) {
			r.HealthySeconds = before.HealthySeconds
		}
		r.Earlier = slices.Delete(r.Earlier, i+1, i+2)
	}
	for i := range r.Undone {
		r.Earlier[i].WasRolledBack = r.Earlier[i].WasRolledBack || m.Haste == RollBack && r.Earlier[i].HasRegressed()
	}
	r.Earlier = x.forget(r.Earlier)
	r.Undone = min(r.Undone, len(r.Earlier))
	return r
}

// undoneBy returns how many of the XR's stays a move goes back over, given the destination's place in its history.
func (x *decider) undoneBy(m Move, place int) int {
	switch {
	case place >= x.Record.Undone:
		return place + 1
	case place >= 0 || m.Haste != Pin || m.To.Name.Digest() == x.goal.Name.Digest():
		return 0
	}
	// A pin may name a revision that the XR has never run.
	to, _ := x.Lookups.Known.Find(lookup.Revision(m.To.Revision))
	from, _ := x.Lookups.Known.Find(lookup.Revision(x.Record.Revision))
	if len(to) > 0 && len(from) > 0 && numberOf(to[0]) > numberOf(from[0]) {
		return 0
	}
	return 1
}

// forget bounds a list of stays. It drops the oldest that is neither a regression, nor among the latest proofs.
func (x *decider) forget(stays []record.Stay) []record.Stay {
	limit := record.MaxEarlier
	if x.Plan == nil {
		limit = 2 // Only pins and a later rollout read them.
	}
	shortest, longest := x.wave.soak()
	for len(stays) > limit {
		drop, proofs := len(stays)-1, map[bool]int{}
		for i, s := range stays {
			isLong := s.Proves(longest)
			if s.Proves(shortest) {
				proofs[isLong]++
			}
			if i > 0 && !s.HasRegressed() && (!s.Proves(shortest) || proofs[isLong] > 2) {
				drop = i
			}
		}
		stays = slices.Delete(stays, drop, drop+1)
	}
	return stays
}
