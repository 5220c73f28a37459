// Package cache keeps recently used values within a budget of bytes.
package cache

import (
	"container/list"
	"sync"
)

// A Cache is safe for concurrent use. It keeps each key whole, not a hash of
// it, so two keys cannot be made to collide.
type Cache[V any] struct {
	mu      sync.Mutex
	free    int
	limit   int
	entries map[string]*list.Element
	recency list.List // Of *entry[V], the latest first.
}

type entry[V any] struct {
	key   string
	value V
	bytes int
}

// entryBytes estimates the memory that the map and the list use for one entry.
const entryBytes = 160

// New returns a cache that holds at most maxBytes.
func New[V any](maxBytes int) *Cache[V] {
	return &Cache[V]{free: maxBytes, limit: maxBytes, entries: map[string]*list.Element{}}
}

// Get returns the value of key, if it is still there.
func (c *Cache[V]) Get(key []byte) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.entries[string(key)]
	if !ok {
		var none V
		return none, false
	}
	c.recency.MoveToFront(e)
	return entryOf[V](e).value, true
}

// Add stores a value under a copy of key. Bytes estimates the value's memory use.
// Add makes room by evicting the least recently used entries. A value that is
// larger than the whole cache is not stored.
func (c *Cache[V]) Add(key []byte, value V, bytes int) {
	bytes += len(key) + entryBytes
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.entries[string(key)]; ok || bytes > c.limit {
		return
	}
	for c.free < bytes {
		oldest := c.recency.Back()
		c.recency.Remove(oldest)
		delete(c.entries, entryOf[V](oldest).key)
		c.free += entryOf[V](oldest).bytes
	}
	added := &entry[V]{key: string(key), value: value, bytes: bytes}
	c.entries[added.key] = c.recency.PushFront(added)
	c.free -= bytes
}

func entryOf[V any](e *list.Element) *entry[V] {
	return e.Value.(*entry[V]) //nolint:forcetypeassert // Add is the only writer.
}
