package views

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/pane"
	"ldtui/views/text"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

// longTrace is the number of events from which a file takes too long to open whole.
const longTrace = 1_500_000

// ReplayFile runs the debugger on a file until the user quits. A long one opens on its processes.
func ReplayFile(f *trace.File, options Options) error {
	if f.Len() < longTrace {
		return Run(New(timeline.Replay(f.Whole()), options))
	}
	return Run(NewOverview(f, options))
}

// Overview is the screen for a long trace: its process tree, and a debugger on the
// process that the user picks.
type Overview struct {
	options    Options
	nodes      []trace.Node[trace.Summary]
	events     int
	failed     []int // rows
	incomplete bool

	tasks         *Tasks
	dialog        dialog
	list          ui.List
	reader        *processReader
	debugger      *Debugger // nil while the tree shows
	helping       bool
	width, height int
}

// NewOverview gives the screen for a file, which only it may use until it is closed.
func NewOverview(f *trace.File, options Options) *Overview {
	o := &Overview{options: options, nodes: f.Processes(), events: f.Len(), incomplete: f.Incomplete != nil, tasks: new(Tasks)}
	o.reader = newProcessReader(f, o.tasks)
	for i, node := range o.nodes {
		if node.Item.Failed() {
			o.failed = append(o.failed, i)
		}
	}
	if o.incomplete {
		o.dialog.warn("This trace is " + f.Incomplete.Error() + ".")
	}
	return o
}

// Close implements [Screen]. It waits until the file is no longer being read.
func (o *Overview) Close() error { return o.reader.close() }

func (o *Overview) rows() ui.Rows {
	rows := pane.ProcessTree(o.nodes, o.width)
	// A build stops soon after its fault, and a complaint is surer than a status.
	for _, row := range o.failed {
		if o.nodes[row].Item.Complaint != "" || o.nodes[rows.Home].Item.Complaint == "" {
			rows.Home = row
		}
	}
	return rows
}

// Update implements [Screen].
func (o *Overview) Update(msg tea.Msg) tea.Cmd {
	if size, ok := msg.(tea.WindowSizeMsg); ok {
		o.width, o.height = size.Width, size.Height
	}
	o.tasks.Receive(msg)
	if o.debugger != nil {
		o.updateDebugger(msg)
	} else {
		o.updateTree(msg)
	}
	if o.list.ApplyFilter(o.rows()) {
		o.tasks.Wake()
	}
	return o.tasks.Take()
}

func (o *Overview) updateDebugger(msg tea.Msg) {
	var key string
	if press, ok := msg.(tea.KeyPressMsg); ok && !o.debugger.dialog.Asking() {
		key = press.String()
	}
	switch key {
	case "p":
		o.options.Breakpoints, o.debugger = o.debugger.runner.breakpoints, nil
	case "w":
		o.debugger.dialog.warn("This is one process of a long trace. To save the run, copy its file.")
	default:
		o.tasks.Add(o.debugger.Update(msg))
	}
}

func (o *Overview) updateTree(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		o.dialog.clear()
		if o.dialog.Asking() && msg.String() != "ctrl+z" {
			o.dialog.press(msg)
		} else {
			o.helping = o.helping && msg.String() == "?"
			o.keys().Press(msg.String())
		}
	case tea.PasteMsg:
		o.dialog.paste(msg.Content)
	case tea.MouseClickMsg:
		o.click(msg.Y)
	case tea.MouseWheelMsg:
		o.move(map[tea.MouseButton]int{tea.MouseWheelUp: -rowsPerNotch, tea.MouseWheelDown: rowsPerNotch}[msg.Button])
	}
}

func (o *Overview) keys() ui.KeyMap {
	return slices.Concat(ui.KeyMap{
		ui.Bind("enter", "open", "open the process in the debugger, where p comes back here", o.openSelected),
		ui.Bind("n", "next failed", "next process that failed", func() { o.nextFailed(1) }),
		ui.Bind("N", "previous", "previous process that failed", func() { o.nextFailed(-1) }),
		ui.Bind("/", "filter", "filter as you type", o.askForFilter),
		ui.Bind(":", "go to event", "open the process of an event, by its number", o.askForEvent),
		ui.Bind("esc", "", "stop reading a process, or clear the filter", o.back),
	}, ui.ListKeys(o.list.Page, o.move), ui.KeyMap{
		ui.Bind("ctrl+z", "", "suspend", func() { o.tasks.Add(tea.Suspend) }),
		ui.Bind("?", "help", "this help", func() { o.helping = !o.helping }),
		ui.Bind("q ctrl+c", "quit", "quit", func() { o.tasks.Add(tea.Quit) }),
	})
}

