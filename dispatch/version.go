package dispatch

import (
	"context"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

// A Function is one version's logic. Any function written for the SDK is one.
//
// It gets a request of its own, which it may change. An error, a panic or a nil
// answer becomes a Fatal result that names the version. During a rollout's trial
// it may run several times in one call, and its answer may be discarded.
type Function interface {
	RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)
}

// FunctionFunc adapts an ordinary Go function to the [Function] interface.
type FunctionFunc func(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)

// RunFunction calls f.
func (f FunctionFunc) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	return f(ctx, req)
}

// A Version is a Function, and the name that Compositions use to choose it.
type Version struct {
	// Name is free-form, but only a valid label value can be chosen by label. It
	// is recorded on composed resources, so never reuse it for different logic.
	Name     string
	Function Function

	// Summary and Changes are optional, and shown by the versions command.
	Summary string
	Changes []Change
}

// A Change is one way in which a version differs from the one before.
type Change struct {
	Name          string
	Before, After string
}
