package expression

import (
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/env"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/stdlib"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

func isArithmetic(function string) bool {
	return function == operators.Add || function == operators.Subtract || function == operators.Multiply || function == operators.Divide
}

// newEnvWithMixedArithmetic is cel.NewEnv, except that the arithmetic operators also take an int and a double. CEL does not
// let an operator's implementation be replaced. So they are left out of the standard library, and declared again.
func newEnvWithMixedArithmetic(options ...cel.EnvOption) (*cel.Env, error) {
	subset := env.NewLibrarySubset()
	var redeclared []cel.EnvOption
	for _, standard := range stdlib.Functions() {
		name := standard.Name()
		if !isArithmetic(name) {
			continue
		}
		bindings, err := standard.Bindings()
		if err != nil {
			return nil, err
		}
		operator := bindings[0] // One implementation serves all of an operator's overloads.
		declaration := []cel.FunctionOpt{
			cel.Overload(name+"int_double", []*cel.Type{cel.IntType, cel.DoubleType}, cel.DoubleType),
			cel.Overload(name+"double_int", []*cel.Type{cel.DoubleType, cel.IntType}, cel.DoubleType),
			cel.SingletonBinaryBinding(func(a, b ref.Val) ref.Val { return operator.Binary(widen(a, b), widen(b, a)) }, operator.OperandTrait),
		}
		for _, o := range standard.OverloadDecls() {
			declaration = append(declaration, cel.Overload(o.ID(), o.ArgTypes(), o.ResultType()))
		}
		subset.AddExcludedFunctions(env.NewFunction(name))
		redeclared = append(redeclared, cel.Function(name, declaration...))
	}
	return cel.NewCustomEnv(slices.Concat([]cel.EnvOption{cel.StdLib(cel.StdLibSubset(subset))}, redeclared, options)...)
}

// widen converts v to a double if it is an int and the other operand is a double.
func widen(v, other ref.Val) ref.Val {
	i, isInt := v.(types.Int)
	if _, isDouble := other.(types.Double); isInt && isDouble {
		return types.Double(i)
	}
	return v
}
