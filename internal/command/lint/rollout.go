package lint

import (
	"slices"
	"sync"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/offline/windowcheck"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A rolloutLinter finds what the dispatcher accepts in a rollout, but what its author can hardly have meant.
type rolloutLinter struct {
	*linter
	steps.Choice

	step *fleet.Step
	plan *rollout.Plan
}

func (l *linter) checkRollout(step *fleet.Step, choice steps.Choice) {
	r, at := rolloutLinter{linter: l, Choice: choice, step: step, plan: choice.Directives.Rollout}, fieldpath.At(edition.FieldRollout)
	if r.plan == nil {
		return
	}
	r.checkWindow(at.Field("window"))
	// A mistake leaves parts of the plan empty, and the rest would report that again.
	if len(choice.Problems) > 0 {
		return
	}
	if !r.plan.HoldsEdits() && r.plan.From() == choice.Target.Version {
		r.flag(Warning, holdsNothing, at.Field("edits"),
			"is false, and from is the target, so an edit reaches every XR at once: remove it to hold edits back")
	}
	r.checkEditionNames(at)
	r.checkWaves(at.Field("waves"))
}

func (r rolloutLinter) flag(severity Severity, check Check, at fieldpath.Path, format string, args ...any) {
	var problems problem.List
	problems.Addf(at, format, args...)
	r.report(severity, check, r.step.InputAt, problems)
}

func (r rolloutLinter) checkWaves(at fieldpath.Path) {
	for i, wave := range r.plan.Outline() {
		if wave.CoveredBy >= 0 {
			r.flag(Warning, unreachableWave, at.Index(i), "this wave has no XRs, because waves[%d] admits all of them first", wave.CoveredBy)
		}
		if wave.FinishSoak && !wave.IsWatched {
			r.flag(Warning, noEffect, at.Index(i).Field("finishSoak"), "has no effect, as no gate watches this wave: put it on the wave of the canaries")
		}
	}
	if left := r.xrsInNoWave(r.Choice); len(left) > 0 {
		r.flag(Warning, xrInNoWave, at, "no wave admits %s, which will never move: end with a wave that has no include or percent", terminal.Few(left))
	}
}

func (r rolloutLinter) checkWindow(at fieldpath.Path) {
	window := r.plan.Window()
	for _, p := range windowcheck.Check(window.Spec, at) {
		severity := Warning
		if p.Kind == windowcheck.UnknownZone {
			severity = Error // In a cluster the function refuses it.
		}
		r.report(severity, Check(p.Kind), r.step.InputAt, problem.List{p})
	}
	for i, path := range window.FromFieldPaths {
		if check, mistake := r.windowFieldMistake(path); mistake != "" {
			r.flag(Warning, check, at.Field("fromFieldPaths").Index(i), "in %s, %s", r.xr.kind, mistake)
		}
	}
	for i, freeze := range window.Freezes {
		// A revision cannot be edited.
		if freeze.End.After(freeze.Start) && !freeze.End.After(r.now) && !r.composition.IsRevision() {
			r.flag(Warning, pastFreeze, at.Field("except").Index(i), "this freeze is over, since %s: remove it, or correct its dates",
				freeze.End.UTC().Format(time.RFC3339))
		}
	}
}

func (r rolloutLinter) checkEditionNames(at fieldpath.Path) {
	known := sync.OnceValue(r.knownEditions)
	for i, name := range r.plan.Withdrawn() {
		r.checkEditionName(name, at.Field("withdrawn").Index(i), known())
	}
	for i, wave := range r.plan.Outline() {
		if wave.Approved.IsValid() {
			r.checkEditionName(wave.Approved, at.Field("waves").Index(i).Field("approved"), known())
		}
	}
	name, target := r.plan.Expedite(), r.Edition()
	if name != "" && r.checkEditionName(name, at.Field("expedite"), known()) && !r.Target.Rule.Same(name, target) {
		r.flag(Warning, staleExpedite, at.Field("expedite"), "the target is %s, so this expedites nothing now, but it would act again after a revert "+
			"to %s: remove it, or name the target", target, name)
	}
}

// knownEditions returns the target, and then the step's edition in each revision that is given.
func (r rolloutLinter) knownEditions() []edition.Name {
	known := []edition.Name{r.Edition()}
	for _, revision := range r.Fleet.History(r.composition.CompositionName()) {
		if step := r.Counterpart(revision, r.composition, r.step); step != nil && revision.IsRevision() {
			known = append(known, r.linter.Choice(revision, step).Edition())
		}
	}
	return known
}

// checkEditionName reports whether a name may be right. A repository has no revisions, so there only a near miss is found.
func (r rolloutLinter) checkEditionName(name edition.Name, at fieldpath.Path, known []edition.Name) bool {
	if slices.ContainsFunc(known, func(other edition.Name) bool { return r.Target.Rule.Same(name, other) }) {
		return true
	}
	// Two digests are almost never this close by chance.
	const maxTypos = 2
	near := slices.IndexFunc(known, func(other edition.Name) bool {
		return other.Digest() != name.Digest() && levenshtein.ComputeDistance(other.Digest(), name.Digest()) <= maxTypos
	})
	switch err := r.DispatcherOf(r.step).Bundle().CheckVersion(name.Version()); {
	case near >= 0:
		r.flag(Error, unknownEdition, at, "there is no edition %s: did you mean %s?", name, known[near])
	case name.IsPipeline() != r.Directives.IsPipeline:
		r.flag(Error, unknownEdition, at, "%s cannot be an edition of this step, whose target is %s", name, known[0])
	case err != nil && !name.IsPipeline():
		r.flag(Warning, unknownEdition, at, "%v", err)
	case len(known) > 1 && !slices.ContainsFunc(known, func(other edition.Name) bool { return other.Digest() == name.Digest() }):
		r.flag(Warning, unknownEdition, at, "no revision that is given has the edition %s: history lists those that there are", name)
	default:
		return true
	}
	return false
}

// xrsInNoWave leaves out the XRs that the rollout excludes, and those that are pinned.
func (l *linter) xrsInNoWave(choice steps.Choice) []string {
	plan := choice.Directives.Rollout
	var titles []string
	for _, xr := range l.xrs() {
		object := composite.XR{Object: wire.Read(xr.Stored)}
		_, isPinned := object.Pin()
		_, admitted := plan.WaveOf(object)
		if !admitted && !isPinned && !plan.Excludes(object) {
			titles = append(titles, xr.Title)
		}
	}
	return titles
}

// xrs returns the given XRs that are on the Composition, or on one of its revisions.
func (l *linter) xrs() []*fleet.XR {
	return slices.DeleteFunc(slices.Clone(l.Fleet.XRs), func(xr *fleet.XR) bool {
		return xr.Err != nil || xr.Composition != l.composition &&
			(l.composition.IsRevision() || !xr.Composition.IsRevision() || xr.Composition.CompositionName() != l.composition.Name)
	})
}

// windowFieldMistake says why no XR can have its own window at a path, or returns "".
func (l *linter) windowFieldMistake(path fieldpath.Path) (Check, string) {
	if err := l.xr.schema.CheckPath(path); err != nil {
		return unknownField, err.Error()
	}
	field := l.xr.schema.At(path)
	hasStart := slices.ContainsFunc([]string{"cron", "dayOfWeek", "timeOfDay", "weekOfMonth"}, func(name string) bool {
		return field.CheckPath(fieldpath.At(name)) == nil
	})
	// A window may also be a range in a string.
	if len(path) == 0 || hasStart || field.Type == "string" {
		return "", ""
	}
	return wrongType, path.String() + " cannot hold a window, which is an object with cron, dayOfWeek or timeOfDay"
}

// checkRecords asks for names where a pipeline with a rollout has several steps that are known only by their place.
func (l *linter) checkRecords(ours []*fleet.Step) {
	var unnamed, withRollout []*fleet.Step
	named := map[string]*fleet.Step{}
	for _, step := range ours {
		d := l.Choice(l.composition, step).Directives
		switch earlier := named[d.RecordName]; {
		case d.IsPipeline:
			continue
		case d.RecordName == "":
			unnamed = append(unnamed, step)
		case earlier != nil:
			l.errorf(sharedRecord, step.InputAt.Field("recordName"), "step %q has the same recordName: give this step one that no other has", earlier.Name)
		default:
			named[d.RecordName] = step
		}
		if d.Rollout != nil {
			withRollout = append(withRollout, step)
		}
	}
	if len(withRollout) > 0 && len(unnamed) > 1 {
		for _, step := range unnamed[1:] {
			l.warnf(sharedRecord, step.InputAt, "step %q is known only by its place among the steps that call this function, and the pipeline "+
				"has a rollout: give it a recordName", step.Name)
		}
	}
	if len(withRollout) > 1 && l.composition.PipelineStep() == nil {
		l.warnf(severalRollouts, withRollout[1].InputAt.Field("rollout"), "steps %q and %q each have a rollout, so an XR may run the old "+
			"edition of one and the new of the other: to move them as one, use a last step of kind Pipeline", withRollout[0].Name, withRollout[1].Name)
	}
}
