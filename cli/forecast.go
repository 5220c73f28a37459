package cli

import (
	"context"

	"github.com/function-versioned/function-versioned/internal/command/forecast"
	"github.com/function-versioned/function-versioned/internal/command/status"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
)

// forecast plays each cluster's status forward.
func (c *statusCommand) forecast(ctx context.Context, attempt func(task) outcome) outcome {
	var all *forecast.Report
	o := c.lookAtAll(attempt, func(s *session) (*status.Report, error) {
		now, err := c.report(ctx, s)
		if err != nil {
			return nil, err
		}
		one, err := forecast.Fleet(ctx, s.Runner, now, func(xr *fleet.XR) bool { return s.selection.Matches(xr.Document) })
		switch {
		case err != nil:
			return nil, err
		case len(one.XRs) == 0 && len(now.XRs) > 0:
			return nil, errNoMatchForFlags
		case all == nil:
			all = one
		default:
			all.Add(one)
		}
		return now, nil
	})
	if all != nil {
		o.report = all
	}
	return o.outcome
}
