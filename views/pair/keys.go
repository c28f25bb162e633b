package pair

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"ldtui/views"
	"ldtui/views/ui"
)

// grace lets a journey that was typed just before a key finish, so that fast
// typing does the same as slow.
const grace = 500 * time.Millisecond

// timing is what a key does during a journey that has had its grace.
type timing int

const (
	waits timing = iota // until the journey is over
	interrupts
	atOnce // it only changes what is shown
)

// binding is one key's meaning. The help and the hints are made from these.
type binding struct {
	keys        string
	label, help string
	timing      timing
	do          func(s *screen, key string)
}

// direction is backwards for a capital letter and for backspace.
func direction(key string) int {
	if key == "backspace" || key == "shift+tab" || key != strings.ToLower(key) {
		return -1
	}
	return 1
}

func keyMap() []binding {
	return []binding{
		{"n N s S space backspace", "next", "next landmark in both runs; a capital goes backwards", waits, func(s *screen, key string) {
			s.travel(anyLandmark, direction(key))
		}},
		{"m M", "main", "run to main", waits, func(s *screen, key string) { s.travel(mainFunction, direction(key)) }},
		{"c C", "continue", "continue to a --break, or to the end; space pauses", waits, func(s *screen, key string) {
			s.travel(s.anyBreakpoint, direction(key))
		}},
		{"d D", "difference", "go to the next difference between two traces", interrupts, (*screen).nextDifference},
		{"l", "list", "list the differences", interrupts, func(s *screen, _ string) { s.list = s.differenceList() }},
		{"u", "unused", "list the slots that have not been needed", interrupts, func(s *screen, _ string) { s.list = s.unusedList() }},
		{"left right enter", "open a side", "open that run in the whole debugger; backspace returns", interrupts, (*screen).explore},
		{"tab shift+tab", "object", "show the next object", interrupts, (*screen).nextObject},
		{"1 2 3 4 5 6 7 8", "panes", "Maps, GOT, Symbols, Search, Calls, Time, Findings, Output", atOnce, func(s *screen, key string) {
			s.pane = views.Pane(key[0] - '0')
			s.aim()
		}},
		{"f", "", "let the pane and the object follow each event", atOnce, func(s *screen, _ string) {
			s.pane, s.object = 0, ""
			s.aim()
		}},
		{"r", "", "restart both", interrupts, (*screen).restart},
		{"?", "help", "this help; ↑ ↓ and the page keys scroll both panes", atOnce, func(s *screen, _ string) { s.list = helpList() }},
		{"q", "quit", "quit at once", atOnce, nil},
	}
}

// walkOn is the message that carries a journey on.
type walkOn struct{}

// graceOver is the message that a journey has had its grace.
type graceOver struct{ *journey }

// typedKey is a key that waits for a journey.
type typedKey struct {
	binding
	key string
}

// Update implements [views.Screen].
func (s *screen) Update(msg tea.Msg) tea.Cmd {
	var cmds []tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.Draw(msg.Width, msg.Height) // the programs' terminals take their size from the panes
	case walkOn:
		s.walking = false
	case graceOver:
		if msg.journey == s.journey && s.interrupted() {
			s.halt()
		}
	case tea.KeyPressMsg:
		cmds = append(cmds, s.press(msg))
	case tea.MouseMsg, tea.PasteMsg:
		if s.explored != nil {
			cmds = append(cmds, s.explored.Update(msg))
		}
	default:
		cmds = append(cmds, s.sides[0].Update(msg), s.sides[1].Update(msg))
	}
	return tea.Batch(append(cmds, s.work(), s.hurry(), s.sides[0].Work(), s.sides[1].Work())...)
}

// work carries the journey on, and then does what was typed during it.
func (s *screen) work() tea.Cmd {
	for !s.walking {
		if s.journey != nil && s.walk() {
			s.walking = true
			return func() tea.Msg { return walkOn{} }
		}
		if s.journey != nil || len(s.queued) == 0 {
			break
		}
		next := s.queued[0]
		s.queued = s.queued[1:]
		next.do(s, next.key)
	}
	return nil
}

func (s *screen) interrupted() bool {
	return slices.ContainsFunc(s.queued, func(k typedKey) bool { return k.timing == interrupts })
}

// hurry bounds the wait of a key that interrupts, since a program may never reach its goal.
func (s *screen) hurry() tea.Cmd {
	j := s.journey
	if j == nil || j.hurried || !s.interrupted() {
		return nil
	}
	j.hurried = true
	return tea.Tick(grace-time.Since(j.began), func(time.Time) tea.Msg { return graceOver{j} })
}

func (s *screen) press(msg tea.KeyPressMsg) tea.Cmd {
	key := msg.String()
	s.notice = ""
	switch long := s.journey != nil && time.Since(s.journey.began) > grace; {
	case s.explored != nil && (s.explored.Capturing() || key != "backspace"):
		return s.explored.Update(msg)
	case s.explored != nil:
		s.rejoin()
	case key == "q", key == "ctrl+c" && s.journey == nil:
		return tea.Quit
	case key == "ctrl+z":
		return tea.Suspend
	case s.list != nil:
		s.pressInList(key)
	case ui.RowsFor(key, 1) != 0:
		return tea.Batch(s.sides[0].Update(msg), s.sides[1].Update(msg))
	case key == "ctrl+c", long && key == "space":
		s.queued, s.notice = nil, "Paused."
		s.halt()
	default:
		s.obey(key, long)
	}
	return nil
}

func (s *screen) obey(key string, long bool) {
	for _, b := range keyMap() {
		switch {
		case !slices.Contains(strings.Fields(b.keys), key):
		case b.timing == atOnce && (long || len(s.queued) == 0):
			b.do(s, key)
		case b.timing == interrupts && long:
			s.queued = nil
			s.halt()
			b.do(s, key)
		default:
			s.queued = append(s.queued, typedKey{b, key})
		}
	}
}

func (s *screen) hints() []ui.Hint {
	if s.running() {
		return []ui.Hint{{Key: "space", Label: "pause"}, {Key: "←→", Label: "open a side"}, {Key: "8", Label: "output"}, {Key: "q", Label: "quit"}}
	}
	var hints []ui.Hint
	shown := strings.NewReplacer("left", "←→", "1", "1-8")
	for _, b := range keyMap() {
		key, _, _ := strings.Cut(b.keys, " ")
		if b.label != "" && (len(s.differences) > 0 || key != "d" && key != "l") {
			hints = append(hints, ui.Hint{Key: shown.Replace(key), Label: b.label})
		}
	}
	return hints
}
