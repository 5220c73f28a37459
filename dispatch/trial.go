package dispatch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/relay"
	"github.com/function-versioned/function-versioned/internal/decision/requirement"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// roomForConditions is more than the conditions, results and requirements that a response gains after its trial. The step's
// note may add a copy of the context.
const roomForConditions = 32 << 10

// try returns why the XR must not take a move's answer in place of the present one, or nil.
func (c *call) try(ctx context.Context, present answer, o *outcome, r record.Record) *decision.Objection {
	name := string(o.Name)
	if o.move.Haste != rollout.Upgrade && c.notes.Any(func(n relay.Note) bool { return n.IsBlocked }) {
		return &decision.Objection{Summary: "an earlier step is Blocked", Detail: "the steps of a pipeline move together"}
	}
	if o.Err != nil {
		return &decision.Objection{Summary: name + " cannot be run", Detail: o.Err.Error()}
	}
	if c.options.CannotRun {
		return c.objectionOfCluster(o.Name)
	}
	if i := response.FirstFatal(o.rsp); i >= 0 {
		return &decision.Objection{Summary: name + " is Fatal for this XR", Detail: o.rsp.GetResults()[i].GetMessage()}
	}
	rsp, _, err := c.withRecord(ctx, *o)
	if err == nil {
		err = checkSize(rsp, roomForConditions+proto.Size(c.req.GetContext()))
	}
	if err != nil {
		return &decision.Objection{Summary: name + " is Fatal for this XR", Detail: err.Error()}
	}
	kept := c.keptBy(present, r)
	if losses := c.losses(kept, o.answer, nil); len(losses) > 0 {
		return c.objectTo(ctx, losses, present, name+" would ", "")
	}
	return c.tryAhead(ctx, present, o, kept)
}

// tryAhead repeats the trial for the reconciles that would follow, in which the XR has the status that the move writes.
func (c *call) tryAhead(ctx context.Context, present answer, o *outcome, kept composite.Resources) *decision.Objection {
	name, adds := string(o.Name), false
	for key := range o.resources() {
		adds = adds || c.xr.Resources[key] == nil
	}
	for future := range c.lookAhead(ctx, present, o.answer) {
		if o.nextStatus == nil {
			o.nextStatus = future.status
		}
		if i := response.FirstFatal(future.rsp); i >= 0 && future.isOwn && !adds {
			// No new resource is coming that could put that right, and a Fatal step cannot write the status again.
			detail := future.rsp.GetResults()[i].GetMessage()
			return &decision.Objection{Summary: name + " is Fatal for this XR once it has written the XR's status", Detail: detail}
		}
		if c.directives.IsPipeline && future.failure != nil && !present.isFatal() {
			// A Function that is down must not let through a move that the trial would block. The XR loses nothing by staying.
			return &decision.Objection{Summary: name + " cannot be tried", Detail: future.failure.Error()}
		}
		if losses := c.losses(kept, future.answer, nil); len(losses) > 0 {
			return c.objectTo(ctx, losses, present, name+" would ", ", once it has written the XR's status")
		}
		if losses, by := c.lossesOfEarlierSteps(ctx, future.req); len(losses) > 0 {
			return c.objectTo(ctx, losses, by, name+" would make an earlier step ", "")
		}
	}
	return nil
}

// losses returns those of the kept resources that an answer would lose unasked.
func (c *call) losses(kept composite.Resources, a answer, allowed []string) []rollout.Loss {
	// An XR that is being deleted is meant to lose its resources, and a Fatal answer deletes nothing.
	if c.xr.Object.IsBeingDeleted() || a.isFatal() {
		return nil
	}
	return rollout.Comparison{Kept: kept, Proposed: a.resources()}.Losses(c.xr, slices.Concat(c.plan.AllowDeletions(), allowed))
}

func (c *call) objectTo(ctx context.Context, losses []rollout.Loss, by answer, before, after string) *decision.Objection {
	objection := &decision.Objection{Summary: before + rollout.Describe(losses, c.keyShower(ctx, by.Edition)) + after, Detail: rollout.HowToAllow}
	for _, loss := range losses {
		objection.Deletions = append(objection.Deletions, loss.Key)
	}
	return objection
}

