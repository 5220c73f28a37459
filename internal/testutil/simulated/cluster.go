// Package simulated is a cluster with a clock, for tests of rollouts. It stands in for Crossplane and a provider, with one
// Composition and its XRs. It shares no code with the decision that it tests.
package simulated

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// An Object is a JSON object.
type Object = map[string]any

// The names of the Composition and of its XRs' type.
const (
	Composition = "app"
	APIVersion  = "example.org/v1"
	Kind        = "XApp"
)

// A Cluster holds one Composition and its XRs. Tests may change its exported fields between reconciles.
type Cluster struct {
	Now      time.Time
	Function dispatch.Function
	XRs      []*XR
	// Revisions are the Composition's revisions by name, and Latest is the name of the newest.
	Revisions map[string]*structpb.Struct
	Latest    string
	// Others are further objects that a function may require.
	Others []*structpb.Struct

	// Rejects says whether the provider rejects a resource's spec. The resource then stays Ready, but is not Synced.
	Rejects func(resource wire.Value) bool
	// Jitter scales a TTL, as Crossplane does by up to a tenth each way.
	Jitter func() float64
	// Applies says how many of an answer's resources are applied before the API server fails.
	Applies func(x *XR, resources int) int
	// Observe is called with each reconcile's last answer, before anything is applied.
	Observe func(x *XR, rsp *fnv1.RunFunctionResponse)

	numbered int
}

// NewCluster returns a cluster in which nothing fails, and Crossplane is punctual.
func NewCluster(now time.Time) *Cluster {
	return &Cluster{
		Now: now, Revisions: map[string]*structpb.Struct{},
		Rejects: func(wire.Value) bool { return false },
		Jitter:  func() float64 { return 1 },
		Applies: func(_ *XR, resources int) int { return resources },
		Observe: func(*XR, *fnv1.RunFunctionResponse) {},
	}
}

// A Step is a step of the Composition's pipeline.
type Step struct {
	Name  string
	Input *structpb.Struct
}

// Apply edits the Composition, and wakes every XR. Like Crossplane, it reuses a revision that has the same pipeline.
func (c *Cluster) Apply(steps ...Step) {
	var pipeline []any
	for _, s := range steps {
		pipeline = append(pipeline, Object{"step": s.Name, "functionRef": Object{"name": "function-versioned"}, "input": s.Input.AsMap()})
	}
	text, _ := json.Marshal(pipeline) // It holds only JSON values.
	c.Latest = fmt.Sprintf("%s-%.4x", Composition, sha256.Sum256(text))
	if c.Revisions[c.Latest] == nil {
		c.Revisions[c.Latest] = toStruct(Object{
			"apiVersion": "apiextensions.crossplane.io/v1", "kind": "CompositionRevision",
			"metadata": Object{
				"name": c.Latest, "creationTimestamp": stamp(c.Now), "labels": Object{"crossplane.io/composition-name": Composition},
			},
			"spec": Object{"compositeTypeRef": Object{"apiVersion": APIVersion, "kind": Kind}, "mode": "Pipeline", "pipeline": pipeline},
		})
	}
	c.numbered++
	c.SetOnRevision(c.Latest, c.numbered, "spec", "revision")
	for _, x := range c.XRs {
		x.Wakes = c.Now
	}
}

// SetOnRevision sets a field of a revision, as a person might.
func (c *Cluster) SetOnRevision(name string, value any, keys ...string) {
	c.Revisions[name] = with(c.Revisions[name], value, keys...)
}

// Add creates an XR, which Crossplane 2.4 reconciles unless x.Core is set later.
func (c *Cluster) Add(x *XR) *XR {
	x.Core, x.Wakes = Cores()["Crossplane2.4"], c.Now
	x.Resources, x.Conditions = map[string]*structpb.Struct{}, map[string]Condition{}
	c.XRs = append(c.XRs, x)
	return x
}

// RunUntil reconciles each XR whenever it wakes, and leaves the clock at end. Time is the only thing that wakes an XR which
// waits for others, as before Crossplane 2.4.
func (c *Cluster) RunUntil(ctx context.Context, end time.Time) error {
	for len(c.XRs) > 0 {
		x := slices.MinFunc(c.XRs, func(a, b *XR) int { return a.Wakes.Compare(b.Wakes) })
		if x.Wakes.After(end) {
			break
		}
		if x.Wakes.After(c.Now) {
			c.Now = x.Wakes
		}
		if err := c.Reconcile(ctx, x); err != nil {
			return fmt.Errorf("cannot reconcile %s at %s: %w", x.Name, stamp(c.Now), err)
		}
	}
	c.Now = end
	return ctx.Err()
}

// objects returns all that a function can require.
func (c *Cluster) objects() []*structpb.Struct {
	objects := slices.Clone(c.Others)
	for _, name := range slices.Sorted(maps.Keys(c.Revisions)) {
		objects = append(objects, c.Revisions[name])
	}
	for _, x := range c.XRs {
		if x.stored != nil {
			objects = append(objects, x.stored)
		}
	}
	return objects
}

// Documents returns what kubectl would print: the revisions, the XRs and their resources.
func (c *Cluster) Documents() []Object {
	var documents []Object
	for _, o := range c.objects() {
		documents = append(documents, o.AsMap())
	}
	for _, x := range c.XRs {
		for _, key := range slices.Sorted(maps.Keys(x.Resources)) {
			documents = append(documents, x.Resources[key].AsMap())
		}
	}
	return documents
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func toStruct(o Object) *structpb.Struct {
	s, err := structpb.NewStruct(o)
	if err != nil {
		panic(err)
	}
	return s
}

func with(s *structpb.Struct, value any, keys ...string) *structpb.Struct {
	s, err := wire.With(s, value, keys...)
	if err != nil {
		panic(err)
	}
	return s
}
