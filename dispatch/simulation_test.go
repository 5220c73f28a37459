package dispatch_test

import (
	"cmp"
	"context"
	"slices"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/dispatch"
)

// Five weeks around each change of the clocks in Europe and America.
var (
	spring = time.Date(2027, time.March, 5, 9, 17, 0, 0, time.UTC)
	autumn = time.Date(2027, time.October, 22, 9, 17, 0, 0, time.UTC)
)

func TestSimulation(t *testing.T) {
	for name, start := range map[string]time.Time{"Spring": spring, "Autumn": autumn} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, start, 150, nil)
			w.run(func() bool { return false })
			for rule, example := range w.broken {
				t.Errorf("%s: %s", rule, example)
			}
			t.Logf("seen: %v", w.seen)
			// A run in which these never happened would prove nothing.
			for _, event := range []string{
				"RolledOut", "Pinned", "Paused", "Excluded", "AwaitingWave", "AwaitingWindow", "AwaitingRecord", "Blocked", "Revision",
				seenMove, seenMoveAfterMidnight, seenMoveAtClockChange, seenHalfAppliedMove, seenAllowedDeletion, seenRestart,
				seenVanishedResources,
			} {
				if w.seen[event] == 0 {
					t.Errorf("the run never saw: %s", event)
				}
			}
		})
	}
}

// A bugIn a simulation changes what the dispatcher sees or says, so that it acts as a broken one would.
type bugIn[World any] struct {
	before func(w *World, req *fnv1.RunFunctionRequest)
	after  func(rsp *fnv1.RunFunctionResponse)
}

type bug = bugIn[world]

func (b *bugIn[World]) infect(w *World, fn dispatch.Function) dispatch.Function {
	return dispatch.FunctionFunc(func(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		if req = proto.CloneOf(req); b.before != nil {
			b.before(w, req)
		}
		rsp, err := fn.RunFunction(ctx, req)
		if b.after != nil {
			b.after(rsp)
		}
		return rsp, err
	})
}

// fields returns the object below keys, or one that nothing reads.
func fields(s *structpb.Struct, keys ...string) map[string]*structpb.Value {
	for _, key := range keys {
		s = s.GetFields()[key].GetStructValue()
	}
	if s.GetFields() == nil {
		return map[string]*structpb.Value{}
	}
	return s.GetFields()
}

func ignoring(field string) bug {
	return bug{before: func(_ *world, req *fnv1.RunFunctionRequest) { delete(fields(req.GetInput(), "rollout"), field) }}
}

func misreadingWindow(misread func(w *world, window map[string]*structpb.Value)) bug {
	return bug{before: func(w *world, req *fnv1.RunFunctionRequest) {
		misread(w, fields(req.GetObserved().GetComposite().GetResource(), "spec", "maintenance"))
	}}
}

func TestSimulationCatchesBugs(t *testing.T) {
	cases := map[string]struct {
		bug
		breaks string
	}{
		"IgnoresWindows":    {ignoring("window"), ruleOnlyWhenDue},
		"IgnoresPauses":     {ignoring("paused"), ruleOnlyWhenDue},
		"IgnoresExclusions": {ignoring("exclude"), ruleOnlyWhenDue},
		"IgnoresWaves":      {ignoring("waves"), ruleOnlyWhenDue},
		"IgnoresPins": {bug{before: func(_ *world, req *fnv1.RunFunctionRequest) {
			delete(fields(req.GetObserved().GetComposite().GetResource(), "metadata", "annotations"), pinKey)
		}}, ruleOnlyWhenDue},
		"IgnoresDaylightSaving": {misreadingWindow(func(_ *world, window map[string]*structpb.Value) {
			if window["timeZone"].GetStringValue() == zurich {
				window["timeZone"] = structpb.NewStringValue("Etc/GMT-1")
			}
		}), ruleOnlyWhenDue},
		"ForgetsRecordsOutsideWindows": {bug{before: func(w *world, req *fnv1.RunFunctionRequest) {
			for _, r := range req.GetObserved().GetResources() {
				if !w.reconciling.window.isOpen(w.now) {
					delete(fields(r.GetResource(), "metadata", "annotations"), recordKey)
				}
			}
		}}, ruleNoFlaps},
		"UndoesHalfAppliedMoves": {bug{before: func(w *world, req *fnv1.RunFunctionRequest) {
			if w.reconciling.halfApplied {
				for _, r := range req.GetObserved().GetResources() {
					fields(r.GetResource(), "metadata", "annotations")[recordKey] = structpb.NewStringValue(w.reconciling.left)
				}
				fields(req.GetInput(), "rollout")["paused"] = structpb.NewBoolValue(true)
			}
		}}, ruleNoFlaps},
		"SkipsTheTrial": {bug{before: func(_ *world, req *fnv1.RunFunctionRequest) {
			fields(req.GetInput(), "rollout")["allowDeletions"], _ = structpb.NewValue([]any{"*"})
		}}, ruleNoLosses},
		"KeepsTheVersionsTTL": {bug{after: func(rsp *fnv1.RunFunctionResponse) {
			if rsp.GetMeta().GetTtl() != nil {
				rsp.Meta.Ttl = durationpb.New(versionTTL)
			}
		}}, ruleFirstWindow},
		"ForgetsJitter": {bug{after: func(rsp *fnv1.RunFunctionResponse) {
			rsp.Meta.Ttl = durationpb.New(rsp.GetMeta().GetTtl().AsDuration() / 10 * 11)
		}}, ruleFirstWindow},
		"LosesTheSkippedHour": {misreadingWindow(func(w *world, window map[string]*structpb.Value) {
			if w.reconciling.window.clock == 150 && w.reconciling.window.changesClocks(w.now) {
				window["dayOfWeek"] = structpb.NewStringValue("friday")
			}
		}), ruleFirstWindow},
		"AsksWithATTL": {bug{after: func(rsp *fnv1.RunFunctionResponse) {
			rsp.Meta.Ttl = cmp.Or(rsp.GetMeta().GetTtl(), durationpb.New(time.Minute))
		}}, ruleNoLosses},
		"TrustsALaterStepsRecord": {bug{before: func(_ *world, req *fnv1.RunFunctionRequest) {
			for _, r := range req.GetObserved().GetResources() {
				delete(fields(r.GetResource(), "metadata", "annotations"), writerKey)
			}
		}}, ruleOnlyWhenDue},
		"TrustsACopiedRecord": {bug{before: func(_ *world, req *fnv1.RunFunctionRequest) {
			delete(fields(req.GetObserved().GetComposite().GetResource(), "metadata", "annotations"), recordKey)
		}}, ruleOnlyWhenDue},
		"ForgetsWhenResourcesVanish": {bug{before: func(_ *world, req *fnv1.RunFunctionRequest) {
			delete(fields(req.GetObserved().GetComposite().GetResource()), "status")
		}}, ruleNoFlaps},
		"NeverAnnounces": {bug{after: func(rsp *fnv1.RunFunctionResponse) {
			rsp.Results = slices.DeleteFunc(rsp.GetResults(), func(r *fnv1.Result) bool { return r.GetSeverity() == normal })
		}}, ruleOneEvent},
	}
	const size = 40
	healthy := newWorld(t, spring, size, &bug{})
	if healthy.run(func() bool { return false }); len(healthy.broken) > 0 {
		t.Fatalf("with no bug, want no breach: %v", healthy.broken)
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, spring, size, &tc.bug)
			if w.run(func() bool { return w.broken[tc.breaks] != "" }); w.broken[tc.breaks] == "" {
				t.Errorf("want a breach of %q, got %v", tc.breaks, w.broken)
			}
		})
	}
}
