package dispatch

import (
	"fmt"
	"slices"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/requirement"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const (
	// The reasons of events.
	reasonMoved   = "LogicVersionChanged"
	reasonEdited  = "EditionChanged"
	reasonWarning = "LogicVersionWarning"

	// The reasons of calls that end with no condition, for the metrics.
	reasonAsked   = "AwaitingRequirements"
	reasonRefused = "Refused"
)

// A verdict is what the dispatcher adds to a version's answer.
type verdict struct {
	present    string // Empty if it is not known.
	reason     string
	settled    bool   // The condition's status.
	message    string // Empty for no condition.
	warnings   []string
	moved      bool
	nextWindow time.Time
	revisit    time.Duration // The longest TTL, unless zero.

	// These are set only in a rollout of edits.
	presentEdition edition.Name
	health         *fnv1.Condition // It may be nil.
}

// finish turns a version's answer into the step's response.
func (c *call) finish(a answer, v verdict) (*fnv1.RunFunctionResponse, error) {
	d := &c.report
	d.Version, d.Present, d.Reason, d.Message, d.NextWindow = a.version, v.present, v.reason, v.message, v.nextWindow
	d.Failure, d.Patches, d.InputAt = a.failure, a.patches, a.inputAt
	if c.function(a.version) == nil {
		d.Version, d.Reason, d.Message = "", reasonRefused, ""
		v.message = ""
	}

	rsp, err := c.withRecord(a)
	if err != nil {
		return nil, err
	}
	rsp.Requirements = requirement.Merge(a.requirements, c.known.Requirements(c.lookups.Queries))
	c.dropNestedMoveEvents(rsp)
	c.addResults(rsp, a.logic, v)
	c.setHealth(rsp, v.health)
	if v.message != "" {
		v.message += c.listRecords(a)
		rsp.Conditions = append(slices.Clip(rsp.GetConditions()), v.condition())
	}
	// Crossplane takes a TTL of zero to mean that it need not call again.
	if ttl := rsp.GetMeta().GetTtl().AsDuration(); v.revisit > 0 && (ttl <= 0 || ttl > v.revisit) {
		rsp.Meta = wire.ShallowCopy(rsp.GetMeta())
		rsp.Meta.Tag, rsp.Meta.Ttl = c.req.GetMeta().GetTag(), durationpb.New(v.revisit)
	}
	if requirement.Pending(c.req, rsp.GetRequirements()) {
		removeTTL(rsp)
	}
	return rsp, checkSize(rsp)
}

// maxResponseBytes is the largest response that Crossplane can receive. No flag raises it.
const maxResponseBytes = 4 << 20

func checkSize(rsp *fnv1.RunFunctionResponse) error {
	if size := wire.ResponseSize(rsp); size > maxResponseBytes {
		return fmt.Errorf("the answer takes %d bytes, but Crossplane can receive at most 4 MiB (%d bytes): compose fewer or smaller resources",
			size, maxResponseBytes)
	}
	return nil
}

func (c *call) listRecords(a answer) string {
	if !c.ownsRecord {
		return c.record.ListRecords("", a.rsp, false)
	}
	return c.record.ListRecords(a.version, a.rsp, c.report.InRollout)
}

// removeTTL is for a response that Crossplane is to follow with another call. With its response cache on, Crossplane 1.20
// to 2.1 answers that call from the cache if the response has a TTL. It then takes the response as final, and deletes
// every resource that the response lacks.
func removeTTL(rsp *fnv1.RunFunctionResponse) {
	if rsp.GetMeta().GetTtl() != nil {
		rsp.Meta = wire.ShallowCopy(rsp.GetMeta())
		rsp.Meta.Ttl = nil
	}
}

// withRecord returns a copy of the version's response, with the record on its resources if this step writes one.
func (c *call) withRecord(a answer) (rsp *fnv1.RunFunctionResponse, err error) {
	rsp = wire.ShallowCopy(a.rsp)
	if c.ownsRecord && !response.IsFatal(rsp) {
		rsp.Desired, err = c.record.Write(rsp.GetDesired(), a.version, a.edition, c.report.InRollout)
	}
	return rsp, err
}

// dropNestedMoveEvents removes the move events of a version that is itself a bundle. That bundle reads this step's
// record as its own, so it would announce a move on every reconcile.
func (c *call) dropNestedMoveEvents(rsp *fnv1.RunFunctionResponse) {
	if c.ownsRecord && c.directives.RecordName == "" {
		rsp.Results = slices.DeleteFunc(slices.Clone(rsp.GetResults()), func(r *fnv1.Result) bool { return r.GetReason() == reasonMoved })
	}
}

