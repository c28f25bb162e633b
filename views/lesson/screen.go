package lesson

import (
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"ldtui/views"
	"ldtui/views/ui"
)

// Teach shows a lesson, or the picker if first is nil, until the user quits.
func Teach(lessons []*Lesson, first *Lesson, o Options) (err error) {
	s := newScreen(lessons, first, o)
	defer func() { err = errors.Join(err, s.err, s.leave()) }()
	return views.Run(s)
}

// screen is the picker, a lesson's script, its files, or a debugger left to the user.
type screen struct {
	lessons []*Lesson
	options Options
	chosen  int  // in the picker
	opening bool // the chosen lesson opens with the first message

	session  *session // nil in the picker
	explored *take    // the debugger that has the screen, if one does
	reading  bool     // the lesson's files have it
	top      int      // their first line on screen

	height int
	err    error // that ended it
}

func newScreen(lessons []*Lesson, first *Lesson, o Options) *screen {
	return &screen{lessons: lessons, options: o, chosen: max(slices.Index(lessons, first), 0), opening: first != nil}
}

// Update implements [views.Screen].
func (s *screen) Update(msg tea.Msg) tea.Cmd {
	var cmds []tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if s.height = msg.Height; s.opening {
			cmds = append(cmds, s.openChosen())
		}
	case rehearsed:
		if msg.session == s.session {
			s.err = s.session.begin(msg)
		}
	case tea.KeyPressMsg:
		cmds = append(cmds, s.press(msg))
	case tea.MouseMsg, tea.PasteMsg:
		if s.explored != nil {
			cmds = append(cmds, s.explored.Update(msg))
		}
	default:
		if s.session != nil && s.session.player != nil {
			for _, t := range s.session.player.takes {
				cmds = append(cmds, t.Update(msg))
			}
		}
	}
	if s.err != nil {
		return tea.Quit
	}
	return tea.Batch(cmds...)
}

func (s *screen) press(msg tea.KeyPressMsg) tea.Cmd {
	key := msg.String()
	switch {
	case s.explored != nil && (s.explored.Capturing() || key != "space" && key != "backspace"):
		return s.explored.Update(msg)
	case s.explored != nil && key == "backspace":
		s.turn(0)
	case key == "q", key == "ctrl+c":
		return tea.Quit
	case key == "ctrl+z":
		return tea.Suspend
	case s.session == nil:
		return s.pick(key)
	case s.reading:
		s.read(key)
	default:
		return s.follow(msg)
	}
	return nil
}

// follow takes a key in the script. Presenters' remotes send the page and arrow keys.
func (s *screen) follow(msg tea.KeyPressMsg) tea.Cmd {
	switch msg.String() {
	case "space":
		if s.explored == nil && s.session.player != nil && s.session.wanted == len(s.session.lesson.points)-1 {
			s.chosen = min(s.chosen+1, len(s.lessons)-1)
			s.err = s.leave()
		} else {
			s.turn(1)
		}
	case "right", "down", "pgdown":
		s.turn(1)
	case "backspace", "left", "up", "pgup":
		s.turn(-1)
	case "home":
		s.turn(-s.session.wanted)
	case "end":
		s.turn(len(s.session.lesson.points))
	case "v":
		s.reading, s.top = true, 0
	case "esc":
		s.err = s.leave()
	case "enter":
		return s.explore(nil)
	default:
		// A remote's other buttons must not leave the script: it has none to return with.
		if views.HasKey(msg.String()) {
			return s.explore(msg)
		}
	}
	return nil
}

func (s *screen) turn(by int) {
	s.explored, s.err = nil, s.session.seek(s.session.wanted+by)
}

// explore gives the screen to the debugger of the point's run, with a first message.
func (s *screen) explore(first tea.Msg) tea.Cmd {
	if s.session.player == nil {
		return nil
	}
	t, err := s.session.player.foremost()
	if err != nil {
		s.err = s.session.playRecording(errors.Join(err, s.session.player.close()))
		return nil
	}
	s.explored = t
	return t.Update(first)
}

func (s *screen) openChosen() (cmd tea.Cmd) {
	s.opening = false
	s.session, cmd = open(s.lessons[s.chosen], s.options)
	return cmd
}

// leave ends the lesson, if there is one, and goes back to the picker.
func (s *screen) leave() error {
	if s.session == nil {
		return nil
	}
	defer func() { s.session, s.explored = nil, nil }()
	return s.session.close()
}

// Draw implements [views.Screen].
func (s *screen) Draw(width, height int) []ui.Line {
	var body []ui.Line
	var hints []ui.Hint
	switch {
	case s.explored != nil:
		banner := ui.Concat((ui.Fresh | ui.Inverse).Of(" Exploring "), ui.Space(2), ui.Hints(width,
			ui.Hint{Key: "backspace", Label: "return to the lesson"}, ui.Hint{Key: "space", Label: "go on to the next point"}))
		return ui.Block(append(s.explored.Draw(width, height-1), banner), width, height)
	case s.session == nil:
		body, hints = s.drawPicker(width, height-1), []ui.Hint{{Key: "↑↓", Label: "choose"}, {Key: "space", Label: "start"}}
	case s.reading:
		body, hints = s.drawFiles(width, height-1), []ui.Hint{{Key: "↑↓", Label: "scroll"}, {Key: "esc", Label: "return to the lesson"}}
	default:
		body, hints = s.session.draw(width, height-1), s.session.hints()
	}
	keys := ui.Hints(width-2, append(hints, ui.Hint{Key: "q", Label: "quit"})...)
	return ui.Block(append(ui.Block(body, width, height-1), ui.Indent(keys)...), width, height)
}
