package server

import (
	"math/bits"
	"sync"
)

// buffers holds the bytes of requests, their frames and their answers. Reusing them saves most of a call's garbage.
var buffers = &bufferPool{} //nolint:gochecknoglobals // Scratch space, not state.

// A bufferPool is a mem.BufferPool. Unlike gRPC's own, it does not clear a buffer, and it gives out none that is over twice
// the size that was asked for, which the budgets of package admission allow for.
type bufferPool struct {
	byPowerOfTwo [bits.UintSize]sync.Pool // Each holds *[]byte.
}

func (p *bufferPool) Get(length int) *[]byte {
	power := bits.Len(uint(max(length, 1) - 1))
	b, ok := p.byPowerOfTwo[power].Get().(*[]byte)
	if !ok {
		b = new(make([]byte, 1<<power))
	}
	*b = (*b)[:length]
	return b
}

// Put ignores a buffer that Get cannot have made.
func (p *bufferPool) Put(b *[]byte) {
	if bits.OnesCount(uint(cap(*b))) == 1 {
		p.byPowerOfTwo[bits.Len(uint(cap(*b)-1))].Put(b)
	}
}
