package compare

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/mask"
)

func TestLive(t *testing.T) {
	const (
		custom  = "apiVersion: example.org/v1, kind: A"
		builtIn = "apiVersion: apps/v1, kind: Deployment"
		secret  = "apiVersion: v1, kind: Secret"
		whole   = "metadata: {resourceVersion: '7'}, "
		digest  = "'(sensitive, digest 0123456789ab)'"
	)
	for name, tc := range map[string]struct {
		kind, before, after, live string // If before is empty, it equals after.
		want                      []string
	}{
		"Equal":            {after: "a: 1", live: "a: 1, b: 2"},
		"Overwritten":      {after: "a: {b: 1}", live: "a: {b: 2, c: 3}", want: []string{"a.b: 2 to 1"}},
		"TheEditsOwn":      {before: "a: 1, c: [1]", after: "a: 2, b: {c: 3}, c: [1, 2]", live: whole + "a: 1, c: [1]"},
		"AThirdValue":      {before: "a: 1", after: "a: 2", live: "a: 3", want: []string{"a: 3 to 2"}},
		"ProvidersDefault": {before: "a: 1", after: "a: 1, b: 2", live: "a: 1, b: 3", want: []string{"b: 3 to 2"}},
		"TrimmedFile":      {after: "a: 1, b: {c: [2]}", live: "d: 1"},
		"MissingField":     {after: "a: {b: false}, c: null", live: whole, want: []string{"a.b: <nil> to false"}},
		"OtherType":        {after: "a: {b: 1}", live: "a: x", want: []string{"a: x to map[b:1]"}},
		"DefaultsInItems":  {after: "a: [{b: 1}, {b: 2}]", live: "a: [{b: 1, c: 0}, {b: 3, c: 0}]", want: []string{"a[1].b: 3 to 2"}},
		"LongerList":       {after: "a: [1]", live: "a: [1, 2]", want: []string{"a: [1 2] to [1]"}},
		"NotApplied": {
			after: "status: {a: 1}, metadata: {name: a, labels: {crossplane.io/composite: a, b: a}}",
			live:  "status: {a: 2}, metadata: {name: b, labels: {crossplane.io/composite: b, b: b}}", want: []string{"metadata.labels.b: b to a"},
		},
		"Ignored":      {after: "ignored: {a: 1}", live: "ignored: {a: 2}"},
		"BeingDeleted": {after: "a: 1", live: "metadata: {deletionTimestamp: '2027-01-01T00:00:00Z'}, a: 2"},
		"EmptyValues":  {kind: builtIn, after: "a: false, b: '', c: 0, d: [], e: {}", live: whole},
		"Quantities": {
			kind: builtIn, after: "a: 0.5, b: 1024Mi, c: 2, d: 1Gi", live: "a: 500m, b: 1Gi, c: '2', d: 2Gi",
			want: []string{"d: 2Gi to 1Gi"},
		},
		"NamedItems": {
			kind: builtIn, after: "a: [{name: b, c: 1}]", live: "a: [{name: a}, {name: b, c: 2}]",
			want: []string{"a[0].c: 2 to 1"},
		},
		"StringData": {
			kind: secret, after: "stringData: {a: b, c: d}", live: "data: {a: Yg==, c: eA==}",
			want: []string{"stringData.c: (sensitive) to (sensitive)"},
		},
		"AnOlderSecret":  {after: "a: " + digest, live: "a: old", want: []string{"a: (sensitive) to (sensitive)"}},
		"NoLongerSecret": {before: "a: " + digest, after: "a: b", live: "a: old", want: []string{"a: (sensitive) to b"}},
	} {
		t.Run(name, func(t *testing.T) {
			object := func(fields string) string { return "{" + cmp.Or(tc.kind, custom) + ", " + fields + "}" }
			secrets := mask.NewEvidence("").Secrets()
			answer := func(fields string) *Answer {
				var a Answer
				if err := yaml.Unmarshal([]byte("resources: {db: {resource: "+object(fields)+"}}"), &a); err != nil {
					t.Fatal(err)
				}
				return a.masked(secrets)
			}
			documents, err := manifest.NewReader(strings.NewReader("kind: XR\n---\n" + object(tc.live))).Read("-")
			if err != nil {
				t.Fatal(err)
			}
			xr := &fleet.XR{Document: documents[0], Resources: map[string]*manifest.Document{"db": documents[1]}}

			var got []string
			for _, c := range Live(xr, answer(cmp.Or(tc.before, tc.after)), answer(tc.after), []Ignore{{{Key: "ignored"}}}) {
				got = append(got, fmt.Sprintf("%s: %v to %v", c.Path, c.Before, c.After))
			}
			if diff := gocmp.Diff(tc.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}
