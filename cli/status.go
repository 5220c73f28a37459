package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/internal/command/forecast"
	"github.com/function-versioned/function-versioned/internal/command/status"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
)

type statusCommand struct {
	Fleet         fleetFlags     `embed:""`
	Composition   string         `help:"Only the XRs of this Composition." placeholder:"NAME"`
	Reason        []string       `help:"List only the XRs with this reason or health, such as Blocked or Unhealthy. Repeatable." placeholder:"REASON"`
	Check         bool           `help:"Exit with 1 if a rollout is halted, or an XR is failing, Unhealthy or Blocked."`
	MaxBehind     *time.Duration `help:"Like --check, and also exit with 1 if an XR has been behind for longer than this." placeholder:"DURATION"`
	Wait          *time.Duration `help:"Wait this long for each XR to be Healthy on the target, or exit with 1." placeholder:"DURATION" xor:"mode"`
	Watch         bool           `help:"Show the status again whenever it changes, until interrupted." short:"w" xor:"mode"`
	Forecast      bool           `help:"Draw when each wave and XR will move, if all stays healthy." xor:"mode"`
	ToComposition string         `help:"With --forecast, rehearse the rollout of edited Compositions, or of a revision." placeholder:"FILE"`
	Interval      time.Duration  `default:"5s" help:"The pause between two looks, for --wait and --watch."`
	Format        textOrJSON     `embed:""`
}

func (*statusCommand) examples() []string {
	return []string{
		"status --cluster --composition database --watch",
		"status --cluster --context eu --context us --check --max-behind 336h",
		"status --cluster --forecast --to-composition edited.yaml",
		"status fleet.yaml --at 2027-01-17T02:00:00Z -o json",
	}
}

func (c *statusCommand) checkFlags() error {
	for _, reason := range c.Reason {
		if !slices.ContainsFunc(status.Reasons(), func(known string) bool { return strings.EqualFold(known, reason) }) {
			return fmt.Errorf("--reason %q: choose from %s", reason, strings.Join(status.Reasons(), ", "))
		}
	}
	switch {
	case c.Wait != nil && *c.Wait < 0, c.MaxBehind != nil && *c.MaxBehind < 0:
		return errors.New("--wait and --max-behind cannot be negative")
	case c.Interval <= 0:
		return errors.New("--interval must be more than 0s")
	case c.Forecast && (c.Check || c.MaxBehind != nil || len(c.Reason) > 0):
		return errors.New("--check, --max-behind and --reason are about the present, so they do not go with --forecast")
	case c.ToComposition != "" && !c.Forecast:
		return errors.New("--to-composition is about the future, so it needs --forecast")
	case c.Watch && (c.Check || c.MaxBehind != nil):
		return errors.New("--watch never ends by itself, so it cannot --check: use --wait")
	case len(slices.Compact(slices.Sorted(slices.Values(c.Fleet.Contexts)))) < len(c.Fleet.Contexts):
		return errors.New("--context names one context twice")
	}
	return nil
}

func (c *statusCommand) run(ctx context.Context, p *program) (exitStatus, error) {
	if err := c.checkFlags(); err != nil {
		return exitUsage, err
	}
	bundle, err := p.openForCommand()
	if err != nil {
		return exitUsage, err
	}
	defer bundle.close()

	// Standard input can be read only once, so later looks get a copy.
	var seen bytes.Buffer
	attempt := func(t task) outcome {
		return p.attempt(ctx, bundle, t, io.MultiReader(bytes.NewReader(seen.Bytes()), io.TeeReader(p.stdin, &seen)))
	}
	look := func() statusOutcome {
		return c.lookAtAll(attempt, func(s *session) (*status.Report, error) { return c.present(ctx, s) })
	}
	switch {
	case c.Forecast:
		return p.show(c.forecast(ctx, attempt), c.Format.Output)
	case c.Watch:
		return c.watch(ctx, p, look)
	case c.Wait != nil:
		return p.show(c.finish(c.wait(ctx, p, look)), c.Format.Output)
	}
	return p.show(c.finish(look()), c.Format.Output)
}

// A statusOutcome is an outcome whose report is still open to changes.
type statusOutcome struct {
	outcome
	fleet *status.Report // Nil if no cluster could be read.
}

