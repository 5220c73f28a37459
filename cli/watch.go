package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
)

// wait looks until every XR is Healthy on the target, and returns the last look. A first look that cannot be made ends it,
// as the flags are then likely to be wrong. Later ones do not, so that it outlasts a restart of the API server.
func (c *statusCommand) wait(ctx context.Context, p *program, look func() statusOutcome) statusOutcome {
	deadline, said := time.Now().Add(*c.Wait), ""
	for isFirst := true; ; isFirst = false {
		o := look()
		if isFirst && o.status == exitUsage {
			return o
		}
		waitingFor := "the cluster"
		if o.err == nil {
			switch unfinished := o.fleet.Unfinished(); {
			case !o.fleet.HasParticipants():
				waitingFor = "an XR to check, as there is none that is not excluded, pinned, Manual or being deleted"
			case len(unfinished) == 0:
				o.status = exitOK // An XR that fails while it is left out does not hold up a rollout.
				return o
			default:
				waitingFor = terminal.Few(unfinished)
			}
		}
		if !time.Now().Before(deadline) {
			o.status, o.err = exitFailure, errors.Join(o.err, fmt.Errorf("after %s, still waiting for %s", c.Wait, waitingFor))
			return o
		}
		if waitingFor != said {
			said = waitingFor
			terminal.NewPrinter(p.stderr).Linef("Waiting for %s", waitingFor)
		}
		if err := sleep(ctx, min(c.Interval, time.Until(deadline))); err != nil {
			return statusOutcome{outcome: outcome{status: exitFailure, err: err}}
		}
	}
}

// watch shows each look that differs from the one before, until it is interrupted.
func (c *statusCommand) watch(ctx context.Context, p *program, look func() statusOutcome) (exitStatus, error) {
	for shown := ""; ; {
		o := c.finish(look())
		if ctx.Err() != nil {
			return exitOK, nil //nolint:nilerr // An interrupt is how a watch ends.
		}
		if shown == "" && o.report == nil {
			return p.show(o, c.Format.Output)
		}
		if text := c.asText(o); text != shown {
			if stdout := terminal.NewPrinter(p.stdout); c.Format.Output == "text" && !stdout.ClearScreen() && shown != "" {
				stdout.Heading("--- " + time.Now().UTC().Format(time.RFC3339))
			}
			shown = text
			// With its error taken out, show fails only if it cannot write.
			if status, err := p.show(outcome{report: o.report, notes: o.notes}, c.Format.Output); err != nil {
				return status, err
			}
			if o.err != nil {
				p.printError(o.err)
			}
		}
		if sleep(ctx, c.Interval) != nil {
			return exitOK, nil //nolint:nilerr // As above.
		}
	}
}

// asText returns all that show would print.
func (c *statusCommand) asText(o outcome) string {
	var text strings.Builder
	_, err := (&program{stdout: &text, stderr: &text}).show(o, c.Format.Output)
	return fmt.Sprint(&text, err)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
