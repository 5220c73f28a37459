// Package diff finds what a new version or an edited Composition would change
// across a fleet.
package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// A Proposal is the move to preview. It has a Version, an Edit or both.
type Proposal struct {
	Version string
	Edit    *fleet.Edit
	Ignore  []compare.Ignore
}

// Fleet compares what each XR composes today with what it would under a proposal.
func Fleet(ctx context.Context, runner *pipeline.Runner, xrs []*fleet.XR, proposal Proposal) (*Report, error) {
	entries, err := pipeline.Each(ctx, runner, xrs, func(xr *fleet.XR) Entry { return proposal.Compare(ctx, runner, xr) })
	if err != nil {
		return nil, err
	}
	return NewReport(entries), nil
}

// Compare compares one XR.
func (p Proposal) Compare(ctx context.Context, runner *pipeline.Runner, xr *fleet.XR) Entry {
	entry, edited := Entry{XR: xr}, xr
	if p.Edit != nil {
		var unreached string
		if edited, unreached = p.Edit.Apply(xr); unreached != "" {
			entry.Notes = append(entry.Notes, unreached)
		}
	}
	if entry.Err = edited.Err; entry.Err != nil {
		return entry
	}
	if edited == xr && (p.Version == "" || len(runner.Steps(xr.Composition, steps.Ours)) == 0) {
		return entry
	}
	if entry.Err = cmp.Or(runner.CheckRunnable(xr.Composition), runner.CheckRunnable(edited.Composition)); entry.Err != nil {
		return entry
	}
	before := today(ctx, runner, xr)
	after := runner.Run(ctx, edited, pipeline.Options{Version: p.Version})
	switch {
	case before.Err != nil && after.Err == nil:
		entry.Err = fmt.Errorf("fails today, though it would not afterwards: %w", before.Err)
	case before.Err != nil:
		entry.Err = fmt.Errorf("fails today: %w", before.Err)
	case after.Err != nil:
		entry.Err = fmt.Errorf("would fail: %w", after.Err)
	default:
		answers := compare.Of(before, after)
		entry.Changes = compare.Compare(answers[0].Applied(), answers[1].Applied(), p.Ignore)
		entry.Notes = append(entry.Notes, notes(before, after)...)
	}
	return entry
}

// today runs the versions that composed the XR's resources. An ordinary run would hide a move that is due at this moment.
func today(ctx context.Context, runner *pipeline.Runner, xr *fleet.XR) *pipeline.Outcome {
	outcome := runner.Run(ctx, xr, pipeline.Options{Stay: !xr.IsNew()})
	isBehindInRollout := func(r pipeline.StepReport) bool { return r.InRollout && r.Version != r.Target }
	if outcome.Err != nil && !slices.ContainsFunc(outcome.Reports, isBehindInRollout) {
		// Only a rollout promises that the old version can still read the input.
		return runner.Run(ctx, xr, pipeline.Options{})
	}
	return outcome
}

// notes returns what is not a difference, but should be known before the move.
func notes(before, after *pipeline.Outcome) []string {
	var notes []string
	for _, d := range after.Reports {
		if d.Version != d.Target {
			notes = append(notes, fmt.Sprintf("the rollout keeps %s for now (%s); add --to %s to see the move", d.Version, d.Reason, d.Target))
		}
	}
	for _, result := range after.Results {
		if result.Severity == pipeline.Warning && !slices.Contains(before.Results, result) {
			notes = append(notes, fmt.Sprintf("step %q would warn: %s", result.Step, result.Message))
		}
	}
	return notes
}
