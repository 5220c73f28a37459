package expression

import (
	"fmt"
	"regexp"
	"regexp/syntax"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"github.com/function-versioned/function-versioned/internal/base/limit"
)

// maxRegexpSize is the most instructions that a pattern may compile to.
const maxRegexpSize = 5000

// A meteredMatch is a call of matches that counts against limit.Steps before it does the work. CEL's cost goes by the length of the
// pattern, although (a?){1000} is short, and is counted only afterwards.
type meteredMatch struct{ interpreter.InterpretableCall }

func (m meteredMatch) Eval(vars interpreter.Activation) ref.Val {
	return interpreter.EvalActivation(vars, m.Exec)
}

func (m meteredMatch) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	s, args := sessionOf(frame), m.Args()
	pattern := args[1].Exec(frame)
	if types.IsError(pattern) {
		return pattern
	}
	compiled := s.pattern(text(pattern))
	if compiled.err != nil {
		return types.WrapErr(compiled.err)
	}
	subject := args[0].Exec(frame)
	if types.IsError(subject) {
		return subject
	}
	result := types.NewErrWithNodeID(m.ID(), "no such overload")
	if subject.Type() == types.StringType && pattern.Type() == types.StringType {
		s.scan(len(text(subject)) * compiled.instructions)
		result = types.Bool(compiled.MatchString(text(subject)))
	}
	if costs := frame.CostTracker(); costs != nil {
		costs.EvalBinary(frame, m.ID(), m.InterpretableCall, subject, pattern, result)
	}
	return s.returned(result)
}

type compiledPattern struct {
	*regexp.Regexp

	instructions int
	err          error
}

// pattern compiles a pattern once in a call. It may come from the XR, so compiling counts too.
func (s *Session) pattern(pattern string) compiledPattern {
	compiled, known := s.patterns[pattern]
	if !known {
		if s.patterns == nil {
			s.patterns = map[string]compiledPattern{}
		}
		compiled = s.compilePattern(pattern)
		s.patterns[pattern] = compiled
	}
	return compiled
}

func (s *Session) compilePattern(pattern string) compiledPattern {
	const stepsPerByte, bytesPerStep = 100, 2
	s.scan(stepsPerByte * len(pattern))
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return compiledPattern{err: err}
	}
	compiled, bytes := compiledPattern{instructions: limit.RegexpSize(parsed, 1, 0)}, limit.RegexpBytes(parsed)
	s.scan(bytes / bytesPerStep)
	if err := s.built.Use(bytes); err != nil {
		return compiledPattern{err: err}
	}
	// The estimate is never below a quarter of the true size.
	if 4*compiled.instructions > maxRegexpSize {
		if size, _ := types.RegexProgramSize(pattern); size > maxRegexpSize {
			return compiledPattern{err: fmt.Errorf("regex program size %d exceeds limit of %d", size, maxRegexpSize)}
		}
	}
	compiled.Regexp, compiled.err = regexp.Compile(pattern)
	return compiled
}

func (s *Session) scan(steps int) {
	if err := s.budget.Scan(steps); err != nil {
		abort(err)
	}
}