func (c *call) addResults(rsp *fnv1.RunFunctionResponse, ran logic, v verdict) {
	var results []*fnv1.Result
	for _, warning := range v.warnings {
		results = append(results, &fnv1.Result{
			Severity: fnv1.Severity_SEVERITY_WARNING, Reason: new(reasonWarning), Message: warning, Target: fnv1.Target_TARGET_COMPOSITE.Enum(),
		})
	}
	// Crossplane reads no result after a Fatal one.
	at := response.FirstFatal(rsp)
	if at < 0 {
		at = len(rsp.GetResults())
		// Announce a move once. If some resource already has the new record, the move was announced then. If there is
		// no resource to carry the record, the next call could not tell, so the move is not announced at all.
		announced := ran.edition == nil && slices.Contains(c.recorded.Versions, ran.version)
		if v.moved && !announced && len(rsp.GetDesired().GetResources()) > 0 {
			results = append(results, c.announceMove(v, ran))
		}
	}
	rsp.Results = slices.Insert(slices.Clip(rsp.GetResults()), at, results...)
}

func (c *call) announceMove(v verdict, to logic) *fnv1.Result {
	reason, what, from := reasonMoved, "logic version", v.present
	if to.edition != nil {
		what, from = "edition", string(v.presentEdition)
	}
	if v.present == to.version {
		reason = reasonEdited
	}
	c.log.Debug("Moving an XR to another "+what, "from", from, "to", to.name(),
		"kind", c.xr.Kind(), "namespace", c.xr.Namespace(), "name", c.xr.Name())
	return &fnv1.Result{
		Severity: fnv1.Severity_SEVERITY_NORMAL,
		Reason:   &reason,
		Message:  fmt.Sprintf("Moved from %s %s to %s", what, from, to.name()),
		Target:   fnv1.Target_TARGET_COMPOSITE_AND_CLAIM.Enum(),
	}
}

func (v verdict) condition() *fnv1.Condition {
	status := fnv1.Status_STATUS_CONDITION_FALSE
	if v.settled {
		status = fnv1.Status_STATUS_CONDITION_TRUE
	}
	return &fnv1.Condition{
		Type: record.ConditionType, Status: status, Reason: v.reason, Message: new(v.message),
		Target: fnv1.Target_TARGET_COMPOSITE_AND_CLAIM.Enum(),
	}
}

// ask turns rsp into a response that Crossplane will follow with another call. That call gets this response's context,
// so the context must be the one that came in.
func (c *call) ask(rsp *fnv1.RunFunctionResponse, forVersions *fnv1.Requirements) *fnv1.RunFunctionResponse {
	c.report.Reason = reasonAsked
	rsp.Context = c.req.GetContext()
	rsp.Requirements = requirement.Merge(forVersions, c.known.Requirements(c.lookups.Queries))
	removeTTL(rsp)
	return rsp
}

// askBeforeRunning asks for the dispatcher's own lookups. It hands on the earlier steps' desired state.
func (c *call) askBeforeRunning() *fnv1.RunFunctionResponse {
	return c.ask(response.To(c.req, c.ttl), nil)
}

// askDuringTrial keeps the present version's resources in the answer, in case
// a caller should take it as final after all.
func (c *call) askDuringTrial(present answer) *fnv1.RunFunctionResponse {
	rsp, err := c.withRecord(present)
	if err != nil || response.IsFatal(rsp) || checkSize(rsp) != nil {
		rsp = response.To(c.req, c.ttl)
	}
	return c.ask(rsp, present.requirements)
}

// refuse answers a request that no version could be run for.
func (c *call) refuse(err error) *fnv1.RunFunctionResponse {
	c.report.Reason, c.report.Message = reasonRefused, ""
	rsp := c.fatal(err)
	if record.ConditionIsNeeded(c.xr) {
		// After a Fatal result, Crossplane erases every condition that was not returned.
		rsp.Conditions = append(rsp.Conditions, asItWas(c.xr.Condition(record.ConditionType)))
	}
	if condition := c.healthAsItWas(); condition != nil {
		rsp.Conditions = append(rsp.Conditions, condition)
	}
	return rsp
}

// asItWas returns an observed condition, so that it can be set again unchanged.
func asItWas(condition wire.Value) *fnv1.Condition {
	status := fnv1.Status_value["STATUS_CONDITION_"+strings.ToUpper(condition.At("status").Text())]
	return &fnv1.Condition{
		Type: condition.At("type").Text(), Status: fnv1.Status(status), Reason: condition.At("reason").Text(),
		Message: new(condition.At("message").Text()), Target: fnv1.Target_TARGET_COMPOSITE_AND_CLAIM.Enum(),
	}
}

func (c *call) fatal(err error) *fnv1.RunFunctionResponse {
	rsp := response.To(c.req, c.ttl)
	response.Fatal(rsp, err)
	if checkSize(rsp) != nil {
		// Crossplane uses neither after a Fatal result, and the result must get through.
		rsp.Desired, rsp.Context = nil, nil
	}
	return rsp
}
