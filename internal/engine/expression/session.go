package expression

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"github.com/function-versioned/function-versioned/internal/base/limit"
)

// A Session evaluates the expressions of one call, under one cost limit. It is
// not safe for concurrent use.
type Session struct {
	done   <-chan struct{}
	fixed  map[string]ref.Val
	budget *limit.Budget
	cost   uint64
	built  limit.Budget // Counts intermediate values. The caller counts the results.

	failures map[failure]string // What locate has found.
	patterns map[string]compiledPattern

	// These fields describe the evaluation in progress.
	scope         Scope
	mayMiss       bool // A field was absent, null or a list, so a lookup may fail for that.
	missedLiteral bool // The last lookup failed, and was in a map literal.
}

// A Scope holds the variables that change within a call.
type Scope struct{ Environment, Item any }

// NewSession takes the variables that do not change within a call. Each is a
// JSON value, a wire.Value or an Object.
func NewSession(ctx context.Context, variables map[string]any, budget *limit.Budget) *Session {
	s := &Session{done: ctx.Done(), fixed: make(map[string]ref.Val, len(variables)), budget: budget}
	s.built.Meter = budget.Meter
	for name, v := range variables {
		s.fixed[name] = s.adapt(v)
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
		return a.adapt(a.scope.Environment), true
	case Item:
		return a.adapt(a.scope.Item), true
	}
	v, ok := a.fixed[name]
	return v, ok
}

// A MissingError says that an expression read a field that is not there.
type MissingError struct {
	// ForAnItem says that a comprehension read it, for one of its items.
	ForAnItem bool

	cause error
}

func (e *MissingError) Error() string { return "a field is not set: " + e.cause.Error() }

func (e *MissingError) Unwrap() error { return e.cause }

// Withheld is what a message says in place of words that may show a secret.
const Withheld = "the details are withheld, as they may show a secret"

// Details is an error from CEL that may quote a value. It withholds CEL's words unless Reveal is called.
type Details struct { //nolint:errname // Callers use it for the details, not as an error.
	// MissingKey is the key or index that was not found, if that is what went wrong.
	MissingKey string

	text     string
	revealed bool
}

var quoted = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`")

// Values returns the values that CEL's words quote.
func (d *Details) Values() []string {
	if d.MissingKey != "" {
		return []string{d.MissingKey}
	}
	values := quoted.FindAllString(d.text, -1)
	for i, v := range values {
		if unquoted, err := strconv.Unquote(v); err == nil {
			values[i] = unquoted
		}
	}
	return values
}

// Reveal makes Error return CEL's words. So do the errors of this package that wrap d.
func (d *Details) Reveal() { d.revealed = true }

func (d *Details) Error() string {
	if d.revealed {
		return d.text
	}
	return Withheld
}

type failedError struct {
	cause error
	place string
}

func (e failedError) Error() string { return fmt.Sprint("the expression failed: ", e.cause, e.place) }

func (e failedError) Unwrap() error { return e.cause }

// Evaluate returns a JSON value. Its error shows no value that the expression read: see Details.
func (s *Session) Evaluate(p *Program, scope Scope) (any, error) {
	s.scope, s.mayMiss, s.missedLiteral = scope, false, false
	result, details, err := p.program.Eval(activation{s})
	if details != nil && details.ActualCost() != nil {
		s.cost += *details.ActualCost()
	}
	if s.cost++; s.cost > limit.Cost {
		return nil, limit.ErrCost
	}
	if err != nil {
		return nil, s.explain(p, err)
	}
	// Use a copy of the budget, because the caller counts the part of the result that it keeps.
	room := *s.budget
	return toJSON(result, &room)
}

func (s *Session) explain(p *Program, err error) error {
	if cancelled, ok := errors.AsType[interpreter.EvalCancelledError](err); ok {
		return causeOf(cancelled)
	}
	cause := withhold(err, p.source)
	if reflect.TypeOf(rootCause(err)) == p.compiler.missingKeyError && s.mayMiss && !s.missedLiteral {
		failed, ok := errors.AsType[*types.Err](err)
		return &MissingError{ForAnItem: ok && p.perItem[failed.NodeID()], cause: cause}
	}
	return failedError{cause, s.locate(p, err)}
}

// withhold returns CEL's error as it is if its message is known to hold no value, and otherwise as Details. So a change of wording in
// cel-go can only hide more.
func withhold(err error, source string) error {
	details := &Details{text: err.Error()}
	// CEL quotes values after a colon.
	switch cause, quoted, _ := strings.Cut(details.text, ": "); cause {
	case "no such overload", "division by zero", "modulus by zero", "integer overflow",
		"type conversion error from 'string' to 'int'", "type conversion error from 'string' to 'double'":
		return errors.New(details.text)
	case "insert failed":
		return errors.New("two entries of the map have the same key")
	case "no such key", "index out of bounds":
		if strings.Contains(source, quoted) {
			return errors.New(details.text)
		}
		details.MissingKey = quoted
	}
	return details
}
