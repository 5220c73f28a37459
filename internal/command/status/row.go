package status

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/offline/windowcheck"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Row is one of our steps of one XR.
type Row struct {
	Context string `json:"context,omitempty"`
	fleet.Ref
	Composition string `json:"composition,omitempty"`
	Revision    string `json:"revision,omitempty"`
	Step        string `json:"step,omitempty"`

	// These are the dispatcher's decision for the revision that the XR is on.
	Version    string    `json:"version"`
	Present    string    `json:"present,omitempty"` // What it ran before, if that is known.
	Target     string    `json:"target"`
	Reason     string    `json:"reason"`
	Message    string    `json:"message,omitempty"`
	Wave       string    `json:"wave,omitempty"`
	NextWindow time.Time `json:"nextWindow,omitzero"`
	// Untried is whether the XR is due to make a move that could not be tried here. The cluster may still block it.
	Untried bool `json:"untried,omitempty"`

	// These are set under a rollout.
	Edition         string `json:"edition,omitempty"`
	PresentEdition  string `json:"presentEdition,omitempty"`
	TargetEdition   string `json:"targetEdition,omitempty"`
	PreviousEdition string `json:"previousEdition,omitempty"`

	State       State     `json:"state"`
	Health      string    `json:"health,omitempty"`
	Problems    []Problem `json:"problems,omitempty"`
	BehindSince time.Time `json:"behindSince,omitzero"`
	// Latest is set if the XR is not on the newest revision that it accepts.
	Latest *Target `json:"latest,omitempty"`

	Warnings []string `json:"warnings,omitempty"`
	Error    string   `json:"error,omitempty"`

	xr               *fleet.XR
	decision         pipeline.StepReport // It is zero if the pipeline did not reach the step.
	goal             Target              // What the newest revision asks for.
	countedIn        *Wave
	isOnNewest       bool // The XR's revision is the newest that it accepts.
	isExcluded       bool
	isExempt         bool // Someone has chosen to keep the XR out of the rollout.
	isPaused         bool
	unhealthyBecause string // The dispatcher's words.
}

// A State sums up where an XR stands.
type State string

// The states. The first that fits counts.
const (
	Failing State = "Failing" // Its pipeline gives no answer, or Crossplane cannot apply the answer.
	Blocked State = "Blocked"
	Moved   State = "Moved" // It runs what its Composition now asks for.
	Held    State = "Held"  // It is pinned, excluded or Manual, so it will not move by itself.
	Waiting State = "Waiting"
)

// The reasons that the text shows for an XR on an old revision, whatever the dispatcher says of that revision.
const (
	reasonManual           = "Manual"
	reasonAwaitingRevision = "AwaitingRevision"
)

// Reasons returns the values that Report.KeepReasons understands.
func Reasons() []string {
	return []string{
		string(Failing), string(rollout.Blocked), unhealthy, progressing, healthy,
		string(rollout.RolledOut), string(rollout.Pinned), string(rollout.Paused), string(rollout.Excluded), reasonManual,
		string(rollout.AwaitingWave), string(rollout.AwaitingWindow), string(rollout.AwaitingHealth),
		string(rollout.AwaitingApproval), string(rollout.AwaitingChoice), string(rollout.FinishingSoak),
		string(rollout.Halted), string(rollout.RolledBack), string(rollout.Withdrawn), reasonAwaitingRevision,
		string(decision.ByInput), string(decision.ByRevision), string(decision.ByDefault),
	}
}

// ShownReason is Reason, unless that would hide that the XR fails or is on an old revision.
func (r Row) ShownReason() string {
	switch {
	case r.State == Failing:
		return string(Failing)
	case r.Latest != nil && r.xr.HasManualPolicy():
		return reasonManual
	case r.Latest != nil && r.State == Waiting:
		return reasonAwaitingRevision
	}
	return r.Reason
}

// XR returns the XR that the row is about.
func (r Row) XR() *fleet.XR { return r.xr }

// Plan returns the step's rollout in the XR's revision. It may be nil.
func (r Row) Plan() *rollout.Plan { return r.decision.Plan }

// CountedIn returns the wave of the summary that counts the row. It is nil if the XR has no Composition.
func (r Row) CountedIn() *Wave { return r.countedIn }

// Title tells the XR from all others in the report.
func (r Row) Title() string {
	if r.Context != "" {
		return r.Context + ": " + r.xr.Title
	}
	return r.xr.Title
}

func (r Row) needsAttention() bool {
	return r.State == Failing || r.State == Blocked || r.Health == unhealthy
}

// A rowBuilder makes rows. It is safe for concurrent use.
type rowBuilder struct {
	*pipeline.Runner
	histories map[string]*history // By the name of the Composition.
}

