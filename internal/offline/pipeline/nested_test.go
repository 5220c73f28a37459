package pipeline_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
)

func TestNestedXRs(t *testing.T) {
	nesting := func(kind, more string) string {
		return "{name: child, base: " + object(kind, "spec: {size: 2}") + more + "}"
	}
	app := object("App", "metadata: {name: a}, spec: {size: 3}")
	leaf := composition("Disk", composing("{name: r, base: "+object("Thing", "spec: {}")+"}"))
	const childOfA = "annotations: {crossplane.io/composition-resource-name: child}, ownerReferences: [{kind: App, name: a}]"
	disk := func(name string) string {
		return object("Disk", "metadata: {name: "+name+", "+childOfA+"}, spec: {size: 1}")
	}
	const claimable = "{apiVersion: apiextensions.crossplane.io/v1, kind: CompositeResourceDefinition, " +
		"spec: {group: example.org, names: {kind: Disk}, claimNames: {kind: DiskClaim}}}"
	for name, tc := range map[string]struct {
		reason string
		files  []string
		want   []string // The title and the size of each XR, or its error.
	}{
		"New": {
			reason: "A desired resource whose kind has a Composition is run as an XR, at any depth.",
			files:  []string{composition("App", composing(nesting("Store", ""))), composition("Store", composing(nesting("Disk", ""))), leaf},
			want:   []string{"a: 3", "a > child: 2", "a > child > child: 2"},
		},
		"Existing": {
			reason: "It is run once, with what its parent would apply, and keeps its place in the order.",
			files:  []string{composition("App", composing(nesting("Disk", ""))), leaf, disk("0d")},
			want:   []string{"0d: 2", "a: 3"},
		},
		"ParentFails": {
			reason: "Crossplane then applies nothing, so the nested XR stays as it is.",
			files:  []string{composition("App", composing("{misspelt: 1}")), leaf, disk("d")},
			want:   []string{"a: 3", "d: 1"},
		},
		"ThroughAClaim": {
			reason: "A composed claim gets its XR like any other.",
			files:  []string{composition("App", composing(nesting("DiskClaim", ""))), leaf, claimable},
			want:   []string{"a: 3", "a > child: 2"},
		},
		"NoComposition": {
			reason: "The parent can be previewed by itself.",
			files:  []string{composition("App", composing(nesting("Disk", ""))), claimable},
			want:   []string{"a: 3"},
		},
		"RecursionThatEnds": {
			reason: "A Composition may compose its own kind, if a condition ends that.",
			files: []string{composition("App", composing(nesting("App",
				", condition: xr.spec.size > 1, patches: [{type: FromExpression, expression: xr.spec.size - 1, toFieldPath: spec.size}]")))},
			want: []string{"a: 3", "a > child: 2", "a > child > child: 1"},
		},
		"Cycle": {
			reason: "The first branch that reaches the limit ends the walk, or it would take 2^100 runs.",
			files: []string{
				composition("App", composing(nesting("Store", ""))),
				composition("Store", composing(nesting("App", "")+", "+strings.Replace(nesting("App", ""), "child", "second", 1))),
			},
			want: []string{"a: its XRs are nested more than 100 deep, in a cycle: App composes Store composes App"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, same := newRunner(t, append(tc.files, app)...), func(xr *fleet.XR) *fleet.XR { return xr }
			got, err := pipeline.Walk[*fleet.XR, string]{
				Start: same,
				XR:    same,
				Visit: func(xr *fleet.XR) (string, []*fleet.XR) {
					nested := r.Nested(xr, r.Run(t.Context(), xr, pipeline.Options{}), pipeline.Change{})
					return fmt.Sprint(xr.Title, ": ", xr.At("spec", "size").Decode()), nested.All()
				},
				Fail: func(xr *fleet.XR, err error) string { return fmt.Sprint(xr.Title, ": ", err) },
			}.Each(t.Context(), r, r.Fleet.XRs)
			if diff := cmp.Diff(tc.want, got); diff != "" || err != nil {
				t.Errorf("%s\nerror %v, -want +got:\n%s", tc.reason, err, diff)
			}
		})
	}
}
