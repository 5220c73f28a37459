package dispatch_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
)

func TestSimulationOfEditions(t *testing.T) {
	t.Parallel()
	seen := map[string]int{}
	for seed := range uint64(4) {
		w := newEditWorld(t, seed, nil)
		w.run(2, func() bool { return false })
		for rule, example := range w.broken {
			t.Errorf("seed %d: %s: %s", seed, rule, example)
		}
		for event, count := range w.seen {
			seen[event] += count
		}
		if testing.Short() {
			return
		}
	}
	t.Logf("seen: %v", seen)
	// A run in which these never happened would prove nothing.
	for _, event := range []string{
		"RolledOut", "Paused", "AwaitingWave", "AwaitingWindow", "AwaitingHealth", "AwaitingRecord", "Blocked",
		seenOverlap, seenRevertAtOnce, seenRescue, seenExpedited, seenLostRevision, seenLostRecord, seenForgedRecord,
		seenHalfAppliedMove, seenCachedAnswers,
	} {
		if seen[event] == 0 {
			t.Errorf("the runs never saw: %s", event)
		}
	}
}

type editBug = bugIn[editWorld]

type jsonFields = map[string]*structpb.Value

func misreadingRollout(misread func(w *editWorld, rollout, lastWave jsonFields)) editBug {
	return editBug{before: func(w *editWorld, req *fnv1.RunFunctionRequest) {
		rollout := fields(req.GetInput(), "rollout")
		misread(w, rollout, rollout["waves"].GetListValue().GetValues()[1].GetStructValue().GetFields())
	}}
}

func misreadingRecords(misread func(req *fnv1.RunFunctionRequest, record map[string]any)) editBug {
	return editBug{before: func(_ *editWorld, req *fnv1.RunFunctionRequest) {
		for _, r := range req.GetObserved().GetResources() {
			one := map[string]*structpb.Struct{"": r.GetResource()}
			editRecord(one, "", func(record map[string]any) { misread(req, record) })
			r.Resource = one[""]
		}
	}}
}

//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
func misreadingFetched(keyPart string, misread func(w *editWorld, req *fnv1.RunFunctionRequest, answer *fnv1.Resources)) editBug {
	return editBug{before: func(w *editWorld, req *fnv1.RunFunctionRequest) {
		for _, answers := range []map[string]*fnv1.Resources{req.GetRequiredResources(), req.GetExtraResources()} {
			for key, answer := range answers {
				if strings.Contains(key, keyPart) {
					misread(w, req, answer)
				}
			}
		}
	}}
}

func setCondition(object *structpb.Struct, conditionType, field, value string) {
	for _, c := range fields(object, "status")["conditions"].GetListValue().GetValues() {
		if c := c.GetStructValue(); text(c, "type") == conditionType {
			c.Fields[field] = structpb.NewStringValue(value)
		}
	}
}

func observedXR(req *fnv1.RunFunctionRequest) *structpb.Struct {
	return req.GetObserved().GetComposite().GetResource()
}