// objectToLiveChange is the trial's second half, for an XR that takes a newer default version.
func (c *call) objectToLiveChange(ctx context.Context, present, newer answer) *decision.Objection {
	change := c.liveChange(present, newer)
	if change == nil {
		return nil
	}
	// A key that is not in the input may have come from a secret.
	known := slices.IndexFunc(change.Field, func(s fieldpath.Segment) bool {
		return !s.IsIndex && !wire.Mentions(newer.Input, s.Key) && c.isBuiltIn(newer.Name.Version())
	})
	what := "the XR"
	if change.Resource != "" {
		what = fmt.Sprintf("resource %.253q", c.keyShower(ctx, newer.Edition)(change.Resource))
	}
	if known >= 0 {
		change.Field = change.Field[:max(known, 1)]
	}
	if len(change.Field) > 0 {
		what = fmt.Sprintf("%.500s of %s", change.Field, what)
	}
	return &decision.Objection{Summary: newer.Name.Version() + " would change " + what}
}

// keptBy returns the resources that the XR would keep if it stayed.
func (c *call) keptBy(present answer, r record.Record) composite.Resources {
	kept := c.unexplained(present, r)
	if !present.isFatal() {
		maps.Copy(kept, present.resources())
		return kept
	}
	for key, resource := range c.xr.Resources {
		// If no resource has a record, this step's cannot be told from the others', so all may be its own.
		if own := c.found.ByResource[key]; own != nil && !own.IsCarried || c.found.OnResources == nil && !r.IsCarried && !c.hasAnyRecord(key) ||
			c.hasReleasedRecord && wire.Read(resource.GetResource()).Annotation(annotation.LogicVersion+string(c.key)) != "" {
			kept[key] = resource
		}
	}
	return kept
}

func (c *call) hasAnyRecord(key string) bool {
	records := slices.Collect(maps.Values(record.On(wire.Read(c.xr.Resources[key].GetResource()))))
	return slices.ContainsFunc(records, func(r *record.Record) bool { return r.XR == c.xr.ID() })
}

// guard turns an answer into a Fatal one if the XR would lose a resource by staying. That happens when its record is missing
// or wrong, so that the edition which it is taken to run is not the one that composed the resource.
func (c *call) guard(ctx context.Context, a answer, r record.Record) answer {
	if !r.InRollout || a.isFatal() || c.isPending() || requirement.Pending(c.req, c.required) {
		return a
	}
	if losses := c.losses(c.unexplained(a, r), a, nil); len(losses) > 0 {
		objection := c.objectTo(ctx, losses, answer{}, string(a.Name)+" would ", "")
		a.rsp, a.isOwn, a.trace.Patches = c.fatal(fmt.Errorf("%s. Those resources have no record of that edition, so the XR has lost its record or "+
			"missed an edit, and nothing is applied to it: %s", objection.Summary, objection.Detail)), false, nil
	}
	return a
}

// unexplained returns the live resources that are this step's, but which an answer lacks and its edition did not compose.
func (c *call) unexplained(a answer, r record.Record) composite.Resources {
	unexplained := composite.Resources{}
	isRecorded := c.found.IsOnLiveResource() || c.hasReleasedRecord
	if isRecorded && !c.found.IsMixed {
		return unexplained
	}
	for key, resource := range c.xr.Resources {
		if a.resources()[key] != nil {
			continue
		}
		own := c.found.ByResource[key]
		isOfAnotherEdition := own != nil && !own.IsCarried && own.Name != r.Name
		isOfNoOtherStep := !isRecorded && !c.hasAnyRecord(key) && c.isLast()
		if isOfAnotherEdition || isOfNoOtherStep {
			unexplained[key] = resource
		}
	}
	return unexplained
}

// isLast reports whether no later step can compose anything, so that Crossplane will delete whatever this one leaves out.
func (c *call) isLast() bool {
	followers, isKnown := c.step.Followers()
	return isKnown && !slices.ContainsFunc(followers, func(step wire.Value) bool {
		return !strings.Contains(step.At("functionRef", "name").Text(), "auto-ready")
	})
}

// A keyMasker is a version that knows which of its resources' keys come from a secret.
type keyMasker interface {
	MaskKey(ctx context.Context, req *fnv1.RunFunctionRequest, key string) string
}

// keyShower returns a function that gives the key of an edition's resource as a message may show it.
func (c *call) keyShower(ctx context.Context, e edition.Edition) func(key string) string {
	if c.directives.IsPipeline {
		return c.showPipelineKey
	}
	return func(key string) string {
		loop := wire.Read(c.xr.Resources[key].GetResource()).Annotation(annotation.Loop)
		isEarlier := c.req.GetDesired().GetResources()[key] != nil
		if masker, ok := c.function(e.Name.Version()).(keyMasker); ok && e.Input != nil && (!isEarlier || loop == "") {
			req := requirement.ForVersion(c.req)
			req.Input = e.Input
			return masker.MaskKey(ctx, req, key)
		}
		if loop != "" {
			return loop + "-*" // There is no input to tell where the item's key comes from.
		}
		return key
	}
}