func newRowBuilder(runner *pipeline.Runner, xrs []*fleet.XR) rowBuilder {
	b := rowBuilder{Runner: runner, histories: map[string]*history{}}
	for _, xr := range xrs {
		if xr.Composition == nil {
			continue
		}
		name := xr.Composition.CompositionName()
		if b.histories[name] == nil {
			b.histories[name] = newHistory(runner, name)
		}
		b.histories[name].add(runner, xr.Composition)
	}
	return b
}

// rows returns a row for each of our steps, even those that the pipeline did not reach.
func (b rowBuilder) rows(xr *fleet.XR, outcome *pipeline.Outcome) []Row {
	base := Row{Ref: xr.Ref(), xr: xr, Problems: problemsOf(xr, b.At, outcome.Secrets)}
	base.Health = healthOf(xr, b.At, base.Problems)
	var rows []Row
	if xr.Composition == nil {
		rows = append(rows, base)
	} else {
		for _, step := range b.Steps(xr.Composition, steps.Ours) {
			// The step of kind Pipeline decides for those before it.
			if xr.Composition.PipelineStep() == nil || !slices.Contains(xr.Composition.HeldSteps(), step) {
				rows = append(rows, b.row(base, step, outcome))
			}
		}
	}
	for i := range rows {
		if outcome.Err != nil {
			rows[i].Reason, rows[i].Error = string(Failing), outcome.Err.Error()
		}
		if outcome.Err != nil || slices.ContainsFunc(base.Problems, Problem.failsTheXR) {
			rows[i].State, rows[i].Health = Failing, unhealthy
		}
	}
	return rows
}

func (b rowBuilder) row(row Row, step *fleet.Step, outcome *pipeline.Outcome) Row {
	row.Composition, row.Step = row.xr.Composition.CompositionName(), step.Name
	if row.xr.Composition.IsRevision() {
		row.Revision = row.xr.Composition.Name
	}
	for _, d := range outcome.Reports {
		if d.Step == step {
			row.setDecision(d)
			row.unhealthyBecause = d.Health.Message(d.Ran, shownKey(d.Health.Resource, outcome.Secrets))
		}
	}
	for _, result := range outcome.Results {
		if result.Step == step.Name && result.Severity == pipeline.Warning {
			row.Warnings = append(row.Warnings, result.Message)
		}
	}
	for _, p := range windowcheck.CheckOwn(wire.Read(row.xr.Stored), row.Plan().Window().FromFieldPaths) {
		row.Warnings = append(row.Warnings, p.String())
	}
	if row.lacksCertificate() {
		row.Warnings = append(row.Warnings, noCertificate)
	}
	history := b.histories[row.Composition]
	row.goal, row.Latest = history.goalOf(row)
	row.isOnNewest = len(row.xr.Later(history.revisions)) == 0
	row.isExempt = row.xr.HasManualPolicy() || row.xr.At().IsBeingDeleted()
	if plan, xr := row.goal.plan, (composite.XR{Object: wire.Read(cmp.Or(row.xr.Stored, row.xr.Object))}); plan != nil {
		_, isPinned := xr.Pin()
		row.Wave, _ = plan.WaveOf(xr)
		row.isExcluded = plan.Excludes(xr)
		row.isExempt = row.isExempt || isPinned || row.isExcluded
		row.isPaused = plan.Paused() || history.hasPauseLabel
	}
	row.State = row.progress()
	if row.Version != "" && row.State != Moved {
		row.BehindSince = history.behindSince(row)
	}
	return row
}

func (r *Row) setDecision(d pipeline.StepReport) {
	r.Version, r.Present, r.Target, r.Reason, r.Message = d.Ran.Version(), d.Present.Version(), d.Target.Version(), d.Reason, d.Message
	r.NextWindow, r.Untried, r.decision = d.Wait.Next.UTC(), d.IsUntried, d
	if d.Plan == nil && d.Ran == d.Target {
		return
	}
	r.Edition, r.PresentEdition, r.TargetEdition = string(d.Ran), string(d.Present), string(d.Target)
	if len(d.Record.Earlier) > 0 {
		r.PreviousEdition = string(d.Record.Earlier[0].Name)
	}
	if d.Plan != nil {
		r.Health = string(d.Health.Reason)
	}
}

func (r Row) progress() State {
	switch reason := rollout.Reason(r.Reason); {
	case reason == rollout.Blocked:
		return Blocked
	case r.Latest == nil && r.Version == r.Target && r.Edition == r.TargetEdition:
		return Moved
	case reason == rollout.Pinned || reason == rollout.Excluded || reason == rollout.AwaitingChoice || r.Latest != nil && r.xr.HasManualPolicy():
		return Held
	}
	return Waiting
}
