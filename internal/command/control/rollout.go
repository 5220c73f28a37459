// Package control pauses, resumes and aborts a rollout on a cluster.
//
// Each command first plans its changes, and then makes them in an order that is safe to interrupt: the pause label is set
// before any pin, and removed after the last. A plan leaves out what is already so, so running a command again finishes it.
package control

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// A Rollout is one Composition on a cluster. The runner's fleet must hold the XRs of that Composition, and no others.
type Rollout struct {
	runner    *pipeline.Runner
	name      string
	revisions []*fleet.Composition // Oldest first. There is at least one.
	newest    *fleet.Composition   // The last of them, or the Composition if that has no revision yet.
}

// Find returns the rollout of a Composition.
func Find(runner *pipeline.Runner, name string) (*Rollout, error) {
	history := runner.Fleet.History(name)
	revisions := slices.DeleteFunc(slices.Clone(history), func(c *fleet.Composition) bool { return !c.IsRevision() })
	if len(revisions) == 0 {
		return nil, fmt.Errorf("there is no revision of Composition %q yet", name)
	}
	return &Rollout{runner: runner, name: name, revisions: revisions, newest: history[len(history)-1]}, nil
}

// splitSteps returns our steps of the newest revision: those that have a rollout, and the others.
func (r *Rollout) splitSteps() (withRollout, others []*fleet.Step) {
	for _, step := range r.runner.Steps(r.newest, steps.Ours) {
		if r.runner.Choice(r.newest, step).Directives.Rollout != nil {
			withRollout = append(withRollout, step)
		} else {
			others = append(others, step)
		}
	}
	return withRollout, others
}

// pinnableSteps returns the steps with a rollout that a pin moves. If one rolls out the whole pipeline, it is the only one.
func (r *Rollout) pinnableSteps() []*fleet.Step {
	withRollout, _ := r.splitSteps()
	if i := slices.IndexFunc(withRollout, r.isPipeline); i >= 0 {
		return withRollout[i : i+1]
	}
	return withRollout
}

func (r *Rollout) isPipeline(step *fleet.Step) bool {
	return r.runner.Choice(r.newest, step).Directives.IsPipeline
}

// editionIn returns what a revision asks of a step of the newest one, or "" if it lacks the step.
func (r *Rollout) editionIn(revision *fleet.Composition, step *fleet.Step) edition.Name {
	if own := r.runner.Counterpart(revision, r.newest, step); own != nil {
		return r.runner.Choice(revision, own).Edition()
	}
	return ""
}

// editionOfPin returns a step's edition in the revision that a pin names. It takes any other pin for an edition.
func (r *Rollout) editionOfPin(pin string, step *fleet.Step) edition.Name {
	if i := slices.IndexFunc(r.revisions, func(c *fleet.Composition) bool { return c.Name == pin }); i >= 0 {
		return r.editionIn(r.revisions[i], step)
	}
	return edition.Name(pin)
}

// checkObeys returns an error if no step would obey the pause label.
func (r *Rollout) checkObeys() error {
	withRollout, others := r.splitSteps()
	switch {
	case len(withRollout) > 0:
		return nil
	case len(others) == 0:
		return fmt.Errorf("no step of Composition %q is known to call this function: if one does, give its name with --function-name", r.name)
	}
	return fmt.Errorf("there is no rollout in Composition %q, so each edit reaches its XRs at once: revert an edit to undo it, "+
		"and add a rollout to be able to stop the next", r.name)
}

// warnOfOthers names what a pause does not hold.
func (r *Rollout) warnOfOthers() []string {
	var warnings []string
	withRollout, others := r.splitSteps()
	for _, step := range others {
		if !slices.ContainsFunc(withRollout, r.isPipeline) {
			warnings = append(warnings, fmt.Sprintf("step %q has no rollout, so it does not obey the pause", step.Name))
		}
	}
	for _, step := range withRollout {
		if !r.runner.Choice(r.newest, step).Directives.Rollout.HoldsEdits() {
			warnings = append(warnings, fmt.Sprintf("step %q has rollout.edits: false, so the pause holds only a new logic version", step.Name))
		}
	}
	return warnings
}

// shellWord quotes text for a command line that the user may paste.
func shellWord(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@=,./_-"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
