package views

import (
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/vt"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/breakpoint"
	"ldtui/views/pane"
	"ldtui/views/text"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

// Options are a debugger's settings.
type Options struct {
	Title       string // names the run in the top line
	Breakpoints breakpoint.Set
	// Experiment, if set, opens the program again with more flags. The debugger is at rest.
	Experiment func(flags []string) error
}

// Debugger is the screen for one timeline. It hands each message to the part whose job it is.
type Debugger struct {
	title  string
	opened int // the newest event when the timeline was opened

	tasks     *Tasks
	dialog    *dialog
	runner    *runner
	panels    *panels
	navigator *navigator
	selection *selection
	saver     *saver
}

// host is what the panes see of a debugger.
type host struct {
	*Tasks
	*dialog
	*navigator
	*selection
	experiment func(flags []string) error // see [Options]
}

func (h *host) Experiment(flags []string) {
	if h.experiment == nil {
		h.warn("This run cannot be repeated from here. Try: ldtui " + words.Command(flags...) + " PROGRAM")
		return
	}
	h.runner.whenStopped(true, func() {
		if err := h.experiment(flags); err != nil {
			h.fail(err)
		}
	})
}

// New gives a debugger, which owns the timeline from then on.
func New(tl *timeline.Timeline, options Options) *Debugger {
	d := &Debugger{title: options.Title, tasks: new(Tasks), dialog: new(dialog)}
	d.runner = &runner{tasks: d.tasks, dialog: d.dialog, breakpoints: options.Breakpoints}
	d.panels = &panels{runner: d.runner, focus: logRegion}
	d.navigator = &navigator{runner: d.runner, panels: d.panels}
	d.selection = &selection{tasks: d.tasks, dialog: d.dialog, panels: d.panels}
	d.saver = &saver{tasks: d.tasks, dialog: d.dialog}
	d.panels.host = &host{d.tasks, d.dialog, d.navigator, d.selection, options.Experiment}
	d.open(tl)
	return d
}

// open starts afresh on a timeline. Settings and breakpoints stay.
func (d *Debugger) open(tl *timeline.Timeline) {
	first := d.runner.tl == nil
	d.runner.tl, d.opened, d.navigator.history = tl, tl.Head(), nil
	d.panels.reset()
	tl.WatchWrites(d.runner.breakpoints.Writes())
	t := tl.Trace()
	switch loaders := t.OfKind(trace.KindLoader); {
	case t.Incomplete != nil:
		d.dialog.warn("This trace is " + t.Incomplete.Error() + ".")
	case t.OfKind(trace.KindStale).Len() > 0:
		first := t.OfKind(trace.KindStale).At(0)
		d.dialog.warn(text.Printer{Trace: t}.Summary(first) + "; see Findings." + ui.When(tl.Alive(), " c or q lets the process go on."))
	case t.Header.Attached && tl.Alive():
		d.dialog.warn("The process is stopped until you press c or q.")
	case loaders.Len() == 1 && loaders.Seq(0) != tl.Cursor() && pane.IsStatic(t.At(loaders.Seq(0))):
		d.dialog.warn(text.Printer{Trace: t}.Sentence(loaders.At(0)))
	case first && !pane.IsStatic(tl.State()) && (tl.Alive() || t.OfKind(trace.KindMain).Len() > 0):
		d.dialog.Say(ui.Accent, "Press m to run to main, then n for each first call. To learn, run: ldtui demo.")
	}
}

func (d *Debugger) restart() {
	d.runner.whenStopped(true, func() {
		fresh, err := d.runner.tl.Restart()
		d.dialog.clear()
		if fresh != nil {
			d.open(fresh)
		}
		if err != nil {
			d.dialog.fail(err)
		}
	})
}

// Timeline gives the current timeline. A restart replaces it. After moving it,
// call [Debugger.Work].
func (d *Debugger) Timeline() *timeline.Timeline { return d.runner.tl }

// Show chooses what to look at, and clears away whatever the user left open.
func (d *Debugger) Show(v pane.View) {
	d.panels.show(v)
	*d.dialog, d.navigator.history, d.runner.typing = dialog{}, nil, false
}

// Narrow points at part of the pane that [Debugger.Show] chose. It keeps the rows
// that hold all the words of only, and selects the first that holds those of row.
// Either may be empty. It reports whether there are such rows.
func (d *Debugger) Narrow(only, row string) bool { return d.selection.narrow(only, row) }

// SetMangled chooses whether names are shown as the files spell them.
func (d *Debugger) SetMangled(mangled bool) { d.panels.mangled = mangled }

// Reclaim stops whatever the user set going, so that a host can move the timeline.
func (d *Debugger) Reclaim() { d.runner.reclaim() }

// Capturing reports whether the debugger needs every key: a prompt or a sheet is
// open, or the program has the keyboard.
func (d *Debugger) Capturing() bool {
	return d.dialog.Asking() || d.runner.typing || d.panels.sheet() != nil
}

// Close implements [Screen]. It waits for a save to finish, and ends the process.
func (d *Debugger) Close() error {
	defer d.saver.writing.Wait()
	return d.runner.tl.Close()
}

// Update implements [Screen].
func (d *Debugger) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		d.panels.width, d.panels.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		d.press(msg)
	case tea.PasteMsg:
		if d.runner.typing {
			d.runner.tl.Console().Paste(msg.Content)
		} else {
			d.dialog.paste(msg.Content)
		}
	case tea.MouseMsg:
		if !d.dialog.Asking() {
			mouse{d.dialog, d.runner, d.panels, d.selection}.update(msg)
		}
	default:
		d.tasks.Receive(msg)
	}
	d.panels.edition++
	return d.Work()
}

