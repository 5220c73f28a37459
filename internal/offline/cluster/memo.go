package cluster

import "sync"

// A memo computes the result for each key once, however many goroutines ask for it. The zero value is ready to use.
type memo[K comparable, V any] struct{ results sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	stored, _ := m.results.LoadOrStore(key, sync.OnceValues(compute))
	result, _ := stored.(func() (V, error))
	return result()
}

func (m *memo[K, V]) has(key K) bool {
	_, ok := m.results.Load(key)
	return ok
}
