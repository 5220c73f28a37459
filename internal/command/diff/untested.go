package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/function-versioned/function-versioned/internal/command/compare"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
)

// An effect is a field that an edit changes, or a resource that it adds. All items of a loop count as one resource.
type effect struct{ resource, kind, path string }

// effectsOf returns what this edit does to an XR. The entry's changes may also have earlier edits that the XR is waiting for,
// and which its canaries have had.
func (c *comparer) effectsOf(ctx context.Context, entry *Entry, p editPreview) []effect {
	changes := entry.Changes
	if slices.ContainsFunc(p.before.Reports, func(r pipeline.StepReport) bool { return r.Ran != r.Target }) {
		if caughtUp := c.runner.Run(ctx, p.xr, pipeline.Options{Editions: pipeline.TakeEdition}); caughtUp.Err == nil {
			answers := compare.Of(caughtUp, p.after)
			changes = compare.Compare(answers[0].Applied(), answers[1].Applied(), c.Ignore)
		}
	}
	var effects []effect
	for _, change := range changes {
		if change.Resource != "" && change.Type != compare.ResourceDeleted {
			effects = append(effects, effect{cmp.Or(entry.Details[change.Resource].Loop, change.Resource), change.Kind, change.Path})
		}
	}
	return effects
}

func hasGate(r pipeline.StepReport) bool {
	return slices.ContainsFunc(r.Plan.Outline(), func(w rollout.WaveOutline) bool { return w.IsWatched })
}

// canaryWaves returns the waves that try an edition before the gate lets this step's XR take it.
func canaryWaves(r pipeline.StepReport) (names []string) {
	waves := r.Plan.Outline()
	i := slices.IndexFunc(waves, func(w rollout.WaveOutline) bool { return w.Name == r.Wave })
	for i >= 0 && waves[i].After >= 0 {
		i = waves[i].After
		names = append(names, waves[i].Name)
	}
	return names
}

// untested warns of each effect on XRs behind a gate that the edit has on none of their canaries.
func untested(entries []Entry) messageGroups {
	type wave struct{ composition, step, name string }
	tested := map[wave]map[effect]bool{}
	eachStep := func(do func(Entry, EditionStep)) {
		for _, entry := range entries {
			if entry.Editions != nil && entry.Err == nil {
				for _, step := range entry.Editions.Steps {
					do(entry, step)
				}
			}
		}
	}
	eachStep(func(entry Entry, step EditionStep) {
		own := wave{step.Composition, step.Step, step.wave}
		if tested[own] == nil {
			tested[own] = map[effect]bool{}
		}
		for _, e := range entry.Editions.effects {
			tested[own][e] = tested[own][e] || !step.isExcluded
		}
	})
	warnings := messageGroups{}
	eachStep(func(entry Entry, step EditionStep) {
		var canaries []map[effect]bool
		for _, name := range step.canaryWaves {
			// If the files have no canary, nothing is known of what one would get.
			if effects := tested[wave{step.Composition, step.Step, name}]; effects != nil {
				canaries = append(canaries, effects)
			}
		}
		for _, e := range entry.Editions.effects {
			isTested := func(effects map[effect]bool) bool { return effects[e] || effects[effect{e.resource, e.kind, ""}] }
			if len(canaries) > 0 && !step.isExcluded && !slices.ContainsFunc(canaries, isTested) {
				warnings.add(entry.XR, e.String()+" for no canary, so the gate does not test that")
			}
		}
	})
	return warnings
}

func (e effect) String() string {
	if e.path == "" {
		return fmt.Sprintf("the edit adds %s (%s)", e.resource, e.kind)
	}
	return fmt.Sprintf("the edit changes %s of %s (%s)", e.path, e.resource, e.kind)
}
