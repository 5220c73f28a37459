package dispatch

import (
	"context"
	"iter"
	"maps"
	"reflect"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A future is what an edition would answer in a later reconcile.
type future struct {
	answer

	req    *fnv1.RunFunctionRequest
	status map[string]any // The XR's.
}

// lookAhead feeds the XR status that an edition writes back to it, as the next reconciles would, until that settles. What
// the present answer writes is dropped first, as Crossplane drops a field that is no longer desired.
func (c *call) lookAhead(ctx context.Context, present, next answer) iter.Seq[future] {
	const maxRuns = 3
	return func(yield func(future) bool) {
		seen := c.xr.Object.At("status").DecodeObject()
		status := seen
		for _, note := range c.notes {
			if note.Status != nil {
				status = note.Status
			}
		}
		for range maxRuns {
			status = overlay(status, statusIn(present), statusIn(next))
			if next.isFatal() || c.isPending() || len(status)+len(seen) == 0 || reflect.DeepEqual(status, seen) {
				return
			}
			xr, err := wire.With(c.req.GetObserved().GetComposite().GetResource(), status, "status")
			if err != nil {
				return
			}
			req := wire.ShallowCopy(c.req)
			req.Observed = wire.ShallowCopy(req.GetObserved())
			req.Observed.Composite = wire.ShallowCopy(req.GetObserved().GetComposite())
			req.Observed.Composite.Resource = xr
			present, next, seen = next, c.settle(ctx, next.Edition, req), status
			if c.isPending() || !yield(future{next, req, status}) {
				return
			}
		}
	}
}

func statusIn(a answer) map[string]any {
	return wire.Read(a.rsp.GetDesired().GetComposite().GetResource()).At("status").DecodeObject()
}

// overlay returns an object as it is once a writer has applied after in place of before. It changes none of them.
func overlay(object, before, after map[string]any) map[string]any {
	result := map[string]any{}
	maps.Copy(result, object)
	written := map[string]any{}
	maps.Copy(written, before)
	maps.Copy(written, after)
	for key := range written {
		nested, _ := object[key].(map[string]any)
		nestedBefore, wasObject := before[key].(map[string]any)
		nestedAfter, isObject := after[key].(map[string]any)
		if result[key] = after[key]; isObject || wasObject && after[key] == nil {
			// Other writers may have fields in it too.
			if merged := overlay(nested, nestedBefore, nestedAfter); isObject || len(merged) > 0 {
				result[key] = merged
			}
		}
		if result[key] == nil {
			delete(result, key)
		}
	}
	return result
}
