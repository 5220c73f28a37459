// Package inspect lets the commands steer one call and look inside it. The
// server attaches no Probe, so it pays for none of this.
package inspect

import (
	"context"
	"time"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// A Probe goes with one call to the dispatcher.
type Probe struct {
	// At replaces the clock, unless it is zero.
	At time.Time
	// Force runs this version whatever the rules and the rollout say. The
	// version gets its entry of rollout.inputs, if there is one.
	Force string
	// Trace asks for Patches.
	Trace bool

	// Decision is set by the dispatcher.
	Decision Decision
	// Patches is what the version that gave the answer did, in order. A version
	// replaces it; the dispatcher keeps that of the answer it returns.
	Patches []PatchEvent
}

// A Decision says which version ran, and why.
type Decision struct {
	Version    string    // What ran. Empty if nothing did.
	Present    string    // What the XR ran before this call, if that is known.
	Target     string    // What the Composition asks for.
	Rule       string    // What chose Target: Passthrough, Input, Revision, Default or Forced.
	Reason     string    // The condition's reason, or Rule if there is no condition.
	Message    string    // The condition's message.
	NextWindow time.Time // When a waiting XR may next move. Zero if unknown.
	Needs      []string  // Every version whose removal would break this XR.
}

// An Outcome is what became of a patch.
type Outcome string

// The outcomes of a patch.
const (
	Wrote   Outcome = "Wrote"
	Kept    Outcome = "Kept" // It lost a conflict.
	Skipped Outcome = "Skipped"
)

// An Object is something that patches read or write.
type Object string

// The objects that patches read and write.
const (
	Composite   Object = "Composite"
	Composed    Object = "Composed"
	Environment Object = "Environment"
)

// A PatchEvent is what one patch did to one field.
type PatchEvent struct {
	Patch    fieldpath.Path // Where it is written: in its patch set, if it has one.
	Resource string         // The key of the resource whose template ran it, if any.
	Target   Object
	Field    fieldpath.Path // With wildcards and $(key) resolved, unless it was skipped.
	Outcome  Outcome
	Why      string // Unless the outcome is Wrote.

	Value       any // What it wrote, or would have.
	Previous    any // What was there, if HadPrevious.
	HadPrevious bool
	PreviousBy  fieldpath.Path // The patch that wrote Previous. Nil for the base or an earlier step.
	Secret      bool           // Value and Previous must be masked.
}

type probeKey struct{}

// With returns a context that carries p.
func With(ctx context.Context, p *Probe) context.Context {
	return context.WithValue(ctx, probeKey{}, p)
}

// From returns the context's Probe, or nil.
func From(ctx context.Context) *Probe {
	p, _ := ctx.Value(probeKey{}).(*Probe)
	return p
}
