package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Regression is another XR that has regressed, and has not recovered.
type Regression struct {
	// XR is its kind, namespace and name. It may be another tenant's, so it goes in no condition.
	XR       string
	Editions []edition.Name

	record *record.Record // This step's. It may be nil.
}

func (r Regression) wayBack(isSafe func(edition.Name) bool) (edition.Source, bool) {
	switch {
	case r.record == nil:
		return edition.Source{}, false
	case r.record.Undone > 0 && isSafe(r.record.Name):
		return r.record.Source, true
	}
	return r.record.WayBack(func(name edition.Name) bool { return !isSafe(name) })
}

func holdByHalt(x *decider, m Move) Hold {
	// The fix may be an edit to another step than the one in which the XR has regressed.
	if len(x.Record.Regressions()) > 0 || x.anyOtherRecord(func(r *record.Record) bool { return len(r.Regressions()) > 0 }) {
		return Hold{}
	}
	regressions, i := x.regressions(), x.placeInHistory(m.To.Name)
	isWatched, goesBack := len(x.wave.watchedBy()) > 0, i >= 0 && x.Record.Earlier[i].WasHealthy
	// Canaries must be able to prove a fix.
	isExempt := (isWatched || goesBack || m.Haste&Expedited != 0) && !x.isAmong(m.To.Name, regressions)
	switch {
	case isExempt:
		return Hold{}
	case len(regressions) <= x.Plan.MaxUnhealthy():
		return x.holdByStrayLabels(m)
	}
	// If only its own canaries have regressed, the gate says more about what the XR waits for.
	if w := x.watch(x.gate()); w != nil && !slices.ContainsFunc(regressions, func(r Regression) bool { return !w.has(r.XR) }) {
		if h := holdByGate(x, m); h.Holds() {
			h.Regressions, h.isAboutEdition = regressions, isWatched
			return h
		}
	}
	return Hold{
		Reason: Halted, Why: fmt.Sprintf("is halted, as more than %d XRs have regressed after a move", x.Plan.maxUnhealthy),
		Regressions: regressions, Revisit: gateDelay, isAboutEdition: isWatched,
	}
}

// maxStrayLabels is how many objects of one kind may have the label of a regressed XR, with no record to bear it out.
const maxStrayLabels = 100

// holdByStrayLabels halts a rollout whose label is on so many objects that it cannot be put down to a slip.
func (x *decider) holdByStrayLabels(m Move) Hold {
	limit := maxStrayLabels + x.Plan.MaxUnhealthy()
	if !slices.ContainsFunc(x.labelled(), func(objects []wire.Value) bool { return len(objects) > limit }) {
		return Hold{}
	}
	why := fmt.Sprintf("is halted, as more than %d objects have the label %s=%s", limit, annotation.Regressed, x.XR.Composition())
	return Hold{Reason: Halted, Why: why, Warning: string(m.To.Name) + " " + why, Revisit: gateDelay}
}

// labelled looks for the label of regressed XRs, in each kind that this XR composes. So the cost grows with the failures,
// and not with the fleet.
func (x *decider) labelled() (byKind [][]wire.Value) {
	composition := x.XR.Composition()
	if composition == "" || len(validation.IsValidLabelValue(composition)) > 0 {
		return nil
	}
	for _, t := range x.Types() {
		objects, _ := x.Lookups.Find(lookup.Regressed(composition, t))
		byKind = append(byKind, objects)
	}
	return byKind
}

// regressions returns the other XRs that have regressed. Anyone can set a label, so only the record beside it counts.
func (x *decider) regressions() []Regression {
	composition, byXR := x.XR.Composition(), map[string]Regression{}
	for _, objects := range x.labelled() {
		for _, object := range objects {
			for key, r := range record.On(object) {
				editions := r.Regressions()
				if len(editions) == 0 || r.Composition != composition || r.XR == x.XR.ID() || object.IsBeingDeleted() {
					continue
				}
				found := byXR[r.XR]
				found.XR, found.Editions = r.XR, slices.Compact(slices.Sorted(slices.Values(append(editions, found.Editions...))))
				if key == x.Key {
					found.record = r
				}
				byXR[r.XR] = found
			}
		}
	}
	return slices.SortedFunc(maps.Values(byXR), func(a, b Regression) int { return cmp.Compare(a.XR, b.XR) })
}

// isAmong reports whether any of the XRs has regressed on an edition.
func (x *decider) isAmong(name edition.Name, regressions []Regression) bool {
	return slices.ContainsFunc(regressions, func(r Regression) bool {
		return slices.ContainsFunc(r.Editions, func(harmful edition.Name) bool { return x.same(harmful, name) })
	})
}

// mayRecover reports whether a regressed XR has recovered if it is Healthy now. Having gone back is not enough, as the other
// XRs would then take the edition that harmed it. Nor is an edition that its gate has yet to pass, for the same reason.
func (x *decider) mayRecover() bool {
	r := x.Record
	switch {
	case len(r.Regressions()) == 0:
		return false
	case r.HasRegressed():
		return true
	case r.Undone > 0 && r.Name != x.goal.Name:
		return false
	case x.gate() == nil:
		return true
	case !x.reported.Is(health.Healthy, r.Name):
		return false
	}
	w := x.watch(x.gate())
	return w != nil && !w.isTooLarge && w.judge(r.Name, w.terms()).IsOpen(x.Now)
}
