package rollout

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/decision/record"
)

// A watch is a gate together with its canaries, as they are now.
type watch struct {
	*gate

	x          *decider
	canaries   []canary // Sorted by namespace and name.
	unhealthy  int64
	isTooLarge bool
	isPending  bool
}

// A canary is an XR that a gate watches, with what its conditions say.
type canary struct {
	xr       composite.XR
	reported health.Reported
	stays    []record.Stay // The latest first. There is at least one, whose name may be empty.
}

// watch returns the canaries that decide a gate. It returns nil for a nil gate, and until they have been fetched.
func (x *decider) watch(g *gate) *watch {
	isPending := false
	for ; g != nil; g = g.watched.gate {
		w := x.canariesOf(g)
		// A wave with no XRs proves nothing, so its own gate decides. That one's canaries are asked for in the same round.
		if isPending = isPending || w.isPending; !isPending && (len(w.canaries) > 0 || w.isTooLarge || g.watched.gate == nil) {
			return w
		}
	}
	return nil
}

func (x *decider) canariesOf(g *gate) *watch {
	if w := x.watches[g]; w != nil {
		return w
	}
	objects, isFetched := x.Lookups.Find(lookup.Canaries(x.XR, g.labels, g.namespace))
	w := &watch{gate: g, x: x, isPending: !isFetched, isTooLarge: len(objects) > maxCanaries}
	if x.watches == nil {
		x.watches = map[*gate]*watch{}
	}
	if x.watches[g] = w; w.isTooLarge {
		return w
	}
	var all, alike []canary
	selector := x.XR.RevisionSelector()
	for _, object := range objects {
		xr, subject := composite.XR{Object: object}, filter.SubjectOf(object)
		inNamespace := g.namespace == "" || cmp.Or(subject.Namespace, subject.ClaimNamespace) == g.namespace
		if !inNamespace || x.Plan.waveOf(subject) != g.watched || x.Plan.exclude.Matches(subject) ||
			xr.IsManual() || object.IsBeingDeleted() || xr.Composition() != x.XR.Composition() {
			continue
		}
		if all = append(all, x.readCanary(xr)); maps.Equal(xr.RevisionSelector(), selector) {
			alike = append(alike, all[len(all)-1])
		}
	}
	// Canaries with another revision selector may never run this XR's revisions. But they are better than none.
	if w.canaries = alike; len(alike) == 0 {
		w.canaries = all
	}
	slices.SortFunc(w.canaries, func(a, b canary) int { return cmp.Compare(a.xr.ID(), b.xr.ID()) })
	for _, c := range w.canaries {
		if c.reported.Reason == health.Unhealthy {
			w.unhealthy++
		}
	}
	return w
}

func (x *decider) readCanary(xr composite.XR) canary {
	c := canary{xr: xr, reported: health.Read(xr, x.HealthCondition)}
	c.stays = []record.Stay{{Source: edition.Source{Name: c.reported.Edition}}}
	if r := record.Published(xr, x.Key); r != nil {
		c.stays = r.Stays()
	}
	return c
}

func (w *watch) has(xr string) bool {
	return slices.ContainsFunc(w.canaries, func(c canary) bool { return c.xr.ID() == xr })
}

// isShut reports whether so many canaries are Unhealthy that no edition may pass.
func (w *watch) isShut() bool { return w.unhealthy > w.maxUnhealthy }

// terms are what canaries must show.
type terms struct {
	healthyFor time.Duration
	minXRs     int64
}

func (g *gate) terms() terms { return terms{g.healthyFor, g.minXRs} }

// A GateStatus says how far an edition is from being proven for a gate.
type GateStatus struct {
	// Wave is the name of the watched wave.
	Wave    string
	Edition edition.Name
	// Canaries are the watched XRs, sorted by namespace and name.
	Canaries []Canary
	// Healthy is how many of them are or have been healthy on the edition, for however short a time, and Needed how many must be.
	Healthy, Needed int
	// IsMet is whether those are enough. Opens is then when they have been so for long enough, or will have. It may be zero.
	IsMet bool
	Opens time.Time
}

// IsOpen reports whether the edition is proven at a time.
func (s GateStatus) IsOpen(now time.Time) bool { return s.IsMet && !now.Before(s.Opens) }

// A Canary is an XR that a gate watches.
type Canary struct {
	Namespace, Name string
	// Holds says why the canary does not count yet, as in "is Unhealthy". It is empty if it counts.
	Holds string

	countsFrom time.Time // It is zero unless the canary is healthy on the edition, or has proven it.
}

// IsHealthy reports whether the canary is healthy on the edition, for however short a time.
func (c Canary) IsHealthy() bool { return !c.countsFrom.IsZero() }

