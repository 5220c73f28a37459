package v4

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/testutil/changetest"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v3 "github.com/function-versioned/function-versioned/versions/v3"
)

func TestEveryDifferenceFromV3IsANamedChange(t *testing.T) {
	old := v3.New(time.Minute)
	requests := slices.Concat(changetest.Requests(t, old), changetest.Play(t, old, versiontest.OrderHistory, 40))
	for _, c := range append(versiontest.Cases(t), longKeptList(t)) {
		requests = append(requests, c.Request())
	}
	changetest.Differences{Version: New(time.Minute), With: definition().With, Triggers: map[string]string{
		"built-in-readiness":  `"apiVersion": *"((apps/|batch/)?v1"|[\w.]+k8s.io|apiextensions)|ProviderConfig`,
		"overruled-readiness": `"readinessChecks"|READY_FALSE`,
		"never-true":          `"matchCondition"`,
		"readiness-condition": `"(expression|condition)": *"[^"]*[rR]eady`,
		"unmatched":           `"patterns"|"match"`,
		"number-to-bool":      `"bool"`,
		"object-as-text":      `"string"`,
		"list-gap":            `FieldPath": *"[^"]*[.\[][1-9*]`,
		"item-over-list":      `AppendArray|appendSlice`,
		"last-item-wins":      `"forEach"`,
		"indirect-optional":   `"(expression|condition)": *"[^"]*(\?|optional)`,
		"no-effect":           `"patchSetName"|"combine"|"toFieldPath": *""`,
		"swapped-templates":   `crossplane.io/digest`,
		"misspelt-from":       `"moved"`,
		"kept-list":           `"Required"`,
	}}.Check(t, requests)
}

func TestLintWarnsOfOldBehaviours(t *testing.T) {
	const thing, configMap = "base: {apiVersion: example.org/v1, kind: Thing}", "base: {apiVersion: v1, kind: ConfigMap}"
	with := func(fields string) string { return fmt.Sprintf("resources: [{name: a, %s, %s}]", thing, fields) }
	transforming := func(field, transform string) string {
		return with("patches: [{fromFieldPath: spec." + field + ", transforms: [" + transform + "]}]")
	}
	zones := func(first string) string {
		return with("patches: [{fromFieldPath: spec." + first + ", toFieldPath: 'z[0]'}, {fromFieldPath: spec.b, toFieldPath: 'z[1]'}]")
	}
	appending := func(field string) string {
		return "resources: [{name: a, base: {kind: Thing, z: [a]}, " +
			"patches: [{fromFieldPath: spec." + field + ", toFieldPath: z, policy: {toFieldPath: AppendArray}}]}]"
	}
	const toBool = "{type: convert, convert: {toType: bool}}"
	const appends = "policy: {fromFieldPath: Required, toFieldPath: Append}"
	// Each field of the XR is named after its type, or is called required.
	around := inputcheck.Surroundings{DescribeXRField: func(p fieldpath.Path) inputcheck.Field {
		return inputcheck.Field{Type: p[len(p)-1].Key, IsAlwaysSet: p[len(p)-1].Key == "required"}
	}}
	for _, tc := range []struct{ change, warned, fine string }{
		{"built-in-readiness", "resources: [{name: a, " + configMap + "}]", "resources: [{" + configMap + ", readinessChecks: [{type: None}]}]"},
		{
			"overruled-readiness", "resources: [{name: a, " + thing + ", readinessChecks: [{type: NonEmpty, fieldPath: a}]}, {name: a}]",
			"resources: [{name: a, " + thing + "}, {name: a}]",
		},
		{
			"never-true", with("readinessChecks: [{type: MatchCondition, matchCondition: {type: A, status: 'true'}}]"),
			with("readinessChecks: [{type: MatchCondition, matchCondition: {type: A, status: 'True'}}]"),
		},
		{"readiness-condition", with(`condition: "observed.resources.b.ready == 'READY_TRUE'"`), with("condition: xr.spec.ready")},
		{
			"unmatched", transforming("a", "{type: match, match: {patterns: [{literal: a, result: b}]}}"),
			transforming("a", "{type: match, match: {patterns: [{type: regexp, regexp: '.*', result: b}]}}"),
		},
		{"number-to-bool", transforming("integer", toBool), transforming("string", toBool)},
		{
			"object-as-text", transforming("object", "{type: string, string: {type: Convert, convert: ToBase64}}"),
			transforming("object", "{type: string, string: {type: Convert, convert: ToJson}}"),
		},
		{"list-gap", zones("a"), zones("required")},
		{"item-over-list", appending("object"), appending("array")},
		{
			"last-item-wins", with("forEach: {fromFieldPath: a}, patches: [{type: ToCompositeFieldPath, fromFieldPath: status.a}]"),
			with("forEach: {fromFieldPath: a}, connectionDetails: [{name: $(key), fromFieldPath: status.a}]"),
		},
		{"indirect-optional", with(`condition: "xr.?a.orValue(xr.?b) == 1"`), with(`condition: "xr.?a.or(xr.?b).orValue(0) == 1"`)},
		{"no-effect", with("patches: [{fromFieldPath: a, toFieldPath: ''}]"), with("patches: [{fromFieldPath: a}]")},
		{"swapped-templates", "resources: [{" + thing + "}, {" + thing + "}]", "resources: [{" + thing + "}, {base: {kind: Other}}]"},
		{
			"kept-list", with("forEach: {fromFieldPath: a}, patches: [{type: ToCompositeFieldPath, fromFieldPath: status.a, " + appends + "}]"),
			with("patches: [{type: ToCompositeFieldPath, fromFieldPath: status.a, " + appends + "}]"),
		},
	} {
		if got := changetest.Warnings(t, New(time.Minute), tc.warned, around); !slices.Equal(got, []string{tc.change}) {
			t.Errorf("%s: want a warning of %s, got %q", tc.warned, tc.change, got)
		}
		if got := changetest.Warnings(t, New(time.Minute), tc.fine, around); len(got) > 0 {
			t.Errorf("%s: want no warning, got %q", tc.fine, got)
		}
	}
}

func TestALaterFunctionMayJudgeReadiness(t *testing.T) {
	around := inputcheck.Surroundings{LaterSteps: []inputcheck.Step{{Name: "auto-ready"}}}
	const settings = "{name: settings, base: {apiVersion: v1, kind: ConfigMap}}"
	for templates, want := range map[string]int{settings: 0, settings + ", {name: app, dependsOn: [settings], base: {kind: Thing}}": 1} {
		if got := changetest.Warnings(t, New(time.Minute), "resources: ["+templates+"]", around); len(got) != want {
			t.Errorf("%s: want %d warnings, got %q", templates, want, got)
		}
	}
}
