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

// An effect is a field that an edit changes or removes, or a resource that it adds. All items of a loop count as one resource.
type effect struct {
	resource, kind, path string
	isRemoval            bool
}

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
			resource := cmp.Or(entry.Details[change.Resource].Loop, change.Resource)
			effects = append(effects, effect{resource, change.Kind, change.Path, change.Type == compare.FieldRemoved})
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

// A waveID names a wave among all Compositions.
type waveID struct{ composition, step, name string }

// untested warns of each effect on XRs behind a gate that the edit has on none of their canaries.
func untested(entries []Entry) messageGroups {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Editions == nil || e.Err != nil })
	byWave, warnings := effectsByWave(entries), messageGroups{}
	for _, entry := range entries {
		for _, step := range entry.Editions.Steps {
			for _, e := range entry.Editions.effects {
				if step.isUntested(e, byWave) {
					warnings.add(entry.XR, e.String()+" for no canary, so the gate does not test that")
				}
			}
		}
	}
	return warnings
}

// effectsByWave has an entry for each wave that has an XR.
func effectsByWave(entries []Entry) map[waveID]map[effect]bool {
	byWave := map[waveID]map[effect]bool{}
	for _, entry := range entries {
		for _, step := range entry.Editions.Steps {
			id := waveID{step.Composition, step.Step, step.wave}
			if byWave[id] == nil {
				byWave[id] = map[effect]bool{}
			}
			for _, e := range entry.Editions.effects {
				byWave[id][e] = byWave[id][e] || !step.isExcluded
			}
		}
	}
	return byWave
}

// isUntested is false if the files have no canary, as nothing is then known of what one would get.
func (s EditionStep) isUntested(e effect, byWave map[waveID]map[effect]bool) bool {
	hasCanary := false
	for _, name := range s.canaryWaves {
		effects := byWave[waveID{s.Composition, s.Step, name}]
		if effects[e] || effects[effect{resource: e.resource, kind: e.kind}] {
			return false
		}
		hasCanary = hasCanary || effects != nil
	}
	return hasCanary && !s.isExcluded
}

func (e effect) String() string {
	if e.path == "" {
		return fmt.Sprintf("the edit adds %s (%s)", e.resource, e.kind)
	}
	if e.isRemoval {
		return fmt.Sprintf("the edit removes %s of %s (%s)", e.path, e.resource, e.kind)
	}
	return fmt.Sprintf("the edit changes %s of %s (%s)", e.path, e.resource, e.kind)
}
