package transform_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/limit"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/engine"
	"github.com/function-versioned/function-versioned/internal/engine/transform"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

// compile uses v2's rules. The versions' own tests show where other rules differ.
func compile(t *testing.T, transforms string) (transform.Chain, *problem.Collector) {
	t.Helper()
	var in []v1beta1.Transform
	if err := yaml.UnmarshalStrict([]byte("["+transforms+"]"), &in); err != nil {
		t.Fatal(err)
	}
	rules := v2.New(time.Minute).Function.(*engine.Function).Rules().Transforms
	c := transform.Compiler{Rules: &rules, Collector: &problem.Collector{}}
	return c.Compile(in, nil), c.Collector
}

func TestApply(t *testing.T) {
	const sizes = `{type: match, match: {patterns: [{literal: s, result: small}, {type: regexp, regexp: "^x*l$", result: large}], `
	cases := map[string]struct {
		transforms  string
		value, want any
	}{
		"Map":             {`{type: map, map: {eu: eu-west-1}}`, "eu", "eu-west-1"},
		"MatchLiteral":    {sizes + `}}`, "s", "small"},
		"MatchRegexp":     {sizes + `}}`, "xxl", "large"},
		"FallbackValue":   {sizes + `fallbackValue: medium}}`, "m", "medium"},
		"FallbackToInput": {sizes + `fallbackTo: Input}}`, "m", "m"},
		"Multiply":        {`{type: math, math: {multiply: 1024}}`, int64(2), int64(2048)},
		"ClampMin":        {`{type: math, math: {type: ClampMin, clampMin: 3}}`, 1.0, int64(3)},
		"WithinClamp":     {`{type: math, math: {type: ClampMax, clampMax: 3}}`, 1.5, 1.5},
		"Format":          {`{type: string, string: {fmt: "%dGi"}}`, 20.0, "20Gi"},
		"ToBase64":        {`{type: string, string: {type: Convert, convert: ToBase64}}`, "hi", "aGk="},
		"ToJson":          {`{type: string, string: {type: Convert, convert: ToJson}}`, []any{"a", 1.0}, `["a",1]`},
		"TrimPrefix":      {`{type: string, string: {type: TrimPrefix, trim: "https://"}}`, "https://example.org", "example.org"},
		"RegexpGroup":     {`{type: string, string: {type: Regexp, regexp: {match: "iam::(\\d+)", group: 1}}}`, "arn:aws:iam::42:root", "42"},
		"Join":            {`{type: string, string: {type: Join, join: {separator: ", "}}}`, []any{"a", true}, "a, true"},
		"Replace":         {`{type: string, string: {type: Replace, replace: {search: ., replace: "-"}}}`, "a.b.c", "a-b-c"},
		"ToInt":           {`{type: convert, convert: {toType: int}}`, "42", int64(42)},
		"Quantity":        {`{type: convert, convert: {toType: float64, format: quantity}}`, "500m", 0.5},
		"FromJSON":        {`{type: convert, convert: {toType: object, format: json}}`, `{"a": "b"}`, map[string]any{"a": "b"}},
		"InOrder":         {`{type: math, math: {multiply: 2}}, {type: string, string: {fmt: "x%d"}}`, int64(4), "x8"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			chain, problems := compile(t, tc.transforms)
			got, err := chain.Apply(tc.value, &limit.Budget{})
			if err := errors.Join(problems.Rejections.Err(), err); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestErrorsNameTheTransformAndHideTheValue(t *testing.T) {
	const secret = "hunter2"
	for name, second := range map[string]string{
		"NoEntry":      `{type: map, map: {a: b}}`,
		"NotANumber":   `{type: math, math: {multiply: 2}}`,
		"NoMatch":      `{type: string, string: {type: Regexp, regexp: {match: "^x"}}}`,
		"NotAList":     `{type: string, string: {type: Join, join: {separator: ","}}}`,
		"NotAnInt":     `{type: convert, convert: {toType: int}}`,
		"NotJSON":      `{type: convert, convert: {toType: object, format: json}}`,
		"NotAQuantity": `{type: convert, convert: {toType: float64, format: quantity}}`,
	} {
		t.Run(name, func(t *testing.T) {
			chain, _ := compile(t, `{type: string, string: {fmt: "%s"}}, `+second)
			_, err := chain.Apply(secret, &limit.Budget{})
			if failure, ok := errors.AsType[*transform.Error](err); !ok || failure.Index != 1 || strings.Contains(err.Error(), secret) {
				t.Errorf("got %v, want an error for transforms[1] that does not show the value", err)
			}
		})
	}
}

func TestMistakes(t *testing.T) {
	// These are the paths of the mistakes that reject the input, and of those that fail only a call that reaches them.
	type mistakes struct{ Rejected, WhenReached string }
	paths := func(problems problem.List) (text string) {
		for _, p := range problems {
			text += p.Path.String()
		}
		return text
	}
	for transforms, want := range map[string]mistakes{
		`{type: strnig}`: {Rejected: "[0].type"},
		`{type: math}`:   {Rejected: "[0]"},
		`{type: string, string: {type: Regexp, regexp: {match: "("}}}`:         {Rejected: "[0].string.regexp.match"},
		`{type: string, string: {type: Regexp, regexp: {match: a, group: 1}}}`: {WhenReached: "[0].string.regexp.group"},
		`{type: string, string: {fmt: "%s-%s"}}`:                               {WhenReached: "[0].string.fmt"},
	} {
		chain, problems := compile(t, transforms)
		if diff := cmp.Diff(want, mistakes{paths(problems.Rejections), paths(problems.RuntimeFailures)}); diff != "" {
			t.Errorf("%s (-want +got):\n%s", transforms, diff)
		}
		if _, err := chain.Apply("a", &limit.Budget{}); err == nil {
			t.Errorf("%s has a mistake, but does not fail when it is applied", transforms)
		}
	}
}

// A format that only joins strings takes a short cut.
func TestAFormatOfStringsPrintsAsGoDoes(t *testing.T) {
	goFormat := func(format string, _ int) (transform.Printer, error) {
		return func(values ...any) (string, error) { return fmt.Sprintf(format, values...), nil }, nil
	}
	c := transform.Compiler{Rules: &transform.Rules{Format: goFormat}, Collector: &problem.Collector{}}
	for _, format := range []string{"", "%s", "a%sb", "%s-%s", "%s%s%s", "%%s", "%%s%s", "%s%", "%s%%", "%3s%s", "%[2]s%s", "%s%d"} {
		for _, values := range [][]any{{}, {""}, {"%s"}, {"é", "\xff"}, {"a", 1.5}, {nil, "b"}, {"a", "b", "c"}} {
			got, err := c.Format(format, len(values), nil).Apply(limit.Bytes, values...)
			if want := fmt.Sprintf(format, values...); err != nil || got != want {
				t.Errorf("%q of %v is %q (%v), want %q", format, values, got, err, want)
			}
		}
	}
}
