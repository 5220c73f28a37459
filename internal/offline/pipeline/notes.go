package pipeline

import (
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
)

// Notes returns what a reader should know about how a Composition is run.
func (c *Casting) Notes(composition *fleet.Composition) []string {
	var notes []string
	for _, step := range c.Steps(composition, Skipped) {
		notes = append(notes, fmt.Sprintf("step %q (%s) is skipped", step.Name, step.FunctionRef.Name))
	}
	for _, step := range c.Steps(composition, Ours) {
		if why := c.IgnoredLabel(composition, step); why != "" {
			notes = append(notes, why)
		}
	}
	return notes
}

// IgnoredLabel says why a step will not run the version in its Composition's
// label, or returns "".
func (c *Casting) IgnoredLabel(composition *fleet.Composition, step *fleet.Step) string {
	label, choice := composition.Label(annotation.LogicVersion), c.Choice(composition, step)
	ignored := fmt.Sprintf("the label %s=%s is ignored by step %q", annotation.LogicVersion, label, step.Name)
	switch {
	case label != "" && choice.Rule == ByInput && choice.Target != label:
		return fmt.Sprintf("%s, whose logicVersion is %s", ignored, choice.Target)
	case label != "" && choice.Rule == ByPassthrough:
		return fmt.Sprintf("%s: an input of %s runs %s unless it has a logicVersion", ignored, step.InputField("apiVersion").Text(), choice.Target)
	}
	return ""
}

// Complete returns an error if a step that could change the answer is skipped
// without the user's leave. A comparison would then prove too little.
func (c *Casting) Complete(composition *fleet.Composition) error {
	skipped := c.Steps(composition, Skipped)
	i := slices.IndexFunc(skipped, func(step *fleet.Step) bool { return !c.isWaived(step) && !c.isAutoReady(step) })
	if i < 0 {
		return nil
	}
	return fmt.Errorf("step %q cannot be run here: call it with --function %s=ADDRESS, or leave it out with --skip-step %s",
		skipped[i].Name, skipped[i].FunctionRef.Name, skipped[i].Name)
}

// Concerned returns the XRs whose pipelines have a step of ours or might, and
// then the others.
func (c *Casting) Concerned() (ours, others []*fleet.XR) {
	for _, xr := range c.Fleet.XRs {
		if xr.Composition == nil || len(c.Steps(xr.Composition, Ours)) > 0 {
			ours = append(ours, xr)
		} else {
			others = append(others, xr)
		}
	}
	return ours, others
}
