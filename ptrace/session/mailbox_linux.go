package session

import (
	"sync"
	"sync/atomic"

	"ldtui/ptrace"
)

// mailbox takes work from any goroutine to the tracer's thread, while that is in a call.
type mailbox struct {
	mu     sync.Mutex
	tracer *ptrace.Tracer // nil once closed
	jobs   []func()
	posted atomic.Bool // spares each event the lock
}

func (m *mailbox) wake() { m.post(func() {}) }

func (m *mailbox) post(job func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.tracer != nil {
		m.jobs = append(m.jobs, job)
		m.posted.Store(true)
		m.tracer.Wake()
	}
}

func (m *mailbox) serve() {
	if !m.posted.Load() {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.posted.Store(false)
	for _, job := range m.jobs {
		job()
	}
	m.jobs = nil
}

// close reports whether the mailbox was open.
func (m *mailbox) close() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	open := m.tracer != nil
	m.tracer = nil
	return open
}
