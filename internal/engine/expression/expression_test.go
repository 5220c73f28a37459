package expression_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
)

type object = map[string]any

// An outcome says how far an expression got.
type outcome string

const (
	evaluated outcome = ""
	rejected  outcome = "rejected when compiled"
	missing   outcome = "read a field that is not set"
	overLimit outcome = "exceeded a limit"
	failed    outcome = "failed in another way"
)

var language = expression.NewLanguage(expression.Rules{OptionalTypes: 2, Strings: 5, Lists: 3, Math: 2})

func evaluate(t *testing.T, l *expression.Language, source string, want expression.Result) (any, outcome) {
	t.Helper()
	program, err := l.Compile(source, want)
	if err != nil {
		return nil, rejected
	}
	xr := object{"spec": object{"replicas": 3.0, "ratio": 0.5, "zones": []any{"a", "b"}, "tags": object{"z": "last", "a": "first"}}}
	session := expression.NewSession(t.Context(), object{expression.XR: xr}, &limit.Budget{})
	v, err := session.Evaluate(program, expression.Scope{Environment: object{"region": "eu"}, Item: object{"key": "a"}})
	_, isMissing := errors.AsType[*expression.MissingError](err)
	switch {
	case err == nil:
		return v, evaluated
	case isMissing:
		return nil, missing
	case limit.Exceeded(err):
		return nil, overLimit
	}
	return nil, failed
}

func TestEvaluate(t *testing.T) {
	cases := map[string]struct {
		reason, source string
		result         expression.Result
		want           any
		outcome        outcome
	}{
		"Variables":    {reason: "The environment and a loop's item are variables.", source: "environment.region + item.key", want: "eua"},
		"WholeNumber":  {reason: "A whole JSON number is an int.", source: "xr.spec.replicas / 2", want: int64(1)},
		"MixedNumbers": {reason: "An int and a double do not mix in arithmetic.", source: "xr.spec.replicas * xr.spec.ratio", outcome: failed},
		"MapOrder":     {reason: "A map iterates in key order.", source: "xr.spec.tags.map(k, k)", want: []any{"a", "z"}},
		"LiteralOrder": {reason: "So does a map literal.", source: "{'b': 1, 'a': 2}.map(k, k)", want: []any{"a", "b"}},
		"Duration":     {reason: "JSON has no durations, so one becomes text.", source: "duration('1m')", want: "60s"},
		"Bytes":        {reason: "Bytes must be converted by the author.", source: "b'a'", outcome: failed},

		"AbsentField":   {reason: "A policy may allow a field that is not set.", source: "xr.spec.size", outcome: missing},
		"AbsentIndex":   {reason: "An index past the end of a list is a missing field.", source: "xr.spec.zones[2]", outcome: missing},
		"EmptyOptional": {reason: "So is an optional with no value.", source: "xr.spec.?size", outcome: missing},
		"Default":       {reason: "An optional can supply a default.", source: "xr.spec.?size.orValue('small')", want: "small"},
		"AbsentEntry": {
			reason: "A key that a map literal lacks is the author's mistake.", source: "{'us': 1}[environment.region]", outcome: failed,
		},

		"Syntax":          {reason: "Syntax is checked before any call.", source: "1 +", outcome: rejected},
		"UnknownVariable": {reason: "So are the names of variables.", source: "composite.spec", outcome: rejected},
		"NotACondition":   {reason: "A condition must be a boolean.", source: "'yes'", result: expression.Boolean, outcome: rejected},
		"NotACollection":  {reason: "A loop needs a list or a map.", source: "3", result: expression.Collection, outcome: rejected},

		"Expensive": {
			reason:  "A limit ends the evaluation, even where || would ignore an error.",
			source:  "lists.range(5000).distinct().size() > 0 || true",
			outcome: overLimit,
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			got, outcome := evaluate(t, language, tc.source, tc.result)
			if diff := cmp.Diff(tc.want, got); diff != "" || outcome != tc.outcome {
				t.Errorf("%s\n%s: outcome %q, want %q (-want +got):\n%s", tc.reason, tc.source, outcome, tc.outcome, diff)
			}
		})
	}
}

func TestEachLanguageHasItsOwnLibraries(t *testing.T) {
	const source = "'ab'.reverse()" // Added in version 3 of the strings library.
	if got, _ := evaluate(t, language, source, expression.Anything); got != "ba" {
		t.Errorf("with version 5, %s is %v", source, got)
	}
	if _, got := evaluate(t, expression.NewLanguage(expression.Rules{Strings: 2}), source, expression.Anything); got != rejected {
		t.Errorf("with version 2, the outcome of %s is %q, want %q", source, got, rejected)
	}
}

func TestUses(t *testing.T) {
	for source, want := range map[string]bool{
		"item.key":                         true,
		"xr.spec.item":                     false,
		"xr.spec.zones.map(item, item)":    false,
		"item.value.map(item, item + 'a')": true,
	} {
		program, err := language.Compile(source, expression.Anything)
		if err != nil {
			t.Fatal(err)
		}
		if got := program.Uses(expression.Item); got != want {
			t.Errorf("%s reads a loop's item: got %t, want %t", source, got, want)
		}
	}
}
