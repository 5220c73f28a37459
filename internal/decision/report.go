package decision

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/protocol/exchange"
)

// Options change one call to the dispatcher, for a command. The server uses the zero value.
type Options struct {
	// At replaces the clock, unless it is zero.
	At time.Time
	// Force runs today's input under this version, whatever the Composition, its rollout and a pin say.
	Force string
	// Stay runs what the XR runs today, even if it is due to move.
	Stay bool
	// Take moves an XR to the target, whatever holds it. Only the trial can still block the move.
	Take bool
	// AssumeHealthy takes the XR to be Healthy on whatever it runs, unless that is Fatal. A forecast has no provider to say so.
	AssumeHealthy bool
	// Outlook asks for Report.Outlook.
	Outlook bool
	// Trace asks for Report.Patches.
	Trace bool

	// CannotRun is for a command that has neither the step's logic nor its Functions. The decision is made as usual, but each
	// edition is taken to compose what is live, so no move is tried.
	CannotRun bool
	// StandIns, unless it is nil, runs the steps of a pipeline's edition in place of the cluster's Functions.
	StandIns *StandIns
}

// StandIns are a command's means of running a pipeline.
type StandIns struct {
	// For returns how to call a step of a CompositionRevision, or nil if the step is skipped.
	For func(ctx context.Context, revision *structpb.Struct, step string) exchange.Call
	// Context is what the first step is given.
	Context *structpb.Struct
	// SkipsSteps is whether the pipeline has a step that is skipped, which may be the one that decides on readiness.
	SkipsSteps bool
}

// A Report says which edition answered a call, and why.
type Report struct {
	Ran     edition.Name // What the XR runs after this call. It is empty if nothing could be run.
	Present edition.Name // What it ran before this call. It is empty if the step is new to the XR.
	Target  edition.Name // What the Composition asks for.
	Rule    Rule         // What chose the version of Target.

	// Reason and Message are those of the LogicVersion condition.
	Reason, Message string
	// Wait is what keeps the XR from the target. It is zero if nothing does.
	Wait rollout.Hold
	// Objection is why the trial refused a move. It is nil if it did not.
	Objection *Objection
	// IsUntried is whether the XR has moved with no trial, because of Options.CannotRun. The cluster may yet block that move.
	IsUntried bool

	// Key is that of the step's record. Record is what the step has written, and WasRecorded is whether it found one.
	Key         record.Key
	Record      record.Record
	WasRecorded bool

	// Plan is nil if the step has no rollout. The rest of this group is then zero too.
	Plan        *rollout.Plan
	Composition string
	Wave        string // As Plan.Waves gives it. It is empty if the XR is in none.
	Health      health.Status
	// HealthCondition is the type of the XR's RolloutHealthy condition for this step.
	HealthCondition string
	Outlook         rollout.Outlook

	// Input is the input of Ran, without the dispatcher's fields. For a pipeline, it is the CompositionRevision. It is nil
	// if that cannot be had.
	Input *structpb.Struct
	// Failure is set if the version gave no answer of its own: it returned an error, panicked or ran out of time. The
	// response then holds a Fatal result that the dispatcher wrote.
	Failure error
	// Patches is what the built-in logic did, in order, if Options.Trace asked for it.
	Patches []patchtrace.Event
}

// An Objection is the trial's reason for refusing a move.
type Objection struct {
	// Summary is the same on every reconcile, as in "v2@3fa9c1d2e4b5 is Fatal for this XR".
	Summary string
	// Detail has the version's own message, or says how to allow the move.
	Detail string
	// Deletions are the keys of the resources that it is about, if allowing their deletion would end it.
	Deletions []string
}

func (o *Objection) String() string { return o.Summary + ": " + o.Detail }

// Same compares editions as a rollout does. If nothing names the version, XRs may run different ones, so only the inputs count.
func (r Rule) Same(a, b edition.Name) bool {
	return a == b || r == ByDefault && a.IsValid() && a.Digest() == b.Digest()
}

// Moved reports whether the XR has changed its edition in this call.
func (r Report) Moved() bool { return r.Present != "" && r.Ran != "" && r.Present != r.Ran }

// InputIsOld reports whether the XR runs another input than today's.
func (r Report) InputIsOld() bool { return r.Ran != "" && r.Ran.Digest() != r.Target.Digest() }

// Needs lists every version whose removal from the bundle would break this XR.
func (r Report) Needs() []string {
	return slices.DeleteFunc([]string{r.Ran.Version(), r.Target.Version(), r.Plan.From()}, func(version string) bool {
		return version == "" || version == edition.Pipeline
	})
}
