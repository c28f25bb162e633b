package views

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"ldtui/trace"
	"ldtui/views/pane"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

// keyGroup is one section of the help.
type keyGroup struct {
	title    string
	inSheets bool // its keys act on an open sheet; the others close it first
	keys     ui.KeyMap
}

type keyGroups []keyGroup

// DirectionOf is backwards for a capital letter, and for the keys that undo space and tab.
func DirectionOf(key string) timeline.Direction {
	if key == "backspace" || key == "shift+tab" || key != strings.ToLower(key) {
		return timeline.Backwards
	}
	return timeline.Forwards
}

// keys ties each key to the part that does its job.
func (d *Debugger) keys() keyGroups {
	run, nav, rows := d.runner, d.navigator, d.selection
	breaks, calls := breakpointEditor{d.tasks, d.dialog, run, d.panels}, callFinder{d.dialog, run, d.panels}
	// both binds a move to a letter, and its reverse to the capital.
	both := func(letter, label, detail string, do func(timeline.Direction)) ui.Binding {
		return ui.BindEach(letter+" "+strings.ToUpper(letter), label, detail, func(key string) {
			by := DirectionOf(key)
			run.whenStopped(by == timeline.Backwards, func() { do(by) })
		})
	}
	giveKeyboard := func() {
		nav.Show(pane.Output)
		run.giveKeyboard()
	}
	return keyGroups{
		{"Move through the run (a capital letter goes backwards)", false, ui.KeyMap{
			both("s", "step", "step one event", run.stepEvent),
			both("n", "next", "next landmark: a load, relocation, initializer, dl* call or first call", run.nextLandmark),
			both("c", "continue", "continue to a breakpoint, or to the end", run.resume),
			both("m", "main", "run to main", run.runToMain),
			both("t", "to call", "run to the next call through the selected GOT slot", calls.runToCall),
			both("i", "instruction", "step one instruction, over the resolver", func(by timeline.Direction) { run.step(by, false) }),
			ui.Bind("e", "enter resolver", "step one instruction, into the resolver", func() {
				run.whenStopped(false, func() { run.step(timeline.Forwards, true) })
			}),
			ui.Bind("space", "pause", "pause the running program", run.pause),
			ui.Bind(":", "go to event", "go to an event by its number", func() { d.dialog.Ask(nav.eventQuestion()) }),
			ui.Bind("r", "restart", "restart", d.restart),
			ui.Bind("b", "break", "add a breakpoint, or remove it again; tab completes", breaks.ask),
			ui.Bind("B", "breakpoints", "list the breakpoints", breaks.list),
			ui.Bind("p", "processes", "choose among the processes", nav.listProcesses),
			ui.Bind("a", "type", "hand the keyboard to the program; "+pane.ReleaseKey+" takes it back", giveKeyboard),
			ui.Bind("!", "gdb", "hand the process to gdb, stopped where it is", gdbLauncher{d.tasks, d.dialog, run}.launch),
			ui.Bind("w", "save", "save the run so far as a trace", func() { d.saver.ask(run.tl) }),
		}},
		{"Look around", false, append(ui.KeyMap{
			pane.Picker(nav.Show),
			ui.Bind("]", "next pane", "next pane", func() { nav.turnPane(1) }),
			ui.Bind("[", "previous pane", "previous pane", func() { nav.turnPane(-1) }),
			ui.Bind("f", "follow", "let the pane and the object follow the current event again", nav.follow),
			ui.Bind("tab right l", "focus", "focus the next panel", func() { nav.turnFocus(1) }),
			ui.Bind("shift+tab left h", "", "focus the previous panel", func() { nav.turnFocus(-1) }),
			ui.Bind(pane.WalkKey, "look-up", "how the loader found the selected binding's name, step by step", rows.showWalk),
			ui.Bind("x", "examine", "look at the selected slot or mapping, or any address, in the Memory pane", rows.examine),
			ui.Bind("z", "zoom", "zoom the focused panel", nav.zoom),
			ui.Bind("d", "demangle", "demangle C++ and Rust names, or stop", d.toggleMangling),
		}, paneKeys(d.panels)...)},
		{"In any list (the mouse clicks and scrolls too)", true, append(
			ui.ListKeys(func() int { return rows.active().list.Page() }, rows.scroll),
			ui.Bind("/", "filter", "filter as you type", rows.askForFilter),
			ui.Bind("enter", "detail", "show detail, unfold, or follow a reference", func() {
				if rows.active() == d.panels.byID[pane.Output] {
					giveKeyboard()
				} else {
					rows.open()
				}
			}),
			ui.Bind("esc", "back", "go back: close, unfilter, return, unzoom, follow", nav.back),
			ui.Bind("y", "copy", "copy the selected row", rows.copy),
		)},
		{"ldtui", true, ui.KeyMap{
			ui.Bind("?", "help", "this help", func() { toggleHelp(d.panels, d.keys()) }),
			ui.Bind("ctrl+z", "suspend", "suspend", func() { d.tasks.Add(tea.Suspend) }),
			ui.Bind("ctrl+c", "", "pause a running program, or else quit", run.interrupt),
			ui.Bind("q", "quit", "quit at once", func() { d.tasks.Add(tea.Quit) }),
		}},
	}
}

