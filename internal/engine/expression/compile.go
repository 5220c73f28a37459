// Package expression compiles and evaluates CEL over a request, and decodes
// only the fields that an expression reads.
package expression

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/ext"

	"github.com/function-versioned/function-versioned/internal/base/limit"
)

// The variables that an expression sees.
const (
	Observed    = "observed"
	Desired     = "desired"
	Context     = "context"
	XR          = "xr"
	Environment = "environment"
	Item        = "item"
)

// A language is CEL as we offer it.
type language struct {
	env *cel.Env
	// missing is the type of cel-go's error for a key or index that is not
	// there, which it does not export.
	missing reflect.Type
}

var sharedLanguage = sync.OnceValues(newLanguage) //nolint:gochecknoglobals // Immutable, and too slow to build for each input.

func newLanguage() (*language, error) {
	const largestRegexp, deepest = 5000, 100
	// Every version is fixed, so that updating cel-go changes no answer.
	options := []cel.EnvOption{
		cel.OptionalTypes(cel.OptionalTypesVersion(2)),
		ext.Strings(ext.StringsVersion(5)),
		ext.Lists(ext.ListsVersion(3), ext.ListsMaxRangeSize(limit.Cost)),
		ext.Math(ext.MathVersion(2)),
		ext.Sets(ext.SetsVersion(0)),
		ext.Encoders(ext.EncodersVersion(0)),
		ext.Bindings(ext.BindingsVersion(0)),
		cel.ParserRecursionLimit(deepest),
		cel.CostModelVersion(1),
		cel.CrossTypeNumericComparisons(true),
		cel.DefaultUTCTimeZone(true),
		cel.RegexProgramSizeLimit(largestRegexp),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
	}
	for _, name := range []string{Observed, Desired, Context, XR, Environment, Item} {
		options = append(options, cel.Variable(name, cel.MapType(cel.StringType, cel.DynType)))
	}
	env, err := cel.NewEnv(options...)
	if err != nil {
		return nil, err
	}
	if env, err = guard(env); err != nil {
		return nil, err
	}
	l := &language{env: env}
	sample, err := l.compile(`xr.absent`, Anything)
	if err != nil {
		return nil, err
	}
	_, _, err = sample.program.Eval(map[string]any{XR: map[string]any{}})
	l.missing = reflect.TypeOf(rootCause(err))
	return l, nil
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// A Result is what an expression must give.
type Result uint8

// The kinds of Result.
const (
	Anything Result = iota
	Boolean
	Collection
)

// A Program is immutable, and may be evaluated by many calls at once.
type Program struct {
	source    string
	language  *language
	program   cel.Program
	variables map[string]bool
	perItem   map[int64]bool // The nodes that a comprehension evaluates for each item.
}

// Compile parses and checks an expression.
func Compile(source string, want Result) (*Program, error) {
	l, err := sharedLanguage()
	if err != nil {
		return nil, fmt.Errorf("cannot set up CEL: %w", err)
	}
	return l.compile(source, want)
}

func (l *language) compile(source string, want Result) (*Program, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the expression is empty")
	}
	ast, issues := l.env.Parse(source)
	if issues.Err() == nil {
		loosenKeys(ast.NativeRep())
		ast, issues = l.env.Check(ast)
	}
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
	program, err := l.env.Program(ast, cel.CostTracking(pricer{}), cel.CostLimit(limit.Cost), cel.CustomDecoratorV2(meter))
	if err != nil {
		return nil, err
	}
	p := &Program{source: source, language: l, program: program, variables: freeVariables(ast.NativeRep()), perItem: nodesInLoops(ast.NativeRep())}
	return p, nil
}

// Uses reports whether the expression reads a variable. A nil Program reads none.
func (p *Program) Uses(variable string) bool { return p != nil && p.variables[variable] }

// Weight returns about how many bytes the Program takes.
func (p *Program) Weight() int { return 20<<10 + 256*len(p.source) }
