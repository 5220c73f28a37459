package rollout

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/base/fieldpath"
	"github.com/function-versioned/function-versioned/internal/decision/composite"
	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A LiveChange is a field that would change if an XR ran one answer in place of another.
type LiveChange struct {
	// Resource is the key of a composed resource. It is empty for the XR itself, and for the pipeline's context.
	Resource string
	// Field is empty if the whole resource would be created or deleted.
	Field fieldpath.Path
}

// FirstLiveChange compares two answers with what is live. It returns nil if, wherever they differ, the live object already
// has the newer value.
func FirstLiveChange(observed *fnv1.State, older, newer *fnv1.RunFunctionResponse) *LiveChange {
	xr := composite.Read(observed)
	before, after := older.GetDesired(), newer.GetDesired()
	isReady := xr.Condition("Ready").At("status").Is("True")
	// Readiness is not stored anywhere but in the XR's Ready condition.
	changesReady := func(a, b *fnv1.Resource) bool {
		return a.GetReady() != b.GetReady() && (b.GetReady() == fnv1.Ready_READY_TRUE) != isReady
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before.GetResources())), maps.Keys(after.GetResources()))
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		a, b, live := before.GetResources()[key], after.GetResources()[key], xr.Resources[key]
		if (a == nil || b == nil) && (b == nil) != (live == nil) {
			return &LiveChange{Resource: key}
		}
		if path, differs := firstChange(objectOf(a), objectOf(b), objectOf(live), nil); differs && b != nil {
			return &LiveChange{key, path}
		}
		if a != nil && b != nil && changesReady(a, b) {
			return &LiveChange{key, fieldpath.At("ready")}
		}
	}
	a, b, live := before.GetComposite(), after.GetComposite(), observed.GetComposite()
	statusOf := func(r *fnv1.Resource) wire.Value { return objectOf(r).At("status") }
	if path, differs := firstChange(statusOf(a), statusOf(b), statusOf(live), fieldpath.At("status")); differs {
		return &LiveChange{Field: path}
	}
	same := func(a, b *fnv1.Resource) bool {
		return maps.EqualFunc(a.GetConnectionDetails(), b.GetConnectionDetails(), bytes.Equal)
	}
	switch {
	case !same(a, b) && !same(b, live):
		return &LiveChange{Field: fieldpath.At("connectionDetails")}
	case b.GetReady() != fnv1.Ready_READY_UNSPECIFIED && changesReady(a, b):
		return &LiveChange{Field: fieldpath.At("ready")}
	}
	// Later steps read the context, and nothing shows what they would make of another.
	context := wire.Read(older.GetContext())
	if path, differs := firstChange(context, wire.Read(newer.GetContext()), context, fieldpath.At("context")); differs {
		return &LiveChange{Field: path}
	}
	return nil
}

func objectOf(r *fnv1.Resource) wire.Value { return wire.Read(r.GetResource()) }

// firstChange returns the first field in which b differs from both a and live.
func firstChange(a, b, live wire.Value, at fieldpath.Path) (fieldpath.Path, bool) {
	if bytes.Equal(a.AppendCanonical(nil), b.AppendCanonical(nil)) {
		return nil, false // Most resources are the same, and are never decoded.
	}
	return firstChangeIn(a.Decode(), b.Decode(), live.Decode(), at)
}

// firstChangeIn takes a null for no value. The live object may have fields that neither answer has.
func firstChangeIn(a, b, live any, at fieldpath.Path) (fieldpath.Path, bool) {
	objectA, isObjectA := a.(map[string]any)
	objectB, isObjectB := b.(map[string]any)
	objectLive, isObjectLive := live.(map[string]any)
	listB, isListB := b.([]any)
	listLive, isListLive := live.([]any)
	switch {
	case isObjectB && (isObjectLive || live == nil), isObjectA && b == nil && isObjectLive:
		keys := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(objectA)), maps.Keys(objectB)))))
		for _, key := range keys {
			path, differs := firstChangeIn(objectA[key], objectB[key], objectLive[key], at.Field(key))
			if differs && !strings.HasPrefix(key, annotation.Prefix) {
				return path, true
			}
		}
		// An empty object can be a setting, such as an emptyDir.
		return at, len(keys) == 0 && isObjectA != isObjectB && isObjectB != isObjectLive && !isMetadata(at)
	case isListB && isListLive && len(listB) == len(listLive):
		listA, _ := a.([]any)
		listA = append(listA, make([]any, len(listB))...)
		for i := range listB {
			if path, differs := firstChangeIn(listA[i], listB[i], listLive[i], at.Index(i)); differs {
				return path, true
			}
		}
		return nil, false
	}
	return at, !reflect.DeepEqual(a, b) && !reflect.DeepEqual(b, live)
}

// isMetadata reports whether a path is one where an empty object means nothing.
func isMetadata(at fieldpath.Path) bool {
	return len(at) == 0 || at[0].Key == "metadata" || len(at) == 1 && (at[0].Key == "status" || at[0].Key == "context")
}
