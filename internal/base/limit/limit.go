// Package limit bounds what one input can make one call do.
package limit

import "errors"

// The limits. They are part of every released version, so they may only rise.
const (
	Bytes      = 16 << 20    // Of values built in one call.
	Steps      = 200_000_000 // Of matching and merging in one call, which build little.
	Patches    = 100_000     // Once sets and loops are expanded.
	Items      = 1_000       // In one loop.
	Segments   = 100         // In one field path.
	Index      = 1_024       // In a path that is written to.
	Cost       = 1_000_000   // Of all CEL expressions in one call.
	CodeWeight = 64 << 20    // Bytes of compiled regular and CEL expressions in one input.
)

// An Error says that a limit was passed. No policy lets a patch ignore one.
type Error string

func (e Error) Error() string { return string(e) }

// The errors that name the limits.
const (
	ErrBytes      Error = "over the limit of 16 MiB of values built in one call"
	ErrSteps      Error = "over the limit of 200 million steps of matching and merging in one call"
	ErrPatches    Error = "over the limit of 100,000 patches once sets and loops are expanded"
	ErrItems      Error = "over the limit of 1,000 items in a loop"
	ErrSegments   Error = "over the limit of 100 segments in a field path"
	ErrCost       Error = "over the CEL cost limit of 1,000,000 in one call"
	ErrCodeWeight Error = "over the limit of 64 MiB of compiled expressions in one input"
)

// Passed reports whether err is, or wraps, an Error.
func Passed(err error) bool {
	_, ok := errors.AsType[Error](err)
	return ok
}

// A Budget counts the bytes that one call has built, and the steps it has taken.
type Budget struct{ spent, steps int }

// Scan fails once more than Steps have been asked for. Call it before the work.
func (b *Budget) Scan(steps int) error {
	if b.steps += steps; b.steps > Steps {
		return ErrSteps
	}
	return nil
}

// Spend fails once more than Bytes have been spent.
func (b *Budget) Spend(bytes int) error {
	if b.spent += bytes; b.spent > Bytes {
		return ErrBytes
	}
	return nil
}

// Left returns how much may still be spent.
func (b *Budget) Left() int { return Bytes - b.spent }
