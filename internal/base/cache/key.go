package cache

import "sync"

// A Key is scratch space in which to build a large key. A Cache copies what it keeps of one.
type Key struct{ Bytes []byte }

var keys = sync.Pool{New: func() any { return &Key{} }} //nolint:gochecknoglobals // Scratch space, not state.

// NewKey returns a Key that starts with a prefix. Users of one Cache keep their keys apart by that.
func NewKey(prefix string) *Key {
	k := keys.Get().(*Key) //nolint:forcetypeassert // The pool holds nothing else.
	k.Bytes = append(k.Bytes[:0], prefix...)
	return k
}

// Release lets the Key's memory be used again.
func (k *Key) Release() { keys.Put(k) }
