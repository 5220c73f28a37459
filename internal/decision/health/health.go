// Package health judges how an XR is doing on its edition, and spells the RolloutHealthy condition that tells other XRs.
//
// It goes by the resources that this reconcile observes. The XR's own Ready condition is no use: it is a reconcile behind,
// it stays True when a provider rejects a change, and its lastTransitionTime restarts at every new revision.
package health

import (
	"time"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Reason is the reason of the RolloutHealthy condition.
type Reason string

// The reasons.
const (
	Disabled    Reason = "Disabled"
	Progressing Reason = "Progressing"
	Unhealthy   Reason = "Unhealthy"
	Healthy     Reason = "Healthy"
)

// A Status is an XR's health.
type Status struct {
	Reason Reason
	// Why says what keeps the XR from being Healthy. It follows the name of the Resource, if there is one. It holds none of
	// the XR's own text, so it can go in a condition.
	Why string
	// Resource is the key of the composed resource that Why is about, and Kind is its kind.
	Resource, Kind string
	// IsByApply is whether the XR is Unhealthy only because Crossplane could not apply the last answer.
	IsByApply bool
	// Starting are the keys of the resources that have never been ready.
	Starting map[string]bool
}

// Evidence is all that an XR's health depends on.
type Evidence struct {
	XR composite.XR
	// Composed are the step's own resources in the edition's answer.
	Composed composite.Resources
	// IsIncomplete is whether the answer says that the XR is not ready, as when it holds a resource back.
	IsIncomplete bool
	// StatesReadiness is whether a resource that the answer does not call ready is not. Many functions leave that to a later step.
	StatesReadiness bool
	// FailedChecks are the keys of resources whose readiness checks are known to have failed.
	FailedChecks []string
	// Stale are the keys of the resources to which the edition has not been applied yet.
	Stale map[string]bool

	// Stay is the XR's on the edition.
	Stay     record.Stay
	Now      time.Time
	Deadline time.Duration
}

// A severity orders findings. The worst of them decides an XR's health.
type severity int

const (
	fine     severity = iota
	underWay          // It is only a matter of time, so an XR that is Healthy stays so.
	unknown           // Nothing can be said for as long as it lasts.
	fault
)

// A finding is what one piece of evidence shows.
type finding struct {
	severity severity
	why      string
	resource string
}

// Judge returns the health of an XR on the edition that it has been running.
func Judge(e Evidence) Status {
	j := judge{Evidence: e, isOverdue: e.isOverdue(e.Stay.Since)}
	if e.IsIncomplete {
		j.add(finding{severity: underWay, why: "some of its resources are not ready, or are held back"})
	}
	for _, r := range e.XR.Composed() {
		if e.Composed[r.Key] != nil {
			j.judgeResource(r)
		}
	}
	for key := range e.Composed {
		if e.XR.Resources[key] != nil {
			continue
		}
		j.markStarting(key)
		// If Crossplane has been applying the pipeline's answers for so long without creating it, a later step leaves it out.
		if !j.isOverdue || !e.XR.IsSynced() {
			j.add(finding{underWay, "does not exist yet", key})
		}
	}
	byResources := j.worst.severity
	j.add(judgeLastReconcile(e.XR, e.Composed))
	s := j.status()
	s.IsByApply = j.worst.severity == fault && byResources != fault
	return s
}

// A judge collects findings.
type judge struct {
	Evidence

	isOverdue bool
	worst     finding
	starting  map[string]bool
}

func (e Evidence) isOverdue(since time.Time) bool {
	return !since.IsZero() && e.Now.Sub(since) >= e.Deadline
}

// add keeps the worst finding. Of equally bad ones it keeps the same one every time, and prefers one that names a resource.
func (j *judge) add(f finding) {
	isFirst := f.resource != "" && (j.worst.resource == "" || f.resource < j.worst.resource)
	if f.severity > j.worst.severity || f.severity == j.worst.severity && f.severity != fine && isFirst {
		j.worst = f
	}
}

func (j *judge) markStarting(key string) {
	if j.starting == nil {
		j.starting = map[string]bool{}
	}
	j.starting[key] = true
}

const afterDeadline = ", and the progress deadline has passed"

func (j *judge) status() Status {
	s := Status{Reason: Progressing, Why: j.worst.why, Resource: j.worst.resource, Starting: j.starting}
	if s.Resource != "" {
		s.Kind = wire.Read(j.Composed[s.Resource].GetResource()).At("kind").Text()
	}
	switch severity := j.worst.severity; {
	case severity == fault:
		s.Reason = Unhealthy
	case severity == fine, severity == underWay && j.Stay.WasHealthy:
		return Status{Reason: Healthy, Starting: j.starting}
	case severity == underWay && j.isOverdue:
		s.Reason, s.Why = Unhealthy, s.Why+afterDeadline
	}
	return s
}

// OnMove returns the health of an XR in the reconcile that moves it. If Crossplane could not apply the last answer, that was
// an earlier attempt at the same move.
func OnMove(xr composite.XR, composed composite.Resources, isRetry bool) Status {
	j := judge{Evidence: Evidence{XR: xr, Composed: composed}, worst: finding{severity: underWay}}
	for key := range composed {
		if r := xr.Resources[key]; r == nil || wire.Read(r.GetResource()).Annotation(annotation.Starting) != "" {
			j.markStarting(key)
		}
	}
	if f := judgeLastReconcile(xr, composed); isRetry && f.severity == fault {
		j.add(f)
	}
	return j.status()
}
