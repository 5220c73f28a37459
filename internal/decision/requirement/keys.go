// Package requirement shares Crossplane's requirements loop between the
// dispatcher and the versions that it runs.
//
// Crossplane calls a function until two answers in a row require the same, and
// takes the last as final. It feeds each call the context of the one before,
// stops at a Fatal result, and from 2.4 starts with what the step required in
// the last reconcile, under the same keys.
//
//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
package requirement

import (
	"context"
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// The keys that are not a version's own all start with annotation.Prefix.
const (
	revisionPrefix = annotation.Prefix + "revision/"
	trialPrefix    = annotation.Prefix + "trial/"
	// escapedPrefix goes before a version's key that looks like one of ours, as
	// those of a version that is itself a bundle do.
	escapedPrefix = annotation.Prefix + "version/"
)

// CanAsk reports whether the caller is sure to call again with what an answer
// requires. One that uses the v1beta1 service may take that answer as final.
func CanAsk(ctx context.Context) bool {
	method, _ := grpc.Method(ctx)
	return !strings.HasPrefix(method, "/apiextensions.fn.proto.v1beta1.")
}

func can(req *fnv1.RunFunctionRequest, c fnv1.Capability) bool {
	return slices.Contains(req.GetMeta().GetCapabilities(), c)
}

// ForVersion returns a shallow copy of req without what was fetched for the
// dispatcher or for a trial.
func ForVersion(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionRequest {
	return renameAnswers(req, func(key string) (string, bool) {
		if own, ok := strings.CutPrefix(key, escapedPrefix); ok {
			return own, true
		}
		return key, !strings.HasPrefix(key, annotation.Prefix)
	})
}

// FromVersion returns the requirements of a version that runs alone, as
// Crossplane is to see them.
func FromVersion(r *fnv1.Requirements) *fnv1.Requirements {
	if r == nil {
		return nil
	}
	escape := func(key string) (string, bool) {
		if strings.HasPrefix(key, annotation.Prefix) {
			key = escapedPrefix + key
		}
		return key, true
	}
	r = wire.ShallowCopy(r)
	r.ExtraResources, r.Resources, r.Schemas = rename(r.GetExtraResources(), escape), rename(r.GetResources(), escape), rename(r.GetSchemas(), escape)
	return r
}

// Merge returns the requirements of both a and b, and changes neither.
func Merge(a, b *fnv1.Requirements) *fnv1.Requirements {
	if isEmpty(b) {
		return a
	}
	a = wire.ShallowCopy(a)
	a.ExtraResources = union(a.GetExtraResources(), b.GetExtraResources())
	a.Resources = union(a.GetResources(), b.GetResources())
	a.Schemas = union(a.GetSchemas(), b.GetSchemas())
	return a
}

func isEmpty(r *fnv1.Requirements) bool {
	return len(r.GetExtraResources())+len(r.GetResources())+len(r.GetSchemas()) == 0
}

// A renaming gives a key's new name, or false to drop it.
type renaming func(key string) (string, bool)

func renameAnswers(req *fnv1.RunFunctionRequest, to renaming) *fnv1.RunFunctionRequest {
	req = wire.ShallowCopy(req)
	req.ExtraResources = rename(req.GetExtraResources(), to)
	req.RequiredResources = rename(req.GetRequiredResources(), to)
	req.RequiredSchemas = rename(req.GetRequiredSchemas(), to)
	return req
}

func rename[V any](m map[string]V, to renaming) map[string]V {
	var renamed map[string]V
	for key, v := range m {
		if key, ok := to(key); ok {
			put(&renamed, key, v)
		}
	}
	return renamed
}

func union[V any](a, b map[string]V) map[string]V {
	both := maps.Clone(a)
	for key, v := range b {
		put(&both, key, v)
	}
	return both
}

func put[V any](m *map[string]V, key string, v V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = v
}
