package expression

import (
	"strings"

	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// A pricer sets the cost of calls that CEL would count as 1, however long they take.
// These are deep comparisons, and calls whose overload is known only at run time.
type pricer struct{}

const (
	bytesPerCost = 100
	timeZoneCost = 200 // The time zone database is read for each call.
)

func (pricer) CallCost(function, overload string, args []ref.Val, _ ref.Val) *uint64 {
	var cost int
	switch {
	case function == operators.Equals || function == operators.NotEquals:
		cost = comparisonCost(args[0], args[1])
	case function == mergeName:
		cost = entryCount(args[0]) + entryCount(args[1])
	case function == operators.In:
		if _, isList := args[1].(traits.Lister); isList {
			cost = walkCost(args[1])
		}
	case len(args) == 2 && args[0].Type() == types.TimestampType && strings.HasPrefix(function, "get"):
		cost = timeZoneCost
	case overload == "" || function == overloads.Size || len(args) == 1 && text(args[0]) != "":
		for _, arg := range args {
			cost += len(text(arg)) / bytesPerCost
			if function != operators.Add && function != overloads.Size {
				cost += length(arg) / itemsPerCost
			}
		}
	default:
		return nil
	}
	return new(uint64(1 + cost))
}

func entryCount(v ref.Val) int {
	m, ok := v.(traits.Mapper)
	if !ok {
		return 0
	}
	n, _ := m.Size().(types.Int)
	return int(n)
}

func comparisonCost(a, b ref.Val) int {
	left, isSized := a.(traits.Sizer)
	right, bothSized := b.(traits.Sizer)
	if _, isText := a.(types.String); isText || !isSized || !bothSized || left.Size() != right.Size() {
		return min(len(text(a)), len(text(b))) / bytesPerCost
	}
	return walkCost(a)
}

// walkCost returns the cost of visiting every value in v.
func walkCost(v ref.Val) int { return walkBytes(v) / bytesPerCost }

func walkBytes(v ref.Val) int {
	const itemBytes, entryBytes = bytesPerCost / 4, 2 * bytesPerCost
	blob, _ := v.(types.Bytes)
	total := itemBytes + len(text(v)) + len(blob)
	switch v := v.(type) {
	case traits.Lister:
		for i := range length(v) {
			total += walkBytes(v.Get(types.Int(i)))
		}
	case traits.Mapper:
		for it := v.Iterator(); it.HasNext() == types.True; {
			total += entryBytes + walkBytes(v.Get(it.Next()))
		}
	}
	return total
}
