//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
package simulated

import (
	"context"
	"errors"
	"maps"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Core calls one pipeline step of one XR as a release of Crossplane does.
type Core struct {
	KnowsResources bool // From 2.0.
	Advertises     bool // From 2.2: capabilities and schemas.
	SendsAhead     bool // From 2.4: the first call has what the step required last time.
	CachesByStep   bool // 1.20 to 2.1 with the response cache: an answer with a TTL also answers the step's later calls.

	// Races makes a required object change during the first call, which is then never the last.
	Races bool

	// Calls is how many calls the last run took.
	Calls int

	last map[string]*fnv1.ResourceSelector
}

// Cores returns the releases of Crossplane that treat requirements differently, by name.
func Cores() map[string]Core {
	return map[string]Core{
		"Crossplane1.20":          {},
		"Crossplane1.20WithCache": {CachesByStep: true},
		"Crossplane2.0WithCache":  {KnowsResources: true, CachesByStep: true},
		"Crossplane2.0":           {KnowsResources: true},
		"Crossplane2.2":           {KnowsResources: true, Advertises: true},
		"Crossplane2.4":           {KnowsResources: true, Advertises: true, SendsAhead: true},
	}
}

// Run returns the answer that Crossplane would take as final. Requirements are answered from objects.
func (c *Core) Run(
	ctx context.Context, fn dispatch.Function, req *fnv1.RunFunctionRequest, objects []*structpb.Struct,
) (*fnv1.RunFunctionResponse, error) {
	const maxCalls = 6
	req = c.firstRequest(req, objects)
	ahead := req.GetRequiredResources()
	var previous *fnv1.Requirements
	for c.Calls = 1; c.Calls <= maxCalls; c.Calls++ {
		rsp, err := fn.RunFunction(ctx, req)
		if err != nil || response.IsFatal(rsp) || c.CachesByStep && rsp.GetMeta().GetTtl().AsDuration() > 0 {
			return rsp, err
		}
		wants := rsp.GetRequirements()
		next := c.fetch(req, ahead, wants, objects)
		if proto.Equal(wants, previous) || c.SendsAhead && c.Calls == 1 && !c.Races && proto.Equal(next, req) {
			c.last = map[string]*fnv1.ResourceSelector{}
			maps.Copy(c.last, wants.GetResources())
			maps.Copy(c.last, wants.GetExtraResources())
			return rsp, nil
		}
		req, previous = next, wants
		req.Context = rsp.GetContext()
	}
	return nil, errors.New("the requirements did not stabilise")
}

func (c *Core) firstRequest(req *fnv1.RunFunctionRequest, objects []*structpb.Struct) *fnv1.RunFunctionRequest {
	req = wire.ShallowCopy(req)
	req.Meta = &fnv1.RequestMeta{Tag: "tag"}
	if c.Advertises {
		req.Meta.Capabilities = []fnv1.Capability{
			fnv1.Capability_CAPABILITY_CAPABILITIES, fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES, fnv1.Capability_CAPABILITY_REQUIRED_SCHEMAS,
		}
	}
	if c.SendsAhead {
		declared := req.GetRequiredResources()
		req.RequiredResources = Select(c.last, objects)
		maps.Copy(req.RequiredResources, declared)
	}
	return req
}

func (c *Core) fetch(
	req *fnv1.RunFunctionRequest, ahead map[string]*fnv1.Resources, wants *fnv1.Requirements, objects []*structpb.Struct,
) *fnv1.RunFunctionRequest {
	req = wire.ShallowCopy(req)
	req.ExtraResources = Select(wants.GetExtraResources(), objects)
	if c.KnowsResources {
		req.RequiredResources = map[string]*fnv1.Resources{}
		maps.Copy(req.RequiredResources, ahead)
		maps.Copy(req.RequiredResources, Select(wants.GetResources(), objects))
	}
	if c.Advertises {
		req.RequiredSchemas = map[string]*fnv1.Schema{}
		for key, s := range wants.GetSchemas() {
			req.RequiredSchemas[key] = &fnv1.Schema{OpenapiV3: toStruct(Object{"title": s.GetKind()})}
		}
	}
	return req
}

// Select returns the objects that each selector matches.
func Select(selectors map[string]*fnv1.ResourceSelector, objects []*structpb.Struct) map[string]*fnv1.Resources {
	found := map[string]*fnv1.Resources{}
	kinds := make([]wire.Value, len(objects))
	for i := 0; i < len(objects) && len(selectors) > 0; i++ {
		kinds[i] = wire.Read(objects[i]).At("kind")
	}
	for key, s := range selectors {
		found[key] = &fnv1.Resources{}
		for i, o := range objects {
			if kinds[i].Is(s.GetKind()) && selects(s, wire.Read(o)) {
				found[key].Items = append(found[key].Items, &fnv1.Resource{Resource: o})
			}
		}
	}
	return found
}

func selects(s *fnv1.ResourceSelector, o wire.Value) bool {
	metadata := o.At("metadata")
	for label, value := range s.GetMatchLabels().GetLabels() {
		if metadata.At("labels", label).Text() != value {
			return false
		}
	}
	return (s.GetMatchLabels() != nil || metadata.At("name").Is(s.GetMatchName())) &&
		(s.GetNamespace() == "" || metadata.At("namespace").Is(s.GetNamespace())) && o.At("apiVersion").Is(s.GetApiVersion())
}
