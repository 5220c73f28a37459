// Package history lists the editions of a Composition, and the moves of its XRs.
//
// There is no store to read. The revisions say which editions there were, and the XRs' records say what became of them. A record
// has only the last few moves, so little is known of old editions.
package history

import (
	"context"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// A Report has the editions of each of our steps of a Composition.
type Report struct {
	Composition string  `json:"composition"`
	Steps       []*Step `json:"steps"`
	// Unknown names the XRs of which it is not known what they run.
	Unknown []string `json:"unknown,omitempty"`
}

// A Step is one of our steps of the newest revision.
type Step struct {
	Name     string     `json:"step"`
	Editions []*Edition `json:"editions"` // The latest first.

	step   *fleet.Step
	choice steps.Choice
}

// An Edition says when an edition came, and what has become of it.
type Edition struct {
	Name edition.Name `json:"edition"`
	// Revision is the last that asked for it. It is empty if Crossplane has not made that yet.
	Revision string `json:"revision,omitempty"`
	// Came is when it last became the target. It is zero if no revision tells.
	Came time.Time `json:"came,omitzero"`

	XRs       int  `json:"xrs"`       // Those that run it.
	Regressed int  `json:"regressed"` // Those that have regressed on it, and have not recovered.
	Target    bool `json:"target"`
	Withdrawn bool `json:"withdrawn"`
	// Ran is whether an XR runs it, or remembers having run it. The next three are also from what XRs remember.
	Ran           bool `json:"ran"`
	LeftUnhealthy bool `json:"leftUnhealthy"`
	RolledBack    bool `json:"rolledBack"`
	Reverted      bool `json:"reverted"`
	// ProvenFor and SoakingFor are the waves whose gates have passed it, and those whose gates will if all stays healthy.
	ProvenFor  []string `json:"provenFor,omitempty"`
	SoakingFor []string `json:"soakingFor,omitempty"`

	isDefault bool // Its revision names no version, so XRs may run it under any.
}

// A past is what one step remembers of one XR.
type past struct {
	pipeline.StepReport

	xr    *fleet.XR
	stays []record.Stay // The latest first. There is at least one.
}

// pastsOf returns the steps' records, and the XRs that have none because they cannot be run.
func pastsOf(ctx context.Context, runner *pipeline.Runner, xrs []*fleet.XR) (pasts []past, unknown []string, err error) {
	outcomes, err := pipeline.Each(ctx, runner, xrs, func(xr *fleet.XR) pipeline.Outcome {
		outcome := runner.Run(ctx, xr, pipeline.Options{Stay: true})
		return pipeline.Outcome{Reports: outcome.Reports, Err: outcome.Err}
	})
	for i, outcome := range outcomes {
		known := len(pasts)
		for _, report := range outcome.Reports {
			// A step with no rollout takes an edit even in this run, but the XR has not done so yet.
			stays := report.Record.Stays()
			if at := slices.IndexFunc(stays, func(s record.Stay) bool { return s.Name == report.Present }); at >= 0 && report.Present != "" {
				pasts = append(pasts, past{report, xrs[i], stays[at:]})
			}
		}
		if outcome.Err != nil && len(pasts) == known {
			unknown = append(unknown, xrs[i].Title)
		}
	}
	return pasts, unknown, err
}

// Editions lists the editions of a Composition. The runner's fleet must have that Composition or a revision of it, and no XRs
// of another.
func Editions(ctx context.Context, runner *pipeline.Runner, composition string) (*Report, error) {
	pasts, unknown, err := pastsOf(ctx, runner, runner.Fleet.XRs)
	if err != nil {
		return nil, err
	}
	r, revisions := &Report{Composition: composition, Steps: []*Step{}, Unknown: unknown}, runner.Fleet.History(composition)
	newest := revisions[len(revisions)-1]
	for _, step := range runner.Steps(newest, steps.Ours) {
		s := &Step{Name: step.Name, step: step, choice: runner.Choice(newest, step)}
		s.addRevisions(runner, revisions)
		isJudged := map[string]bool{}
		for _, p := range pasts {
			if runner.Counterpart(p.xr.Composition, newest, step) != p.Step {
				continue
			}
			s.addPast(p)
			// All XRs of a wave are behind the same gate, so one is asked.
			if p.Plan != nil && !isJudged[p.Wave] && !p.xr.HasManualPolicy() {
				isJudged[p.Wave] = true
				s.addVerdicts(p.Wave, runner.OutlookOf(ctx, p.xr, p.Step.Name), runner.At)
			}
		}
		for _, name := range s.choice.Directives.Rollout.Withdrawn() {
			if e := s.find(name); e != nil {
				e.Withdrawn = true
			}
		}
		r.Steps = append(r.Steps, s)
	}
	return r, nil
}

func (s *Step) addRevisions(runner *pipeline.Runner, revisions []*fleet.Composition) {
	for _, revision := range revisions {
		step := runner.Counterpart(revision, revisions[len(revisions)-1], s.step)
		if step == nil {
			continue
		}
		choice := runner.Choice(revision, step)
		e := &Edition{Name: choice.Edition(), Came: revision.PublishedAt(), isDefault: choice.Target.Rule == decision.ByDefault}
		if revision.IsRevision() {
			e.Revision = revision.Name
		}
		// A revision that changes something else makes no new edition.
		if len(s.Editions) > 0 && s.Editions[0].Name == e.Name {
			e.Came = s.Editions[0].Came
		}
		s.Editions = slices.Insert(slices.DeleteFunc(s.Editions, func(old *Edition) bool { return old.Name == e.Name }), 0, e)
	}
	s.Editions[0].Target = true
}

func (s *Step) find(name edition.Name) *Edition {
	for _, e := range s.Editions {
		if e.Name == name || e.isDefault && e.Name.Digest() == name.Digest() {
			return e
		}
	}
	return nil
}

func (s *Step) addPast(p past) {
	for i, stay := range p.stays {
		e := s.find(stay.Name)
		if e == nil {
			// Its revision is gone, or it is today's input under an older version.
			e = &Edition{Name: stay.Name, Revision: stay.Revision}
			s.Editions = append(s.Editions, e)
		}
		if i == 0 {
			e.XRs++
		}
		if stay.HasRegressed() {
			e.Regressed++
		}
		e.Ran, e.LeftUnhealthy = true, e.LeftUnhealthy || stay.LeftUnhealthy
		e.RolledBack, e.Reverted = e.RolledBack || stay.WasRolledBack, !e.Target && (e.Reverted || stay.WasReverted)
	}
}

func (s *Step) addVerdicts(wave string, outlook rollout.Outlook, now time.Time) {
	for _, gate := range outlook.Gates {
		switch e := s.find(gate.Edition); {
		case e == nil:
		case gate.IsOpen(now):
			e.ProvenFor = append(e.ProvenFor, wave)
		case gate.IsMet:
			e.SoakingFor = append(e.SoakingFor, wave)
		}
	}
}
