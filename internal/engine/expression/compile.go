// Package expression compiles and evaluates CEL expressions over a request. It
// decodes only the fields that an expression reads.
//
// Evaluation tells two kinds of failure apart. Reading a field that is not set,
// such as xr.spec.absent, gives a MissingError, which a patch's policy may allow.
// Any other failure, such as 1 / 0, is an ordinary error.
package expression

import (
	"errors"
	"fmt"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/limit"
)

// A Result is the type of value that an expression must produce.
type Result uint8

// The kinds of Result.
const (
	Anything Result = iota
	Boolean
	Collection
)

// A Program is a compiled expression. It is immutable, so many calls may evaluate it at once.
type Program struct {
	source         string
	compiler       *celEnvironment
	program        cel.Program
	variables      map[string]bool
	fields         []fieldpath.Path
	traps          []Trap
	readinessReads []ReadinessRead
	perItem        map[int64]bool // The nodes that a comprehension evaluates for each item.
}

// Compile parses and checks an expression.
func (l *Language) Compile(source string, want Result) (*Program, error) {
	e, err := l.environment()
	if err != nil {
		return nil, fmt.Errorf("cannot set up CEL: %w", err)
	}
	return e.compile(source, want)
}

func (e *celEnvironment) compile(source string, want Result) (*Program, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the expression is empty")
	}
	ast, issues := e.check(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("%s (line %d, column %d of the expression)", first.Message, first.Location.Line(), first.Location.Column()+1)
	}
	switch kind := ast.OutputType().Kind(); {
	case kind == types.DynKind:
	case want == Boolean && kind != types.BoolKind:
		return nil, fmt.Errorf("the expression gives %s, not true or false", ast.OutputType())
	case want == Collection && kind != types.ListKind && kind != types.MapKind && kind != types.OpaqueKind:
		return nil, fmt.Errorf("the expression gives %s, not a list or a map", ast.OutputType())
	}
	tree := ast.NativeRep()
	costs := cel.CostTracking(pricer{})
	if e.checksComparisons && makesOptionals(tree) {
		costs = cel.CostTracking(comparisonChecker{})
	}
	program, err := e.env.Program(ast, costs, cel.CostLimit(limit.Cost), cel.CustomDecoratorV2(meter(tree)))
	if err != nil {
		return nil, err
	}
	fields := fieldsRead(tree)
	return &Program{
		source: source, compiler: e, program: program,
		variables: freeVariables(tree), fields: fields, perItem: nodesInLoops(tree),
		traps: findTraps(tree), readinessReads: findReadinessReads(tree, fields),
	}, nil
}

// check parses an expression and infers its types. The same source always gives the same node IDs.
func (e *celEnvironment) check(source string) (*cel.Ast, *cel.Issues) {
	ast, issues := e.env.Parse(source)
	if issues.Err() != nil {
		return nil, issues
	}
	loosenKeys(ast.NativeRep())
	return e.env.Check(ast)
}

// Uses reports whether the expression reads a variable. A nil Program reads none.
func (p *Program) Uses(variable string) bool { return p != nil && p.variables[variable] }

// Weight estimates how many bytes of memory the Program uses.
func (p *Program) Weight() int { return 20<<10 + 256*len(p.source) }
