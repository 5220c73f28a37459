package record

import (
	"slices"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/resource"

	"github.com/function-versioned/function-versioned/internal/decision/composite"
)

func TestTheLabelGoesWhereItCanBeApplied(t *testing.T) {
	const (
		stale    = `{"annotations": {"versioned.fn.crossplane.io/edition": "old"}}`
		current  = `{"annotations": {"versioned.fn.crossplane.io/edition": "new"}}`
		labelled = `{"labels": {"versioned.fn.crossplane.io/regressed": "app"}}`
	)
	bucket := func(metadata string) *fnv1.Resource {
		return &fnv1.Resource{Resource: resource.MustStructJSON(`{"apiVersion": "a/v1", "kind": "Bucket", "metadata": ` + metadata + `}`)}
	}
	for name, c := range map[string]struct {
		observed composite.Resources
		want     string
	}{
		"the first of equals":        {composite.Resources{"a": bucket(stale), "b": bucket(stale)}, "a"},
		"one that exists":            {composite.Resources{"b": bucket(stale)}, "b"},
		"one that took the record":   {composite.Resources{"a": bucket(stale), "b": bucket(current)}, "b"},
		"one that has the label now": {composite.Resources{"a": bucket(current), "b": bucket(labelled)}, "b"},
	} {
		marks := Marks{Records: map[Key]string{AtPlace(0): "new"}, RegressedIn: "app"}
		got := marks.toLabel(composite.Read(&fnv1.State{Resources: c.observed}), composite.Resources{"a": bucket("{}"), "b": bucket("{}")})
		if !slices.Equal(got, []string{c.want}) {
			t.Errorf("%s: labelled %q, want %q", name, got, c.want)
		}
	}
}
