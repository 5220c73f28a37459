package cli

import (
	"context"
	"fmt"

	"github.com/function-versioned/function-versioned/internal/command/forecast"
	"github.com/function-versioned/function-versioned/internal/command/status"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
)

// forecast plays each cluster's status forward.
func (c *statusCommand) forecast(ctx context.Context, attempt func(task) outcome) outcome {
	var all *forecast.Report
	o := c.lookAtAll(attempt, func(s *session) (*status.Report, error) {
		now, rehearsal, err := c.start(ctx, s)
		if err != nil {
			return nil, err
		}
		one, err := forecast.Fleet(ctx, s.Runner, now, rehearsal, func(xr *fleet.XR) bool { return s.selection.Matches(xr.Document) })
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

// start returns the status that a forecast starts from. With --to-composition, that is the one just after the edit.
func (c *statusCommand) start(ctx context.Context, s *session) (*status.Report, *forecast.Rehearsal, error) {
	if c.ToComposition == "" {
		now, err := c.present(ctx, s)
		return now, nil, err
	}
	edit, err := s.Fleet.Edit(s.edited, s.At)
	if err != nil {
		return nil, nil, err
	}
	if err := s.checkXRs(); err != nil {
		return nil, nil, err
	}
	if len(edit.Compositions) == 0 {
		return nil, nil, fmt.Errorf("%s holds no edit of a Composition that an XR is on", c.ToComposition)
	}
	s.DecisionsOnly = true
	rehearsal, err := forecast.Rehearse(ctx, s.Runner, edit)
	if err != nil {
		return nil, nil, err
	}
	if len(rehearsal.XRs) == 0 {
		return nil, nil, errNotCalled
	}
	if len(rehearsal.Assumed) > 0 {
		s.notes = append(s.notes, terminal.Few(rehearsal.Assumed)+": no composed resources were found, so it counts as Healthy on today's Composition")
	}
	now, err := c.report(ctx, s, rehearsal.XRs)
	return now, rehearsal, err
}
