package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/offline/cluster"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// AbortOptions are the choices of an abort.
type AbortOptions struct {
	// Step, unless it is empty, is the only step that goes back.
	Step string
	// To, unless it is empty, is where XRs go in place of their own last good edition.
	To edition.Name
	// Kubectl is how the printed commands start, such as "kubectl --context eu".
	Kubectl []string
	// After is an earlier plan of the same abort, or nil. Its targets hold even if the Composition has changed since.
	After *Plan
}

// An abort plans the way back for the XRs that run a suspect edition.
type abort struct {
	*Rollout
	AbortOptions

	steps []*abortedStep
}

// An abortedStep is a step of the newest revision, with what is known against its editions.
type abortedStep struct {
	*fleet.Step

	// target is empty if the last edit changed only other steps.
	target    edition.Name
	regressed []edition.Name // The editions on which some XR has regressed.
	to        edition.Source // It is zero unless AbortOptions.To is one of this step's editions.
}

// A look is what the dispatcher says of one XR that makes no move.
type look struct {
	*pipeline.Outcome

	xr *fleet.XR
}

// reportOf returns false if the pipeline did not reach the step, or if the XR is on a revision from before the rollout.
func (l look) reportOf(step *abortedStep) (pipeline.StepReport, bool) {
	i := slices.IndexFunc(l.Reports, func(r pipeline.StepReport) bool { return r.Step.Name == step.Name && r.Plan != nil && r.Present != "" })
	if i < 0 {
		return pipeline.StepReport{}, false
	}
	return l.Reports[i], true
}

// Abort plans to pause the rollout, and to take back each XR that has regressed, runs the target, or runs an edition on which
// another has regressed.
func (r *Rollout) Abort(ctx context.Context, options AbortOptions) (*Plan, error) {
	a := &abort{Rollout: r, AbortOptions: options}
	if err := a.chooseSteps(); err != nil {
		return nil, err
	}
	xrs := slices.DeleteFunc(slices.Clone(r.runner.Fleet.XRs), (*fleet.XR).IsBeingDeleted)
	looks, err := pipeline.Each(ctx, r.runner, xrs, func(xr *fleet.XR) look {
		// Only these are kept, as a fleet's outcomes would take much memory.
		outcome := r.runner.Run(ctx, xr, pipeline.Options{Stay: true})
		return look{&pipeline.Outcome{Reports: outcome.Reports, Err: outcome.Err}, xr}
	})
	if err != nil {
		return nil, err
	}
	a.findRegressions(looks)
	if err := cmp.Or(a.checkNotReverted(xrs), a.findTo(looks)); err != nil {
		return nil, err
	}
	lookAt := map[*fleet.XR]look{}
	for _, l := range looks {
		lookAt[l.xr] = l
	}
	ways, err := pipeline.Each(ctx, r.runner, xrs, func(xr *fleet.XR) way { return a.wayOf(ctx, lookAt[xr]) })
	if err != nil {
		return nil, err
	}
	return a.plan(ways), nil
}

func (a *abort) plan(ways []way) *Plan {
	p := a.newPlan("The rollout is paused already, and there is no XR left to take back.")
	a.addPause(p)
	for _, step := range a.steps {
		p.targets[step.Name] = step.target
		if slices.Contains(step.regressed, a.To) {
			p.Warnings = append(p.Warnings, fmt.Sprintf("an XR has regressed on %s too", a.To))
		}
		a.addStartOn(p, step, ways)
	}
	for _, w := range ways {
		if w.pin != "" && w.pin != w.xr.Annotation(annotation.Pin) {
			p.add(Pin, w.xr.Document, w.pin)
		}
		if w.why != "" {
			p.Obstacles = append(p.Obstacles, Obstacle{Object: objectOf(w.xr.Document), Why: w.why, Fix: w.fix, Unhealthy: w.isUnhealthy})
		}
	}
	return p
}

