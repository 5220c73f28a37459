package simulation

import (
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

// Spelt out, since these are what users write and read.
const (
	pinAnnotation  = "versioned.fn.crossplane.io/pin"
	pauseLabel     = "versioned.fn.crossplane.io/paused"
	regressedLabel = "versioned.fn.crossplane.io/regressed"
)

// The steps sort in the order of the pipeline, and so do the keys of their resources.
const baseStep, mainStep, tailStep = "base", "main", "tail"

// Each wave admits the XRs of one stage.
const dev, staging, prod = "dev", "staging", "prod"

// Time is compressed, as an XR that waits for others looks at them every minute.
const (
	soak             = 4 * time.Minute
	progressDeadline = 6 * time.Minute
	windowPeriod     = 15 * time.Minute
	windowLength     = 5 * time.Minute
)

// A composition is the content of one revision.
type composition struct {
	steps   []step
	policy  policy // All steps that have a rollout have this one.
	channel string // A label, for revision selectors.
}

type step struct {
	edition

	isNamed, hasRollout bool
}

// A policy is a rollout. Its editions are at most one for each step.
type policy struct {
	waves                   []wave
	hasWindow               bool
	freezeFrom, freezeUntil time.Time
	isPaused                bool
	excluded                string // An XR's name.
	releasesEdits           bool
	allowsDeletions         bool
	expedited, withdrawn    []edition
	rollBackAfter           time.Duration // Zero is never.
}

type wave struct {
	stage                  string
	after                  string // The stage that its gate watches, if it has one.
	minXRs, maxUnhealthy   int
	minAge, spread         time.Duration
	finishSoak, skipWindow bool
	needsApproval          bool
	approved               []edition
}

func (c composition) clone() composition {
	c.steps, c.policy.waves = slices.Clone(c.steps), slices.Clone(c.policy.waves)
	return c
}

func (c composition) step(name string) (step, bool) {
	if i := slices.IndexFunc(c.steps, func(s step) bool { return s.step == name }); i >= 0 {
		return c.steps[i], true
	}
	return step{}, false
}

func (c composition) editions() []edition {
	var all []edition
	for _, s := range c.steps {
		all = append(all, s.edition)
	}
	return all
}

func (c composition) names() []string {
	var all []string
	for _, s := range c.steps {
		all = append(all, s.step)
	}
	return all
}

// healthCondition returns the type of a step's RolloutHealthy condition.
func (c composition) healthCondition(name string) string {
	place := 1
	for _, s := range c.steps {
		switch {
		case s.step == name && s.isNamed:
			return "RolloutHealthy." + name
		case s.step == name && place > 1:
			return fmt.Sprint("RolloutHealthy-", place)
		case s.step == name:
			return "RolloutHealthy"
		case !s.isNamed && s.hasRollout:
			place++
		}
	}
	return ""
}

func (p policy) wave(stage string) wave {
	return p.waves[slices.IndexFunc(p.waves, func(w wave) bool { return w.stage == stage })]
}

func (p policy) isWatched(stage string) bool {
	return slices.ContainsFunc(p.waves, func(w wave) bool { return w.after == stage })
}

func (p policy) maxUnhealthy() (sum int) {
	for _, w := range p.waves {
		sum += w.maxUnhealthy
	}
	return sum
}

func (p policy) isFrozen(now time.Time) bool {
	return !now.Before(p.freezeFrom) && now.Before(p.freezeUntil)
}

// pipeline returns the steps as they are written in the Composition.
func (w *world) pipeline(c composition) []simulated.Step {
	if w.hasPipelines {
		return w.wholePipeline(c)
	}
	var steps []simulated.Step
	for _, s := range c.steps {
		input := s.input()
		if s.isNamed {
			input["recordName"] = s.step
		}
		if s.hasRollout {
			input["rollout"] = w.rollout(c.policy, s.step)
		}
		encoded, err := structpb.NewStruct(input)
		w.must(err)
		steps = append(steps, simulated.Step{Name: s.step, Input: encoded})
	}
	return steps
}

func (w *world) rollout(p policy, step string) object {
	rollout := object{"progressDeadline": progressDeadline.String(), "paused": p.isPaused}
	var waves []any
	for _, in := range p.waves {
		waves = append(waves, w.waveFields(in, step))
	}
	rollout["waves"] = waves
	window := object{}
	if p.hasWindow {
		window["cron"], window["duration"] = fmt.Sprintf("*/%.0f * * * *", windowPeriod.Minutes()), windowLength.String()
	}
	if !p.freezeFrom.IsZero() {
		window["except"] = []any{object{"from": p.freezeFrom.Format(time.RFC3339), "until": p.freezeUntil.Format(time.RFC3339)}}
	}
	set := func(field string, value any, isSet bool) {
		if isSet {
			rollout[field] = value
		}
	}
	set("window", window, len(window) > 0)
	set("edits", false, p.releasesEdits)
	set("exclude", object{"names": []any{p.excluded}}, p.excluded != "")
	set("allowDeletions", []any{"*"}, p.allowsDeletions)
	set("rollBackAfter", p.rollBackAfter.String(), p.rollBackAfter > 0)
	expedited, withdrawn := w.nameFor(step, p.expedited), w.nameFor(step, p.withdrawn)
	set("expedite", expedited, expedited != "")
	set("withdrawn", []any{withdrawn}, withdrawn != "")
	return rollout
}

func (w *world) waveFields(in wave, step string) object {
	fields := object{
		"name": in.stage, "include": object{"selector": object{"matchLabels": object{"stage": in.stage}}},
		"finishSoak": in.finishSoak, "skipWindow": in.skipWindow, "minAge": in.minAge.String(), "spread": in.spread.String(),
	}
	if in.after != "" {
		fields["after"] = object{"wave": in.after, "healthyFor": soak.String(), "minXRs": in.minXRs, "maxUnhealthy": in.maxUnhealthy}
	}
	if in.needsApproval {
		if fields["approved"] = w.nameFor(step, in.approved); fields["approved"] == "" {
			fields["approved"] = "none"
		}
	}
	return fields
}

// nameFor returns the name of a step's edition in a list, or "".
func (w *world) nameFor(step string, editions []edition) string {
	if i := slices.IndexFunc(editions, func(e edition) bool { return e.step == step }); i >= 0 {
		return w.nameOf(editions[i])
	}
	return ""
}
