package expression

import (
	"context"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"

	"github.com/function-versioned/function-versioned/internal/base/limit"
)

// addSizeChecks wraps the functions whose work grows with the product of two
// sizes, so that they check their arguments first. CEL's cost limit cannot stop
// them, because CEL charges for a call only after it has returned.
func (r Rules) addSizeChecks(env *cel.Env) (*cel.Env, error) {
	checkSets := checkPairs
	if r.ChecksComparisons {
		checkSets = checkSetItems
	}
	checks := map[string]func([]ref.Val) error{
		"replace":         checkReplace,
		"join":            checkJoin,
		"distinct":        checkPairs,
		"sets.contains":   checkSets,
		"sets.equivalent": checkSets,
		"sets.intersects": checkSets,
		"indexOf":         checkSearch,
		"lastIndexOf":     checkSearch,
	}
	var options []cel.EnvOption
	for name, declared := range env.Functions() {
		if checks[name] == nil {
			continue
		}
		bindings, err := declared.Bindings()
		if err != nil {
			return nil, err
		}
		for _, o := range declared.OverloadDecls() {
			declare := cel.Overload
			if o.IsMemberFunction() {
				declare = cel.MemberOverload
			}
			for _, b := range bindings {
				if b.Operator == o.ID() {
					options = append(options, cel.Function(name, declare(o.ID(), o.ArgTypes(), o.ResultType(), checked(checks[name], b))))
				}
			}
		}
	}
	return env.Extend(options...)
}

func checked(check func([]ref.Val) error, b *functions.Overload) cel.OverloadOpt {
	return cel.FunctionBinding(func(args ...ref.Val) ref.Val {
		if err := check(args); err != nil {
			abort(err)
		}
		switch {
		case len(args) == 1 && b.Unary != nil:
			return b.Unary(args[0])
		case len(args) == 2 && b.Binary != nil:
			return b.Binary(args[0], args[1])
		}
		return b.Function(args...)
	})
}

// abort ends an evaluation in the way that CEL's own limits do. An ordinary error
// would not be enough, because || and && ignore one if the other operand decides the result.
func abort(err error) {
	panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded, Message: err.Error()})
}

// causeOf returns the error for which an evaluation was ended. CEL keeps only its text.
func causeOf(cancelled interpreter.EvalCancelledError) error {
	if cancelled.Cause == interpreter.ContextCancelled {
		return context.Canceled
	}
	for _, err := range []error{limit.ErrBytes, limit.ErrSteps, errOptionalComparison} {
		if cancelled.Message == err.Error() {
			return err
		}
	}
	return limit.ErrCost
}

func text(v ref.Val) string {
	s, _ := v.(types.String)
	return string(s)
}

func length(v ref.Val) int {
	list, ok := v.(traits.Lister)
	if !ok {
		return len(text(v))
	}
	n, _ := list.Size().(types.Int)
	return int(n)
}

func checkReplace(args []ref.Val) error {
	if strings.Count(text(args[0]), text(args[1]))*length(args[2]) > limit.Bytes {
		return limit.ErrBytes
	}
	return nil
}

func checkJoin(args []ref.Val) error {
	if len(args) > 1 && length(args[0])*length(args[1]) > limit.Bytes {
		return limit.ErrBytes
	}
	return nil
}

func checkPairs(args []ref.Val) error {
	if length(args[0])*length(args[len(args)-1]) > limit.Cost {
		return limit.ErrCost
	}
	return nil
}

func checkSearch(args []ref.Val) error {
	const charactersPerCost = 100
	if length(args[0])*length(args[1]) > charactersPerCost*limit.Cost {
		return limit.ErrCost
	}
	return nil
}
