package dispatch_test

import (
	"context"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/testutil/simulated"
)

// A core is a release of Crossplane, with the objects that it can fetch.
type core struct {
	simulated.Core
	cluster []*structpb.Struct
}

var cores = func() map[string]core {
	all := map[string]core{}
	for name, c := range simulated.Cores() {
		all[name] = core{Core: c}
	}
	return all
}()

// reconcile returns the answer that Crossplane would take as final.
func (c *core) reconcile(t *testing.T, fn dispatch.Function, req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	t.Helper()
	return c.reconcileIn(t.Context(), t, fn, req)
}

func (c *core) reconcileIn(ctx context.Context, t *testing.T, fn dispatch.Function, req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	t.Helper()
	rsp, err := c.Run(ctx, fn, req, c.cluster)
	if err != nil {
		t.Fatal(err)
	}
	return rsp
}
