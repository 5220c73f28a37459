package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/function-versioned/function-versioned/internal/command/lint"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

type lintCommand struct {
	Fleet   fleetFlags   `embed:""`
	Strict  bool         `help:"Exit with 1 for warnings too."`
	Disable []lint.Check `help:"Leave out the findings of a check, such as old-mode. Repeatable." placeholder:"CHECK"`
	Output  string       `default:"text" enum:"text,json,github" help:"Output format: text, json, or github for workflow annotations." short:"o"`
}

func (*lintCommand) examples() []string {
	return []string{"lint composition.yaml", "lint compositions/ xrds/ crds/ --strict"}
}

func (c *lintCommand) run(ctx context.Context, p *program) (exitStatus, error) {
	t := task{fleetFlags: c.Fleet, sources: c.Fleet.forLint(), output: c.Output}
	t.do = func(s *session) (report, exitStatus, error) {
		if err := lint.ValidateNames(c.Disable, s.Versions()); err != nil {
			return nil, exitUsage, fmt.Errorf("--disable: %w", err)
		}
		compositions := lint.Subjects(s.Fleet)
		noteUnchecked(s, compositions)
		if len(compositions) == 0 {
			return nil, exitUsage, errors.New("the files hold no Composition")
		}
		result := lint.Compositions(s.Resolver, compositions, c.Disable, s.At)
		return c.format(result), statusOf(result.Errors > 0 || (c.Strict && result.Warnings > 0), false), nil
	}
	status, err := p.perform(ctx, t)
	if c.Output == "github" {
		lint.AnnotationsOf(err).Print(terminal.NewPrinter(p.stdout))
	}
	return status, err
}

func (c *lintCommand) format(result *lint.Report) report {
	if c.Output == "github" {
		return lint.Annotations(result.Findings)
	}
	return result
}

func noteUnchecked(s *session, compositions []*fleet.Composition) {
	for _, composition := range compositions {
		for _, step := range s.Steps(composition, steps.Skipped, steps.Remote) {
			s.notes = append(s.notes, fmt.Sprintf("%s: step %q (%s) is skipped", composition, step.Name, step.FunctionRef.Name))
		}
	}
	s.noteByXR(s.Fleet.XRs, func(xr *fleet.XR) []string {
		if xr.Err == nil {
			return nil
		}
		return []string{xr.Err.Error()}
	})
	s.noteUnused()
}
