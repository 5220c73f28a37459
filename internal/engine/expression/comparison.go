package expression

import (
	"errors"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// An optional can reach a comparison in more ways than the types show: through a list, a map, a macro or cel.bind. This file
// checks the values themselves.

var errOptionalComparison = errors.New(
	"the expression compares an optional with a plain value or null, and the two are never equal: use hasValue() or orValue()")

// makesOptionals reports whether any part of an expression gives an optional.
func makesOptionals(tree *ast.AST) bool {
	return len(ast.MatchDescendants(ast.NavigateAST(tree), isOptional)) > 0
}

// A comparisonChecker is a pricer that also checks each comparison. Only there does CEL show the operands of == and !=.
type comparisonChecker struct{ pricer }

func (c comparisonChecker) CallCost(function, overload string, args []ref.Val, result ref.Val) *uint64 {
	if len(args) == 2 && !types.IsError(result) && comparesOptional(function, args[0], args[1]) {
		abort(errOptionalComparison)
	}
	return c.pricer.CallCost(function, overload, args, result)
}

func comparesOptional(function string, a, b ref.Val) bool {
	if function == operators.In {
		return mixesWithAny(a, b)
	}
	return (function == operators.Equals || function == operators.NotEquals) && mixesOptional(a, b)
}

// checkSetItems is for the functions on sets, which price themselves.
func checkSetItems(args []ref.Val) error {
	items := slices.Concat(itemsOf(args[0]), itemsOf(args[1]))
	isOptional := func(v ref.Val) bool { return v.Type() == types.OptionalType }
	if slices.ContainsFunc(items, func(v ref.Val) bool { return isOptional(v) != isOptional(items[0]) }) {
		return errOptionalComparison
	}
	return checkPairs(args)
}

// mixesWithAny compares a value with the items of a list, or with the keys of a map.
func mixesWithAny(v, collection ref.Val) bool {
	if _, isMap := collection.(traits.Mapper); isMap {
		return v.Type() == types.OptionalType
	}
	return slices.ContainsFunc(itemsOf(collection), func(item ref.Val) bool { return mixesOptional(v, item) })
}

// mixesOptional reports whether comparing a with b would set an optional against something else, at any depth.
func mixesOptional(a, b ref.Val) bool {
	left, isOptional := a.(*types.Optional)
	right, otherIsOptional := b.(*types.Optional)
	if isOptional || otherIsOptional {
		return isOptional != otherIsOptional || left.HasValue() && right.HasValue() && mixesOptional(left.GetValue(), right.GetValue())
	}
	if length(a) == length(b) {
		others := itemsOf(b)
		for i, item := range itemsOf(a) {
			if i < len(others) && mixesOptional(item, others[i]) {
				return true
			}
		}
	}
	entries, isMap := a.(traits.Mapper)
	others, otherIsMap := b.(traits.Mapper)
	if !isMap || !otherIsMap || entries.Size() != others.Size() {
		return false
	}
	for it := entries.Iterator(); it.HasNext() == types.True; {
		if key := it.Next(); others.Contains(key) == types.True && mixesOptional(entries.Get(key), others.Get(key)) {
			return true
		}
	}
	return false
}

// itemsOf returns nil for anything but a list.
func itemsOf(v ref.Val) []ref.Val {
	list, ok := v.(traits.Lister)
	if !ok {
		return nil
	}
	items := make([]ref.Val, length(list))
	for i := range items {
		items[i] = list.Get(types.Int(i))
	}
	return items
}
