package status

import (
	"errors"
	"fmt"
	"slices"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Check returns an error if a rollout is halted, or if an XR is failing, Unhealthy, Blocked, lacks a client certificate or has
// been behind for longer than maxBehind. A nil maxBehind is no limit.
func (r *Report) Check(maxBehind *time.Duration) error {
	var errs []error
	report := func(what string, matches func(Row) bool) {
		if titles := r.titles(matches); len(titles) > 0 {
			errs = append(errs, fmt.Errorf("%s: %s", what, terminal.Few(titles)))
		}
	}
	for _, s := range r.Compositions {
		if s.Halted {
			errs = append(errs, fmt.Errorf("halted: %s", r.name(s)))
		}
	}
	report("failing", func(row Row) bool { return row.State == Failing })
	report("unhealthy", func(row Row) bool { return row.State != Failing && row.Health == unhealthy })
	report("blocked", func(row Row) bool { return row.State == Blocked })
	report("no client certificate", Row.lacksCertificate)
	if maxBehind != nil {
		report("behind for more than "+maxBehind.String(), func(row Row) bool {
			return !row.BehindSince.IsZero() && r.at.Sub(row.BehindSince) > *maxBehind
		})
	}
	return errors.Join(errs...)
}

// Undated returns the XRs that are behind since an unknown time, which Check cannot hold to a limit.
func (r *Report) Undated() []string {
	return r.titles(func(row Row) bool { return row.State != Moved && row.State != Failing && row.BehindSince.IsZero() })
}

// Unfinished returns the XRs that have not yet run the newest revision, or are not yet Healthy on it. It leaves out those that
// are excluded, pinned, Manual or being deleted.
func (r *Report) Unfinished() []string {
	return r.titles(func(row Row) bool { return !row.isExempt && !row.isFinished() })
}

// HasParticipants reports whether Unfinished looks at any XR.
func (r *Report) HasParticipants() bool {
	return slices.ContainsFunc(r.XRs, func(row Row) bool { return !row.isExempt })
}

func (r Row) isFinished() bool {
	d := r.decision
	// A newer default version is no edit, and the XR may never take it.
	hasArrived := r.State == Moved || r.State == Held && d.Wait.Reason == rollout.AwaitingChoice && !d.InputIsOld()
	return hasArrived && r.isOnNewest && r.Health == healthy && d.WasRecorded && !d.Moved() && r.hasRunItsRevision()
}

// hasRunItsRevision reports whether a reconcile has stored a record since Crossplane gave the XR its revision. Until then, the
// XR's health says nothing about an edit to another step.
func (r Row) hasRunItsRevision() bool {
	xr := composite.XR{Object: wire.Read(r.xr.Stored), Resources: composite.Resources{}}
	for key, d := range r.xr.Resources {
		xr.Resources[key] = &fnv1.Resource{Resource: d.Object}
	}
	return xr.Revision() == "" || slices.ContainsFunc(record.Read(xr, r.decision.Key).All(), func(stored *record.Record) bool {
		return stored.Revision == xr.Revision()
	})
}

func (r *Report) titles(matches func(Row) bool) []string {
	var titles []string
	for _, row := range r.XRs {
		if matches(row) {
			titles = append(titles, row.Title())
		}
	}
	return slices.Compact(titles)
}
