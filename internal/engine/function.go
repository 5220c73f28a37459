package engine

import (
	"context"
	"sync"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-versioned/function-versioned/internal/cache"
	"github.com/function-versioned/function-versioned/internal/response"
	"github.com/function-versioned/function-versioned/internal/wire"
)

// cacheBytes bounds one version's programs. Two full caches, and as much again
// in garbage, stay under 256 MiB.
const cacheBytes = 40 << 20

// A Function is a logic version: the engine under one set of Rules.
type Function struct {
	rules    Rules
	ttl      time.Duration
	programs *cache.Cache[*program]
	keys     sync.Pool // Of *[]byte.
}

// New returns a Function whose answers last ttl, unless an input says otherwise.
func New(rules Rules, ttl time.Duration) *Function {
	return &Function{rules: rules, ttl: ttl, programs: cache.New[*program](cacheBytes)}
}

// RunFunction gives an ordinary answer.
func (f *Function) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp, err := f.RunPacked(ctx, req)
	if err != nil {
		return nil, err
	}
	return rsp, wire.UnpackResponse(rsp)
}

// RunPacked implements wire.Function. It fails only if ctx ends: anything else
// is a Fatal result, beside the desired state that came in.
func (f *Function) RunPacked(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp := response.To(req, f.ttl)
	if err := f.program(wire.Read(req.GetInput())).answer(ctx, req, rsp); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		response.Fatal(rsp, err)
	}
	return rsp, nil
}

func (f *Function) program(input wire.Value) *program {
	key, ok := f.keys.Get().(*[]byte)
	if !ok {
		key = new([]byte)
	}
	defer f.keys.Put(key)

	*key = input.AppendCanonical((*key)[:0])
	if p, ok := f.programs.Get(*key); ok {
		return p
	}
	raw, _ := input.Decode().(map[string]any)
	c := newCompiler(&f.rules)
	p := c.compile(raw)
	f.programs.Add(*key, p, c.programWeight(raw))
	return p
}
