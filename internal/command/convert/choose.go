package convert

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/oldmode"
)

const (
	// incumbentVersion gives function-patch-and-transform's answers.
	incumbentVersion = "v1"
	// oldModeVersion is the nearest to Crossplane's old patching, which printed numbers, joined lists and matched integers as it does.
	oldModeVersion = "v2"
)

// Newest returns the newest version that can read a Composition's inputs, and changes nothing for its XRs. If it has no XRs, and
// the newest of all can read them, the input need not name that. Versions are the built-in ones, oldest first.
func (c *Comparer) Newest(ctx context.Context, o Options, versions []Version, composition *manifest.Document) Version {
	text, _ := json.Marshal(composition.Map()) // It was decoded from JSON values.
	xrs, nearest := c.xrsOf(composition), versions[0]
	o.CallsIncumbent = func(_ *manifest.Document, step int) bool { return c.CallsIncumbent(composition, step) }
	for i, version := range slices.Backward(versions) {
		o.Choose = func(*manifest.Document) Version { return version }
		trial := o.File(composition.Name, text)
		if trial.Outcome == Refused {
			continue
		}
		if trial.Outcome == Unchanged || len(xrs) == 0 {
			version.IsDefault = i == len(versions)-1
			return version
		}
		entries, err := c.compare(ctx, Conversion{composition, trial.Conversions[0].After})
		if err != nil || !slices.ContainsFunc(entries, isChanged) {
			return version
		}
		if version.Name == oldModeVersion && oldmode.UsedBy(composition) {
			nearest = version
		}
	}
	return nearest
}

// CallsIncumbent reports whether a Composition's step, given by its index in spec.pipeline, calls function-patch-and-transform.
func (c *Comparer) CallsIncumbent(d *manifest.Document, index int) bool {
	composition, err := c.runner.Fleet.Read(d)
	return err == nil && slices.ContainsFunc(composition.Steps, func(step *fleet.Step) bool {
		return slices.Equal(step.At, spec("pipeline").Index(index)) && c.runner.MayCallIncumbent(composition, step)
	})
}
