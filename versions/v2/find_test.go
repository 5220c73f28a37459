package v2_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/base/inputcheck"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

func TestLintWarnsOfOldBehaviours(t *testing.T) {
	input := versiontest.Parse(t, `
input:
  resources:
  - name: db
    base: {apiVersion: v1, kind: Thing, spec: {tags: null, options: {public: false}}}
    readinessChecks: [{type: MatchInteger, fieldPath: status.count, matchInteger: 1}]
    patches:
    - {fromFieldPath: spec.a, transforms: [{type: string, string: {fmt: "%dGi"}}]}
    - {fromFieldPath: spec.a, transforms: [{type: convert, convert: {toType: int}}, {type: string, string: {fmt: "%d 100%%d"}}]}
    - {fromFieldPath: spec.a, transforms: [{type: string, string: {fmt: "%s-%s"}}]}
    - {fromFieldPath: spec.a, transforms: [{type: string, string: {type: Join, join: {separator: ", "}}}]}
    - {fromFieldPath: spec.a, toFieldPath: spec.tags.team}
    - {fromFieldPath: spec.a, toFieldPath: spec.options, policy: {toFieldPath: MergeObjects}}
    - {fromFieldPath: spec.a, toFieldPath: spec..b}
    - {type: ToCompositeFieldPath, fromFieldPath: spec.a}
  - {name: db, base: {apiVersion: v1, kind: Thing}}
`).Input
	report := v1.New(time.Minute).Function.(inputcheck.Checker).Check(input)
	report.Warnings = append(report.Warnings,
		v2.New(time.Minute).Function.(inputcheck.Successor).FindOldBehaviours(input, inputcheck.Surroundings{})...)
	paths := func(l problem.List) (paths []string) {
		for _, p := range l {
			paths = append(paths, p.Path.String())
		}
		return paths
	}
	if diff := cmp.Diff([]string{"resources[0].patches[6].toFieldPath"}, paths(report.Errors)); diff != "" {
		t.Errorf("errors (-want +got):\n%s", diff)
	}
	want := []string{
		"resources[1].name",
		"resources[0].patches[7].fromFieldPath",
		"resources[0].patches[0].transforms[0].string.fmt",
		"resources[0].patches[2].transforms[0].string.fmt",
		"resources[0].patches[3].transforms[0].string.join",
		"resources[0].patches[4].toFieldPath",
		"resources[0].patches[5].policy",
		"resources[0].readinessChecks[0]",
	}
	if diff := cmp.Diff(want, paths(report.Warnings)); diff != "" {
		t.Errorf("warnings (-want +got):\n%s", diff)
	}
}
