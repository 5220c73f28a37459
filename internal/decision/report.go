package decision

import (
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
)

// Options change one call to the dispatcher, for a command. The server uses the zero value.
type Options struct {
	// At replaces the clock, unless it is zero.
	At time.Time
	// Force runs this version, whatever the Composition and its rollout say. The version gets its entry of
	// rollout.inputs, if it has one.
	Force string
	// Stay runs what the XR runs today, even if it is due to move.
	Stay bool
	// Take moves an XR to the target of a rollout of edits, whatever holds it. Only the trial can still block the move.
	Take bool
	// Trace asks for Report.Patches.
	Trace bool
}

// A Report says which version answered a call, and why.
type Report struct {
	Version string // What ran. It is empty if nothing did.
	Present string // What the XR ran before this call, if that is known.
	Target  string // What the Composition asks for.
	Rule    Rule   // What chose Target.

	// Reason and Message are those of the LogicVersion condition. If there is no condition, Reason is the Rule.
	Reason, Message string
	// InRollout is whether a rollout made the decision.
	InRollout bool
	// Composition is the name of the XR's Composition, in a rollout.
	Composition string
	// Wave is the name of the XR's wave in that rollout, as rollout.Plan.Waves gives it. It is empty if the XR has none.
	Wave string
	// Edition is nil unless that rollout rolls out edits.
	Edition *EditionReport
	// NextWindow is when a waiting XR may next move. It is zero if that is not known.
	NextWindow time.Time
	// Deletions are the keys of the resources for whose sake a move is Blocked.
	Deletions []string
	// Needs lists every version whose removal from the bundle would break this XR.
	Needs []string

	// Failure is set if Version gave no answer of its own: it returned an error, panicked or ran out of time. The
	// response then holds a Fatal result that the dispatcher wrote.
	Failure error

	// InputAt is where the version's input lies in the step's input. It is empty unless that is in rollout.inputs.
	InputAt fieldpath.Path
	// Patches is what the built-in logic did, in order, if Options.Trace asked for it.
	Patches []patchtrace.Event
}

// An EditionReport says where an XR stands in a rollout of edits.
type EditionReport struct {
	Ran     edition.Name // What the XR runs after this call.
	Present edition.Name // What it ran before this call.
	Target  edition.Name
	// Previous is where the XR came from, after this call. It is zero if the XR has not moved, or has gone back.
	Previous record.Source
	// Revision is a CompositionRevision that has the input of Ran. InputIsOld is whether that differs from today's input.
	Revision   string
	InputIsOld bool
	// Input is the input of Ran, without the dispatcher's fields. It is nil if that cannot be had.
	Input *structpb.Struct
	// Standing says how Present is known.
	Standing rollout.Standing

	// Health is that of the XR on Ran. It is zero if the XR has no record and gets a Fatal result.
	Health health.Status
	// HealthCondition is the type of the XR's RolloutHealthy condition for this step.
	HealthCondition string
	// Gate is nil unless the gate of the XR's wave was judged in this call.
	Gate *rollout.GateStatus
	// Objection is why the trial refused a move, such as "v2@3fa9c1d2e4b5 is Fatal for this XR". It is empty unless the trial
	// blocks the XR. ObjectionDetail has the version's own message, or says how to allow the move.
	Objection, ObjectionDetail string
	// Expedited is whether the rollout's expedite names Target.
	Expedited bool
}
