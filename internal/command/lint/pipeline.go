package lint

import (
	"slices"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/decision/directive"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// checkPipelineStep checks the steps around one of kind Pipeline.
func (l *linter) checkPipelineStep() {
	c := l.composition
	own := c.PipelineStep()
	if l.checkAdoption(own); own == nil {
		return
	}
	if !own.InputField("rollout").IsSet() {
		l.warnf(holdsNothing, own.InputAt, "step %q has no rollout, so an edit reaches every XR at once", own.Name)
	}
	place := slices.Index(c.Steps, own)
	for _, step := range c.Steps[:place] {
		if l.Role(c, step) == steps.Ours && directive.HasOwnRollout(wire.Read(step.Input)) {
			l.errorf(severalRollouts, step.InputAt.Field("rollout"), "step %q %v", step.Name, directive.ErrOwnRollout)
		}
	}
	for _, step := range c.Steps[place+1:] {
		if step.IsPipeline() {
			l.errorf(severalRollouts, step.At, "step %q %v", step.Name, directive.ErrSecondPipeline)
		} else {
			l.warnf(notHeldBack, step.At, "step %q comes after step %q, so its edits reach every XR at once: move it up", step.Name, own.Name)
		}
	}
	l.checkCredentials(own)
}

// checkCredentials finds a Secret that an XR would lack while it waits: one that today's steps need, or those that it still runs.
func (l *linter) checkCredentials(own *fleet.Step) {
	c := l.composition
	covered := map[exchange.SecretRef]bool{}
	for _, credential := range c.ToRun(own).Credentials {
		covered[credential.Secret] = true
	}
	isRun := map[string]bool{}
	for _, xr := range l.xrs() {
		if stays := xr.Stays(record.PipelineKey); len(stays) > 0 {
			isRun[stays[0].Revision] = true
		}
	}
	inUse := slices.DeleteFunc(l.Fleet.History(c.CompositionName()), func(old *fleet.Composition) bool { return !isRun[old.Name] })
	for _, composition := range append([]*fleet.Composition{c}, inUse...) {
		for _, step := range composition.HeldSteps() {
			for _, credential := range composition.ToRun(step).Credentials {
				if !covered[credential.Secret] {
					covered[credential.Secret] = true
					l.errorf(missingCredential, own.At, "an XR that waits on step %q of %s would be Fatal: add the Secret %s to the credentials of step %q",
						step.Name, composition, credential.Secret, own.Name)
				}
			}
		}
	}
}

// checkAdoption says which XRs move at once because the Composition adds the step of kind Pipeline, or removes it.
func (l *linter) checkAdoption(own *fleet.Step) {
	c := l.composition
	if c.IsRevision() || own == nil && !slices.ContainsFunc(l.Fleet.History(c.Name), func(old *fleet.Composition) bool { return old.PipelineStep() != nil }) {
		return
	}
	var moved []string
	target := edition.OfPipeline(wire.Read(c.Revision)).Name
	for _, xr := range l.xrs() {
		stays := xr.Stays(record.PipelineKey)
		switch {
		case xr.HasManualPolicy() || xr.Composition == c:
		case own == nil && len(stays) > 0 && stays[0].Name != target,
			own != nil && xr.Composition.PipelineStep() == nil && edition.OfPipeline(wire.Read(xr.Composition.Revision)).Name != target:
			moved = append(moved, xr.Title)
		}
	}
	switch {
	case len(moved) == 0:
	case own == nil:
		l.warnf(notHeldBack, fieldpath.At("spec", "pipeline"), "the step of kind Pipeline is gone, so %s will take these steps at once: "+
			"remove it only once every XR runs them", terminal.Few(moved))
	default:
		l.warnf(notHeldBack, own.At, "step %q comes together with an edit, which %s will take at once: add the step in a change of its own",
			own.Name, terminal.Few(moved))
	}
}
