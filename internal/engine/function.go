package engine

import (
	"context"
	"crypto/rand"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/base/patchtrace"
	"github.com/function-versioned/function-versioned/internal/engine/expression"
	"github.com/function-versioned/function-versioned/internal/protocol/response"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// A Function runs the engine with one set of Rules. Each logic version has its own.
type Function struct {
	rules    Rules
	language *expression.Language
	// newestLanguage has every CEL feature. It is used only to tell users that their expression needs a later version.
	newestLanguage *expression.Language
	ttl            time.Duration
	identity       string // Starts its keys in the program cache, which all Functions share.
}

// New returns a Function whose answers last ttl, unless an input says otherwise.
func New(rules Rules, ttl time.Duration) *Function {
	own, newest := rules.CEL, rules.CEL
	own.MixedArithmetic, own.MapFunctions = rules.Features.Has(MixedArithmetic), rules.Features.Has(MapFunctions)
	newest.MixedArithmetic, newest.MapFunctions = true, true
	return &Function{
		rules: rules, language: expression.NewLanguage(own), newestLanguage: expression.NewLanguage(newest), ttl: ttl, identity: rand.Text(),
	}
}

// Rules returns a copy of the Function's rules, for the next version to start from.
func (f *Function) Rules() Rules { return f.rules }

// RunFunction returns an answer whose protobuf Structs are fully decoded, so any caller can read it.
func (f *Function) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp, err := f.RunPacked(ctx, req)
	if err != nil {
		return nil, err
	}
	return rsp, wire.UnpackResponse(rsp)
}

// RunPacked implements wire.Function. It returns an error only if ctx ends. Any other
// failure is a Fatal result, in an answer that has the request's desired state.
func (f *Function) RunPacked(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	return f.RunTraced(ctx, req, nil)
}

// RunTraced implements patchtrace.Tracer. The trace may be nil.
func (f *Function) RunTraced(
	ctx context.Context, req *fnv1.RunFunctionRequest, trace *patchtrace.Trace,
) (*fnv1.RunFunctionResponse, error) {
	rsp := response.To(req, f.ttl)
	p, err := f.program(ctx, wire.Read(req.GetInput()))
	if err == nil {
		err = p.answer(ctx, req, rsp, trace)
	}
	// Check this even if nothing failed, because a call that is told to stop may have read empty values.
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		response.Fatal(rsp, err)
	}
	return rsp, nil
}
