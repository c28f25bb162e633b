package views

import tea "charm.land/bubbletea/v2"

// tasks collects the commands that handling a message gives rise to.
type tasks struct{ cmds []tea.Cmd }

// reply is the result of background work. With several debuggers on one screen,
// each takes only its own.
type reply struct {
	to    *tasks
	apply func()
}

func (t *tasks) add(cmd tea.Cmd) { t.cmds = append(t.cmds, cmd) }

func (t *tasks) Background(work func() (apply func())) {
	t.add(func() tea.Msg { return reply{t, work()} })
}

func (t *tasks) receive(r reply) {
	if r.to == t {
		r.apply()
	}
}

func (t *tasks) take() tea.Cmd {
	cmd := tea.Batch(t.cmds...)
	t.cmds = nil
	return cmd
}
