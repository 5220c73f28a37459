// Package v1 is the logic that gives function-patch-and-transform's answers,
// faults included. It is frozen: correct a fault in a new version, never here.
package v1

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/function-versioned/function-versioned/dispatch"
	"github.com/function-versioned/function-versioned/internal/base/value"
	"github.com/function-versioned/function-versioned/internal/engine"
	"github.com/function-versioned/function-versioned/internal/engine/merge"
	"github.com/function-versioned/function-versioned/internal/engine/readiness"
	"github.com/function-versioned/function-versioned/internal/engine/transform"
)

// New returns the version v1. Its answers last ttl, unless an input says otherwise.
func New(ttl time.Duration) dispatch.Version {
	return dispatch.Version{
		Name:     "v1",
		Summary:  "The answers of function-patch-and-transform v0.11.3, faults included.",
		Function: engine.New(rules(), ttl),
	}
}

func rules() engine.Rules {
	return engine.Rules{
		Transforms: transform.Rules{
			Text:      goText,
			Format:    goFormat,
			Join:      joinAndTrimOneByte,
			LookupKey: onlyStrings,
			Compare:   func(number float64, bound int64) int { return cmp.Compare(truncate(number), bound) },
			Multiply:  func(a, b int64) (int64, error) { return a * b, nil },
			Truncate:  func(f float64) (int64, error) { return truncate(f), nil },
			Quantity:  func(q resource.Quantity) float64 { return q.AsApproximateFloat64() },
		},
		Merge: merge.Rules{IsBlank: isZero},
		Readiness: readiness.Rules{
			NonEmpty:     func(any) bool { return true },
			MatchInteger: neverAnInteger,
		},
	}
}

func goText(v any) string {
	if s, ok := v.(string); ok {
		return s
	}
	return fmt.Sprintf("%v", v)
}

// goFormat leaves fmt's error markers, such as %!d(float64=20), in the text.
func goFormat(format string, _ int) (transform.Printer, error) {
	return func(values ...any) (string, error) { return fmt.Sprintf(format, values...), nil }, nil
}

func joinAndTrimOneByte(items []string, separator string) string {
	if len(items) == 0 || separator == "" {
		return strings.Join(items, "")
	}
	return strings.Join(items, separator) + separator[:len(separator)-1]
}

func onlyStrings(v any) (string, bool) {
	s, ok := v.(string)
	return s, ok
}

// truncate converts a float to an integer. Go's result for a float that is out of range
// depends on the processor, so this always returns what amd64 does.
func truncate(f float64) int64 {
	if math.Abs(f) < 1<<63 {
		return int64(f)
	}
	return math.MinInt64
}

func isZero(v any) bool { return v == "" || v == false || v == int64(0) || v == 0.0 }

func neverAnInteger(v any, _ int64) (bool, error) {
	return false, fmt.Errorf("in logic v1 MatchInteger never passes, and the field is %s: it needs v2", value.TypeName(v))
}