// judge asks two things of an edition: that minXRs canaries have soaked it, and that at most maxUnhealthy fall short.
func (w *watch) judge(name edition.Name, t terms) GateStatus {
	status := GateStatus{Wave: w.watched.name, Edition: name, IsMet: true}
	var all, bound []time.Time
	boundXRs := int64(0)
	for _, c := range w.canaries {
		judged, isExcused := w.judgeCanary(c, name, t.healthyFor), w.isExcused(c, name)
		if status.Canaries = append(status.Canaries, judged); !isExcused {
			boundXRs++
		}
		if judged.IsHealthy() {
			if all = append(all, judged.countsFrom); !isExcused {
				bound = append(bound, judged.countsFrom)
			}
		}
	}
	status.Healthy = len(all)
	status.Needed = int(max(t.minXRs, boundXRs-w.maxUnhealthy+int64(len(all)-len(bound))))
	require := func(times []time.Time, count int64) {
		slices.SortFunc(times, time.Time.Compare)
		if status.IsMet = status.IsMet && count <= int64(len(times)); status.IsMet && count > 0 {
			status.Opens = later(status.Opens, times[count-1])
		}
	}
	require(all, t.minXRs)
	require(bound, boundXRs-w.maxUnhealthy)
	if !status.IsMet {
		status.Opens = time.Time{}
	}
	return status
}

func (w *watch) judgeCanary(c canary, name edition.Name, soak time.Duration) Canary {
	judged, now := Canary{Namespace: c.xr.Namespace(), Name: c.xr.Name()}, w.x.Now
	var stay record.Stay
	if i := w.placeOf(name, c); i >= 0 {
		stay = c.stays[i]
	}
	runsIt := w.x.same(c.reported.Edition, name)
	switch {
	case c.reported.Edition == "" || c.reported.Since.IsZero():
		judged.Holds = "does not report its health"
	case !runsIt && !stay.Proves(soak), stay.WasReverted:
		judged.Holds = "runs " + string(c.reported.Edition)
	case runsIt && c.reported.Reason != health.Healthy:
		judged.Holds = "is " + string(c.reported.Reason)
	case runsIt && !c.xr.IsSynced():
		// A reconcile that fails may leave the condition as it was.
		judged.Holds = "is not Synced"
	case runsIt && (!stay.Proves(soak) || !now.Before(c.reported.Since.Add(soak))):
		if judged.countsFrom = c.reported.Since.Add(soak); now.Before(judged.countsFrom) {
			judged.Holds = "must stay healthy until " + instant(judged.countsFrom)
		}
	case now.Before(stay.Since.Add(soak)):
		// It has come back to an edition that it proved before.
		judged.countsFrom = earlier(stay.Since, now)
	default:
		judged.countsFrom = stay.Since.Add(soak).Add(time.Nanosecond) // The stay's time may be zero.
	}
	return judged
}

// isExcused reports whether a canary is too young to count against an edition, so that daily work does not restart a soak.
func (w *watch) isExcused(c canary, name edition.Name) bool {
	first := c.stays[len(c.stays)-1]
	if i := w.placeOf(name, c); i >= 0 {
		return c.stays[i].IsFirst && !c.stays[i].LeftUnhealthy && !c.stays[i].WasReverted && (i > 0 || c.reported.Reason != health.Unhealthy)
	}
	if !first.IsFirst {
		return first.Name == "" && c.xr.IsNew() && !c.xr.Condition("Synced").Exists()
	}
	// It never ran the edition. Was it created on a later one?
	return w.x.same(first.Name, w.x.goal.Name) || slices.ContainsFunc(w.canaries, func(other canary) bool {
		i := w.placeOf(first.Name, other)
		return i >= 0 && i < w.placeOf(name, other) && !other.stays[w.placeOf(name, other)].WasReverted
	})
}

func (w *watch) placeOf(name edition.Name, c canary) int {
	return slices.IndexFunc(c.stays, func(s record.Stay) bool { return w.x.same(s.Name, name) })
}

// editionsAfter returns the editions that canaries have run since they ran this one, or all of them. The latest come first.
func (w *watch) editionsAfter(name edition.Name, all bool) []edition.Source {
	var stays []record.Stay
	for _, c := range w.canaries {
		if i := w.placeOf(name, c); i >= 0 && !all {
			stays = append(stays, c.stays[:i]...)
		} else {
			stays = append(stays, c.stays...)
		}
	}
	slices.SortStableFunc(stays, func(a, b record.Stay) int { return b.Since.Compare(a.Since) })
	var sources []edition.Source
	seen := map[edition.Name]bool{}
	for _, s := range stays {
		if name := w.x.inOwnVersion(s.Name); s.Revision != "" && !seen[name] {
			seen[name], sources = true, append(sources, s.Source)
		}
	}
	return sources
}
