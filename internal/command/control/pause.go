package control

import (
	"errors"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/offline/cluster"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// Pause plans to put the pause label on the newest revision, unless some revision has it.
func (r *Rollout) Pause() (*Plan, error) {
	if err := r.checkObeys(); err != nil {
		return nil, err
	}
	p := r.newPlan("The rollout is paused already.")
	r.addPause(p)
	return p, nil
}

func (r *Rollout) addPause(p *Plan) {
	p.Warnings = append(p.Warnings, r.warnOfOthers()...)
	if revision := r.toPause()[0]; !revision.HasPauseLabel() {
		p.add(Pause, revision.Document, "")
	}
}

// toPause returns the revisions that have the pause label, or else the one that is to get it.
func (r *Rollout) toPause() []*fleet.Composition {
	if paused := slices.DeleteFunc(slices.Clone(r.revisions), func(c *fleet.Composition) bool { return !c.HasPauseLabel() }); len(paused) > 0 {
		return paused
	}
	return r.revisions[len(r.revisions)-1:]
}

// Resume plans to remove the pins that abort set, and then the pause label and the edition for new XRs.
func (r *Rollout) Resume() (*Plan, error) {
	if err := r.checkResumes(); err != nil {
		return nil, err
	}
	p := r.newPlan("The rollout is not paused, and has no pin that abort set.")
	var unpinned, stillPinned []string
	for _, xr := range r.runner.Fleet.XRs {
		if cluster.HasOurPin(xr.Document) {
			p.add(Unpin, xr.Document, xr.Annotation(annotation.Pin))
			if !r.isATarget(xr.Annotation(annotation.Pin)) {
				unpinned = append(unpinned, xr.Title)
			}
		} else if xr.Annotation(annotation.Pin) != "" {
			stillPinned = append(stillPinned, xr.Title)
		}
	}
	for _, revision := range r.revisions {
		if revision.At("metadata", "labels", annotation.Paused).Exists() {
			p.add(Unpause, revision.Document, "")
		}
		addClearStart(p, revision)
	}
	// What an earlier pause or abort left is always removed. It would come back to life if a rollout were added again.
	if err := r.checkObeys(); err != nil && len(p.Changes) == 0 {
		return nil, err
	}
	if len(unpinned) > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s will take the target, %s: if that is the edit that you aborted, pause again",
			terminal.Few(unpinned), terminal.Few(r.targets())))
	}
	if len(stillPinned) > 0 {
		p.Warnings = append(p.Warnings, "these keep their pins, which abort did not set: "+terminal.Few(stillPinned))
	}
	return p, nil
}

// checkResumes returns an error if the Composition itself pauses the rollout.
func (r *Rollout) checkResumes() error {
	withRollout, _ := r.splitSteps()
	for _, step := range withRollout {
		if r.runner.Choice(r.newest, step).Directives.Rollout.Paused() {
			return fmt.Errorf("step %q would stay paused: first remove rollout.paused from the Composition", step.Name)
		}
	}
	for _, c := range r.runner.Fleet.Compositions {
		if c.Name == r.name && c.HasPauseLabel() {
			return errors.New("the Composition itself has the label " + annotation.Paused +
				", which each new revision gets too: first remove it there")
		}
	}
	return nil
}

// targets returns the edition of each step that has a rollout.
func (r *Rollout) targets() []string {
	var targets []string
	for _, step := range r.pinnableSteps() {
		targets = append(targets, string(r.editionIn(r.newest, step)))
	}
	return targets
}

// isATarget reports whether a pin names only what the Composition asks for anyway.
func (r *Rollout) isATarget(pin string) bool {
	var pinned, targets []edition.Name
	for _, step := range r.pinnableSteps() {
		name, target := r.editionOfPin(pin, step), r.editionIn(r.newest, step)
		if name == edition.Name(pin) && r.runner.Choice(r.newest, step).Target.Rule.Same(name, target) {
			return true
		}
		pinned, targets = append(pinned, name), append(targets, target)
	}
	return slices.Equal(pinned, targets)
}
