// Package cache keeps recently used values within a budget of bytes.
package cache

import (
	"container/list"
	"context"
	"sync"
)

// DefaultProgramBytes is the size of Programs until the server sets it. It must stay well above limit.CodeWeight, so that a
// program at that limit is kept.
const DefaultProgramBytes = 96 << 20

// Programs holds the compiled inputs of all logic versions, so that its bound does not grow with each release.
//
//nolint:gochecknoglobals // The bound applies to the whole process. No answer depends on what is cached.
var Programs = New[any](DefaultProgramBytes)

// A Cache is safe for concurrent use. It keeps each key whole, not a hash of
// it, so two keys cannot be made to collide.
type Cache[V any] struct {
	mu       sync.Mutex
	stats    Stats
	entries  map[string]*list.Element
	recency  list.List // Of *entry[V], the latest first.
	building map[string]*build[V]
}

// Stats describe a Cache.
type Stats struct {
	Bytes, MaxBytes int
	// Misses counts the values that Load had to build, and Hits those that it did not.
	Hits, Misses int
}

type entry[V any] struct {
	key   string
	value V
	bytes int
}

// A build is a value that one caller of Load is making, and others may be waiting for.
type build[V any] struct {
	done      chan struct{}
	value     V
	succeeded bool
}

// entryBytes estimates the memory that the map and the list use for one entry.
const entryBytes = 160

// New returns a cache that holds at most maxBytes.
func New[V any](maxBytes int) *Cache[V] {
	return &Cache[V]{stats: Stats{MaxBytes: maxBytes}, entries: map[string]*list.Element{}, building: map[string]*build[V]{}}
}

// Get returns the value of key, if it is still there.
func (c *Cache[V]) Get(key []byte) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.get(key)
}

func (c *Cache[V]) get(key []byte) (V, bool) {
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
	if _, ok := c.entries[string(key)]; ok || bytes > c.stats.MaxBytes {
		return
	}
	added := &entry[V]{key: string(key), value: value, bytes: bytes}
	c.entries[added.key] = c.recency.PushFront(added)
	c.stats.Bytes += bytes
	c.evict()
}

// Load returns the value of key. If there is none, it calls create and adds the result. Callers that want the same key
// meanwhile wait for that result, until their ctx ends. If create fails, one of them calls its own.
func (c *Cache[V]) Load(ctx context.Context, key []byte, create func() (value V, bytes int, err error)) (V, error) {
	for {
		value, b, isMine := c.getOrJoin(key)
		switch {
		case b == nil:
			return value, nil
		case isMine:
			return c.create(key, b, create)
		}
		select {
		case <-ctx.Done():
			return value, ctx.Err()
		case <-b.done:
		}
		if b.succeeded {
			c.mu.Lock()
			c.stats.Hits++
			c.mu.Unlock()
			return b.value, nil
		}
	}
}

// getOrJoin returns the value of key, or else its build. The caller must carry the build out if it is a new one.
func (c *Cache[V]) getOrJoin(key []byte) (value V, b *build[V], isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, ok := c.get(key)
	if ok {
		c.stats.Hits++
		return value, nil, false
	}
	if b = c.building[string(key)]; b != nil {
		return value, b, false
	}
	b = &build[V]{done: make(chan struct{})}
	c.building[string(key)] = b
	return value, b, true
}

func (c *Cache[V]) create(key []byte, b *build[V], create func() (V, int, error)) (V, error) {
	// This is deferred so that a panic does not leave the others waiting.
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if b.succeeded {
			c.stats.Misses++
		}
		delete(c.building, string(key))
		close(b.done)
	}()
	value, bytes, err := create()
	if err == nil {
		b.value, b.succeeded = value, true
		c.Add(key, value, bytes)
	}
	return value, err
}

// Resize changes how many bytes the cache may hold.
func (c *Cache[V]) Resize(maxBytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stats.MaxBytes = maxBytes
	c.evict()
}

// Stats returns the cache's present figures.
func (c *Cache[V]) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stats
}

func (c *Cache[V]) evict() {
	for c.stats.Bytes > c.stats.MaxBytes {
		oldest := c.recency.Back()
		c.recency.Remove(oldest)
		delete(c.entries, entryOf[V](oldest).key)
		c.stats.Bytes -= entryOf[V](oldest).bytes
	}
}

func entryOf[V any](e *list.Element) *entry[V] {
	return e.Value.(*entry[V]) //nolint:forcetypeassert // Add is the only writer.
}
