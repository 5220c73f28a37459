// Package simulatedfleet lets tests run the commands on a simulated cluster, with the built-in logic.
package simulatedfleet

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	"sigs.k8s.io/yaml"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/offline/steps"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
	v1 "github.com/function-versioned/function-versioned/versions/v1"
	v2 "github.com/function-versioned/function-versioned/versions/v2"
)

// A Fleet is a simulated cluster whose provider rejects each size that starts with "bad". Its methods fail the test on an error.
type Fleet struct {
	*simulated.Cluster
	tb         testing.TB
	dispatcher *dispatch.Dispatcher
}

// New returns an empty Fleet. Its answers have a long TTL, so that days pass in few reconciles.
func New(tb testing.TB, now time.Time) *Fleet {
	tb.Helper()
	const ttl = 1000 * time.Hour
	f := &Fleet{Cluster: simulated.NewCluster(now), tb: tb}
	var err error
	f.dispatcher, err = dispatch.New([]dispatch.Version{v1.New(ttl), v2.New(ttl)}, dispatch.WithClock(func() time.Time { return f.Now }))
	f.check(err)
	f.Function = f.dispatcher
	f.Rejects = func(r wire.Value) bool { return strings.HasPrefix(r.At("spec", "size").Text(), "bad") }
	return f
}

func (f *Fleet) check(err error) {
	f.tb.Helper()
	if err != nil {
		f.tb.Fatal(err)
	}
}

// Edit applies a pipeline of one step, which has this Input.
func (f *Fleet) Edit(fields, size string, keys ...string) {
	f.tb.Helper()
	f.Apply(simulated.Step{Name: "compose", Input: f.Input(fields, size, keys...)})
}

// Input returns an input that composes a Part of the given size for each key. fields are further fields of the input, in YAML.
func (f *Fleet) Input(fields, size string, keys ...string) *structpb.Struct {
	f.tb.Helper()
	var resources []string
	for _, key := range keys {
		resources = append(resources, fmt.Sprintf(`{name: %s, base: {apiVersion: example.org/v1, kind: Part, spec: {size: %q}}}`, key, size))
	}
	var input map[string]any
	f.check(yaml.Unmarshal(fmt.Appendf(nil, "{apiVersion: versioned.fn.crossplane.io/v1beta1, kind: Resources, resources: [%s], %s}",
		strings.Join(resources, ", "), fields), &input))
	packed, err := structpb.NewStruct(input)
	f.check(err)
	return packed
}

// Proposal returns a Composition whose pipeline is one step with this Input, as a file would have it. It applies nothing.
func (f *Fleet) Proposal(fields, size string, keys ...string) []*manifest.Document {
	f.tb.Helper()
	step := simulated.Object{
		"step": "compose", "functionRef": simulated.Object{"name": "function-versioned"}, "input": f.Input(fields, size, keys...).AsMap(),
	}
	d, err := manifest.FromObject("proposal", simulated.Object{
		"apiVersion": "apiextensions.crossplane.io/v1", "kind": "Composition", "metadata": simulated.Object{"name": simulated.Composition},
		"spec": simulated.Object{"compositeTypeRef": simulated.Object{"apiVersion": simulated.APIVersion, "kind": simulated.Kind}, "pipeline": []any{step}},
	})
	f.check(err)
	return []*manifest.Document{d}
}

// Wait lets time pass.
func (f *Fleet) Wait(d time.Duration) {
	f.tb.Helper()
	f.check(f.RunUntil(f.tb.Context(), f.Now.Add(d)))
}

// Runner returns what a command would make of a dump of the cluster now.
func (f *Fleet) Runner() *pipeline.Runner {
	f.tb.Helper()
	var documents []*manifest.Document
	for _, object := range f.Documents() {
		d, err := manifest.FromObject("simulated", object)
		f.check(err)
		documents = append(documents, d)
	}
	dump, err := fleet.New(documents)
	f.check(err)
	return &pipeline.Runner{
		Resolver: &steps.Resolver{Dispatcher: f.dispatcher, Fleet: dump}, At: f.Now, Timeout: time.Minute, Progress: noProgress{},
	}
}

type noProgress struct{}

func (noProgress) Expect(int) {}
func (noProgress) Step()      {}
