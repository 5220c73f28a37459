package cli

import (
	"context"
	"errors"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/command/verify"
)

type verifyCommand struct {
	Fleet    fleetFlags `embed:""`
	Snapshot string     `help:"The folder of recorded answers." placeholder:"DIR" required:""`
	Record   bool       `help:"Add the snapshots that are missing. None is ever changed."`
	Ignore   ignoreFlag `embed:""`
	Format   textOrJSON `embed:""`
}

func (*verifyCommand) examples() []string {
	return []string{
		"verify fleet.yaml --snapshot snapshots --record",
		"verify fleet.yaml --snapshot snapshots --ignore 'metadata.annotations[example.org/built-at]'",
	}
}

func (c *verifyCommand) run(ctx context.Context, p *program) (exitStatus, error) {
	if c.Snapshot == "" {
		return exitUsage, errors.New("--snapshot needs a folder")
	}
	t := task{fleetFlags: c.Fleet, output: c.Format.Output, snapshots: c.Snapshot}
	t.do = func(s *session) (report, exitStatus, error) {
		xrs, err := s.ourXRs()
		defer s.noteRun(xrs)
		if err != nil {
			return nil, exitUsage, err
		}
		verifier := verify.Verifier{Runner: s.Runner, Dir: c.Snapshot, Record: c.Record, Ignore: c.Ignore.Paths}
		result, err := verifier.Verify(ctx, xrs)
		if err != nil {
			return nil, exitUsage, err
		}
		if len(result.Unchecked) > 0 {
			s.notes = append(s.notes, "not checked, as their XRs are not among the files: "+terminal.Few(result.Unchecked))
		}
		if result.CheckedNothing() && !result.Changed() {
			return result, exitFailure, errors.New("for some version, no XR or claim was checked: add snapshots with --record")
		}
		// Finding a changed answer is the purpose of verify, so that status wins over a failure.
		return result, statusOf(result.Failed() && !result.Changed(), result.Changed()), nil
	}
	return p.perform(ctx, t)
}