func (d *Debugger) press(msg tea.KeyPressMsg) {
	d.dialog.clear()
	switch key := msg.String(); {
	case d.runner.typing && key == pane.ReleaseKey:
		d.runner.typing = false
	case d.runner.typing:
		d.runner.tl.Console().Press(vt.KeyPressEvent(msg))
	case msg.Mod == tea.ModAlt && unicode.IsPrint(msg.Code):
		// Escape and a key in quick succession arrive as one.
		d.press(tea.KeyPressMsg{Code: tea.KeyEscape})
		d.press(tea.KeyPressMsg{Code: msg.Code, Text: string(msg.Code)})
	case d.dialog.Asking() && key != "ctrl+z":
		d.dialog.press(msg)
	default:
		d.keys().press(key, d.panels.closeSheets)
	}
}

// Work gives the command that carries on a move, a filter or an analysis. Its
// messages must come back to [Debugger.Update].
func (d *Debugger) Work() tea.Cmd {
	d.runner.work()
	s := d.panels.panel(mainRegion).scene // making its content may start work too
	// A resize is a signal that the program would not otherwise get, so it waits until it can be seen.
	if c := s.Timeline.Console(); c != nil && (s.Timeline.Head() == d.opened || s.Pane == pane.Output) {
		c.Resize(pane.TerminalSize(s))
	}
	d.selection.applyFilters()
	return d.tasks.Take()
}

// Draw implements [Screen].
func (d *Debugger) Draw(width, height int) string {
	d.panels.width, d.panels.height, d.panels.alone = max(width, 0), max(height, 0), false
	s := d.panels.scene()
	lines := append([]string{header(s, d.title, width)}, ui.Lines(frames{d.panels}.draw())...)
	footer := d.dialog.footer(currentSentence(s), d.keys().suggest(s, d.panels), width, height-len(lines))
	return ui.Block(append(lines, footer...), width, height)
}

// DrawPane gives the main panel alone, under a title in place of its tabs, for a
// host that shows several debuggers side by side.
func (d *Debugger) DrawPane(title string, width, height int) string {
	d.panels.width, d.panels.height, d.panels.alone = max(width, 0), max(height, 0), true
	return frames{d.panels}.frame(mainRegion, ui.Box{Title: title})
}
