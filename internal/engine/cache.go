package engine

import (
	"sync"

	"github.com/function-versioned/function-versioned/internal/base/cache"
	"github.com/function-versioned/function-versioned/internal/protocol/wire"
)

// cacheBytes is chosen for a memory limit of 256 MiB. It leaves room for large calls
// in flight, and for the heap to double between garbage collections.
const cacheBytes = 44 << 20

// All versions share one cache, so that its bound does not grow with each release.
//
//nolint:gochecknoglobals // The bound applies to the whole process. No answer depends on what is cached.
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
