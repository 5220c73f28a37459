package filter_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/filter"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/versiontest"
)

func TestFilter(t *testing.T) {
	xr := versiontest.Parse(t, "xr: {metadata: {name: db-x7, labels: {stage: dev}}, spec: {claimRef: {namespace: team, name: db}}}").Request()
	subject := filter.SubjectOf(wire.Read(xr.GetObserved().GetComposite().GetResource()))
	cases := map[string]struct {
		matches bool
		mistake string
	}{
		"names: [db-x7]":      {matches: true},
		"names: [db]":         {matches: true},
		"names: [team/db]":    {matches: true},
		"names: [other/db]":   {},
		"names: [team/db-x7]": {},
		"{names: [other], selector: {matchLabels: {stage: dev}}}":                       {matches: true},
		"selector: {matchExpressions: [{key: stage, operator: NotIn, values: [dev]}]}":  {},
		"selector: {matchExpressions: [{key: stage, operator: Among, values: [prod]}]}": {mistake: "Among"},
		"names: []":      {mistake: "the filter is empty"},
		"selector: {}":   {mistake: "the selector is empty"},
		"names: [team/]": {mistake: "names[0]"},
	}
	for text, c := range cases {
		var in v1beta1.Filter
		if err := yaml.UnmarshalStrict([]byte(text), &in); err != nil {
			t.Fatal(err)
		}
		f, problems := filter.Compile(&in, nil)
		if got := problems.Error(); (got == "") != (c.mistake == "") || !strings.Contains(got, c.mistake) {
			t.Errorf("%s: the mistakes are %q, want %q", text, got, c.mistake)
		}
		if got := f.Matches(subject); got != c.matches {
			t.Errorf("%s: Matches = %t", text, got)
		}
	}
}