func TestSimulationOfEditionsCatchesBugs(t *testing.T) {
	if testing.Short() {
		t.Skip("It runs the simulation once or more for each bug.")
	}
	target := func(w *editWorld) string { return editionOf(w.target.version, w.target.content()) }
	for name, tc := range map[string]struct {
		editBug
		breaks string
	}{
		"IgnoresWindows": {misreadingRollout(func(_ *editWorld, r, _ jsonFields) { delete(r, "window") }), ruleOnlyInTurn},
		"IgnoresPauses":  {misreadingRollout(func(_ *editWorld, r, _ jsonFields) { delete(r, "paused") }), ruleOnlyInTurn},
		"IgnoresSpread":  {misreadingRollout(func(_ *editWorld, _, wave jsonFields) { delete(wave, "spread") }), ruleOnlyInTurn},
		"IgnoresGates":   {misreadingRollout(func(_ *editWorld, _, wave jsonFields) { delete(wave, "after") }), ruleBadEditHalt},
		"IgnoresTheSoak": {misreadingRollout(func(_ *editWorld, _, wave jsonFields) {
			delete(fields(wave["after"].GetStructValue()), "healthyFor")
		}), ruleOnlyInTurn},
		"ExpeditesEveryEdit": {misreadingRollout(func(w *editWorld, r, _ jsonFields) {
			r["expedite"] = structpb.NewStringValue(target(w))
		}), ruleBadEditHalt},
		"SkipsTheTrial": {misreadingRollout(func(_ *editWorld, r, _ jsonFields) {
			r["allowDeletions"], _ = structpb.NewValue([]any{"*"})
		}), ruleNoLosses},
		"IgnoresThePauseLabel": {misreadingFetched("paused/", func(_ *editWorld, _ *fnv1.RunFunctionRequest, answer *fnv1.Resources) {
			answer.Items = nil
		}), ruleOnlyInTurn},
		"TrustsHealthOnAnyEdition": {misreadingFetched("canaries/", func(w *editWorld, _ *fnv1.RunFunctionRequest, answer *fnv1.Resources) {
			for _, canary := range answer.GetItems() {
				setCondition(canary.GetResource(), "RolloutHealthy", "message", target(w))
			}
		}), ruleOnlyInTurn},
		"RunsTodaysInputIfTheOldIsGone": {editBug{before: func(w *editWorld, req *fnv1.RunFunctionRequest) {
			misreadingRecords(func(_ *fnv1.RunFunctionRequest, record map[string]any) {
				if w.Revisions[fmt.Sprint(record["revision"])] == nil {
					record["edition"] = target(w)
				}
			}).before(w, req)
		}}, ruleOnlyInTurn},
		"TrustsReadyAlone": {editBug{before: func(_ *editWorld, req *fnv1.RunFunctionRequest) {
			for _, r := range req.GetObserved().GetResources() {
				setCondition(r.GetResource(), "Synced", "status", "True")
			}
		}}, ruleBadEditHalt},
		"ForgetsThatARecordIsLost": {editBug{before: func(_ *editWorld, req *fnv1.RunFunctionRequest) {
			setCondition(observedXR(req), "RolloutHealthy", "status", "Unknown")
		}}, ruleOnlyInTurn},
		"TrustsAStrangersRecord": {misreadingRecords(func(req *fnv1.RunFunctionRequest, record map[string]any) {
			record["xr"] = fmt.Sprintf("XApp/%s/%s", text(observedXR(req), "metadata", "namespace"), text(observedXR(req), "metadata", "name"))
		}), ruleOnlyInTurn},
		"IgnoresTheCountOfMoves": {editBug{before: func(w *editWorld, req *fnv1.RunFunctionRequest) {
			misreadingRecords(func(_ *fnv1.RunFunctionRequest, record map[string]any) { record["moves"] = 0 }).before(w, req)
			// Without a pause the XR would simply move again, as it is still in its window.
			if resources := req.GetObserved().GetResources(); text(resources["db"].GetResource(), "spec",
				"size") != text(resources["disk"].GetResource(), "spec", "size") {
				fields(req.GetInput(), "rollout")["paused"] = structpb.NewBoolValue(true)
			}
		}}, ruleNoFlaps},
		"ForgetsWhereItCameFrom": {misreadingRecords(func(_ *fnv1.RunFunctionRequest, record map[string]any) {
			delete(record, "previous")
		}), ruleRevertCures},
		"ForgetsItWasNeverHealthy": {misreadingRecords(func(_ *fnv1.RunFunctionRequest, record map[string]any) {
			delete(record, "createdFor")
		}), ruleRevertCures},
		"RevertsHealthyXRsAtOnce": {editBug{before: func(w *editWorld, req *fnv1.RunFunctionRequest) {
			record := text(req.GetObserved().GetResources()["db"].GetResource(), "metadata", "annotations", editionKey)
			if strings.Contains(record, `"previous":{"edition":"`+target(w)) {
				setCondition(observedXR(req), "Ready", "status", "False")
			}
		}}, ruleOnlyInTurn},
		"AsksWithATTL": {editBug{after: func(rsp *fnv1.RunFunctionResponse) {
			rsp.Meta.Ttl = cmp.Or(rsp.GetMeta().GetTtl(), durationpb.New(time.Minute))
		}}, ruleNoLosses},
		"KeepsTheVersionsTTL": {editBug{after: func(rsp *fnv1.RunFunctionResponse) {
			if rsp.GetMeta().GetTtl() != nil && slices.Contains([]string{"AwaitingWindow", "AwaitingHealth"}, condition(rsp).GetReason()) {
				rsp.Meta.Ttl = durationpb.New(100 * day)
			}
		}}, ruleAllArrive},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// These are runs of TestSimulationOfEditions, which break no rule without the bug.
			for seed := range uint64(4) {
				w := newEditWorld(t, seed, &tc.editBug)
				if w.run(2, func() bool { return w.broken[tc.breaks] != "" }); w.broken[tc.breaks] != "" {
					return
				}
			}
			t.Errorf("want a breach of %q", tc.breaks)
		})
	}
}
