package readiness

import (
	"time"

	"github.com/function-versioned/function-versioned/input/v1beta1"
	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/base/problem"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

func compileCondition(in *v1beta1.MatchCondition, at fieldpath.Path, rules *Rules, problems *problem.Collector) Check {
	switch {
	case in == nil && rules.RefusesBareMatchCondition:
		problems.AlwaysRejectf(at, "%v", ErrNothingToMatch)
	case in == nil:
		_ = problems.FailWhenReachedf(at, "%v", ErrNothingToMatch)
	case in.Type == "" || in.Status == "":
		problems.AlwaysRejectf(at.Field("matchCondition"), "type and status are required")
	default:
		return conditionCheck(in.Type, in.Status)
	}
	return Check{test: func(wire.Value) (bool, error) { return false, ErrNothingToMatch }}
}

func conditionCheck(kind, status string) Check {
	return Check{test: func(observed wire.Value) (bool, error) {
		return ConditionStatus(observed.At("status"), kind) == status, nil
	}}
}

// ConditionStatus reads a condition in the way that Crossplane's own types do. An
// absent condition is Unknown. If any condition is malformed, none has a status.
func ConditionStatus(status wire.Value, kind string) string {
	conditions := status.At("conditions")
	if !status.Exists() || !status.IsUnsetOr(wire.Object) || !conditions.IsUnsetOr(wire.List) {
		return ""
	}
	result, found := "Unknown", false
	keys := [...]string{"type", "status", "reason", "message", "lastTransitionTime", "observedGeneration"}
	var fields [len(keys)]wire.Value
	for c := range conditions.Items() {
		if c.Pick(keys[:], fields[:]); !c.IsUnsetOr(wire.Object) || !wellFormed(fields[:4], fields[4], fields[5]) {
			return ""
		}
		if !found && fields[0].Is(kind) {
			result, found = fields[1].Text(), true
		}
	}
	return result
}

func wellFormed(texts []wire.Value, changed, generation wire.Value) bool {
	for _, text := range texts {
		if !text.IsUnsetOr(wire.String) {
			return false
		}
	}
	if changed.IsSet() {
		if _, err := time.Parse(time.RFC3339, changed.Text()); err != nil {
			return false
		}
	}
	_, isWhole := value.Whole(generation.Number())
	return !generation.IsSet() || generation.Kind() == wire.Number && isWhole
}
