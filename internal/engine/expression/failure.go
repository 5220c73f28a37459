package expression

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"github.com/function-versioned/function-versioned/internal/base/limit"
)

// A failure is a node of an expression at which evaluation has failed.
type failure struct {
	program *Program
	node    int64
}

// locate returns the end of an error's message, such as ", in int * double (line 1, column 15 of the expression)". It shows no value.
func (s *Session) locate(p *Program, err error) string {
	failed, ok := errors.AsType[*types.Err](err)
	if !ok || failed.NodeID() == 0 {
		return ""
	}
	// One call can meet a failure many times, and describing it costs another evaluation.
	f := failure{p, failed.NodeID()}
	if _, known := s.failures[f]; !known {
		if s.failures == nil {
			s.failures = map[failure]string{}
		}
		s.failures[f] = s.describe(f)
	}
	return s.failures[f]
}

func (s *Session) describe(f failure) string {
	const parserBytes = 1 << 10 // For each byte of the source.
	if s.budget.Use(parserBytes*len(f.program.source)) != nil {
		return ""
	}
	checked, _ := f.program.compiler.check(f.program.source) // It has been compiled once already.
	tree := checked.NativeRep()
	place := " (" + placeOf(tree, f.node) + ")"
	isFailedCall := func(e ast.NavigableExpr) bool { return e.ID() == f.node && e.Kind() == ast.CallKind }
	nodes := ast.MatchDescendants(ast.NavigateAST(tree), isFailedCall)
	if len(nodes) == 0 {
		return place
	}
	call, operands := nodes[0].AsCall(), s.operandTypes(f, checked)
	operator, _ := operators.FindReverse(call.FunctionName())
	switch {
	case operator != "" && len(operands) == 2:
		text := fmt.Sprintf(", in %s %s %s%s", operands[0], operator, operands[1], place)
		if slices.Contains(operands, "int") && slices.Contains(operands, "double") {
			text += ": a whole number is an int, so convert it with double()"
		}
		return text
	case operator != "" && operands == nil:
		return ", in " + operator + place
	case operands == nil:
		return place
	case operator != "":
		return ", in " + operator + operands[0] + place
	case call.IsMemberFunction():
		return fmt.Sprintf(", in %s.%s(%s)%s", operands[0], call.FunctionName(), strings.Join(operands[1:], ", "), place)
	}
	return fmt.Sprintf(", in %s(%s)%s", call.FunctionName(), strings.Join(operands, ", "), place)
}

// operandTypes evaluates the expression again, because CEL's error does not hold the types. It returns nil if they cannot be found.
func (s *Session) operandTypes(f failure, checked *cel.Ast) (names []string) {
	// The second evaluation must not count against the call's limits.
	defer func(saved Session) { *s = saved }(*s)
	s.built, s.budget = limit.Budget{Meter: s.built.Meter}, &limit.Budget{Meter: s.built.Meter}
	watch := func(i interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		if call, ok := i.(interpreter.InterpretableCall); ok && call.ID() == f.node {
			return watchedCall{call, &names}, nil
		}
		return i, nil
	}
	program, err := f.program.compiler.env.Program(checked,
		cel.CostTracking(pricer{}), cel.CostLimit(limit.Cost), cel.CustomDecoratorV2(meter(checked.NativeRep())), cel.CustomDecoratorV2(watch))
	if err == nil {
		_, _, _ = program.Eval(activation{s}) // It fails as before.
	}
	return names
}

// A watchedCall notes the types of its operands the first time that it fails.
type watchedCall struct {
	interpreter.InterpretableCall
	types *[]string
}

func (w watchedCall) Eval(vars interpreter.Activation) ref.Val {
	return interpreter.EvalActivation(vars, w.Exec)
}

func (w watchedCall) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	result := w.InterpretableCall.Exec(frame)
	if failed, ok := result.(*types.Err); ok && failed.NodeID() == w.ID() && *w.types == nil {
		for _, operand := range w.Args() {
			*w.types = append(*w.types, strings.TrimSuffix(operand.Exec(frame).Type().TypeName(), "_type"))
		}
	}
	return result
}

func placeOf(tree *ast.AST, node int64) string {
	location := tree.SourceInfo().GetStartLocation(node)
	return fmt.Sprintf("line %d, column %d of the expression", location.Line(), location.Column()+1)
}

// operandsOf returns a call's arguments, after its target if it has one.
func operandsOf(call ast.CallExpr) []ast.Expr {
	if call.IsMemberFunction() {
		return append([]ast.Expr{call.Target()}, call.Args()...)
	}
	return call.Args()
}
