package dispatch

import (
	"context"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/memory"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// reserveForDirectives tells the server of the memory that decoding and compiling the dispatcher's own fields may take.
func reserveForDirectives(ctx context.Context, input *structpb.Struct) error {
	const negligible, copies = 4 << 10, 3
	var fields [3]wire.Value
	wire.Read(input).Pick([]string{edition.FieldRollout, edition.FieldLogicVersion, edition.FieldRecordName}, fields[:])
	total := func(size func(wire.Value) int) int {
		return size(fields[0]) + size(fields[1]) + size(fields[2])
	}
	if total(wire.Value.EncodedBytes) < negligible {
		return nil
	}
	return memory.MeterOf(ctx).Reserve(copies * total(wire.Value.DecodedBytes))
}

// mayCheck reports whether there is memory for a version to check an input. A check is not cached and reports no memory
// itself, so a large input is not checked, and any other counts as if it were at the limit.
func mayCheck(ctx context.Context, input *structpb.Struct) bool {
	const largest = 256 << 10
	return wire.Read(input).EncodedBytes() <= largest && memory.MeterOf(ctx).Use(limit.CodeWeight) == nil
}
