package cli

import (
	"context"

	"github.com/function-versioned/function-versioned/internal/command/status"
)

type statusCommand struct {
	Fleet  fleetFlags `embed:""`
	Format textOrJSON `embed:""`
}

func (*statusCommand) examples() []string {
	return []string{"status fleet.yaml", "status fleet.yaml --at 2027-01-17T02:00:00Z -o json"}
}

func (c *statusCommand) run(ctx context.Context, p *program) (exitStatus, error) {
	return p.perform(ctx, task{fleetFlags: c.Fleet, output: c.Format.Output, do: func(s *session) (report, exitStatus, error) {
		xrs, err := s.ourXRs()
		defer s.noteRun(xrs)
		if err != nil {
			return nil, exitUsage, err
		}
		result, err := status.Fleet(ctx, s.Runner, xrs)
		if err != nil {
			return nil, exitFailure, err
		}
		return result, statusOf(result.Failing > 0, false), nil
	}})
}
