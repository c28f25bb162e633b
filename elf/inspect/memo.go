package inspect

import (
	"sync"
	"sync/atomic"
)

// once is a value that is worked out once, even if several goroutines ask.
type once[V any] struct {
	mu    sync.Mutex
	known atomic.Bool // stays false if a file that was cut short ends the work
	value V
}

func (o *once[V]) get(fill func(*V)) *V {
	if o.known.Load() {
		return &o.value
	}
	return o.workOut(fill)
}

func (o *once[V]) workOut(fill func(*V)) *V {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.known.Load() {
		fill(&o.value)
		o.known.Store(true)
	}
	return &o.value
}

// memo has a [once] for each key.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*once[V]
}

func (m *memo[K, V]) get(key K, fill func(*V)) *V {
	m.mu.Lock()
	if e := m.entries[key]; e != nil {
		m.mu.Unlock()
		return e.get(fill)
	}
	if m.entries == nil {
		m.entries = map[K]*once[V]{}
	}
	e := &once[V]{}
	m.entries[key] = e
	m.mu.Unlock()
	return e.workOut(fill) // a fresh page that is read first faults a second time when it is written
}

func (m *memo[K, V]) len() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.entries)
}
