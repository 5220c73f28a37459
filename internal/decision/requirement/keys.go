// Package requirement keeps a version's requirements apart from the dispatcher's own.
//
// The two share one map of requirements in a response, and one map of answers in a request. Every key that is not a
// version's starts with annotation.Prefix, and a version never sees those.
//
//nolint:staticcheck // Crossplane 1.x knows only the deprecated extra_resources.
package requirement

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/function-versioned/function-versioned/internal/protocol/annotation"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// escapedPrefix goes before a version's key that looks like one of the dispatcher's. A version that is itself a bundle
// has such keys.
const escapedPrefix = annotation.Prefix + "version/"

// Supports reports whether the caller says that it has a capability. Before 2.2, Crossplane advertises none.
func Supports(req *fnv1.RunFunctionRequest, c fnv1.Capability) bool {
	return slices.Contains(req.GetMeta().GetCapabilities(), c)
}

// ForVersion returns a shallow copy of req without what was fetched for the dispatcher or for a trial.
func ForVersion(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionRequest {
	return renameAnswers(req, func(key string) (string, bool) {
		if own, ok := strings.CutPrefix(key, escapedPrefix); ok {
			return own, true
		}
		return key, !strings.HasPrefix(key, annotation.Prefix)
	})
}

// Without returns a shallow copy of req without what was fetched under these keys.
func Without(req *fnv1.RunFunctionRequest, keys map[string]bool) *fnv1.RunFunctionRequest {
	return renameAnswers(req, func(key string) (string, bool) { return key, !keys[key] })
}

// FromVersion returns a version's requirements as Crossplane is to see them, outside a trial.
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
	r.ExtraResources = rename(r.GetExtraResources(), escape)
	r.Resources = rename(r.GetResources(), escape)
	r.Schemas = rename(r.GetSchemas(), escape)
	return r
}

// Merge returns the requirements of both a and b, and changes neither.
func Merge(a, b *fnv1.Requirements) *fnv1.Requirements {
	if IsEmpty(b) {
		return a
	}
	a = wire.ShallowCopy(a)
	a.ExtraResources = union(a.GetExtraResources(), b.GetExtraResources())
	a.Resources = union(a.GetResources(), b.GetResources())
	a.Schemas = union(a.GetSchemas(), b.GetSchemas())
	return a
}

// IsEmpty reports whether r, which may be nil, requires nothing.
func IsEmpty(r *fnv1.Requirements) bool {
	return len(r.GetExtraResources())+len(r.GetResources())+len(r.GetSchemas()) == 0
}

// Digest returns a short text that differs for different selectors, for use in a key.
func Digest(selector proto.Message) string {
	// A selector that cannot be encoded fails the call later, when the response is sent.
	b, _ := proto.MarshalOptions{Deterministic: true}.Marshal(selector)
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:8])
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
	if len(m) == 0 {
		return nil
	}
	renamed := make(map[string]V, len(m))
	for key, v := range m {
		if key, ok := to(key); ok {
			renamed[key] = v
		}
	}
	return renamed
}

func union[V any](a, b map[string]V) map[string]V {
	if len(b) == 0 {
		return a
	}
	both := maps.Clone(b)
	for key, v := range a {
		if _, ok := both[key]; !ok {
			both[key] = v
		}
	}
	return both
}
