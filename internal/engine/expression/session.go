package expression

import (
	"context"
	"errors"
	"reflect"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/value"
)

// A Session evaluates the expressions of one call, under one cost limit. It is
// not safe for concurrent use.
type Session struct {
	done   <-chan struct{}
	fixed  map[string]ref.Val
	budget *limit.Budget
	cost   uint64
	built  limit.Budget // Counts intermediate values. The caller counts the results.

	// These fields describe the evaluation in progress.
	scope         Scope
	privacy       value.Privacy
	mayMiss       bool // A field was absent, null or a list, so a lookup may fail for that.
	missedLiteral bool // The last lookup failed, and was in a map literal.
}

// A Scope holds the variables that change within a call.
type Scope struct{ Environment, Item any }

// NewSession takes the variables that do not change within a call. Each is a
// JSON value, a wire.Value, an Object or a Guarded one of those.
func NewSession(ctx context.Context, variables map[string]any, budget *limit.Budget) *Session {
	s := &Session{done: ctx.Done(), fixed: make(map[string]ref.Val, len(variables)), budget: budget}
	for name, v := range variables {
		s.fixed[name] = s.adapt(v, value.Public)
	}
	return s
}

// sessionVariable is not a valid identifier, so no expression can read it.
const sessionVariable = "#session"

type activation struct{ *Session }

func (activation) Parent() interpreter.Activation { return nil }

func (a activation) ResolveName(name string) (any, bool) {
	switch name {
	case sessionVariable:
		return a.Session, true
	case Environment:
		return a.adapt(a.scope.Environment, value.Public), true
	case Item:
		return a.adapt(a.scope.Item, value.Public), true
	}
	v, ok := a.fixed[name]
	return v, ok
}

// A MissingError says that an expression read a field that is not there.
type MissingError struct {
	// ForAnItem says that a comprehension read it, for one of its items.
	ForAnItem bool

	detail string
}

func (e *MissingError) Error() string { return "a field is not set: " + e.detail }

// Evaluate returns a JSON value, and how private the fields that were read are.
// No error shows a value that is not public.
func (s *Session) Evaluate(p *Program, scope Scope) (any, value.Privacy, error) {
	s.scope, s.privacy, s.mayMiss, s.missedLiteral = scope, value.Public, false, false
	result, details, err := p.program.Eval(activation{s})
	if details != nil && details.ActualCost() != nil {
		s.cost += *details.ActualCost()
	}
	if s.cost++; s.cost > limit.Cost {
		return nil, s.privacy, limit.ErrCost
	}
	if err != nil {
		return nil, s.privacy, s.explain(p, err)
	}
	// Use a copy of the budget, because the caller counts the part of the result that it keeps.
	room := *s.budget
	v, err := toJSON(result, &room)
	return v, s.privacy, err
}

func (s *Session) explain(p *Program, err error) error {
	if cancelled, ok := errors.AsType[interpreter.EvalCancelledError](err); ok {
		switch cancelled.Cause {
		case interpreter.MemoryLimitExceeded:
			return limit.ErrBytes
		case interpreter.CostLimitExceeded:
			return limit.ErrCost
		default:
			return context.Canceled
		}
	}
	// CEL quotes values after a colon. One that the expression spells is no secret.
	detail := err.Error()
	if cause, quoted, _ := strings.Cut(detail, ": "); s.privacy > value.Public && !isHarmless(cause, quoted, p.source) {
		detail = "the details are withheld, as they may show a secret"
	}
	if reflect.TypeOf(rootCause(err)) == p.compiler.missingKeyError && s.mayMiss && !s.missedLiteral {
		failed, ok := errors.AsType[*types.Err](err)
		return &MissingError{ForAnItem: ok && p.perItem[failed.NodeID()], detail: detail}
	}
	return errors.New("the expression failed: " + detail)
}

// isHarmless knows the messages that hold no value. Any other is withheld, so
// a change of wording in cel-go can only hide more.
func isHarmless(cause, quoted, source string) bool {
	switch cause {
	case "no such overload", "division by zero", "modulus by zero", "integer overflow",
		"type conversion error from 'string' to 'int'", "type conversion error from 'string' to 'double'":
		return true
	case "no such key", "index out of bounds":
		return strings.Contains(source, quoted)
	}
	return false
}
