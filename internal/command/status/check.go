package status

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

// Check returns an error if an XR is failing, Unhealthy or Blocked, or has been behind for longer than maxBehind.
// A nil maxBehind is no limit.
func (r *Report) Check(maxBehind *time.Duration) error {
	var errs []error
	report := func(what string, matches func(Row) bool) {
		if titles := r.titles(matches); len(titles) > 0 {
			errs = append(errs, fmt.Errorf("%s: %s", what, terminal.Few(titles)))
		}
	}
	report("failing", func(row Row) bool { return row.State == Failing })
	report("unhealthy", func(row Row) bool { return row.State != Failing && row.Health == unhealthy })
	report("blocked", func(row Row) bool { return row.State == Blocked })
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

// Unfinished returns the XRs that do not yet have their record, or are not yet Healthy on the target. It leaves out those that
// are excluded, pinned, Manual or being deleted.
func (r *Report) Unfinished() []string {
	return r.titles(func(row Row) bool {
		return !row.isExempt && (row.State != Moved || !row.hasRecord || row.Health != healthy)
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
