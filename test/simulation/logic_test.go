package simulation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

type object = simulated.Object

// A harm is what an edition does wrong.
type harm string

const (
	harmless harm = ""
	rejected harm = "rejected" // The provider rejects its spec.
	late     harm = "late"     // It does so only after the soak.
	flapping harm = "flapping" // It does so every other few minutes.
	stalled  harm = "stalled"  // It adds a resource that never becomes ready.
	invalid  harm = "invalid"  // The API server refuses one of its resources.
	unknown  harm = "unknown"  // It has a field that the API server does not know, which fails the reconcile.
	fatal    harm = "fatal"
)

// An edition is a logic version and one step's input. It is comparable, and says all that the logic does.
type edition struct {
	version, step string
	number        int // It makes each edit differ from all before.

	harm         harm
	harmsLarge   bool // Only XRs of the large plan show the harm.
	skipsSmall   bool // It composes nothing for the other XRs.
	isEmpty      bool // It composes nothing at all.
	hasExtra     bool // It composes one more resource, unless the XR's status or the context says "lean".
	leansStatus  bool
	leansContext bool
	queues       int // A stalled edition has added the last of these.
	rounds       int // How often the logic requires something, one after the other.
}

func (e edition) String() string {
	text := fmt.Sprintf("%s#%d/%s", e.step, e.number, e.version)
	if e.harm != harmless {
		text += "!" + string(e.harm)
	}
	return text
}

func (e edition) input() object {
	return object{
		"apiVersion": "example.org/v1", "kind": "Script", "logicVersion": e.version, "step": e.step, "number": float64(e.number),
		"harm": string(e.harm), "harmsLarge": e.harmsLarge, "skipsSmall": e.skipsSmall, "isEmpty": e.isEmpty, "hasExtra": e.hasExtra,
		"leansStatus": e.leansStatus, "leansContext": e.leansContext, "queues": float64(e.queues), "rounds": float64(e.rounds),
	}
}

// editionIn reads an input back.
func editionIn(input wire.Value, version string) edition {
	is := func(field string) bool { return input.At(field).Decode() == true }
	return edition{
		version: version, step: input.At("step").Text(), number: int(input.At("number").Number()), harm: harm(input.At("harm").Text()),
		harmsLarge: is("harmsLarge"), skipsSmall: is("skipsSmall"), isEmpty: is("isEmpty"), hasExtra: is("hasExtra"),
		leansStatus: is("leansStatus"), leansContext: is("leansContext"), queues: int(input.At("queues").Number()),
		rounds: int(input.At("rounds").Number()),
	}
}

func (e edition) harmFor(isLarge bool) harm {
	if e.harmsLarge && !isLarge {
		return harmless
	}
	return e.harm
}

// scriptedFailure is the message of an edition that is Fatal.
const scriptedFailure = "this edition cannot compose the XR"

// A logic is a version that does what its edition says. It leaves that edition in the context, so that the rules can see what
// each step ran without reading any record.
type logic struct {
	version string
	ttl     time.Duration
}

func (l logic) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	return l.RunPacked(ctx, req)
}

func (l logic) RunPacked(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp, e := response.To(req, l.ttl), editionIn(wire.Read(req.GetInput()), l.version)
	xr, given := wire.Read(req.GetObserved().GetComposite().GetResource()), wire.Read(req.GetContext())
	if e.harmFor(xr.At("spec", "plan").Is("large")) == fatal {
		response.Fatal(rsp, errors.New(scriptedFailure))
		return rsp, nil
	}
	if !require(req, rsp, e.rounds) {
		rsp.Meta.Ttl = nil
		return rsp, nil
	}
	rsp.Desired = &fnv1.State{Composite: req.GetDesired().GetComposite(), Resources: map[string]*fnv1.Resource{}}
	maps.Copy(rsp.GetDesired().GetResources(), req.GetDesired().GetResources())
	isToldLean := given.At("lean").Exists()
	for key, r := range e.compose(xr, isToldLean || xr.At("status", "lean").Exists()) {
		rsp.Desired.Resources[e.step+"-"+key] = &fnv1.Resource{Resource: pack(r)}
	}
	if e.leansStatus {
		rsp.Desired.Composite = &fnv1.Resource{Resource: pack(object{"status": object{"lean": true}})}
	}
	ran := e.input()
	// A step that is given its own context back would count twice. Logic that requires something must expect that.
	if ran["runs"] = 1.0; e.rounds == 0 {
		ran["runs"] = given.At("ran", e.step, "runs").Number() + 1
	}
	var err error
	if rsp.Context, err = wire.With(req.GetContext(), ran, "ran", e.step); e.leansContext && !isToldLean && err == nil {
		rsp.Context, err = wire.With(rsp.GetContext(), e.step, "lean")
	}
	return rsp, err
}

// require asks for one more object each time, and reports whether it has them all.
//
//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
func require(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse, rounds int) bool {
	for i := range rounds {
		if i == 0 {
			rsp.Requirements = &fnv1.Requirements{ExtraResources: map[string]*fnv1.ResourceSelector{}}
		}
		name := fmt.Sprint("settings-", i)
		rsp.Requirements.ExtraResources[name] = &fnv1.ResourceSelector{
			ApiVersion: "v1", Kind: "ConfigMap", Match: &fnv1.ResourceSelector_MatchName{MatchName: name},
		}
		if req.GetExtraResources()[name] == nil {
			return false
		}
	}
	return true
}

// compose returns the edition's resources. Each gets the XR's annotations, which for a nested XR hold its parent's records.
func (e edition) compose(xr wire.Value, isLean bool) map[string]object {
	isLarge := xr.At("spec", "plan").Is("large")
	if e.isEmpty || e.skipsSmall && !isLarge {
		return nil
	}
	annotations := object{}
	maps.Copy(annotations, xr.At("metadata", "annotations").DecodeObject())
	delete(annotations, "crossplane.io/composition-resource-name")
	delete(annotations, pinAnnotation)
	part := func(kind string, h harm) object {
		return object{
			"apiVersion": simulated.APIVersion, "kind": kind, "metadata": object{"annotations": annotations},
			"spec": object{"edition": e.String(), "harm": string(h), "owner": xr.At("metadata", "name").Text(), "size": xr.At("spec", "size").Text()},
		}
	}
	resources := map[string]object{"db": part("Database", harmless), "disk": part("Disk", e.harmFor(isLarge))}
	for i := range e.queues {
		resources[fmt.Sprint("queue", i+1)] = part("Disk", harmless)
	}
	if e.harmFor(isLarge) == stalled {
		resources["disk"], resources[fmt.Sprint("queue", e.queues)] = part("Disk", harmless), part("Disk", stalled)
	}
	if e.hasExtra && !isLean {
		resources["extra"] = part("Disk", harmless)
	}
	if e.step == mainStep && xr.At("spec", "nests").Exists() {
		resources["nested"] = object{
			"apiVersion": simulated.APIVersion, "kind": simulated.Kind, "metadata": object{"labels": object{"stage": prod}},
			"spec": object{"plan": "small"},
		}
	}
	return resources
}

func pack(o object) *structpb.Struct {
	s, err := wire.Pack(o)
	if err != nil {
		panic(err)
	}
	return s
}
