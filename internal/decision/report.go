package decision

import (
	"time"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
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
	// NextWindow is when a waiting XR may next move. It is zero if that is not known.
	NextWindow time.Time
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
