package expression

import (
	"errors"
	"reflect"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"

	"github.com/function-versioned/function-versioned/internal/base/limit"
)

// The variables that an expression can read.
const (
	Observed    = "observed"
	Desired     = "desired"
	Context     = "context"
	XR          = "xr"
	Environment = "environment"
	Item        = "item"
)

// Rules define the CEL environment of one logic version. Each number is the
// version of a cel-go library. They are fixed so that updating cel-go adds no
// function to a released logic version.
//
// To offer another library, add a bool that is false by default. A number would
// not do, because 0 is a library's first version.
type Rules struct {
	OptionalTypes, Strings, Lists, Math, Sets, Encoders, Bindings uint32

	// MixedArithmetic lets +, -, * and / take an int and a double. The result is a double.
	MixedArithmetic bool
	// MapFunctions adds two-variable comprehensions, and merge.
	MapFunctions bool
	// ChecksComparisons ends an evaluation that compares an optional with anything else.
	ChecksComparisons bool
}

func (r Rules) libraries() []cel.EnvOption {
	libraries := []cel.EnvOption{
		cel.OptionalTypes(cel.OptionalTypesVersion(r.OptionalTypes)),
		ext.Strings(ext.StringsVersion(r.Strings)),
		ext.Lists(ext.ListsVersion(r.Lists), ext.ListsMaxRangeSize(limit.Cost)),
		ext.Math(ext.MathVersion(r.Math)),
		ext.Sets(ext.SetsVersion(r.Sets)),
		ext.Encoders(ext.EncodersVersion(r.Encoders)),
		ext.Bindings(ext.BindingsVersion(r.Bindings)),
	}
	if r.MapFunctions {
		libraries = append(libraries, ext.TwoVarComprehensions(ext.TwoVarComprehensionsVersion(0)), mergeFunction())
	}
	return libraries
}

// A Language compiles expressions under one set of Rules. It is safe for concurrent use.
type Language struct {
	environment func() (*celEnvironment, error)
}

// NewLanguage returns a Language. Building a CEL environment is slow, so that
// is left until the first expression is compiled.
func NewLanguage(rules Rules) *Language {
	return &Language{environment: sync.OnceValues(rules.newEnvironment)}
}

type celEnvironment struct {
	env               *cel.Env
	checksComparisons bool
	// missingKeyError is the type of cel-go's error for a key or index that does
	// not exist. cel-go does not export it, so we learn it by causing one.
	missingKeyError reflect.Type
}

func (r Rules) newEnvironment() (*celEnvironment, error) {
	const maxNesting = 100
	options := append(r.libraries(),
		cel.ParserRecursionLimit(maxNesting),
		cel.CostModelVersion(1),
		cel.CrossTypeNumericComparisons(true),
		cel.DefaultUTCTimeZone(true),
		cel.ASTValidators(cel.ValidateRegexProgramSizeLimit(maxRegexpSize)),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
	)
	for _, name := range []string{Observed, Desired, Context, XR, Environment, Item} {
		options = append(options, cel.Variable(name, cel.MapType(cel.StringType, cel.DynType)))
	}
	newEnv := cel.NewEnv
	if r.MixedArithmetic {
		newEnv = newEnvWithMixedArithmetic
	}
	env, err := newEnv(options...)
	if err != nil {
		return nil, err
	}
	if env, err = r.addSizeChecks(env); err != nil {
		return nil, err
	}
	e := &celEnvironment{env: env, checksComparisons: r.ChecksComparisons}
	sample, err := e.compile(`xr.absent`, Anything)
	if err != nil {
		return nil, err
	}
	_, _, err = sample.program.Eval(map[string]any{XR: map[string]any{}})
	e.missingKeyError = reflect.TypeOf(rootCause(err))
	return e, nil
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
