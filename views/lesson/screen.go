package lesson

import (
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"ldtui/views"
	"ldtui/views/ui"
)

// Teach shows a lesson, or the picker if first is nil, until the user quits.
func Teach(lessons []*Lesson, first *Lesson, o Options) error {
	return views.Run(newScreen(lessons, first, o))
}

// screen is the picker, a lesson's script, its files, or a debugger left to the user.
type screen struct {
	lessons []*Lesson
	options Options
	chosen  int             // in the picker
	places  map[*Lesson]int // the point at which each was left
	opening bool            // the chosen lesson opens with the first message

	session  *session     // nil in the picker
	explored *runDebugger // the debugger that has the screen, if one does
	sheet    *sheet       // that has it, if one does

	height int
	tasks  views.Tasks
	err    error // that ended it
}

func newScreen(lessons []*Lesson, first *Lesson, o Options) *screen {
	return &screen{
		lessons: lessons, options: o, chosen: max(slices.Index(lessons, first), 0), opening: first != nil, places: map[*Lesson]int{},
	}
}

// Update implements [views.Screen].
func (s *screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.height = msg.Height
		if s.opening {
			s.openChosen()
		}
	case tea.KeyPressMsg:
		s.press(msg)
	case tea.MouseMsg, tea.PasteMsg:
		if s.explored != nil {
			s.tasks.Add(s.explored.Update(msg))
		}
	default:
		if !s.tasks.Receive(msg) && s.session != nil && s.session.player != nil {
			for _, t := range s.session.player.runs {
				s.tasks.Add(t.Update(msg))
			}
		}
	}
	if s.err != nil {
		return tea.Quit
	}
	return s.tasks.Take()
}

// Close implements [views.Screen].
func (s *screen) Close() error { return errors.Join(s.err, s.leave()) }

func (s *screen) turn(by int) {
	s.explored, s.err = nil, s.session.seek(s.session.wanted+by)
}

// explore gives the screen to the debugger of the point's run, with a first key.
// A remote's other buttons must not leave the script: it has none to return with.
func (s *screen) explore(first *tea.KeyPressMsg) {
	if s.session.player == nil {
		return
	}
	switch t, err := s.session.player.firstShown(); {
	case err != nil:
		s.err = s.session.playRecording(errors.Join(err, s.session.player.close()))
	case first == nil:
		s.explored = t
		s.tasks.Add(t.Work())
	case t.HasKey(first.String()):
		s.explored = t
		s.tasks.Add(t.Update(*first))
	}
}

func (s *screen) openChosen() {
	session := open(s.lessons[s.chosen], s.options, s.places[s.lessons[s.chosen]])
	s.session, s.opening = session, false
	s.tasks.Background(func() func() {
		<-session.built
		return func() {
			if s.session == session {
				s.err = session.begin()
			}
		}
	})
}

// leave ends the lesson, if there is one, and goes back to the picker.
func (s *screen) leave() error {
	if s.session == nil {
		return nil
	}
	defer func() { s.session, s.explored, s.sheet = nil, nil, nil }()
	s.places[s.session.lesson] = s.session.wanted
	return s.session.close()
}

// Draw implements [views.Screen].
func (s *screen) Draw(width, height int) string {
	var body string
	last := " " + s.keys().Hints(width-2)
	switch {
	case s.explored != nil:
		body, last = s.explored.Draw(width, height-1), (ui.Fresh|ui.Inverse).Of(" Exploring ")+" "+last
	case s.session == nil:
		body = s.drawPicker(width, height-1)
	case s.sheet != nil:
		body = s.sheet.draw(width, height-1)
	default:
		body = s.session.draw(width, height-1)
	}
	return ui.Page(body, last, width, height)
}
