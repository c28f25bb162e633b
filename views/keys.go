package views

import (
	"cmp"
	"slices"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/vt"

	"ldtui/views/ui"
)

// binding is one key's meaning. The help and the hints are made from these.
type binding struct {
	keys  []string
	shown string // in place of the keys, where they are many
	label string // for the hints and the summary; the usual keys of a list need none
	help  string
	do    func(d *Debugger, key string)
}

type bindingGroup struct {
	title    string
	inSheets bool // its keys act on an open sheet; the others close it first
	bindings []binding
}

// releaseKey is the one key that a program with the keyboard never gets.
const releaseKey = "ctrl+]"

func bind(label, help string, do func(*Debugger), keys ...string) binding {
	return binding{keys: keys, label: label, help: help, do: func(d *Debugger, _ string) { do(d) }}
}

// both binds a move to a letter, and its reverse to the capital.
func both(letter, capital, label, help string, do func(d *Debugger, by direction)) binding {
	return binding{keys: []string{letter, capital}, label: label, help: help, do: func(d *Debugger, key string) {
		by := forwards
		if key == capital {
			by = backwards
		}
		d.whenStopped(by == backwards, func() { do(d, by) })
	}}
}

func keyMap() []bindingGroup {
	rows := func(by int) func(*Debugger) { return func(d *Debugger) { d.moveSelection(d.active(), by) } }
	pages := func(halves int) func(*Debugger) {
		return func(d *Debugger) { d.moveSelection(d.active(), halves*max(d.list(d.active()).Page(), 2)/2) }
	}
	const far = 1 << 30
	return []bindingGroup{
		{"Move through the run (a capital letter goes backwards)", false, []binding{
			both("s", "S", "step", "step one event", (*Debugger).stepEvent),
			both("n", "N", "next", "next landmark: a load, relocation, initializer, dl* call or first call", (*Debugger).nextLandmark),
			both("c", "C", "continue", "continue to a breakpoint, or to the end", (*Debugger).resume),
			both("m", "M", "main", "run to main", (*Debugger).runToMain),
			both("t", "T", "to call", "run to the next call through the selected GOT slot", (*Debugger).runToCall),
			both("i", "I", "instruction", "step one instruction, over the resolver", (*Debugger).stepInstruction),
			bind("enter resolver", "step one instruction, into the resolver", (*Debugger).stepInto, "e"),
			bind("pause", "pause the running program", (*Debugger).pause, "space"),
			bind("go to event", "go to an event by its number", (*Debugger).askForEvent, ":"),
			bind("restart", "restart", (*Debugger).restart, "r"),
			bind("break", "add a breakpoint, or remove it again", (*Debugger).askForBreakpoint, "b"),
			bind("breakpoints", "list the breakpoints", (*Debugger).listBreakpoints, "B"),
			bind("processes", "choose among the processes", (*Debugger).listProcesses, "p"),
			bind("type", "hand the keyboard to the program; "+releaseKey+" takes it back", (*Debugger).handOver, "a"),
			bind("save", "save the run so far as a trace", (*Debugger).askToSave, "w"),
		}},
		{"Look around", false, []binding{
			{
				keys: []string{"1", "2", "3", "4", "5", "6", "7", "8"}, shown: "1-8", label: "panes",
				help: "Maps, GOT, Symbols, Search, Calls, Time, Findings, Output",
				do:   func(d *Debugger, key string) { d.showPane(Pane(key[0] - '0')) },
			},
			bind("next pane", "next pane", func(d *Debugger) { d.turnPane(1) }, "]"),
			bind("previous pane", "previous pane", func(d *Debugger) { d.turnPane(-1) }, "["),
			bind("follow", "let the pane and the object follow the current event again", (*Debugger).follow, "f"),
			bind("focus", "focus the next panel", func(d *Debugger) { d.turnFocus(1) }, "tab", "right", "l"),
			bind("", "focus the previous panel", func(d *Debugger) { d.turnFocus(-1) }, "shift+tab", "left", "h"),
			bind("zoom", "zoom the focused panel", func(d *Debugger) { d.focus, d.view.Zoom = d.active(), !d.view.Zoom }, "z"),
			bind("demangle", "demangle C++ and Rust names, or stop", (*Debugger).toggleMangling, "d"),
			bind("sort", "sort the Time pane another way", (*Debugger).sortTimes, "o"),
		}},
		{"In any list (the mouse clicks and scrolls too)", true, []binding{
			bind("", "down; in Events this moves through time", rows(1), "down", "j"),
			bind("", "up", rows(-1), "up", "k"),
			bind("", "a page down", pages(2), "pgdown", "ctrl+f"),
			bind("", "a page up", pages(-2), "pgup", "ctrl+b"),
			bind("", "half a page down", pages(1), "ctrl+d"),
			bind("", "half a page up", pages(-1), "ctrl+u"),
			bind("", "first row", rows(-far), "home", "g"),
			bind("", "last row", rows(far), "end", "G"),
			bind("filter", "filter as you type", (*Debugger).askForFilter, "/"),
			bind("detail", "show detail, unfold, or follow a reference", (*Debugger).openSelected, "enter"),
			bind("back", "go back: close, unfilter, return, unzoom, follow", (*Debugger).goBack, "esc"),
			bind("copy", "copy the selected row", (*Debugger).copySelected, "y"),
		}},
		{"ldtui", true, []binding{
			bind("help", "this help", (*Debugger).toggleHelp, "?"),
			bind("suspend", "suspend", (*Debugger).suspend, "ctrl+z"),
			bind("", "pause a running program, or else quit", (*Debugger).interrupt, "ctrl+c"),
			bind("quit", "quit at once", (*Debugger).quit, "q"),
		}},
	}
}

