// Package patchtrace describes what each patch did in one call. The commands ask the built-in logic for a trace, to
// explain a field. The server asks only which readiness checks have failed.
package patchtrace

import (
	"context"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// A Tracer is a version that can trace its patches.
type Tracer interface {
	// RunTraced is wire.Function's RunPacked, and also fills the trace.
	RunTraced(ctx context.Context, req *fnv1.RunFunctionRequest, trace *Trace) (*fnv1.RunFunctionResponse, error)
}

// A Trace is what the patches of one call did.
type Trace struct {
	// SkipsPatches is set by a caller that does not need Patches, which cost much more than the rest.
	SkipsPatches bool
	Patches      []Event // In the order in which they ran.
	// FailedChecks are the keys of the resources that have failed readiness checks of their own. The answer does not tell
	// them from those whose readiness is left to a later step.
	FailedChecks []string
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

// An Event is what one patch did to one field.
type Event struct {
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
}
