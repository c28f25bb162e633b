package views

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// Tasks collects the commands that handling a message gives rise to.
type Tasks struct {
	cmds   []tea.Cmd
	waking bool // the message of Wake is on its way
}

// reply is the result of background work. With several debuggers on one screen,
// each takes only its own.
type reply struct {
	to    *Tasks
	apply func()
}

// Add adds a command, which may be nil.
func (t *Tasks) Add(cmd tea.Cmd) { t.cmds = append(t.cmds, cmd) }

// Background runs work off the screen's goroutine, and then what it returns on it.
func (t *Tasks) Background(work func() (apply func())) {
	t.Add(func() tea.Msg { return reply{t, work()} })
}

// After does something on the screen's goroutine, later.
func (t *Tasks) After(delay time.Duration, do func()) {
	t.Add(tea.Tick(delay, func(time.Time) tea.Msg { return reply{t, do} }))
}

// Wake brings another message soon, for work that goes on a slice at a time.
func (t *Tasks) Wake() {
	if !t.waking {
		t.waking = true
		t.After(0, func() { t.waking = false })
	}
}

// Receive applies a message, and reports true, if it is the result of one of these tasks.
func (t *Tasks) Receive(msg tea.Msg) bool {
	r, _ := msg.(reply)
	if r.to == t {
		r.apply()
	}
	return r.to == t
}

// Take gives the commands so far, as one.
func (t *Tasks) Take() tea.Cmd {
	cmd := tea.Batch(t.cmds...)
	t.cmds = nil
	return cmd
}