func lookUp(key string) (b binding, inSheets, ok bool) {
	for _, group := range keyMap() {
		for _, b := range group.bindings {
			if slices.Contains(b.keys, key) {
				return b, group.inSheets, true
			}
		}
	}
	return binding{}, false, false
}

// HasKey reports whether a key means something to a debugger.
func HasKey(key string) bool {
	_, _, ok := lookUp(key)
	return ok
}

func hintsFor(keys ...string) []ui.Hint {
	hints := make([]ui.Hint, len(keys))
	for i, key := range keys {
		b, _, _ := lookUp(key)
		hints[i] = ui.Hint{Key: cmp.Or(b.shown, key), Label: b.label}
		if key != b.keys[0] {
			hints[i].Label = "back"
		}
	}
	return hints
}

func (d *Debugger) press(msg tea.KeyPressMsg) {
	d.notice = nil
	key := msg.String()
	switch {
	case d.typing && key == releaseKey:
		d.typing = false
	case d.typing:
		d.tl.Console().Press(vt.KeyPressEvent(msg))
	case msg.Mod == tea.ModAlt:
		// Escape and a key in quick succession arrive as one.
		d.press(tea.KeyPressMsg{Code: tea.KeyEscape})
		if msg.Mod = 0; unicode.IsPrint(msg.Code) {
			msg.Text = string(msg.Code)
		}
		d.press(msg)
	case d.prompt != nil:
		d.edit(msg)
	default:
		if b, inSheets, ok := lookUp(key); ok {
			if !inSheets {
				d.sheets = nil
			}
			b.do(d, key)
		}
	}
}

func (d *Debugger) paste(content string) {
	if d.typing {
		d.tl.Console().Paste(content)
	} else if d.prompt != nil {
		d.prompt.insert(content)
	}
}

func (d *Debugger) quit() { d.cmds = append(d.cmds, tea.Quit) }

func (d *Debugger) suspend() { d.cmds = append(d.cmds, tea.Suspend) }

func (d *Debugger) interrupt() {
	if d.tl.Moving() {
		d.pause()
	} else {
		d.quit()
	}
}

func (d *Debugger) toggleMangling() {
	if d.mangled = !d.mangled; d.mangled {
		d.say(ui.Accent, "Names are shown as the files spell them.")
	} else {
		d.say(ui.Accent, "Names are demangled.")
	}
}
