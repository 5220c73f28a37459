//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
package dispatch_test

import (
	"context"
	"maps"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A core calls one pipeline step as a release of Crossplane does.
type core struct {
	knowsResources bool // From 2.0.
	advertises     bool // From 2.2: capabilities and schemas.
	sendsAhead     bool // From 2.4: what the step required last time.
	cachesByStep   bool // 1.20 to 2.1 with the response cache: an answer with a TTL also answers the step's later calls.

	cluster []*structpb.Struct
	last    map[string]*fnv1.ResourceSelector
	calls   int // Of the last reconcile.
}

var cores = map[string]core{
	"Crossplane1.20":          {},
	"Crossplane1.20WithCache": {cachesByStep: true},
	"Crossplane2.0WithCache":  {knowsResources: true, cachesByStep: true},
	"Crossplane2.0":           {knowsResources: true},
	"Crossplane2.2":           {knowsResources: true, advertises: true},
	"Crossplane2.4":           {knowsResources: true, advertises: true, sendsAhead: true},
}

// reconcile returns the answer that Crossplane would take as final.
func (c *core) reconcile(t *testing.T, fn dispatch.Function, req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	t.Helper()
	return c.reconcileIn(t.Context(), t, fn, req)
}

func (c *core) reconcileIn(ctx context.Context, t *testing.T, fn dispatch.Function, req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	t.Helper()
	req = c.firstRequest(req)
	ahead := req.GetRequiredResources()
	var previous *fnv1.Requirements
	for c.calls = 1; c.calls <= 6; c.calls++ {
		rsp, err := fn.RunFunction(ctx, req)
		if err != nil {
			t.Fatal(err)
		}
		if len(results(rsp, fatal)) > 0 || c.cachesByStep && rsp.GetMeta().GetTtl().AsDuration() > 0 {
			return rsp
		}
		wants := rsp.GetRequirements()
		next := c.fetch(req, ahead, wants)
		if proto.Equal(wants, previous) || c.sendsAhead && c.calls == 1 && proto.Equal(next, req) {
			c.last = map[string]*fnv1.ResourceSelector{}
			maps.Copy(c.last, wants.GetResources())
			maps.Copy(c.last, wants.GetExtraResources())
			return rsp
		}
		req, previous = next, wants
		req.Context = rsp.GetContext()
	}
	t.Fatal("the requirements did not stabilise")
	return nil
}

func (c *core) firstRequest(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionRequest {
	req = wire.ShallowCopy(req)
	req.Meta = &fnv1.RequestMeta{Tag: "tag"}
	if c.advertises {
		req.Meta.Capabilities = []fnv1.Capability{
			fnv1.Capability_CAPABILITY_CAPABILITIES, fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES, fnv1.Capability_CAPABILITY_REQUIRED_SCHEMAS,
		}
	}
	if c.sendsAhead {
		declared := req.GetRequiredResources()
		req.RequiredResources = c.selectAll(c.last)
		maps.Copy(req.RequiredResources, declared)
	}
	return req
}

func (c *core) fetch(req *fnv1.RunFunctionRequest, ahead map[string]*fnv1.Resources, wants *fnv1.Requirements) *fnv1.RunFunctionRequest {
	req = wire.ShallowCopy(req)
	req.ExtraResources = c.selectAll(wants.GetExtraResources())
	if c.knowsResources {
		req.RequiredResources = map[string]*fnv1.Resources{}
		maps.Copy(req.RequiredResources, ahead)
		maps.Copy(req.RequiredResources, c.selectAll(wants.GetResources()))
	}
	if c.advertises {
		req.RequiredSchemas = map[string]*fnv1.Schema{}
		for key, s := range wants.GetSchemas() {
			req.RequiredSchemas[key] = &fnv1.Schema{OpenapiV3: object("title: " + s.GetKind())}
		}
	}
	return req
}

func (c *core) selectAll(selectors map[string]*fnv1.ResourceSelector) map[string]*fnv1.Resources {
	found := map[string]*fnv1.Resources{}
	for key, s := range selectors {
		found[key] = &fnv1.Resources{}
		for _, o := range c.cluster {
			if selects(s, o) {
				found[key].Items = append(found[key].Items, &fnv1.Resource{Resource: o})
			}
		}
	}
	return found
}

func selects(s *fnv1.ResourceSelector, o *structpb.Struct) bool {
	for label, value := range s.GetMatchLabels().GetLabels() {
		if text(o, "metadata", "labels", label) != value {
			return false
		}
	}
	return text(o, "apiVersion") == s.GetApiVersion() && text(o, "kind") == s.GetKind() &&
		(s.GetMatchLabels() != nil || text(o, "metadata", "name") == s.GetMatchName())
}
