package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// maxCanaries bounds how many XRs a gate's labels may match. Each of them is sent with every call that judges the gate.
const maxCanaries = 100

// A gate holds a wave until the XRs of an earlier wave, its canaries, have stayed healthy on the target.
type gate struct {
	watched              *wave
	labels               map[string]string
	namespace            string
	healthyFor           time.Duration
	minXRs, maxUnhealthy int64
}

// compileGate is given the indexes of the earlier waves that have the name in the gate.
func (p *Plan) compileGate(in *v1beta1.Gate, waves []v1beta1.Wave, named []int, at fieldpath.Path, problems *problem.List) *gate {
	if !p.edits {
		problems.Addf(at, needsEdits)
	}
	g := &gate{namespace: in.Namespace, minXRs: 1, maxUnhealthy: in.MaxUnhealthy}
	g.healthyFor = parseDuration(in.HealthyFor, at.Field("healthyFor"), problems)
	if in.MinXRs != nil {
		if g.minXRs = *in.MinXRs; g.minXRs < 0 || g.minXRs > maxCanaries {
			problems.Addf(at.Field("minXRs"), "%d is not from 0 to %d, which is the most XRs that a gate can watch", g.minXRs, maxCanaries)
		}
	}
	if g.maxUnhealthy < 0 {
		problems.Addf(at.Field("maxUnhealthy"), "%d is below 0", g.maxUnhealthy)
	}
	if g.namespace != "" && len(validation.IsDNS1123Label(g.namespace)) > 0 {
		problems.Addf(at.Field("namespace"), "%.100q is not a valid name for a namespace", g.namespace)
	}
	switch at := at.Field("wave"); {
	case in.Wave == "":
		problems.Addf(at, "is required: name an earlier wave")
	case len(named) == 0:
		problems.Addf(at, "no earlier wave has the name %.100q", in.Wave)
	case len(named) > 1:
		problems.Addf(at, "%d earlier waves have the name %.100q", len(named), in.Wave)
	case !choosesByLabels(waves[named[0]].Include):
		problems.Addf(at, "wave %.100q must choose its XRs by include.selector.matchLabels and have no include.names, "+
			"because Crossplane can fetch them only by their labels", in.Wave)
	default:
		g.watched, g.labels = p.waves[named[0]], waves[named[0]].Include.Selector.MatchLabels
	}
	return g
}

func choosesByLabels(f *v1beta1.Filter) bool {
	return f != nil && len(f.Names) == 0 && f.Selector != nil && len(f.Selector.MatchLabels) > 0
}

// A GateStatus says how a gate stood when it was judged.
type GateStatus struct {
	// Wave is the name of the watched wave.
	Wave string
	// Canaries are the watched XRs, sorted by namespace and name.
	Canaries []Canary
	// Needed is how many of them must have been healthy for long enough.
	Needed int
	// Opens is when the gate opened, or will open if the canaries stay healthy. It is zero if that is not known.
	Opens time.Time
}

// A Canary is an XR that a gate watches.
type Canary struct {
	Namespace, Name string
	// Holds says why the canary does not count yet, as in "is Unhealthy". It is empty if it counts.
	Holds string

	countsFrom time.Time // It is zero unless the canary is healthy on the target.
}

// IsHealthy reports whether the canary is healthy on the target, for however short a time.
func (c Canary) IsHealthy() bool { return !c.countsFrom.IsZero() }

