// Package limit bounds the time and memory that one call can use.
package limit

import (
	"errors"

	"github.com/function-versioned/function-versioned/internal/base/memory"
)

// The limits. They are part of every released version, so they may only rise.
const (
	Bytes      = 16 << 20    // Size of the values built in one call.
	NameBytes  = 4 << 20     // Size of the names of the resources and connection details in one answer. Crossplane accepts no more.
	Steps      = 200_000_000 // Work in one call that builds little, such as matching and merging.
	Patches    = 100_000     // Patches in one input, once patch sets and loops are expanded.
	Items      = 1_000       // Items in one loop.
	Segments   = 100         // Segments in one field path.
	Index      = 1_024       // Highest list index that a patch may write to.
	Cost       = 1_000_000   // CEL cost of all expressions in one call.
	CodeWeight = 64 << 20    // Bytes of compiled regular and CEL expressions in one input.
)

// An Error says that a limit was exceeded. It is always Fatal, whatever the policy of the patch.
type Error string

func (e Error) Error() string { return string(e) }

// The errors that name the limits.
const (
	ErrBytes      Error = "over the limit of 16 MiB of values built in one call"
	ErrNameBytes  Error = "over the limit of 4 MiB for an answer, with the names of its resources and connection details alone"
	ErrSteps      Error = "over the limit of 200 million steps of matching and merging in one call"
	ErrPatches    Error = "over the limit of 100,000 patches once sets and loops are expanded"
	ErrItems      Error = "over the limit of 1,000 items in a loop"
	ErrSegments   Error = "over the limit of 100 segments in a field path"
	ErrCost       Error = "over the CEL cost limit of 1,000,000 in one call"
	ErrCodeWeight Error = "over the limit of 64 MiB of compiled expressions in one input"
)

// Exceeded reports whether err is, or wraps, an Error.
func Exceeded(err error) bool {
	_, ok := errors.AsType[Error](err)
	return ok
}

// A Budget counts the bytes that one call has built, and the steps it has taken. Its methods also fail once the Meter says
// that the call must stop.
type Budget struct {
	Meter memory.Meter

	spent, steps, names int
	unreported          int // Memory that the Meter has not been told of yet.
}

// memoryPerByte is how much memory a byte of the limit can take at worst: an object with one short key counts for about
// 10 bytes, and takes over 300.
const memoryPerByte = 32

// Scan counts steps of work, and fails if the total exceeds Steps. Call it before doing the work.
func (b *Budget) Scan(steps int) error {
	if b.steps += steps; b.steps > Steps {
		return ErrSteps
	}
	return nil
}

// Spend counts bytes built, and fails if the total exceeds Bytes.
func (b *Budget) Spend(bytes int) error {
	if b.spent += bytes; b.spent > Bytes {
		return ErrBytes
	}
	return b.Use(memoryPerByte * bytes)
}

// SpendOnName counts a name that will be in the answer, and fails if the total exceeds NameBytes.
func (b *Budget) SpendOnName(name string) error {
	const encodingBytes, memoryBytes = 4, 128
	if b.names += len(name) + encodingBytes; b.names > NameBytes {
		return ErrNameBytes
	}
	return b.Use(len(name) + memoryBytes)
}

// Use tells the Meter of memory that counts against no limit.
func (b *Budget) Use(bytes int) error {
	const reportEvery = 16 << 10
	if b.unreported += bytes; b.unreported < reportEvery {
		return nil
	}
	bytes, b.unreported = b.unreported, 0
	return b.Meter.Use(bytes)
}

// Left returns how many bytes may still be built.
func (b *Budget) Left() int { return Bytes - b.spent }
