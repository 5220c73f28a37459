package cli

import (
	"context"
	"errors"

	"github.com/function-versioned/function-versioned/internal/command/render"
)

type renderCommand struct {
	Fleet        fleetFlags `embed:""`
	LogicVersion string     `help:"Run this version, whatever the Composition and its rollout say." placeholder:"VERSION"`
	Explain      bool       `help:"In place of the resources, say why that version ran and which patches wrote each field."`
	Output       string     `default:"yaml" enum:"yaml,text,json" help:"Output format: yaml (text, with --explain) or json." short:"o"`
}

func (*renderCommand) examples() []string {
	return []string{"render xr.yaml composition.yaml", "render --explain --logic-version v2 manifests/"}
}

func (c *renderCommand) run(ctx context.Context, p *program) (exitStatus, error) {
	return p.perform(ctx, task{fleetFlags: c.Fleet, output: c.Output, do: func(s *session) (report, exitStatus, error) {
		defer s.noteRun(s.Fleet.XRs)
		if err := errors.Join(s.checkVersion("--logic-version", c.LogicVersion), s.checkXRs()); err != nil {
			return nil, exitUsage, err
		}
		if _, others := s.SplitXRs(); len(others) == len(s.Fleet.XRs) && len(s.Clients) == 0 {
			return nil, exitUsage, errNotCalled
		}
		if c.Explain {
			return c.explain(ctx, s)
		}
		return c.render(ctx, s)
	}})
}

func (c *renderCommand) render(ctx context.Context, s *session) (report, exitStatus, error) {
	list, err := render.Fleet(ctx, s.Runner, c.LogicVersion)
	if err != nil {
		return nil, exitFailure, err
	}
	s.notes = append(s.notes, list.Warnings...)
	return list, statusOf(len(list.Failures) > 0, false), errors.Join(list.Failures...)
}

func (c *renderCommand) explain(ctx context.Context, s *session) (report, exitStatus, error) {
	explanation, err := render.Explain(ctx, s.Runner, c.LogicVersion)
	if err != nil {
		return nil, exitFailure, err
	}
	return explanation, statusOf(explanation.Failed(), false), nil
}
