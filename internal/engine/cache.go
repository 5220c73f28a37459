package engine

import (
	"context"

	"github.com/function-versioned/function-versioned/internal/base/cache"
	"github.com/function-versioned/function-versioned/internal/base/memory"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// program compiles an input, unless that has been done or is being done. It fails only if ctx ends.
func (f *Function) program(ctx context.Context, input wire.Value) (*program, error) {
	key := cache.NewKey(f.identity)
	defer key.Release()
	key.Bytes = input.AppendCanonical(key.Bytes)

	meter := memory.MeterOf(ctx)
	cached, err := cache.Programs.Load(ctx, key.Bytes, func() (any, int, error) {
		p, err := f.compileWithin(meter, input)
		if err != nil {
			return nil, 0, err
		}
		return p, p.weight, nil
	})
	if err != nil {
		return nil, err
	}
	p := cached.(*program) //nolint:forcetypeassert // Only this function makes keys that start with f.identity.
	// The call keeps the program in memory even if the cache drops it.
	return p, meter.Use(p.weight)
}

func (f *Function) compileWithin(meter memory.Meter, input wire.Value) (*program, error) {
	if err := meter.Reserve(input.DecodedBytes()); err != nil {
		return nil, err
	}
	raw := input.DecodeObject()
	if err := meter.Reserve(weigh(raw, false)); err != nil {
		return nil, err
	}
	c := f.newCompiler()
	c.transforms.Meter = meter
	p := c.compile(raw)
	if p.weight = c.programWeight(raw); p.invalid != nil {
		p.weight = len(p.invalid.Error())
	}
	// A compiler that is told to stop leaves out expressions, so its program must not be used.
	return p, meter.Use(0)
}
