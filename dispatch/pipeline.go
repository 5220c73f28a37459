package dispatch

import (
	"context"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/directive"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/lookup"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/relay"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/protocol/client"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// This file has what differs for a step of kind Pipeline, up to the decision. pipeline_run.go runs its editions.

// takePipelineKeys gives the step its keys. It may discard what the earlier steps did, so it need not move together with them.
func (c *call) takePipelineKeys() {
	c.key, c.healthKey = record.PipelineKey, ""
	for i, n := range c.notes {
		c.notes[i] = relay.Note{Key: n.Key, HasRollout: n.HasRollout, IsBlocked: n.IsBlocked, Waits: n.Waits, Record: n.Record}
	}
}

// targetPipeline makes the steps of the XR's revision the target.
func (c *call) targetPipeline(revision wire.Value) error {
	// A revision in a command's files may have been edited, and kept its resourceVersion.
	if c.options.StandIns == nil {
		c.step.Pipelines = c.pipelines
	}
	c.step.Target = c.step.Pipelines.Of(revision)
	_, followers := edition.PipelineStep(revision)
	for _, step := range followers {
		if edition.IsPipelineInput(step.At("input")) {
			return fmt.Errorf("step %.253q %w", step.At("step").Text(), directive.ErrSecondPipeline)
		}
	}
	// Another function's input may have a field of that name too.
	if !c.notes.Any(func(n relay.Note) bool { return n.HasRollout }) {
		return nil
	}
	for _, step := range edition.StepsOf(revision) {
		if directive.HasOwnRollout(step.At("input")) {
			return fmt.Errorf("step %.253q %w", step.At("step").Text(), directive.ErrOwnRollout)
		}
	}
	return nil
}

// targetRevision returns the revision that the XR names.
func (c *call) targetRevision() wire.Value { return wire.Read(c.step.Target.Input) }

// isLastOfPipeline reports whether no step follows, so that a resource which the answer does not call ready is not.
func (c *call) isLastOfPipeline() bool {
	own, followers := edition.PipelineStep(c.targetRevision())
	return own.Exists() && len(followers) == 0
}

// pipelineRecord returns the step's record, or nil if the XR is to be taken to run the target.
func (c *call) pipelineRecord() *record.Record {
	c.found = record.Read(c.xr, c.key)
	// Crossplane keeps the condition of a step that has been removed, and the XR has run each edit since.
	if len(c.xr.Resources) > 0 && c.found.OnResources == nil {
		return nil
	}
	records := c.found.All()
	switch i := slices.IndexFunc(records, func(r *record.Record) bool { return r.Name.IsPipeline() }); {
	case i < 0:
		return nil
	case c.xr.Revision() != "":
		return records[i]
	case c.options.StandIns != nil && (c.step.Load(records[i].Source).Err == nil || c.lookups.Pending):
		return records[i] // An XR in a repository names no revision, but a preview of an edit gives it the one from before.
	}
	return nil
}

// pipelineSituation works out which pipeline the XR runs.
func (c *call) pipelineSituation(r *record.Record) rollout.Situation {
	if c.report.WasRecorded = r != nil; r == nil {
		c.found, r = record.Found{}, new(record.New(c.xr, c.step.Target.Source))
	}
	s := c.situationOf(*r)
	s.IsNew = !c.report.WasRecorded && c.xr.IsNew()
	if len(c.xr.Resources) == 0 {
		s.Types = func() []composite.Type { return typesOf(c.req.GetDesired().GetResources()) }
	}
	if c.xr.Revision() == "" && !c.report.WasRecorded {
		s.IsNew, s.Take = true, true
		return s
	}
	// If the XR may come to run other steps than the target's, their endpoints must not cost another round.
	_, isPinned := c.xr.Pin()
	if c.options.StandIns == nil && (r.Revision != c.xr.Revision() || isPinned || len(r.Regressions()) > 0 || s.IsNew && c.plan != nil) {
		c.lookups.Find(lookup.FunctionRevisions())
	}
	return s
}

// askAheadForPipeline is askAhead for a pipeline, whose target is not known until the XR's revision has been fetched.
func (c *call) askAheadForPipeline() {
	c.step.Target = edition.Edition{Source: edition.Source{Name: edition.Pipeline + "@unknown", Revision: c.xr.Revision()}}
	r := c.pipelineRecord()
	if r != nil && r.Revision == c.xr.Revision() {
		c.step.Target.Name = r.Name
	}
	s := c.pipelineSituation(r)
	c.step.Load(s.Record.Source)
	rollout.Decide(s)
}

// canFinishDeletion reports whether an XR that is being deleted can stay on an edition. Under deletionPolicy: Pipeline it goes
// only when the steps stop desiring its resources, which steps from before that policy never do.
func (c *call) canFinishDeletion(ctx context.Context, e edition.Edition) bool {
	if e.Err != nil || !c.directives.IsPipeline || e.Name == c.step.Target.Name {
		return e.Err == nil
	}
	waitsForSteps := func(revision wire.Value) bool { return revision.At("spec", "deletionPolicy").Is("Pipeline") }
	if waitsForSteps(c.targetRevision()) && !waitsForSteps(wire.Read(e.Input)) {
		return false
	}
	return !c.answerOf(ctx, e).isFatal() || c.isPending()
}

// notesBehind returns the notes of those of our earlier steps that have made an answer.
func (c *call) notesBehind(a answer) relay.Notes {
	if !c.directives.IsPipeline || a.rsp.GetContext() == c.req.GetContext() {
		return c.notes
	}
	notes, _, _ := relay.Receive(a.rsp.GetContext(), "") // A step that has spoilt them has none to give.
	return notes
}

// checkPeers returns why the step could not run an old pipeline, or nil.
func (c *call) checkPeers(ctx context.Context) error {
	if !c.directives.IsPipeline || c.options.StandIns != nil {
		return nil
	}
	_, err := client.PeersOf(ctx)
	return err
}
