// Package memo computes a value once for each key, however many goroutines ask for it.
package memo

import "sync"

// A Map remembers results. The zero Map is empty and ready to use.
type Map[K comparable, V any] struct {
	mutex   sync.Mutex
	results map[K]func() V
}

// Get returns the result for key, calling compute only for the first who asks.
// If compute panics, so does every Get of that key.
func (m *Map[K, V]) Get(key K, compute func(K) V) V {
	m.mutex.Lock()
	result, ok := m.results[key]
	if !ok {
		if m.results == nil {
			m.results = map[K]func() V{}
		}
		result = sync.OnceValue(func() V { return compute(key) })
		m.results[key] = result
	}
	m.mutex.Unlock()
	return result()
}
