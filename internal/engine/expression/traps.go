package expression

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
)

// A Trap is a part of an expression that is valid CEL, but that some logic version evaluates in a way that surprises people.
type Trap struct {
	Kind  TrapKind
	Place string // Such as "line 1, column 8 of the expression".
}

// A TrapKind says what a Trap is.
type TrapKind uint8

// The kinds of Trap.
const (
	// OptionalComparison compares an optional with something else, as in xr.spec.?size == null. The two are never equal.
	OptionalComparison TrapKind = iota + 1
	// IndirectOptionalComparison is the same, where the optional has passed through orValue or dyn.
	IndirectOptionalComparison
	// ObservedReady reads the field ready of an observed resource.
	ObservedReady
	// FieldWithDouble is arithmetic on a double and a value of unknown type, as in xr.spec.size * 1.5.
	FieldWithDouble
)

// Traps returns the expression's traps.
func (p *Program) Traps() []Trap { return p.traps }

func findTraps(tree *ast.AST) []Trap {
	var traps []Trap
	for _, node := range ast.MatchDescendants(ast.NavigateAST(tree), ast.AllMatcher()) {
		if kind := trapAt(node); kind != 0 {
			traps = append(traps, Trap{Kind: kind, Place: placeOf(tree, node.ID())})
		}
	}
	return traps
}

func trapAt(node ast.NavigableExpr) TrapKind {
	if node.Kind() == ast.IdentKind && node.AsIdent() == Observed && !isBound(node) && isReadyField(fieldFrom(node, fieldpath.At(Observed))) {
		return ObservedReady
	}
	operands := node.Children()
	if node.Kind() != ast.CallKind || len(operands) != 2 {
		return 0
	}
	a, b := operands[0], operands[1]
	switch function := node.AsCall().FunctionName(); {
	case (function == operators.Equals || function == operators.NotEquals) && isOptional(a) != isOptional(b),
		function == operators.In && isOptional(a) != holdsOptionals(b):
		return OptionalComparison
	case (function == operators.Equals || function == operators.NotEquals) && !isOptional(a) && passesOnOptional(a) != passesOnOptional(b),
		function == operators.In && !isOptional(a) && passesOnOptional(a):
		return IndirectOptionalComparison
	case isArithmetic(function) && (isDoubleWithDyn(a, b) || isDoubleWithDyn(b, a)):
		return FieldWithDouble
	}
	return 0
}

// isReadyField reports whether a path is observed.composite.ready or observed.resources.NAME.ready.
func isReadyField(p fieldpath.Path) bool {
	return len(p) == 3 && p[1].Key == "composite" && p[2].Key == "ready" || len(p) == 4 && p[1].Key == "resources" && p[3].Key == "ready"
}

func isDoubleWithDyn(a, b ast.NavigableExpr) bool {
	return a.Type().Kind() == types.DoubleKind && b.Type().Kind() == types.DynKind
}

func isOptionalType(t *types.Type) bool { return t.TypeName() == types.OptionalType.TypeName() }

// isOptional reports whether a node gives an optional. The type checker calls some of those dyn, such as xr.spec.tags[?'a'].
func isOptional(node ast.NavigableExpr) bool {
	switch operands := node.Children(); {
	case isOptionalType(node.Type()):
		return true
	case node.Type().Kind() != types.DynKind:
		return false
	case node.Kind() == ast.IdentKind:
		value, ok := boundValue(node)
		// Following a choice between other variables could double the work with each cel.bind.
		return ok && !hasChoice(value) && isOptional(value)
	case node.Kind() == ast.SelectKind:
		return isOptional(operands[0])
	case node.Kind() != ast.CallKind:
		return false
	case node.AsCall().FunctionName() == operators.Index:
		return isOptional(operands[0])
	case node.AsCall().FunctionName() == operators.Conditional:
		return slices.ContainsFunc(operands[1:], isOptional)
	}
	return node.AsCall().FunctionName() == operators.OptIndex || node.AsCall().FunctionName() == operators.OptSelect
}

// passesOnOptional reports whether a node is a call that may give the optional in its last argument, as a.orValue(xr.spec.?b) does.
func passesOnOptional(node ast.NavigableExpr) bool {
	if function := node.AsCall().FunctionName(); function != "orValue" && function != "dyn" {
		return false
	}
	last := node.Children()[len(node.Children())-1]
	return isOptional(last) || passesOnOptional(last)
}

func hasChoice(node ast.NavigableExpr) bool {
	return len(ast.MatchDescendants(node, ast.FunctionMatcher(operators.Conditional))) > 0
}

// boundValue returns the value that cel.bind gives a variable.
func boundValue(ident ast.NavigableExpr) (ast.NavigableExpr, bool) {
	loop := definitionOf(ident)
	if loop == nil || loop.AsComprehension().AccuVar() != ident.AsIdent() {
		return nil, false
	}
	value, ok := loop.AsComprehension().AccuInit().(ast.NavigableExpr)
	return value, ok
}

// holdsOptionals reports whether a node gives a list of optionals.
func holdsOptionals(node ast.NavigableExpr) bool {
	if node.Kind() != ast.ListKind {
		return node.Type().Kind() == types.ListKind && isOptionalType(node.Type().Parameters()[0])
	}
	for i, item := range node.Children() {
		// In [?xr.spec.?a] the question mark unwraps the optional.
		if isOptional(item) && !node.AsList().IsOptional(int32(i)) {
			return true
		}
	}
	return false
}
