package pair

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"ldtui/trace"
	"ldtui/views"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

// typeAhead is how long a journey may have lasted for a key to wait its turn.
const typeAhead = time.Second

// binding is one key's meaning. The help and the hints are made from these.
type binding struct {
	keys        string
	label, help string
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
		{"n N s S space backspace", "next", "next landmark in both runs; a capital goes backwards", func(s *screen, key string) {
			s.travel(anyLandmark, direction(key))
		}},
		{"m M", "main", "run to main", func(s *screen, key string) { s.travel(mainFunction, direction(key)) }},
		{"c C", "continue", "continue to a --break, or to the end; space pauses", func(s *screen, key string) {
			s.travel(s.anyBreakpoint, direction(key))
		}},
		{"d D", "difference", "go to the next difference between two traces", (*screen).nextDifference},
		{"l", "list", "list the differences", func(s *screen, _ string) { s.list = s.differenceList() }},
		{"u", "unused", "list the slots that have not been needed", func(s *screen, _ string) { s.list = s.unusedList() }},
		{"left right", "open a side", "open that run in the whole debugger; backspace returns", (*screen).explore},
		{"tab shift+tab", "object", "show the next object", (*screen).nextObject},
		{"1 2 3 4 5 6 7 8", "panes", "Maps, GOT, Symbols, Search, Calls, Time, Findings, Output", func(s *screen, key string) {
			s.pane = views.Pane(key[0] - '0')
			s.aim()
		}},
		{"f", "", "let the pane and the object follow each event", func(s *screen, _ string) {
			s.pane, s.object = 0, ""
			s.aim()
		}},
		{"r", "", "restart both", (*screen).restart},
		{"?", "help", "this help; ↑ ↓ and the page keys scroll both panes", func(s *screen, _ string) { s.list = helpList() }},
		{"q", "quit", "quit at once", nil},
	}
}

// walkOn is the message that carries a journey on.
type walkOn struct{}

// Update implements [views.Screen].
func (s *screen) Update(msg tea.Msg) tea.Cmd {
	var cmds []tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.Draw(msg.Width, msg.Height) // the programs' terminals take their size from the panes
	case walkOn:
		s.walking = false
	case tea.KeyPressMsg:
		cmds = append(cmds, s.press(msg))
	case tea.MouseMsg, tea.PasteMsg:
		if s.explored != nil {
			cmds = append(cmds, s.explored.Update(msg))
		}
	default:
		cmds = append(cmds, s.sides[0].Update(msg), s.sides[1].Update(msg))
	}
	return tea.Batch(append(cmds, s.work(), s.sides[0].Work(), s.sides[1].Work())...)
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
		next()
	}
	return nil
}

func (s *screen) press(msg tea.KeyPressMsg) tea.Cmd {
	key := msg.String()
	s.notice = ""
	switch impatient := s.journey != nil && time.Since(s.journey.began) > typeAhead; {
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
	case key == "ctrl+c", impatient && key == "space":
		s.queued, s.notice = nil, "Paused."
		s.halt()
	default:
		if impatient {
			s.queued = nil
			s.halt()
		}
		for _, b := range keyMap() {
			if slices.Contains(strings.Fields(b.keys), key) {
				s.queued = append(s.queued, func() { b.do(s, key) })
			}
		}
	}
	return nil
}

func (s *screen) nextDifference(key string) {
	switch n := len(s.differences); {
	case n == 0:
		s.notice = s.noDifferences()
	case s.shown == trace.None && direction(key) < 0:
		s.showDifference(n - 1)
	default:
		s.showDifference((s.shown + direction(key) + n) % n)
	}
}

func (s *screen) noDifferences() string {
	if s.compared {
		return "No differences: the same libraries, bindings, loader variables and outcome."
	}
	return "Only traces are compared. To save one, open a side and press w."
}

// nextObject pins the object after the one on show, and after the last follows again.
func (s *screen) nextObject(key string) {
	names := []string{""}
	for _, side := range s.sides {
		for _, o := range side.Timeline().State().Objects() {
			if name := objectName(side.Timeline().Trace(), o.ID); o.Role != trace.RoleVDSO && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	s.object = names[(slices.Index(names, s.object)+direction(key)+len(names))%len(names)]
	s.aim()
}

func (s *screen) explore(key string) {
	if s.explored = s.sides[0]; key == "right" {
		s.explored = s.sides[1]
	}
}

// rejoin comes back from one run's debugger, to the stop that it has got to.
func (s *screen) rejoin() {
	i, tl := slices.Index(s.sides[:], s.explored), s.explored.Timeline()
	s.explored.Reclaim()
	s.explored = nil
	cursor := tl.Cursor()
	if tl.Trace() != s.alignment.lanes[i].trace {
		s.realign()
	}
	if cursor <= s.alignment.cursor(s.alignment.stops[s.at], i) {
		s.arrive(s.stopOf(i, cursor))
		return
	}
	s.travel(func(of *timeline.Timeline) timeline.Match {
		return func(e trace.Event) bool { return of == tl && e.Seq >= cursor }
	}, 1)
	s.journey.until = anyLandmark // the other run only catches up
}

func (s *screen) restart(string) {
	for i, old := range s.sides {
		fresh, err := old.Timeline().Restart()
		if fresh != nil {
			s.sides[i] = newSide(old.name, fresh, s.options)
		}
		if err != nil {
			s.notice = err.Error()
		}
	}
	s.realign()
}

func (s *screen) hints() []ui.Hint {
	if s.journey != nil && time.Since(s.journey.began) > typeAhead {
		return []ui.Hint{{Key: "space", Label: "pause"}, {Key: "←→", Label: "open a side, to type to it"}, {Key: "q", Label: "quit"}}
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
