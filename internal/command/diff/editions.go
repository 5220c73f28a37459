package diff

import (
	"context"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// Editions is what a comparison found for an XR whose edited Composition rolls out edits. The Entry's Changes are then
// those that there will be once the XR has taken the edit.
type Editions struct {
	Steps []EditionStep
	// NotHeldBack is the part of the change that the XR gets at once, even while it waits for the edit.
	NotHeldBack []compare.Change

	effects []effect // It is empty unless the rollout has a gate.
}

// An EditionStep says how one step of one XR would take the edit.
type EditionStep struct {
	Target
	// From is the edition that the XR runs today. It is empty if the step is new to it.
	From string
	// Reason is what the rollout would say just after the edit is applied. It is empty if the files cannot show that.
	Reason string
	// Blocked is why the trial would refuse the move, or "".
	Blocked string
	// First is the proven edition that the XR would take before the edit, or "".
	First string

	wave        string
	canaryWaves []string
	isExcluded  bool
}

// A Target is the edition that a step asks for after the edit.
type Target struct {
	Composition string `json:"composition"`
	Step        string `json:"step"`
	Edition     string `json:"edition"`
	Expedited   bool   `json:"expedited"`
}

// An editPreview holds the two runs of an XR whose Composition is edited.
type editPreview struct {
	xr, edited    *fleet.XR
	before, after *pipeline.Outcome
}

// editionReports returns the reports of the steps that have a rollout, or that have lost one and still hold the XR.
func editionReports(outcome *pipeline.Outcome) []pipeline.StepReport {
	return slices.DeleteFunc(slices.Clone(outcome.Reports), func(r pipeline.StepReport) bool {
		return r.Ran == "" || r.Plan == nil && !r.Record.InRollout
	})
}

// blockage says why a step cannot move the XR. It is empty unless the step is Blocked.
func blockage(r pipeline.StepReport) string {
	switch {
	case r.Objection != nil:
		return r.Objection.String()
	case r.Wait.Reason == rollout.Blocked:
		return r.Wait.String()
	}
	return ""
}

func isBlocked(outcome *pipeline.Outcome) bool {
	return slices.ContainsFunc(outcome.Reports, func(r pipeline.StepReport) bool { return r.Objection != nil })
}

// addEditions adds what is particular to a rollout of edits to an entry that has its Changes.
func (c *comparer) addEditions(ctx context.Context, entry *Entry, p editPreview) {
	reports := editionReports(p.after)
	if len(reports) == 0 {
		if c.Version == "" && c.rollsOutEdits(p.xr.Composition) && !c.rollsOutEdits(p.edited.Composition) {
			entry.Warnings = append(entry.Warnings, "the edit removes the rollout, so from then on every edit reaches the XR at once")
		} else if c.Version == "" && len(entry.Changes) > 0 && len(editionReports(p.before)) > 0 {
			entry.Warnings = append(entry.Warnings, "no step with a rollout is run after the edit, so nothing in it is held back")
		}
		return
	}
	entry.Editions = &Editions{NotHeldBack: c.notHeldBack(ctx, entry, p)}
	if slices.ContainsFunc(reports, hasGate) {
		entry.Editions.effects = c.effectsOf(ctx, entry, p)
	}
	inTurn := map[*fleet.Step]pipeline.StepReport{}
	if !entry.IsAssumed { // Resources that were only assumed have no health, which a rollout goes by.
		for _, r := range c.runner.Run(ctx, p.edited, pipeline.Options{Outlook: true}).Reports {
			inTurn[r.Step] = r
		}
	}
	for _, r := range reports {
		isExpedited := r.Rule.Same(r.Plan.Expedite(), r.Target)
		step := EditionStep{
			Target: Target{p.edited.Composition.CompositionName(), r.Step.Name, string(r.Target), isExpedited},
			From:   string(r.Present), Reason: inTurn[r.Step].Reason, Blocked: blockage(r), First: string(inTurn[r.Step].Outlook.Meanwhile),
			wave: r.Wave, canaryWaves: canaryWaves(r), isExcluded: r.Plan != nil && r.Plan.Excludes(composite.XR{Object: wire.Read(p.edited.Stored)}),
		}
		switch {
		case r.Moved() && r.Plan != nil:
			entry.Warnings = append(entry.Warnings, c.earlierAllowance(ctx, entry, p, r.Step)...)
		case step.Blocked == "" && !r.WasRecorded && len(entry.Editions.NotHeldBack) > 0:
			entry.Warnings = append(entry.Warnings, fmt.Sprintf("the XR has no record for step %q, so it runs the edited input at once: "+
				"let this function reconcile it once before the edit, or add the step in a change of its own", r.Step.Name))
		}
		if isExpedited && r.Present != r.Target {
			entry.Warnings = append(entry.Warnings,
				fmt.Sprintf("rollout.expedite names %s, so the edit skips waves, windows, soak times and spread", r.Target))
		}
		entry.Editions.Steps = append(entry.Editions.Steps, step)
	}
	if isBlocked(p.after) {
		c.suggestMovesForBlocked(ctx, entry, p)
	}
}

// notHeldBack returns what changes for an XR that stays on its editions.
func (c *comparer) notHeldBack(ctx context.Context, entry *Entry, p editPreview) []compare.Change {
	waiting := c.runner.Run(ctx, p.edited, pipeline.Options{Editions: pipeline.KeepEdition})
	if waiting.Err != nil {
		entry.Warnings = append(entry.Warnings, fmt.Sprintf("until the XR takes the edit, it would fail: %v", waiting.Err))
		return nil
	}
	answers := compare.Of(p.before, waiting)
	return compare.Compare(answers[0].Applied(), answers[1].Applied(), c.Ignore)
}

// earlierAllowance returns a warning if a move deletes something only because of what was allowed before this edit. It
// finds that out by trying the move again with nothing but the new entries of allowDeletions.
func (c *comparer) earlierAllowance(ctx context.Context, entry *Entry, p editPreview, step *fleet.Step) []string {
	if !slices.ContainsFunc(entry.Changes, func(change compare.Change) bool { return change.Type == compare.ResourceDeleted }) {
		return nil
	}
	directives := c.runner.Choice(p.edited.Composition, step).Directives
	var earlier []string
	for _, old := range c.runner.Steps(p.xr.Composition, steps.Ours) {
		if d := c.runner.Choice(p.xr.Composition, old).Directives; d.Rollout != nil && d.RecordName == directives.RecordName {
			earlier = append(earlier, d.Rollout.AllowDeletions()...)
		}
	}
	added := []any{}
	for _, name := range directives.Rollout.AllowDeletions() {
		if !slices.Contains(earlier, name) {
			added = append(added, name)
		}
	}
	where := "rollout.allowDeletions"
	if p.edited.Annotation(annotation.AllowDeletions) != "" {
		where += " or the XR's annotation " + annotation.AllowDeletions
	}
	strict := allowingDeletions(c.withInputField(p.edited, step, added, edition.FieldRollout, "allowDeletions"), "")
	for _, r := range editionReports(c.runner.Run(ctx, strict, pipeline.Options{Editions: pipeline.TakeEdition})) {
		if r.Step.Name == step.Name && r.Objection != nil {
			return []string{fmt.Sprintf("%s, which is allowed by an entry that was already in %s", r.Objection.Summary, where)}
		}
	}
	return nil
}

// suggestMovesForBlocked looks for renames in an edit that is blocked. Its deletions are not among the entry's changes.
func (c *comparer) suggestMovesForBlocked(ctx context.Context, entry *Entry, p editPreview) {
	allowed, options := allowingDeletions(p.edited, "*"), pipeline.Options{Editions: pipeline.TakeEdition}
	after := c.runner.Run(ctx, allowed, options)
	if after.Err != nil {
		return
	}
	answers := compare.Of(p.before, after)
	for _, r := range likelyRenames(compare.Compare(answers[0], answers[1], nil), answers[0], answers[1]) {
		if move := c.moveFor(ctx, r, p.before, allowed, options); move != nil {
			entry.Notes = append(entry.Notes, fmt.Sprintf("the edit would delete %s: %s", r.deleted, move))
		}
	}
}

// rollsOutEdits reports whether any step of a Composition has a rollout.
func (c *comparer) rollsOutEdits(composition *fleet.Composition) bool {
	return slices.ContainsFunc(c.runner.Steps(composition, steps.Ours), func(step *fleet.Step) bool {
		return c.runner.Choice(composition, step).Directives.Rollout != nil
	})
}
