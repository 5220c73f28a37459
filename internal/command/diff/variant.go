package diff

import (
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/terminal"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// diff never works out for itself what the dispatcher or a version would do with another input. It runs a variant of the XR.

// withInputField returns a copy of an XR in whose Composition one field of a step's input has another value. XRs share the
// copy of the Composition, so that the work which the runner does once for each Composition is not repeated.
func (c *comparer) withInputField(xr *fleet.XR, step *fleet.Step, value any, keys ...string) *fleet.XR {
	type key struct {
		step   *fleet.Step
		change string
	}
	variant, k := *xr, key{step, terminal.Value([]any{keys, value})}
	cached, ok := c.variants.Load(k)
	if !ok {
		changedStep, changed := *step, *xr.Composition
		if changedStep.Input, variant.Err = wire.With(step.Input, value, keys...); variant.Err != nil {
			return &variant
		}
		changed.Steps = slices.Clone(changed.Steps)
		changed.Steps[slices.Index(changed.Steps, step)] = &changedStep
		cached, _ = c.variants.LoadOrStore(k, &changed)
	}
	variant.Composition, _ = cached.(*fleet.Composition)
	return &variant
}

// allowingDeletions returns a copy of an XR whose own annotation allows a rollout to delete the given resources.
func allowingDeletions(xr *fleet.XR, names string) *fleet.XR {
	variant := *xr
	variant.Stored, variant.Err = wire.With(xr.Stored, names, "metadata", "annotations", annotation.AllowDeletions)
	return &variant
}
