// Package simulated is a cluster with a clock, for tests of rollouts. It stands in for Crossplane and a provider, with one
// Composition and its XRs. A composed resource of the XRs' own kind becomes a nested XR. The package shares no code with
// the decision that it tests.
package simulated

import (
	"cmp"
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

	// IsDown is whether Crossplane cannot reach the function.
	IsDown bool
	// IsPacked keeps objects encoded, as the server gets them. That is faster, but only package wire can read them.
	IsPacked bool

	// Rejects says whether the provider rejects a resource's spec. The resource then stays Ready, but is not Synced.
	Rejects func(resource wire.Value) bool
	// Stalls says whether a resource that the provider is creating cannot become Ready.
	Stalls func(resource wire.Value) bool
	// ProviderTime says how long the provider takes to report on a new spec.
	ProviderTime func(x *XR) time.Duration
	// IsInvalid says whether the API server refuses a resource. Crossplane then applies the others.
	IsInvalid func(resource wire.Value) bool
	// Races says whether a required object changes during a step's first call, so that Crossplane 2.4 makes another.
	Races func() bool
	// Jitter scales a TTL, as Crossplane does by up to a tenth each way.
	Jitter func() float64
	// Applies says how many of an answer's resources are applied before the API server fails.
	Applies func(x *XR, resources int) int
	// Observe is called with each reconcile's last answer, before anything is applied.
	Observe func(x *XR, rsp *fnv1.RunFunctionResponse)
	// Reconciled is called after each reconcile. isApplied is whether its answer was applied, if only in part.
	Reconciled func(x *XR, isApplied bool)

	numbered int
}

// NewCluster returns a cluster in which nothing fails, and Crossplane is punctual.
func NewCluster(now time.Time) *Cluster {
	return &Cluster{
		Now: now, Revisions: map[string]*structpb.Struct{},
		Rejects:      func(wire.Value) bool { return false },
		Stalls:       func(wire.Value) bool { return false },
		ProviderTime: func(*XR) time.Duration { return 0 },
		IsInvalid:    func(wire.Value) bool { return false },
		Races:        func() bool { return false },
		Reconciled:   func(*XR, bool) {},
		Jitter:       func() float64 { return 1 },
		Applies:      func(_ *XR, resources int) int { return resources },
		Observe:      func(*XR, *fnv1.RunFunctionResponse) {},
	}
}

// A Step is a step of the Composition's pipeline.
type Step struct {
	Name  string
	Input *structpb.Struct
	// Function is only written in the revision: the Cluster's Function answers every step. The default is function-versioned.
	Function string
}

// Apply edits the Composition, and wakes every XR.
func (c *Cluster) Apply(steps ...Step) { c.ApplyLabelled(nil, steps...) }

// ApplyLabelled is Apply for a Composition that has labels. Like Crossplane, it reuses a revision that has the same labels
// and pipeline, and gives it the highest number.
func (c *Cluster) ApplyLabelled(labels Object, steps ...Step) {
	var pipeline []any
	for _, s := range steps {
		function := Object{"name": cmp.Or(s.Function, "function-versioned")}
		pipeline = append(pipeline, Object{"step": s.Name, "functionRef": function, "input": s.Input.AsMap()})
	}
	text, _ := json.Marshal(pipeline) // It holds only JSON values.
	if len(labels) > 0 {
		text = fmt.Append(text, labels)
	}
	name := fmt.Sprintf("%s-%.4x", Composition, sha256.Sum256(text))
	for _, x := range c.XRs {
		x.Wakes = c.Now
	}
	switch revision := c.Revisions[name]; {
	case revision == nil:
		all := Object{"crossplane.io/composition-name": Composition}
		maps.Copy(all, labels)
		c.Revisions[name] = c.encode(Object{
			"apiVersion": "apiextensions.crossplane.io/v1", "kind": "CompositionRevision",
			"metadata": Object{"name": name, "creationTimestamp": stamp(c.Now), "generation": 1.0, "labels": all},
			"spec":     Object{"compositeTypeRef": Object{"apiVersion": APIVersion, "kind": Kind}, "mode": "Pipeline", "pipeline": pipeline},
		})
	case name == c.Latest:
		return
	default:
		c.SetOnRevision(name, wire.Read(revision).At("metadata", "generation").Number()+1, "metadata", "generation")
	}
	c.Latest = name
	c.numbered++
	c.SetOnRevision(name, float64(c.numbered), "spec", "revision")
}

// revisionFor returns the revision that Crossplane gives an XR. A new Manual XR ignores its selector. So does any XR
// whose selector matches nothing, which Crossplane would not reconcile.
func (c *Cluster) revisionFor(x *XR) string {
	selector, _ := x.Machinery["compositionRevisionSelector"].(Object)
	labels, _ := selector["matchLabels"].(Object)
	if x.Machinery["compositionUpdatePolicy"] == "Manual" {
		return cmp.Or(x.Revision, c.Latest)
	}
	if len(labels) == 0 {
		return c.Latest
	}
	best, highest := c.Latest, 0.0
	for name, r := range c.Revisions {
		revision, matches := wire.Read(r), true
		for label, value := range labels {
			matches = matches && revision.At("metadata", "labels", label).Text() == value
		}
		if number := revision.At("spec", "revision").Number(); matches && number > highest {
			best, highest = name, number
		}
	}
	return best
}

// SetOnRevision sets a field of a revision, as a person might.
func (c *Cluster) SetOnRevision(name string, value any, keys ...string) {
	c.Revisions[name] = with(c.Revisions[name], value, keys...)
}

// Add creates an XR, which Crossplane 2.4 reconciles unless x.Core is set later.
func (c *Cluster) Add(x *XR) *XR {
	x.Core, x.Wakes = Cores()["Crossplane2.4"], c.Now
	x.Resources, x.Conditions = map[string]*structpb.Struct{}, map[string]Condition{}
	x.Nested, x.reportsAt = map[string]*XR{}, map[string]time.Time{}
	c.XRs = append(c.XRs, x)
	return x
}

// Remove deletes an XR, and all that it composes.
func (c *Cluster) Remove(x *XR) {
	c.XRs = slices.DeleteFunc(c.XRs, func(other *XR) bool { return other == x })
	for _, nested := range x.Nested {
		c.Remove(nested)
	}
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
	for _, x := range c.XRs {
		for _, key := range slices.Sorted(maps.Keys(x.Resources)) {
			if x.Nested[key] == nil {
				objects = append(objects, x.Resources[key])
			}
		}
	}
	return objects
}

// Documents returns what kubectl would print: the revisions, the XRs and their resources.
func (c *Cluster) Documents() []Object {
	var documents []Object
	for _, o := range c.objects() {
		documents = append(documents, wire.Read(o).DecodeObject())
	}
	return documents
}

func (c *Cluster) encode(o Object) *structpb.Struct {
	if !c.IsPacked {
		return toStruct(o)
	}
	s, err := wire.Pack(o)
	if err != nil {
		panic(err)
	}
	return s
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
