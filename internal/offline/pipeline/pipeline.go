// Package pipeline runs an XR's Composition as Crossplane does, with a fleet in place of a cluster. It calls each step until the
// step's requirements are met, hands the desired state on to the next, and then follows the nested XRs. Our own steps go to the same
// dispatcher that the server uses.
package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
)

// A Runner runs the XRs of a fleet. It is safe for concurrent use.
type Runner struct {
	*steps.Resolver

	// Clients call other functions. They are keyed by the names in Remotes and Fallbacks.
	Clients map[string]*Client

	// At is the time that rollouts see.
	At time.Time
	// Timeout bounds one run of one XR's pipeline.
	Timeout time.Duration
	// Environment, unless nil, replaces what the Composition selects.
	Environment map[string]any
	// Progress counts the XRs that have been run.
	Progress Progress

	flows sync.Map // From a *fleet.Step, or the digest of an edition, to its flow.Graph.
	log   runLog

	revisions sync.Map // From the digest of a revision to its *fleet.Composition.
}

// A Progress counts work as it is done.
type Progress interface {
	Expect(n int)
	Step()
}

// Options vary one run.
type Options struct {
	// Version is run by each of our steps, whatever the Composition says.
	Version string
	// Stay runs what the XR runs today, even if it is due to move.
	Stay bool
	// Editions overrides the timing of the steps that roll out edits, and of no others.
	Editions EditionTiming
	// Trace asks for what each patch did.
	Trace bool
	// At, unless it is zero, replaces the Runner's.
	At time.Time
	// Current, unless it is nil, replaces the objects that were found for a requirement. A forecast gives canaries as they will be.
	// It must not change the slice that it is given.
	Current func(want fleet.RequiredResource, found []*manifest.Document) []*manifest.Document
	// AssumeHealthy and Outlook are passed on to the dispatcher.
	AssumeHealthy, Outlook bool
	// AsAnswered keeps the desired state as the last step returned it, with the names that Crossplane would ignore or refuse.
	AsAnswered bool
	// Context is given to the first step.
	Context *structpb.Struct
}

// An EditionTiming says when an XR takes the target of a rollout of edits.
type EditionTiming int

// The timings.
const (
	InTurn      EditionTiming = iota // When the rollout says.
	KeepEdition                      // Not in this run.
	TakeEdition                      // In this run, unless the trial blocks the move.
)

// An Outcome is the result of running an XR's pipeline. Its messages hold no secrets.
type Outcome struct {
	Desired    *fnv1.State
	Context    *structpb.Struct
	Conditions []*fnv1.Condition
	Results    []Result // None of them is Fatal.
	TTL        time.Duration
	// Notes say where Crossplane, or a function that we stand in for, would not do what the Composition asks.
	Notes []string

	// Reports are those of our steps, as far as the pipeline got.
	Reports []StepReport

	// Secrets is what Evidence shows to be secret. It is nil if the XR could not be run at all.
	Secrets  *mask.Secrets
	Evidence *mask.Evidence

	// Err is why Crossplane would apply nothing. It is a *FatalError if a function returned a Fatal result.
	Err error
}

func (o *Outcome) notef(format string, args ...any) {
	o.Notes = append(o.Notes, fmt.Sprintf(format, args...))
}

// A Result is a message that a step returned.
type Result struct {
	Step     string `json:"step"`
	Severity string `json:"severity"` // Warning or Normal.
	Reason   string `json:"reason,omitempty"`
	Message  string `json:"message"`
}

// Warning is the Severity of a Result that needs attention.
const Warning = "Warning"

// A StepReport is the dispatcher's report on one of our steps.
type StepReport struct {
	decision.Report
	// Composition is the XR's, or the old revision that a step of kind Pipeline has run in its place.
	Composition *fleet.Composition
	Step        *fleet.Step
}

// A FatalError is a step's Fatal result.
type FatalError struct{ Step, Message string }

func (e *FatalError) Error() string { return fmt.Sprintf("step %q is Fatal: %s", e.Step, e.Message) }

// Run runs an XR's pipeline, up to the first step that fails.
func (r *Runner) Run(ctx context.Context, xr *fleet.XR, options Options) *Outcome {
	outcome := &Outcome{Desired: &fnv1.State{}, Context: &structpb.Struct{}, Evidence: mask.NewEvidence(xr.String()), Err: xr.Err}
	if xr.Err != nil {
		return outcome
	}
	outcome.Evidence.AddInherited(xr.FromParent)
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	outcome.Context = cmp.Or(options.Context, outcome.Context)
	run := &run{Runner: r, xr: xr, options: options, outcome: outcome, objects: r.lookup(xr)}
	if outcome.Err = run.runSteps(ctx); run.objects.Err != nil {
		outcome.Err = run.objects.Err
	}
	outcome.hideSecrets()
	return outcome
}

// OutlookOf returns what lies ahead of one step of an XR. It is zero if the pipeline does not reach the step.
func (r *Runner) OutlookOf(ctx context.Context, xr *fleet.XR, step string) rollout.Outlook {
	for _, report := range r.Run(ctx, xr, Options{Outlook: true}).Reports {
		if report.Step.Name == step {
			return report.Outlook
		}
	}
	return rollout.Outlook{}
}

// Each calls do for every XR, on all cores, and returns the results in order.
// It fails only if ctx ends.
func Each[T any](ctx context.Context, r *Runner, xrs []*fleet.XR, do func(*fleet.XR) T) ([]T, error) {
	r.Progress.Expect(len(xrs))
	results := make([]T, len(xrs))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, xr := range xrs {
		workers.Go(func() error {
			if ctx.Err() == nil {
				results[i] = do(xr)
				r.Progress.Step()
			}
			return ctx.Err()
		})
	}
	return results, workers.Wait()
}

// ConditionStatus returns a condition's status as Kubernetes spells it.
func ConditionStatus(c *fnv1.Condition) string {
	switch c.GetStatus() {
	case fnv1.Status_STATUS_CONDITION_TRUE:
		return "True"
	case fnv1.Status_STATUS_CONDITION_FALSE:
		return "False"
	default:
		return "Unknown"
	}
}
