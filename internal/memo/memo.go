// Package memo computes a value once for each key, however many goroutines ask for it.
package memo

import "sync"

// A Map remembers results. The zero Map is empty and ready to use.
type Map[K comparable, V any] struct {
	mutex   sync.Mutex
	results map[K]*result[V]
}

type result[V any] struct {
	mutex sync.Mutex
	known bool
	value V
}

// Get returns the result for key, calling compute only for the first who asks. If compute
// panics, the next who asks tries again.
func (m *Map[K, V]) Get(key K, compute func(K) V) V {
	m.mutex.Lock()
	r := m.results[key]
	if r == nil {
		if m.results == nil {
			m.results = map[K]*result[V]{}
		}
		r = &result[V]{}
		m.results[key] = r
	}
	m.mutex.Unlock()

	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !r.known {
		r.value = compute(key)
		r.known = true
	}
	return r.value
}
