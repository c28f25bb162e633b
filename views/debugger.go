package views

import (
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"ldtui/trace"
	"ldtui/views/console"
	"ldtui/views/text"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

// Options are a debugger's settings.
type Options struct {
	Title       string // names the run in the top line
	Breakpoints []Breakpoint
}

// View is what the user has chosen to look at. A zero field follows the current event.
type View struct {
	Pane   Pane
	Object trace.ObjectID
	Symbol string // the slot to select in the GOT pane, as the file spells it
	Zoom   bool   // only the focused panel shows
}

// Debugger is the screen for one timeline.
type Debugger struct {
	tl      *timeline.Timeline
	options Options
	opened  int // the newest event when the timeline was opened
	view    View
	focus   panel
	mangled bool
	typing  bool // the program has the keyboard
	order   timeOrder

	width, height int
	alone         bool // the main panel is all that is drawn
	lists         map[listKey]*ui.List
	sheets        []*sheet // the last is on top
	prompt        *prompt
	notice        ui.Line
	history       []place

	// These are worked out from the trace, and kept because they cost time.
	log      eventLog
	symbols  definitionIndex
	findings findingsCache
	painter  console.Painter
	contents contentCache

	move    *move
	queued  []func()
	polling bool
	sifting bool
	saving  sync.WaitGroup
	cmds    []tea.Cmd
}

// New gives a debugger, which owns the timeline from then on.
func New(tl *timeline.Timeline, options Options) *Debugger {
	options.Breakpoints = slices.Clone(options.Breakpoints)
	d := &Debugger{options: options, focus: logPanel}
	d.open(tl)
	return d
}

// open starts afresh on a timeline. Settings and breakpoints stay.
func (d *Debugger) open(tl *timeline.Timeline) {
	d.tl, d.lists, d.history, d.view.Object = tl, map[listKey]*ui.List{}, nil, 0
	d.log, d.symbols, d.findings = eventLog{}, definitionIndex{}, findingsCache{}
	d.opened = tl.Head()
	t := tl.Trace()
	if t.Incomplete != nil {
		d.say(ui.Warn, "This trace is "+t.Incomplete.Error()+".")
	} else if t.Header.Attached && tl.Alive() {
		d.say(ui.Warn, "The process is stopped until you press c or q.")
	} else if loaders := t.OfKind(trace.KindLoader); loaders.Len() == 1 && loaders.Seq(0) != tl.Cursor() && isStatic(t.At(loaders.Seq(0))) {
		d.say(ui.Warn, text.Printer{Trace: t}.Sentence(loaders.At(0)))
	}
}

// Timeline gives the current timeline. A restart replaces it. After moving it,
// call [Debugger.Work].
func (d *Debugger) Timeline() *timeline.Timeline { return d.tl }

// Show chooses what to look at, and clears away whatever the user left open.
func (d *Debugger) Show(v View) {
	d.view, d.focus = v, mainPanel
	d.sheets, d.prompt, d.notice, d.history, d.typing = nil, nil, nil, nil, false
	clear(d.lists)
}

// Capturing reports whether the debugger needs every key: a prompt or a sheet is
// open, or the program has the keyboard.
func (d *Debugger) Capturing() bool { return d.prompt != nil || d.typing || len(d.sheets) > 0 }

// Close waits for a save to finish, and ends the process.
func (d *Debugger) Close() error {
	err := d.tl.Close()
	d.saving.Wait()
	return err
}

// reply is the result of a debugger's background work. With several on one
// screen, each takes only its own.
type reply struct {
	to    *Debugger
	apply func()
}

// background runs work off the screen's goroutine, and then what it returns on it.
func (d *Debugger) background(work func() (apply func())) {
	d.cmds = append(d.cmds, func() tea.Msg { return reply{d, work()} })
}

// Update implements [Screen].
func (d *Debugger) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		d.width, d.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		d.press(msg)
	case tea.PasteMsg:
		d.paste(msg.Content)
	case tea.MouseClickMsg:
		d.click(msg.Mouse())
	case tea.MouseWheelMsg:
		d.wheel(msg.Mouse())
	case reply:
		if msg.to == d {
			msg.apply()
		}
	}
	return d.Work()
}

// Work gives the command that carries on a move, a filter or an analysis. Its
// messages must come back to [Debugger.Update].
func (d *Debugger) Work() tea.Cmd {
	d.settle()
	d.watch()
	d.diagnose()
	d.fitConsole()
	d.sift()
	cmd := tea.Batch(d.cmds...)
	d.cmds = nil
	return cmd
}

// frameTime spaces out the redrawing of a program that keeps running.
const frameTime = 30 * time.Millisecond

func (d *Debugger) watch() {
	if d.polling || !d.tl.Moving() {
		return
	}
	d.polling = true
	var rest time.Duration
	if d.tl.Running() && d.move != nil {
		rest = min(time.Since(d.move.began)/4, frameTime)
	}
	news := d.tl.News()
	d.background(func() func() {
		time.Sleep(rest)
		<-news
		return func() {
			d.polling = false
			d.tl.Poll()
		}
	})
}

// sift gives one unfinished filter a slice of time, the focused one first.
func (d *Debugger) sift() {
	for _, p := range []panel{d.active(), mainPanel, logPanel, objectsPanel} {
		if list := d.list(p); list.Query() == "" || !list.Sift(d.content(p).Rows) {
			continue
		}
		if !d.sifting {
			d.sifting = true
			d.background(func() func() { return func() { d.sifting = false } })
		}
		return
	}
}

// say shows a message until the next key.
func (d *Debugger) say(style ui.Style, message string) { d.notice = style.Of(text.Safe(message)) }

func (d *Debugger) fail(err error) { d.say(ui.Bad, err.Error()+".") }
