package engine

import (
	"sync"

	"github.com/function-versioned/function-versioned/internal/base/cache"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// cacheBytes leaves room under 256 MiB for large calls in flight, and for as
// much again in garbage.
const cacheBytes = 44 << 20

// All versions share one cache, so that its bound does not grow with each release.
//
//nolint:gochecknoglobals // The bound is the process's. No answer depends on what is cached.
var (
	programs = cache.New[*program](cacheBytes)
	keys     sync.Pool // Of *[]byte.
)

// program compiles an input, unless it has been compiled before.
func (f *Function) program(input wire.Value) *program {
	key, ok := keys.Get().(*[]byte)
	if !ok {
		key = new([]byte)
	}
	defer keys.Put(key)

	*key = input.AppendCanonical(append((*key)[:0], f.identity...))
	if p, ok := programs.Get(*key); ok {
		return p
	}
	raw, _ := input.Decode().(map[string]any)
	c := f.newCompiler()
	p := c.compile(raw)
	programs.Add(*key, p, c.programWeight(raw))
	return p
}
