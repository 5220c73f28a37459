package dispatch

import (
	"context"
	"maps"
	"slices"
	"sync"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/decision"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/decision/edition"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/decision/record"
	"github.com/function-versioned/function-versioned/internal/decision/rollout"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// situation works out what the XR runs for this step.
func (c *call) situation(ctx context.Context) rollout.Situation {
	if c.directives.IsPipeline {
		return c.pipelineSituation(c.pipelineRecord())
	}
	r := c.findRecord()
	isNew := false
	if c.report.WasRecorded = r != nil; r == nil {
		r = c.releasedRecord()
	}
	switch {
	case r == nil:
		r, isNew = c.presume(ctx)
	case r.Name != c.step.Target.Name && !r.IsCarried && c.found.OnResources == nil && c.plan != nil && !c.hasReleasedRecord:
		r, isNew = c.confirm(ctx, r)
	}
	s := c.situationOf(*r)
	if s.IsNew = isNew; len(c.xr.Resources) == 0 {
		s.Types = func() []composite.Type { return typesOf(c.answerOf(ctx, c.step.Target).resources()) }
	}
	return s
}

func (c *call) situationOf(r record.Record) rollout.Situation {
	return rollout.Situation{
		Step: c.step, Plan: c.plan, Now: c.time(),
		Versions: c.bundle.Versions(), IsDefault: c.target.Rule == decision.ByDefault,
		Key: c.key, HealthCondition: c.report.HealthCondition, Record: r, HasResources: c.found.IsOnLiveResource() && !r.IsCarried,
		Types: sync.OnceValue(func() []composite.Type { return typesOf(c.xr.Resources) }),
		Take:  c.options.Take, IsForced: c.directives.Forced,
	}
}

func typesOf(resources composite.Resources) []composite.Type {
	var types []composite.Type
	for _, r := range resources {
		if t := composite.TypeOf(wire.Read(r.GetResource())); t.APIVersion != "" && t.Kind != "" && !slices.Contains(types, t) {
			types = append(types, t)
		}
	}
	return types
}

// findRecord returns the step's record, or nil. That is the one under its key, unless the pipeline has changed: an unnamed
// step's key is its place, and a step may be given a recordName. The revisions then say whose each record is.
func (c *call) findRecord() *record.Record {
	c.found = record.Read(c.xr, c.key)
	own, digest := c.found.All(), c.step.Target.Name.Digest()
	// Where no rollout is at stake, it is not worth fetching the revisions.
	ownerOf := func(r *record.Record) edition.Owner {
		if r.Name.Digest() != digest && c.plan == nil && !r.InRollout {
			return edition.Unknown
		}
		return c.step.OwnerOf(r.Source)
	}
	// Crossplane keeps a condition for ever, so one that no resource bears out may be from when the step last had this place.
	// So may a record on a resource that Crossplane has failed to apply since.
	isBorneOut := c.found.OnResources != nil
	var newest *record.Record
	if isBorneOut && ownerOf(own[0]) == edition.ThisStep {
		if newest = own[0]; c.xr.IsSynced() {
			return newest
		}
	}
	isNotMine := func(key record.Key) bool {
		return key == c.key || key == record.PipelineKey || isBorneOut && (key.IsNamed() || c.key.IsNamed())
	}
	for _, key := range record.OtherKeys(c.xr, isNotMine) {
		found := record.Read(c.xr, key)
		if r := found.All()[0]; (newest == nil || r.Moves > newest.Moves) && ownerOf(r) == edition.ThisStep {
			c.found, newest = found, r
		}
	}
	if newest != nil {
		return newest
	}
	for _, r := range own {
		if ownerOf(r) != edition.AnotherStep {
			return r
		}
	}
	c.found = record.Found{}
	return nil
}

// releasedRecord returns what an earlier release has left in place of a record, or nil.
func (c *call) releasedRecord() *record.Record {
	// With no rollout, an input that names no version ran the origin, whatever another unnamed step has recorded.
	if c.plan == nil && c.target.Rule == decision.ByDefault || c.xr.Condition(c.key.ConditionType()).Exists() {
		return nil
	}
	if reported := health.Read(c.xr, c.report.HealthCondition); c.plan != nil && reported.Edition != "" && !reported.Edition.IsPipeline() &&
		len(record.OtherKeys(c.xr, func(key record.Key) bool { return key.IsNamed() })) == 0 {
		r := record.New(c.xr, edition.Source{Name: reported.Edition})
		r.IsCarried = len(c.xr.Resources) == 0 && reported.Reason == health.Healthy
		return &r
	}
	given := len(c.req.GetDesired().GetResources())
	if wire.Read(c.req.GetDesired().GetComposite().GetResource()).At("kind").Exists() {
		given++
	}
	versions := record.ReleasedVersions(c.xr, c.key, given)
	if len(versions) == 0 {
		return nil
	}
	// A move that was applied in part is finished.
	version := slices.MaxFunc(versions, func(a, b string) int {
		return slices.Index(c.bundle.Versions(), a) - slices.Index(c.bundle.Versions(), b)
	})
	if slices.Contains(versions, c.target.Version) {
		version = c.target.Version
	}
	c.hasReleasedRecord = true
	return c.recordOf(version)
}

// recordOf returns the record of an XR that runs today's input under a version.
func (c *call) recordOf(version string) *record.Record {
	return new(record.New(c.xr, edition.Source{Name: c.step.Target.Name.WithVersion(version), Revision: c.step.Target.Revision}))
}

// presume is for a step that has no record. Either it is new to the XR, or the XR comes from another function.
func (c *call) presume(ctx context.Context) (_ *record.Record, isNew bool) {
	from := c.plan.From()
	if from == "" && (c.plan != nil || c.target.Rule == decision.ByDefault) {
		from = c.bundle.Origin
	}
	onTarget := c.recordOf(c.target.Version)
	if c.xr.IsNew() || from == "" || from == c.target.Version {
		return onTarget, c.xr.IsNew()
	}
	presumed := c.recordOf(from)
	older, target := c.answerOf(ctx, c.step.Load(presumed.Source)), c.answerOf(ctx, c.step.Target)
	// A step that composes nothing may still have been writing to the XR's status, or to the environment.
	seemsNew := older.isFatal() || len(c.ownResources(target)) > 0 || len(record.OtherKeys(c.xr, func(record.Key) bool { return false })) > 0
	switch {
	case !c.hasLiveResources(older) && !c.hasLiveResources(target) && c.xr.ResourceRefs() <= len(c.xr.Resources) && seemsNew:
		return onTarget, true
	case older.isFatal() && target.isFatal(), c.plan.From() == "" && c.liveChange(older, target) == nil:
		return onTarget, false
	}
	return presumed, false
}

// confirm is for a record that only the XR's condition has, although the step's resources should have it too. Crossplane keeps
// a condition that is no longer returned. So it may be left from before the step was removed, or was another function's.
func (c *call) confirm(ctx context.Context, r *record.Record) (_ *record.Record, isNew bool) {
	if c.xr.ResourceRefs() > len(c.xr.Resources) {
		return r, false // Its resources have only just been deleted.
	}
	older, target := c.answerOf(ctx, c.step.Load(r.Source)), c.answerOf(ctx, c.step.Target)
	composesAny := len(c.ownResources(older))+len(c.ownResources(target)) > 0
	switch {
	case c.xr.IsNew(), composesAny && !older.isFatal() && !c.hasLiveResources(older) && !c.hasLiveResources(target):
		return c.recordOf(c.target.Version), true
	case !older.isFatal() && c.liveChange(older, target) == nil:
		return c.recordOf(c.target.Version), false
	}
	return r, false
}

// ownResources returns the resources that an answer adds to the earlier steps', or changes.
func (c *call) ownResources(a answer) composite.Resources {
	received := c.req.GetDesired().GetResources()
	if a.isFatal() {
		return nil
	}
	if len(received) == 0 || c.directives.IsPipeline {
		return a.resources()
	}
	own := maps.Clone(a.resources())
	maps.DeleteFunc(own, func(key string, r *fnv1.Resource) bool {
		before, after := received[key].GetResource(), r.GetResource()
		return before != nil && (before == after || wire.Sum256(before) == wire.Sum256(after))
	})
	return own
}

func (c *call) hasLiveResources(a answer) bool {
	for key := range c.ownResources(a) {
		if c.xr.Resources[key] != nil {
			return true
		}
	}
	return false
}

// liveChange returns the first thing that would change if the XR ran newer in place of older. It returns nil if nothing would.
func (c *call) liveChange(older, newer answer) *rollout.LiveChange {
	switch {
	case newer.isFatal():
		return &rollout.LiveChange{}
	case older.isFatal():
		// The earlier steps' answer is then all that is known to be in effect.
		older.rsp = &fnv1.RunFunctionResponse{Desired: c.req.GetDesired(), Context: newer.rsp.GetContext()}
	}
	return rollout.FirstLiveChange(c.req.GetObserved(), older.rsp, newer.rsp)
}
