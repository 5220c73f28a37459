package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/function-versioned/function-versioned/internal/command/history"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

type historyCommand struct {
	Composition string     `arg:"" help:"The name of the Composition."`
	Fleet       fleetFlags `embed:""`
	Format      textOrJSON `embed:""`
}

func (*historyCommand) examples() []string {
	return []string{"history database", "history database --xr shop/orders", "history database fleet.yaml"}
}

func (c *historyCommand) run(ctx context.Context, p *program) (exitStatus, error) {
	if c.Composition == "" {
		return exitUsage, errors.New("the name of the Composition is empty")
	}
	t := task{fleetFlags: c.Fleet, sources: sources{composition: c.Composition}, output: c.Format.Output}
	// Like the other commands that take a Composition's name, it needs no --cluster.
	t.Cluster = t.Cluster || len(t.Files) == 0
	t.do = func(s *session) (report, exitStatus, error) {
		s.DecisionsOnly = true
		defer s.noteRun(s.Fleet.XRs)
		if len(c.Fleet.XRs) > 0 {
			moves, err := history.Moves(ctx, s.Runner, s.Fleet.XRs)
			if err != nil {
				return nil, exitFailure, err
			}
			if len(moves.XRs)+len(moves.Unknown) == 0 {
				return nil, exitFailure, errors.New("no move is recorded, as this function has not reconciled the XR yet")
			}
			return withUnknown(moves, moves.Unknown)
		}
		editions, err := history.Editions(ctx, s.Runner, c.Composition)
		if err != nil {
			return nil, exitFailure, err
		}
		if len(editions.Steps) == 0 {
			return nil, exitUsage, errNotCalled
		}
		return withUnknown(editions, editions.Unknown)
	}
	return p.perform(ctx, t)
}

// withUnknown fails a report that lacks some XRs.
func withUnknown(r report, unknown []string) (report, exitStatus, error) {
	if len(unknown) > 0 {
		return r, exitFailure, fmt.Errorf("%s: left out, as its pipeline fails: status says why", terminal.Few(unknown))
	}
	return r, exitOK, nil
}