func (o *Overview) move(rows int) { o.list.Move(o.rows(), rows) }

func (o *Overview) click(y int) {
	const above = 2 // the top line, and the box's edge
	row, ok := o.list.At(o.rows(), y-above)
	switch selected, _ := o.list.Selected(o.rows()); {
	case !ok || o.helping:
	case row == selected:
		o.openSelected()
	default:
		o.list.Select(o.rows(), row)
	}
}

func (o *Overview) back() {
	if !o.reader.stop() {
		o.list.Filter("")
	}
}

func (o *Overview) nextFailed(by int) {
	if len(o.failed) == 0 {
		o.dialog.Say(ui.Accent, "No process failed.")
		return
	}
	selected, _ := o.list.Selected(o.rows())
	i, isFailed := slices.BinarySearch(o.failed, selected)
	if isFailed || by < 0 {
		i += by
	}
	o.list.Filter("")
	o.list.Select(o.rows(), o.failed[(i+len(o.failed))%len(o.failed)])
}

func (o *Overview) askForFilter() {
	o.dialog.Ask(o.list.Question(`Rows with all of the words stay: a pid, a program, "failed", or part of a loader's complaint.`, o.move))
}

func (o *Overview) askForEvent() {
	o.dialog.Ask(eventQuestion(o.events, func(number int) error {
		o.reader.read(func(f *trace.File) trace.Summary { return f.ProcessOf(number) }, number, o.open)
		return nil
	}))
}

func (o *Overview) openSelected() {
	if row, ok := o.list.Selected(o.rows()); ok {
		p := o.nodes[row].Item
		o.reader.read(func(*trace.File) trace.Summary { return p }, p.Started, o.open)
	}
}

// open shows a process at an event, or at its first if that is later.
func (o *Overview) open(p readProcess, number int) {
	o.list.Select(o.rows(), slices.IndexFunc(o.nodes, func(n trace.Node[trace.Summary]) bool { return n.Item == p.Summary }))
	own := p.trace.At(p.trace.SeqOf(max(number, p.Started))).For(p.PID)
	tl := timeline.Replay(p.trace)
	tl.Choose(p.PID)
	tl.Seek(own.Seq())
	if own.Events().Len() == 0 && p.Events > 0 {
		tl.Seek(own.Seq() + slices.IndexFunc(p.trace.Events()[own.Seq():], func(e trace.Event) bool { return e.PID == p.PID }))
	}
	o.dialog.Close()
	o.debugger = New(tl, o.options)
	if p.abridged > 0 {
		o.debugger.dialog.warn("This process repeats its dl* calls, and " + words.Count(p.abridged, "event") + " of those are left out.")
	} else if p.trace.Incomplete == nil {
		o.debugger.dialog.Say(ui.Accent, "p goes back to the processes.")
	}
	o.updateDebugger(tea.WindowSizeMsg{Width: o.width, Height: o.height})
}

// Draw implements [Screen].
func (o *Overview) Draw(width, height int) string {
	if o.debugger != nil {
		return o.debugger.Draw(width, height)
	}
	const footerHeight = 3
	rows, boxHeight := o.rows(), max(height-1-footerHeight, 0)
	body := (&pane.Content{Rows: rows}).Frame(&o.list, ui.Box{Title: ui.Bold.Of("Processes"), Focused: true}, width, boxHeight)
	if o.helping {
		body = ui.Box{Title: ui.Bold.Of("Keys"), Focused: true}.Draw(pane.KeyLines(o.keys()), width, boxHeight)
	}
	footer := o.dialog.footer(o.sentence(rows), o.keys(), width, height-1-boxHeight)
	return ui.Block(slices.Concat([]string{o.header(width)}, ui.Lines(body), footer), width, height)
}

func (o *Overview) header(width int) string {
	var name string
	if exec := o.nodes[0].Item.Exec; exec != nil {
		name = text.Base(exec.Path)
	}
	left := ui.Join("  ", ui.Bold.Of(name), words.Count(len(o.nodes), "process"),
		ui.When(len(o.failed) > 0, ui.Bad.Of("✗ "+words.Number(len(o.failed))+" failed")),
		ui.When(o.incomplete, ui.Warn.Of("! incomplete")))
	return ui.Spread(" "+left, ui.Muted.Of(words.Count(o.events, "event"))+" ", width)
}

func (o *Overview) sentence(rows ui.Rows) string {
	if percent, reading := o.reader.progress(); reading {
		return ui.Warn.Format("Reading the process, %d%%…", percent) + " Escape stops it."
	}
	if row, ok := o.list.Selected(rows); ok {
		return pane.ProcessFacts(o.nodes[row].Item)
	}
	return ""
}
