package pair

import (
	"cmp"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"ldtui/views"
	"ldtui/views/pane"
	"ldtui/views/ui"
)

// grace lets a move that was typed just before a key finish, so that fast
// typing does the same as slow.
const grace = 500 * time.Millisecond

// timing is what a key does during a move that has had its grace.
type timing int

const (
	waits timing = iota // until the move is over
	interrupts
	atOnce // it only changes what is shown
)

func (s *screen) keys() ui.KeyMap {
	travel := func(g goal) func(string) { return func(key string) { s.travel(g, views.DirectionOf(key)) } }
	list := func(open func() *listing) func(string) { return func(string) { s.list = open() } }
	compared := func(b ui.Binding) ui.Binding {
		b.SetHelp(b.Help().Key, ui.When(len(s.differences) > 0, b.Help().Desc))
		return b
	}
	leave := ui.Bind("esc", "end experiment", "end the experiment, and return to the run", s.leave)
	leave.SetEnabled(s.leave != nil)
	return slices.Concat(
		s.timed(waits,
			ui.BindEach("n N s S space backspace", "next", "next landmark in both runs; a capital goes backwards", travel(anyLandmark)),
			ui.BindEach("m M", "main", "run to main", travel(mainFunction)),
			ui.BindEach("c C", "continue", "continue to a --break, or to the end; space pauses", travel(s.options.Breakpoints.Match))),
		s.timed(interrupts,
			leave,
			compared(ui.BindEach("d D", "difference", "go to the next difference between two traces", s.nextDifference)),
			compared(ui.BindEach("l", "list", "list the differences; / filters a list", list(s.differenceList))),
			ui.BindEach("u", "unused", "list the slots that have not been needed", list(s.unusedList)),
			ui.BindEach("left right enter", "open a side", "open that run in the whole debugger; backspace returns", s.explore).As("←→"),
			ui.BindEach("tab shift+tab", "object", "show the next object", s.nextObject),
			ui.Bind("r", "", "restart both", s.restart)),
		s.timed(atOnce,
			pane.Picker(func(id pane.ID) { s.show(id, s.object) }),
			ui.Bind("f", "", "let the pane and the object follow each event", func() { s.show("", "") }),
			ui.BindEach("?", "help", "this help; ↑ ↓ and the page keys scroll both panes", list(s.helpList))),
		ui.KeyMap{ui.Bind("q", "quit", "quit at once", func() {})})
}

// typedKey is a key that waits for a move.
type typedKey struct {
	timing timing
	do     func()
}

// timed makes bindings take their turn.
func (s *screen) timed(t timing, keys ...ui.Binding) ui.KeyMap {
	for i, b := range keys {
		keys[i].Do = func(key string) {
			switch {
			case t == atOnce && (s.overdue() || len(s.queued) == 0):
				b.Do(key)
			case t == interrupts && s.overdue():
				s.queued = nil
				s.halt()
				b.Do(key)
			default:
				s.queued = append(s.queued, typedKey{t, func() { b.Do(key) }})
			}
		}
	}
	return keys
}

func (s *screen) overdue() bool { return s.move != nil && time.Since(s.move.began) > grace }

// Update implements [views.Screen].
func (s *screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.Draw(msg.Width, msg.Height) // the programs' terminals take their size from the panes
	case tea.KeyPressMsg:
		s.tasks.Add(s.press(msg))
	case tea.MouseMsg, tea.PasteMsg:
		if s.explored != nil {
			s.tasks.Add(s.explored.Update(msg))
		}
	default:
		if !s.tasks.Receive(msg) {
			s.tasks.Add(s.updateBoth(msg))
		}
	}
	if s.work() || s.list != nil && s.list.list.ApplyFilter(s.list.content.Rows) {
		s.tasks.Wake()
	}
	s.limitWait()
	return tea.Batch(s.tasks.Take(), s.sides[0].Work(), s.sides[1].Work())
}

func (s *screen) updateBoth(msg tea.Msg) tea.Cmd {
	return tea.Batch(s.sides[0].Update(msg), s.sides[1].Update(msg))
}

// work carries the move on, and then does what was typed during it. It reports whether there is more to do at once.
func (s *screen) work() (more bool) {
	for s.move != nil || len(s.queued) > 0 {
		if s.move == nil {
			next := s.queued[0]
			s.queued = s.queued[1:]
			next.do()
		} else if progress, failure := s.advance(pane.View{Pane: s.pane}); progress == over {
			s.notice = cmp.Or(failure, s.notice)
			s.halt()
		} else {
			return progress == goesOn
		}
	}
	return false
}

func (s *screen) interrupted() bool {
	return slices.ContainsFunc(s.queued, func(k typedKey) bool { return k.timing == interrupts })
}

// limitWait bounds the wait of a key that interrupts, since a program may never reach its goal.
func (s *screen) limitWait() {
	if m := s.move; m != nil && !m.limited && s.interrupted() {
		m.limited = true
		s.tasks.After(grace-time.Since(m.began), func() {
			if s.move == m && s.interrupted() {
				s.halt()
			}
		})
	}
}

func (s *screen) press(msg tea.KeyPressMsg) tea.Cmd {
	key := msg.String()
	s.notice = ""
	switch _, scrolls := ui.ListKeys(nil, nil).Find(key); {
	case s.explored != nil && (s.explored.Capturing() || key != "backspace"):
		return s.explored.Update(msg)
	case s.explored != nil:
		s.rejoin()
	case key == "ctrl+z":
		return tea.Suspend
	case s.list != nil && s.list.prompt.Asking():
		_ = s.list.prompt.Update(msg) // a filter refuses no answer
	case key == "q", key == "ctrl+c" && s.move == nil:
		return tea.Quit
	case s.list != nil:
		if !s.list.keys(func() { s.list = nil }).Press(key) {
			s.list = nil
		}
	case scrolls:
		return s.updateBoth(msg)
	case key == "ctrl+c", s.overdue() && key == "space":
		s.queued, s.notice = nil, "Paused."
		s.halt()
	default:
		s.keys().Press(key)
	}
	return nil
}

func (s *screen) hints() ui.KeyMap {
	if s.running() {
		return ui.KeyMap{ui.Hint("space", "pause"), ui.Hint("←→", "open a side"), ui.Hint("8", "output"), ui.Hint("q", "quit")}
	}
	return s.keys()
}
