package inspect

import (
	"sync"
)

// memo works out the value of each key once, even if several goroutines ask.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*memoEntry[V]
}

type memoEntry[V any] struct {
	mu    sync.Mutex
	known bool // stays false if a file that was cut short ends the work
	value V
}

func (m *memo[K, V]) get(key K, work func() V) V {
	m.mu.Lock()
	e := m.entries[key]
	if e == nil {
		if m.entries == nil {
			m.entries = map[K]*memoEntry[V]{}
		}
		e = &memoEntry[V]{}
		m.entries[key] = e
	}
	m.mu.Unlock()

	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.known {
		e.value, e.known = work(), true
	}
	return e.value
}

// each must not run together with get.
func (m *memo[K, V]) each(do func(V)) {
	for _, e := range m.entries {
		do(e.value)
	}
}
