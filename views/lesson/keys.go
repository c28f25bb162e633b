package lesson

import (
	tea "charm.land/bubbletea/v2"

	"ldtui/views/ui"
)

func (s *screen) press(msg tea.KeyPressMsg) {
	switch {
	case s.explored != nil:
		if s.explored.Capturing() || !s.keys().Press(msg.String()) {
			s.tasks.Add(s.explored.Update(msg))
		}
	case !s.keys().Press(msg.String()) && s.session != nil && s.sheet == nil:
		s.explore(&msg)
	}
}

// keys gives the keys of what is on the screen.
func (s *screen) keys() (keys ui.KeyMap) {
	switch {
	case s.explored != nil:
		return ui.KeyMap{
			ui.Bind("backspace", "return to the lesson", "", func() { s.turn(0) }),
			ui.Bind("space", "go on to the next point", "", func() { s.turn(1) }),
		}
	case s.session == nil:
		choose := func(by int) { s.chosen = min(max(s.chosen+by, 0), len(s.lessons)-1) }
		keys = append(ui.ListKeys(s.page, choose), ui.Hint("↑↓", "choose"), ui.Bind("space enter", "start", "", s.openChosen))
	case s.sheet != nil:
		keys = s.sheet.keys(s.page, func() { s.sheet = nil })
	default:
		keys = s.scriptKeys()
	}
	return append(keys,
		ui.Bind("ctrl+z", "", "suspend", func() { s.tasks.Add(tea.Suspend) }),
		ui.Bind("q ctrl+c", "quit", "quit at once", func() { s.tasks.Add(tea.Quit) }))
}

func (s *screen) page() int { return s.height - 4 }

// scriptKeys include the page and arrow keys, which presenters' remotes send.
func (s *screen) scriptKeys() ui.KeyMap {
	points := len(s.session.lesson.points)
	turn := func(by int) func() { return func() { s.turn(by) } }
	next := ui.Bind("space", "next", "the next point", turn(1))
	if s.session.player != nil && s.session.wanted == points-1 {
		next = ui.Bind("space", "finish", "finish the lesson", func() {
			s.session.wanted = 0
			s.chosen, s.err = min(s.chosen+1, len(s.lessons)-1), s.leave()
		})
	}
	return ui.KeyMap{
		s.answerKeys(),
		next,
		ui.Bind("right down pgdown", "", "the next point", turn(1)),
		ui.Bind("backspace left up pgup", "back", "the previous point", turn(-1)),
		ui.Bind("home", "", "the first point", turn(-points)),
		ui.Bind("end", "", "the last point", turn(points)),
		ui.Bind("enter", "explore", "open this point in the whole debugger", func() { s.explore(nil) }),
		ui.Bind("g", "go to", "choose a point from the list", func() {
			s.sheet = pointsSheet(s.session.lesson, s.session.wanted, func(to int) { s.turn(to - s.session.wanted) })
		}),
		ui.Bind("v", "files", "show the sources, and how they are built", func() { s.sheet = filesSheet(s.session.lesson) }),
		ui.Bind("esc", "lessons", "go to the list of lessons, which keeps your place", func() { s.err = s.leave() }),
		ui.Bind("?", "keys", "show these keys", func() { s.sheet = keysSheet(s.keys()) }),
	}
}

// answerKeys has a digit for each choice of the question on the screen.
func (s *screen) answerKeys() ui.Binding {
	p := s.session.player
	asked, digits := p != nil && p.words.asked != nil && s.session.asking, "1 2 3 4 5 6 7 8 9"
	if asked {
		digits = digits[:2*len(p.words.asked.choices)-1]
	}
	b := ui.BindEach(digits, "answer", "answer a question; space skips it", func(key string) {
		s.session.guesses[s.session.wanted] = int(key[0] - '1')
		s.turn(1)
	})
	b.SetEnabled(asked)
	return b.As("1-" + digits[len(digits)-1:])
}
