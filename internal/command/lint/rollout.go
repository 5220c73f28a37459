package lint

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/decode"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/offline/windowcheck"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// checkRollout finds what the dispatcher accepts in a rollout, but what its author can hardly have meant.
func (l *linter) checkRollout(step *fleet.Step, choice steps.Choice) {
	plan, at := choice.Directives.Rollout, fieldpath.At("rollout")
	var written v1beta1.Rollout
	if plan == nil || len(decode.Strict(step.InputField("rollout").Decode(), &written, nil)) > 0 {
		return
	}
	warnf := func(check Check, at fieldpath.Path, format string, args ...any) {
		var problems problem.List
		problems.Addf(at, format, args...)
		l.report(Warning, check, step.InputAt, problems)
	}
	if !plan.HoldsEdits() && plan.From() == choice.Target.Version {
		warnf(holdsNothing, at.Field("edits"), "is false, and from is the target, so an edit reaches every XR at once: remove it to hold edits back")
	}
	if target := choice.Edition(); plan.Expedite().IsValid() && plan.Expedite() != target {
		warnf(staleExpedite, at.Field("expedite"), "the target is %s, so this expedites nothing now, but it would act again after a revert "+
			"to %s: remove it, or name the target", target, plan.Expedite())
	}
	for i := range written.Waves {
		if earlier := slices.IndexFunc(written.Waves[:i], func(w v1beta1.Wave) bool { return covers(w, written.Waves[i]) }); earlier >= 0 {
			warnf(unreachableWave, at.Field("waves").Index(i), "this wave has no XRs, because waves[%d] admits all of them first", earlier)
		}
	}
	if left := l.xrsInNoWave(choice); len(left) > 0 && len(choice.Problems) == 0 {
		warnf(xrInNoWave, at.Field("waves"), "no wave admits %s, which will never move: end with a wave that has no include or percent",
			terminal.Few(left))
	}
	if written.Window == nil {
		return
	}
	for _, p := range windowcheck.Check(step.InputField("rollout").At("window"), at.Field("window")) {
		severity := Warning
		if p.Kind == windowcheck.UnknownZone {
			severity = Error // In a cluster the function refuses it.
		}
		l.report(severity, Check(p.Kind), step.InputAt, problem.List{p})
	}
	for i, text := range written.Window.FromFieldPaths {
		path, _ := fieldpath.Parse(text)
		if check, mistake := l.windowFieldMistake(path); mistake != "" {
			warnf(check, at.Field("window").Field("fromFieldPaths").Index(i), "in %s, %s", l.xr.kind, mistake)
		}
	}
}

// covers reports whether a wave admits every XR that a later one would. A percentage counts from the same end in each wave.
func covers(earlier, later v1beta1.Wave) bool {
	percent := func(w v1beta1.Wave) int64 { return *cmp.Or(w.Percent, new(int64(100))) }
	return (earlier.Include == nil || reflect.DeepEqual(earlier.Include, later.Include)) && percent(earlier) >= percent(later)
}

// xrsInNoWave leaves out the XRs that the rollout excludes, and those that are pinned.
func (l *linter) xrsInNoWave(choice steps.Choice) []string {
	plan := choice.Directives.Rollout
	var titles []string
	for _, xr := range l.Fleet.XRs {
		if xr.Err != nil || xr.Composition != l.composition &&
			(l.composition.IsRevision() || !xr.Composition.IsRevision() || xr.Composition.CompositionName() != l.composition.Name) {
			continue
		}
		object := composite.XR{Object: wire.Read(xr.Stored)}
		_, isPinned := object.Pin()
		_, admitted := plan.WaveOf(object)
		if !admitted && !isPinned && !plan.Excludes(object) {
			titles = append(titles, xr.Title)
		}
	}
	return titles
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
	if len(withRollout) > 1 {
		l.warnf(severalRollouts, withRollout[1].InputAt.Field("rollout"), "steps %q and %q each have a rollout, so an XR may run the old "+
			"edition of one and the new of the other: to move them as one, use a last step of kind Pipeline", withRollout[0].Name, withRollout[1].Name)
	}
}