// lookAtAll joins the status of all contexts. One that cannot be read fails the command, but does not hide the others.
func (c *statusCommand) lookAtAll(attempt func(task) outcome, build func(*session) (*status.Report, error)) statusOutcome {
	var all statusOutcome
	var unmatched []error
	contexts := slices.Collect(slices.Chunk(c.Fleet.Contexts, 1))
	isComplete, hasSeveral := true, len(contexts) > 1
	if len(contexts) == 0 {
		contexts = append(contexts, nil)
	}
	for _, names := range contexts {
		var one *status.Report
		t := task{fleetFlags: c.Fleet, edited: c.ToComposition, do: func(s *session) (_ report, _ exitStatus, err error) {
			if one, err = build(s); err != nil {
				return nil, exitUsage, err
			}
			return one, statusOf(one.Failing > 0, false), nil
		}}
		t.Contexts, t.sources = names, sources{composition: c.Composition, isOneOfSeveral: hasSeveral, readsAllXRs: c.Forecast}
		o := attempt(t)
		if hasSeveral {
			o = inContext(names[0], o)
		}
		all.notes = append(all.notes, o.notes...)
		// What -n, -l or --xr selects may be in only one of the clusters.
		if hasSeveral && errors.Is(o.err, errNoMatch) {
			unmatched = append(unmatched, o.err)
			continue
		}
		all.status, all.err, isComplete = max(all.status, o.status), errors.Join(all.err, o.err), isComplete && o.err == nil
		if all.fleet == nil {
			all.fleet = one
		} else if one != nil {
			all.fleet.Add(one)
		}
	}
	if len(unmatched) == len(contexts) {
		all.status, all.err = exitUsage, errors.Join(unmatched...)
	}
	if all.fleet != nil && !isComplete {
		all.fleet.MarkPartial()
	}
	return all
}

func inContext(name string, o outcome) outcome {
	for i := range o.notes {
		o.notes[i] = name + ": " + o.notes[i]
	}
	if o.err != nil {
		o.err = fmt.Errorf("%s: %w", name, o.err)
	}
	return o
}

// present returns the status of the session's fleet as it is.
func (c *statusCommand) present(ctx context.Context, s *session) (*status.Report, error) {
	xrs, err := c.xrs(s)
	if err != nil {
		return nil, err
	}
	now, err := c.report(ctx, s, xrs)
	// --wait looks often, and does not show what it sees until the end.
	if err != nil || c.Wait != nil || c.Forecast {
		return now, err
	}
	if err := forecast.AddNextMoves(ctx, s.Runner, now); err != nil {
		s.notes = append(s.notes, "the next moves are left out: "+err.Error())
	}
	return now, ctx.Err()
}

func (c *statusCommand) report(ctx context.Context, s *session, xrs []*fleet.XR) (*status.Report, error) {
	defer s.noteRun(xrs)
	s.DecisionsOnly = true
	result, err := status.Fleet(ctx, s.Runner, xrs)
	if err != nil {
		return nil, err
	}
	if !s.selection.IsAll() {
		result.MarkPartial()
	}
	if len(c.Fleet.Contexts) > 1 {
		result.SetContext(s.client.Context)
	}
	return result, nil
}

// xrs allows a cluster or a Composition that has no XR yet, since a pipeline checks those too.
func (c *statusCommand) xrs(s *session) ([]*fleet.XR, error) {
	if f := c.Fleet; len(s.Fleet.XRs) == 0 && f.Cluster && f.Namespace == "" && f.Selector == "" && len(f.XRs) == 0 {
		s.notes = append(s.notes, "no XR was found")
		return nil, nil
	}
	return s.ourXRs()
}

// finish applies --check and --reason.
func (c *statusCommand) finish(o statusOutcome) outcome {
	if o.fleet == nil {
		return o.outcome
	}
	if c.MaxBehind != nil {
		if undated := o.fleet.Undated(); len(undated) > 0 {
			o.notes = append(o.notes, terminal.Few(undated)+": --max-behind does not apply, as no revision tells since when it has been behind")
		}
	}
	if err := o.fleet.Check(c.MaxBehind); err != nil && (c.Check || c.MaxBehind != nil) {
		o.status, o.err = max(o.status, exitFailure), errors.Join(o.err, err)
	}
	o.fleet.KeepReasons(c.Reason)
	o.report = o.fleet
	return o.outcome
}
