package control

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/offline/cluster"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const revertInstead = "Revert the edit in the Composition, and then resume."

// AbortOptions are the choices of an abort.
type AbortOptions struct {
	// Step names the step whose edit is aborted. It is needed only if several roll out edits.
	Step string
	// Target, unless it is empty, is the edition that an earlier plan aborted. It holds even if the Composition has changed since.
	Target edition.Name
	// Kubectl is how the printed commands start, such as "kubectl --context eu".
	Kubectl []string
}

// An abort plans the way back for the XRs that have taken one edition.
type abort struct {
	*Rollout
	AbortOptions
}

// Abort plans to pause the rollout, and to pin each XR that has taken the target to the edition that it came from. It also
// returns that target.
func (r *Rollout) Abort(ctx context.Context, options AbortOptions) (*Plan, edition.Name, error) {
	step, err := r.stepToAbort(options.Step)
	if err != nil {
		return nil, "", err
	}
	a := abort{r, options}
	if a.Step = step.Name; a.Target == "" {
		a.Target = r.targetOf(step)
	}
	// After a revert, every XR is on the target, and would be taken back to an edition that is older still.
	isReverted := func(xr *fleet.XR) bool {
		return cluster.HasOurPin(xr.Document) && xr.Annotation(annotation.Pin) == string(a.Target)
	}
	if slices.ContainsFunc(r.runner.Fleet.XRs, isReverted) {
		return nil, "", fmt.Errorf("the target is %s, which an earlier abort went back to: the edit has been reverted, so run resume", a.Target)
	}
	ways, err := pipeline.Each(ctx, r.runner, r.runner.Fleet.XRs, func(xr *fleet.XR) wayBack { return a.wayBack(ctx, xr) })
	if err != nil {
		return nil, "", err
	}
	p := r.newPlan(fmt.Sprintf("The rollout is paused already, and there is no XR on %s left to pin.", a.Target))
	r.addPause(p)
	for i, xr := range r.runner.Fleet.XRs {
		way := ways[i]
		if way.pin != "" && string(way.pin) != xr.Annotation(annotation.Pin) {
			p.add(Pin, xr.Document, string(way.pin))
		}
		if way.why != "" {
			p.Obstacles = append(p.Obstacles, Obstacle{objectOf(xr.Document), way.why, way.fix})
		}
	}
	return p, a.Target, nil
}

func (r *Rollout) stepToAbort(name string) (*fleet.Step, error) {
	if err := r.checkObeys(); err != nil {
		return nil, err
	}
	withRollout, _ := r.splitSteps()
	var names []string
	for _, step := range withRollout {
		if step.Name == name || name == "" && len(withRollout) == 1 {
			return step, nil
		}
		names = append(names, step.Name)
	}
	return nil, fmt.Errorf("give --step with the step whose edit is to be undone, as an XR has only one pin: %s", strings.Join(names, " or "))
}

func (r *Rollout) targetOf(step *fleet.Step) edition.Name {
	return r.runner.Choice(r.newest, step).Edition()
}

// A wayBack is what an abort does about one XR. The zero value leaves it alone.
type wayBack struct {
	pin      edition.Name
	why, fix string // Set if the XR will not go back.
}

func (a abort) wayBack(ctx context.Context, xr *fleet.XR) wayBack {
	if xr.At().IsBeingDeleted() {
		return wayBack{}
	}
	now, err := a.decide(ctx, xr, pipeline.Options{Stay: true})
	switch {
	case now.Ran == "" && err != nil:
		return wayBack{why: "what it runs is not known: " + err.Error(), fix: "Fix that, and run abort again."}
	case now.Plan == nil:
		return wayBack{} // It is on a revision from before the rollout.
	}
	pin, hasPin := composite.XR{Object: xr.At()}.Pin()
	hasForeignPin := hasPin && !cluster.HasOurPin(xr.Document)
	back, _ := now.Record.WayBack(func(edition.Name) bool { return false })
	present, previous := now.Present, back.Name
	switch {
	case present != a.Target && hasForeignPin && pin == string(a.Target):
		why := "someone has pinned it to " + pin + ", so it moves despite the pause"
		return wayBack{why: why, fix: a.annotate(xr, annotation.Pin, string(present))}
	case present != a.Target:
		return wayBack{}
	case previous == "":
		return wayBack{why: "it has no edition to go back to, as it began on " + string(present) + " or has gone back to it", fix: revertInstead}
	case hasForeignPin && pin != string(previous):
		return wayBack{why: fmt.Sprintf("someone has pinned it to %.100q", pin), fix: a.annotate(xr, annotation.Pin, string(previous))}
	}
	return a.tryPin(ctx, xr, previous)
}

// tryPin asks the dispatcher what the pin would do. A pin that is Blocked is still set, as it does no harm, and acts as soon as
// the XR is freed.
func (a abort) tryPin(ctx context.Context, xr *fleet.XR, previous edition.Name) wayBack {
	pinned := *xr
	pinned.Stored, pinned.Err = wire.With(xr.Stored, string(previous), "metadata", "annotations", annotation.Pin)
	then, err := a.decide(ctx, &pinned, pipeline.Options{})
	way := wayBack{pin: previous}
	switch {
	case err != nil:
		way.why, way.fix = "its pipeline fails even so: "+err.Error(), "Fix that. The pin then takes it back."
	case then.Objection != nil && len(then.Objection.Deletions) > 0:
		allowed := slices.Concat(composite.XR{Object: xr.At()}.AllowedDeletions(), then.Objection.Deletions)
		way.why, way.fix = "Blocked: "+then.Message, a.annotate(xr, annotation.AllowDeletions, strings.Join(allowed, ","))
	case then.Reason == string(rollout.Blocked):
		way.why, way.fix = "Blocked: "+then.Message, revertInstead
	case xr.Annotation(crossplanePause) == "true":
		way.why, way.fix = "Crossplane does not reconcile it", a.annotate(xr, crossplanePause, "false")
	}
	return way
}

const crossplanePause = "crossplane.io/paused"

// decide returns the dispatcher's report for the step that is aborted.
func (a abort) decide(ctx context.Context, xr *fleet.XR, options pipeline.Options) (pipeline.StepReport, error) {
	outcome := a.runner.Run(ctx, xr, options)
	for _, report := range outcome.Reports {
		if report.Step.Name == a.Step {
			return report, outcome.Err
		}
	}
	return pipeline.StepReport{}, outcome.Err
}

// annotate returns the kubectl command that sets an annotation of an XR. If the XR has a claim, Crossplane copies the claim's
// annotations over its own, so the command is for the claim.
func (a abort) annotate(xr *fleet.XR, key, value string) string {
	object := objectOf(xr.Document)
	if claim := xr.At("spec", "claimRef"); claim.Exists() {
		object = Object{claim.At("apiVersion").Text(), claim.At("kind").Text(), claim.At("namespace").Text(), claim.At("name").Text()}
	}
	words := append(slices.Clone(a.Kubectl), "annotate", "--overwrite", strings.ToLower(object.Kind)+"."+xr.Group(), object.Name)
	if object.Namespace != "" {
		words = append(words, "-n", object.Namespace)
	}
	words = append(words, key+"="+value)
	for i := range words {
		words[i] = shellWord(words[i])
	}
	return strings.Join(words, " ")
}
