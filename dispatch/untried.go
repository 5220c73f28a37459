package dispatch

import (
	"maps"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// answerAsLive stands in for an edition that a command cannot run. It composes the step's resources as they are.
func (c *call) answerAsLive(e edition.Edition) answer {
	rsp := response.To(c.req, c.ttl)
	rsp.Desired = wire.ShallowCopy(rsp.GetDesired())
	resources := composite.Resources{}
	maps.Copy(resources, rsp.GetDesired().GetResources())
	isReady := c.xr.Condition("Ready").At("status").Is("True")
	for _, r := range c.xr.Composed() {
		own := c.found.ByResource[r.Key]
		isOwn := c.directives.IsPipeline || own != nil && !own.IsCarried || c.found.OnResources == nil && !c.hasAnyRecord(r.Key)
		if !isOwn || r.IsBeingDeleted || resources[r.Key] != nil {
			continue
		}
		object, _ := wire.Pack(map[string]any{ // It holds only text.
			"apiVersion": r.Object.At("apiVersion").Text(), "kind": r.Object.At("kind").Text(),
			"metadata": map[string]any{"name": r.Metadata.At("name").Text()},
		})
		resources[r.Key] = &fnv1.Resource{Resource: object}
		// The XR's own readiness, and our mark, are all that is left of the readiness checks.
		if isReady || !r.Object.Condition("Ready").Exists() && !r.Annotations.At(annotation.Starting).Exists() {
			resources[r.Key].Ready = fnv1.Ready_READY_TRUE
		}
	}
	rsp.Desired.Resources = resources
	return answer{Edition: e, rsp: rsp, isOwn: true}
}

// objectionOfCluster stands in for the trial of a move that a command cannot try. It returns nil unless the cluster's has failed.
func (c *call) objectionOfCluster(to edition.Name) *decision.Objection {
	condition := c.xr.Condition(record.ReasonCondition)
	if !condition.Exists() {
		return nil
	}
	isBlocked := condition.At("reason").Is(string(rollout.Blocked)) && wire.Mentions(condition.Struct(), blockedPrefix+string(to))
	if !isBlocked && !wire.Mentions(condition.Struct(), rollout.AwaitsChoice(to).String()) {
		return nil
	}
	return &decision.Objection{Summary: string(to) + " has failed its trial in the cluster", Detail: condition.At("message").Text()}
}