func (a *abort) chooseSteps() error {
	if err := a.checkObeys(); err != nil {
		return err
	}
	candidates := a.pinnableSteps()
	edited := a.lastEdited(candidates)
	var names []string
	for _, step := range candidates {
		if names = append(names, step.Name); a.Step != "" && a.Step != step.Name {
			continue
		}
		aborted := &abortedStep{Step: step}
		switch {
		case a.After != nil:
			aborted.target = a.After.targets[step.Name]
		case a.Step != "" || slices.Contains(edited, step):
			aborted.target = a.editionIn(a.newest, step)
		}
		a.steps = append(a.steps, aborted)
	}
	if len(a.steps) == 0 {
		return fmt.Errorf("no step %q has a rollout: give --step with %s, or leave it out", a.Step, strings.Join(names, " or "))
	}
	return nil
}

// lastEdited returns the steps that the last edit of any of them has changed. Taking back the others would undo older work.
func (a *abort) lastEdited(steps []*fleet.Step) []*fleet.Step {
	for _, revision := range slices.Backward(a.revisions) {
		edited := slices.DeleteFunc(slices.Clone(steps), func(step *fleet.Step) bool {
			return a.editionIn(revision, step) == a.editionIn(a.newest, step)
		})
		if len(edited) > 0 {
			return edited
		}
	}
	return steps
}

func (a *abort) findRegressions(looks []look) {
	for _, step := range a.steps {
		for _, l := range looks {
			report, ok := l.reportOf(step)
			if !ok || report.Plan.Excludes(storedXR(l.xr)) {
				continue
			}
			for i, stay := range report.Record.Stays() {
				// If going back has hurt an XR, that says nothing against the old edition for those that never left it.
				if stay.HasRegressed() && (i > 0 || report.Record.Undone == 0) && !slices.Contains(step.regressed, stay.Name) {
					step.regressed = append(step.regressed, stay.Name)
				}
			}
		}
	}
}

// checkNotReverted refuses a second abort after a revert. Every XR is then on the target, and would go to an older edition still.
func (a *abort) checkNotReverted(xrs []*fleet.XR) error {
	for _, xr := range xrs {
		if pin := xr.Annotation(annotation.Pin); a.After == nil && a.To == "" && cluster.HasOurPin(xr.Document) && a.isATarget(pin) {
			return fmt.Errorf("the target is %s, which an earlier abort went back to: the edit has been reverted, so run resume",
				terminal.Few(a.targets()))
		}
	}
	return nil
}

// findTo looks for AbortOptions.To in the revisions, and then in the XRs' records. Those also have versions that were defaults.
func (a *abort) findTo(looks []look) error {
	if a.To == "" {
		return nil
	}
	var known []string
	for _, step := range a.steps {
		if a.To == a.editionIn(a.newest, step.Step) {
			return errors.New("--to names the target: name an earlier edition, or run resume to move XRs to the target")
		}
		for _, source := range a.knownEditions(step, looks) {
			if source.Name == a.To {
				step.to = source
				return nil
			}
			known = append(known, string(source.Name))
		}
	}
	return fmt.Errorf("--to: Composition %q has had no edition %.100q%s", a.name, a.To,
		problem.Hint(string(a.To), slices.Compact(slices.Sorted(slices.Values(known)))))
}

func (a *abort) knownEditions(step *abortedStep, looks []look) []edition.Source {
	var sources []edition.Source
	for _, revision := range slices.Backward(a.revisions) {
		if name := a.editionIn(revision, step.Step); name != "" {
			sources = append(sources, edition.Source{Name: name, Revision: revision.Name})
		}
	}
	for _, l := range looks {
		if report, ok := l.reportOf(step); ok {
			for _, stay := range report.Record.Stays() {
				sources = append(sources, stay.Source)
			}
		}
	}
	return sources
}

// isSuspect reports whether XRs must leave an edition.
func (s *abortedStep) isSuspect(report pipeline.StepReport, name edition.Name) bool {
	return report.Rule.Same(name, s.target) || isAmong(report, name, s.regressed)
}

func isAmong(report pipeline.StepReport, name edition.Name, names []edition.Name) bool {
	return slices.ContainsFunc(names, func(other edition.Name) bool { return report.Rule.Same(name, other) })
}
