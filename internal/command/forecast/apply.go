package forecast

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-versioned/function-versioned/internal/command/status"
	"github.com/function-versioned/function-versioned/internal/decision/health"
	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
	"github.com/function-versioned/function-versioned/internal/offline/pipeline"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

const origin = "<forecast>"

type object = map[string]any

// isInTrouble reports whether an XR that stays is ill. Nothing says that it will recover by itself, so it stays so until it moves.
func isInTrouble(xr *fleet.XR, outcome *pipeline.Outcome, now time.Time) bool {
	judged := slices.DeleteFunc(slices.Clone(outcome.Reports), func(r pipeline.StepReport) bool { return r.Plan == nil })
	if len(judged) == 0 {
		return !xr.IsNew() && status.IsInTrouble(xr, now)
	}
	return slices.ContainsFunc(judged, func(r pipeline.StepReport) bool { return r.Health.Reason == health.Unhealthy })
}

// apply returns an XR as it will be once Crossplane has applied an outcome. If it succeeds, providers do so at once.
func apply(xr *fleet.XR, outcome *pipeline.Outcome, now time.Time, moved, succeeds bool) (_ *fleet.XR, err error) {
	next := *xr
	next.Resources = map[string]*manifest.Document{}
	for key, desired := range outcome.Desired.GetResources() {
		resource := applyResource(xr.Resources[key], desired.GetResource(), key)
		if succeeds {
			markHealthy(resource)
		}
		if next.Resources[key], err = manifest.FromObject(origin, resource); err != nil {
			return nil, err
		}
	}
	// A step that is skipped here has composed nothing, but its resources are still on the cluster.
	if !moved {
		for key, d := range xr.Resources {
			next.Resources[key] = cmp.Or(next.Resources[key], d)
		}
	}

	stored := wire.Read(xr.Stored).DecodeObject()
	if succeeds {
		setCondition(stored, object{"type": "Ready", "status": "True"}, now)
		setCondition(stored, object{"type": "Synced", "status": "True"}, now)
	}
	for _, c := range outcome.Conditions {
		condition := object{"type": c.GetType(), "status": pipeline.ConditionStatus(c), "reason": c.GetReason(), "message": c.GetMessage()}
		setCondition(stored, condition, now)
	}
	if next.Document, err = manifest.FromObject(origin, stored); err != nil {
		return nil, err
	}
	next.Stored = next.Object
	return &next, nil
}

// applyResource writes a desired resource over the live one, which may be nil.
func applyResource(live *manifest.Document, desired *structpb.Struct, key string) object {
	resource := object{"metadata": object{"name": key}}
	if live != nil {
		resource = live.Map()
	}
	applied := wire.Read(desired).DecodeObject()
	delete(applied, "status")
	delete(child(resource, "metadata"), "managedFields") // It is large, and nothing reads it.
	for _, field := range []string{"labels", "annotations"} {
		// Ours go once the answer lacks them, as the label of a regression does.
		maps.DeleteFunc(child(child(resource, "metadata"), field), func(key string, _ any) bool {
			return key == annotation.Regressed || annotation.IsRecord(key)
		})
	}
	merge(resource, applied)
	return resource
}

func merge(into, from object) {
	for key, value := range from {
		if below, isObject := value.(object); isObject {
			merge(child(into, key), below)
		} else {
			into[key] = value
		}
	}
}

// child returns the object under a key, and makes one if there is none.
func child(parent object, key string) object {
	found, isObject := parent[key].(object)
	if !isObject {
		found = object{}
		parent[key] = found
	}
	return found
}

func markHealthy(resource object) {
	state := child(resource, "status")
	delete(state, "observedGeneration")
	state["conditions"] = []any{object{"type": "Ready", "status": "True"}, object{"type": "Synced", "status": "True"}}
}

// setCondition sets a condition of an XR. As in Crossplane, only a change restarts its time.
func setCondition(xr, condition object, now time.Time) {
	conditions, _ := child(xr, "status")["conditions"].([]any)
	for i, item := range conditions {
		old, _ := item.(object)
		if old["type"] != condition["type"] {
			continue
		}
		if old["status"] == condition["status"] && old["reason"] == condition["reason"] && old["message"] == condition["message"] {
			return
		}
		conditions = slices.Delete(conditions, i, i+1)
		break
	}
	condition = maps.Clone(condition)
	condition["lastTransitionTime"] = now.UTC().Format(time.RFC3339)
	child(xr, "status")["conditions"] = append(conditions, condition)
}
