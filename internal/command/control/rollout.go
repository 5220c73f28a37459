// Package control pauses, resumes and aborts a rollout of edits on a cluster.
//
// Each command first plans its changes, and then makes them in an order that is safe to interrupt: the pause label is set
// before any pin, and removed after the last. A plan leaves out what is already so, so running a command again finishes it.
package control

import (
	"fmt"
	"slices"
	"strings"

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
	_, others := r.splitSteps()
	for _, step := range others {
		warnings = append(warnings, fmt.Sprintf("step %q lacks rollout.edits: true, so it does not obey the pause", step.Name))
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