// awaitGate judges a wave's gate. If the gate is open, it returns since when, which may be zero.
func (t *turn) awaitGate(w *wave, target edition.Name, recordName string) (time.Time, hold) {
	g := w.gate
	if g == nil || t.xr.IsManual() {
		return time.Time{}, hold{}
	}
	objects, _ := t.d.Lookups.Find(t.known, lookup.Canaries(t.xr, g.labels, g.namespace))
	if t.d.Lookups.MustWait() {
		return time.Time{}, hold{AwaitingHealth, "awaits its canaries"}
	}
	if len(objects) > maxCanaries {
		t.warnf("the gate of %s stays shut, as more than %d XRs have the labels of %s: choose fewer canaries, or set after.namespace",
			w.title, maxCanaries, g.watched.title)
		t.revisitWithin(gateDelay)
		return time.Time{}, hold{AwaitingHealth, fmt.Sprintf("awaits %s, which has too many XRs to watch", g.watched.title)}
	}
	canaries, selector := t.canariesIn(objects, g), t.xr.RevisionSelector()
	canaries = slices.DeleteFunc(canaries, func(c composite.XR) bool { return !maps.Equal(c.RevisionSelector(), selector) })
	if len(canaries) == 0 && len(selector) > 0 {
		// No canary will ever run this XR's revisions. Whoever labels those revisions promotes them.
		return time.Time{}, hold{}
	}

	status, healthy := g.judge(canaries, target, recordName, t.now)
	t.d.Gate = &status
	switch {
	case status.Needed > healthy:
		t.revisitWithin(gateDelay)
		return time.Time{}, hold{AwaitingHealth, fmt.Sprintf("awaits %s, where %d of %d XRs are healthy on it and %d must be",
			g.watched.title, healthy, len(canaries), status.Needed)}
	case t.now.Before(status.Opens):
		t.revisitWithin(min(gateDelay, max(status.Opens.Sub(t.now), minRevisit)))
		return time.Time{}, hold{AwaitingHealth, fmt.Sprintf("awaits %s, where %d of %d XRs are healthy on it and must stay so until %s",
			g.watched.title, healthy, len(canaries), instant(status.Opens))}
	}
	return status.Opens, hold{}
}

// canariesIn returns those of the fetched XRs that take part in the watched wave of this rollout.
func (t *turn) canariesIn(objects []wire.Value, g *gate) []composite.XR {
	var canaries []composite.XR
	for _, object := range objects {
		xr, subject := composite.XR{Object: object}, filter.SubjectOf(object)
		inNamespace := g.namespace == "" || cmp.Or(subject.Namespace, subject.ClaimNamespace) == g.namespace
		if inNamespace && t.waveOf(subject) == g.watched && !t.exclude.Matches(subject) &&
			!xr.IsManual() && !object.IsBeingDeleted() && xr.Composition() == t.xr.Composition() {
			canaries = append(canaries, xr)
		}
	}
	return canaries
}

// judge also returns how many canaries are healthy on the target, for however short a time.
func (g *gate) judge(canaries []composite.XR, target edition.Name, recordName string, now time.Time) (GateStatus, int) {
	status := GateStatus{Wave: g.watched.name, Needed: int(max(g.minXRs, int64(len(canaries))-g.maxUnhealthy))}
	var times []time.Time
	for _, xr := range canaries {
		c := g.judgeCanary(xr, target, recordName, now)
		if status.Canaries = append(status.Canaries, c); !c.countsFrom.IsZero() {
			times = append(times, c.countsFrom)
		}
	}
	slices.SortFunc(status.Canaries, func(a, b Canary) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	if slices.SortFunc(times, time.Time.Compare); status.Needed > 0 && status.Needed <= len(times) {
		status.Opens = times[status.Needed-1]
	}
	return status, len(times)
}

func (g *gate) judgeCanary(xr composite.XR, target edition.Name, recordName string, now time.Time) Canary {
	c := Canary{Namespace: xr.Namespace(), Name: xr.Name()}
	switch reported := health.Read(xr, recordName); {
	case reported.Edition == "" || reported.Since.IsZero():
		c.Holds = "does not report its health"
	case reported.Edition != target:
		c.Holds = "runs " + string(reported.Edition)
	case reported.Reason != health.Healthy:
		c.Holds = "is " + string(reported.Reason)
	case !xr.IsSynced():
		// A reconcile that fails may leave the condition as it was.
		c.Holds = "is not Synced"
	default:
		if c.countsFrom = reported.Since.Add(g.healthyFor); now.Before(c.countsFrom) {
			c.Holds = "must stay healthy until " + instant(c.countsFrom)
		}
	}
	return c
}