// paneKeys gives the panes' own keys. Those of the pane on show win, and the others bring theirs up.
func paneKeys(ps *panels) (keys ui.KeyMap) {
	s := ps.sceneIn(mainRegion)
	for _, id := range append([]pane.ID{s.Pane}, pane.IDs()...) {
		for _, b := range pane.KeysOf(ps.byID[id].pane, s) {
			do := b.Do
			b.Do = func(key string) {
				ps.pick(id)
				if id == s.Pane {
					do(key)
				}
			}
			if _, taken := keys.Find(b.Keys()[0]); !taken {
				keys = append(keys, b)
			}
		}
	}
	return keys
}

func (d *Debugger) toggleMangling() {
	d.panels.mangled = !d.panels.mangled
	if d.panels.mangled {
		d.dialog.Say(ui.Accent, "Names are shown as the files spell them.")
	} else {
		d.dialog.Say(ui.Accent, "Names are demangled.")
	}
}

// HasKey reports whether a key means something to the debugger.
func (d *Debugger) HasKey(key string) bool { return d.keys().all().Pick(key) != nil }

func (groups keyGroups) all() (all ui.KeyMap) {
	for _, group := range groups {
		all = append(all, group.keys...)
	}
	return all
}

func (groups keyGroups) press(key string, closeSheets func()) {
	for _, group := range groups {
		if b, ok := group.keys.Find(key); ok {
			if !group.inSheets {
				closeSheets()
			}
			b.Do(key)
			return
		}
	}
}

// suggest gives the keys that matter most now, in that order.
func (groups keyGroups) suggest(s pane.Scene, ps *panels) ui.KeyMap {
	all, tl := groups.all(), s.Timeline
	switch {
	case s.Typing:
		return ui.KeyMap{ui.Hint(pane.ReleaseKey, "take the keyboard back")}
	case ps.sheet() != nil:
		sheet := ui.KeyMap{ui.Hint("esc", "close"), ui.Hint("↑↓", "move"), ui.Hint("enter", ps.topSheet().Verb)}
		return append(sheet, all.Pick("/", "y", "?", "q")...)
	case tl.Running():
		return all.Pick("space", ui.When(tl.Console() != nil, "a"), "1", "tab", "/", "?", "q")
	}
	moves := append(all.Pick("s", "n", "c"), ui.Hint("S", "back"))
	if !tl.Alive() && s.Seq() == tl.Head() {
		moves = append(moves[3:], all.Pick("r")...)
	}
	main := ps.panel(mainRegion)
	switch _, stepping := s.Event().Data.(*trace.Step); {
	case stepping && s.Pane == pane.GOT:
		moves = append(all.Pick("i", "t"), moves...)
	case ps.focus == mainRegion, s.Pane != pane.GOT: // its keys act on a slot that the user picks
		moves = slices.Concat(moves, all.Pick(main.content.Hints...), pane.KeysOf(main.pane, main.scene))
	}
	beforeMain := s.OfKind(trace.KindMain).Len() == 0 && s.Phase() < trace.PhaseRun
	pinned := s.View.Pane != "" || s.View.Object != 0
	return slices.Concat(moves, all.Pick("1", ui.When(beforeMain, "m"), "b", "/", ui.When(pinned, "f"), "tab", "enter", "z", "w", "?", "q"))
}
