package steps

import (
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// Notes returns what a reader should know about how a Composition is run.
func (r *Resolver) Notes(composition *fleet.Composition) []string {
	var notes []string
	own := composition.PipelineStep()
	isUntried := own != nil && r.CannotRun(composition, own)
	for _, step := range r.Steps(composition, Skipped) {
		if isUntried && slices.Contains(composition.HeldSteps(), step) {
			continue
		}
		notes = append(notes, fmt.Sprintf("step %q (%s) is skipped", step.Name, step.FunctionRef.Name))
	}
	for _, step := range r.Steps(composition, Ours) {
		if r.CannotRun(composition, step) && (step == own || !isUntried) {
			notes = append(notes, fmt.Sprintf("the moves of step %q are not tried, as its functions cannot be run here: "+
				"the cluster may still block one", step.Name))
		}
		if why := r.IgnoredLabel(composition, step); why != "" {
			notes = append(notes, why)
		}
	}
	return notes
}

// IgnoredLabel says why a step will not run the version in its Composition's
// label, or returns "".
func (r *Resolver) IgnoredLabel(composition *fleet.Composition, step *fleet.Step) string {
	choice := r.Choice(composition, step)
	label, target := composition.Label(annotation.LogicVersion), choice.Target
	ignored := fmt.Sprintf("the label %s=%s is ignored by step %q", annotation.LogicVersion, label, step.Name)
	switch {
	case label != "" && target.Rule == decision.ByInput && target.Version != label:
		return fmt.Sprintf("%s, whose logicVersion is %s", ignored, target.Version)
	case label != "" && target.IgnoresLabel:
		return fmt.Sprintf("%s: an input of %s has the default %s unless it has a logicVersion", ignored, choice.Directives.APIVersion(), target.Version)
	}
	return ""
}

// CheckRunnable returns an error if a step cannot be run, and the user has not said to skip it. A comparison without
// that step could miss a difference.
func (r *Resolver) CheckRunnable(composition *fleet.Composition) error {
	for _, step := range composition.Steps {
		if err := r.CheckStep(composition, step); err != nil {
			return fmt.Errorf("step %q %w", step.Name, err)
		}
	}
	return nil
}

// CheckStep is CheckRunnable for one step. Its error follows the step's name.
func (r *Resolver) CheckStep(composition *fleet.Composition, step *fleet.Step) error {
	if r.Role(composition, step) != Skipped || r.isSkippedByUser(step) || IsAutoReady(composition, step) {
		return nil
	}
	return fmt.Errorf("cannot be run here: call it with --function %s=ADDRESS, or leave it out with --skip-step %s", step.FunctionRef.Name, step.Name)
}

// IsOurs reports whether an XR's pipeline has a step of ours. An XR whose Composition is unknown counts as ours.
func (r *Resolver) IsOurs(xr *fleet.XR) bool {
	return xr.Composition == nil || len(r.Steps(xr.Composition, Ours)) > 0
}

// SplitXRs returns the fleet's XRs that are ours, and the others.
func (r *Resolver) SplitXRs() (ours, others []*fleet.XR) {
	for _, xr := range r.Fleet.XRs {
		if r.IsOurs(xr) {
			ours = append(ours, xr)
		} else {
			others = append(others, xr)
		}
	}
	return ours, others
}
