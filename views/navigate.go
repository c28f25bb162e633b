package views

import (
	tea "charm.land/bubbletea/v2"

	"ldtui/trace"
	"ldtui/views/ui"
)

// place is where escape returns to after a jump.
type place struct {
	seq   int
	view  View
	focus panel
}

func (d *Debugger) remember() {
	d.history = append(d.history, place{d.tl.Cursor(), d.view, d.focus})
	d.sheets = nil
}

// jump goes to an event in a way that escape undoes.
func (d *Debugger) jump(seq int) {
	d.remember()
	if d.tl.Trace().Events()[seq].PID != d.tl.Chosen() {
		d.tl.Choose(0)
	}
	d.seek(seq)
}

// visit shows a pane on an object in a way that escape undoes.
func (d *Debugger) visit(pane Pane, id trace.ObjectID) {
	d.remember()
	d.view.Object = id
	d.showPane(pane)
	d.list(mainPanel).Release()
}

func (d *Debugger) goBack() {
	switch list := d.list(d.active()); {
	case list.Query() != "":
		list.Filter("")
	case len(d.sheets) > 0:
		d.closeSheet()
	case len(d.history) > 0:
		last := d.history[len(d.history)-1]
		d.history = d.history[:len(d.history)-1]
		d.view, d.focus = last.view, last.focus
		d.seek(last.seq)
	case d.view.Zoom:
		d.view.Zoom = false
	default:
		d.follow()
	}
}

func (d *Debugger) follow() {
	d.view = View{Zoom: d.view.Zoom}
	for _, list := range d.lists {
		list.Release()
	}
}

func (d *Debugger) showPane(p Pane) { d.view.Pane, d.focus = p, mainPanel }

func (d *Debugger) turnPane(by Pane) { d.showPane((d.scene().pane-1+by+Output)%Output + 1) }

func (d *Debugger) turnFocus(by panel) { d.focus = (d.focus + by + sheetPanel) % sheetPanel }

func (d *Debugger) moveSelection(p panel, by int) {
	d.list(p).Move(d.content(p).Rows, by)
	d.selectionMoved(p)
}

// selectionMoved serves the panels whose selection is kept elsewhere: as the
// cursor, or as the chosen object.
func (d *Debugger) selectionMoved(p panel) {
	list, c := d.list(p), d.content(p)
	if selected, ok := list.Selected(c.Rows); ok && c.moved != nil {
		c.moved(selected)
	}
}

// selection gives the active panel's content and selected row.
func (d *Debugger) selection() (c *content, row int, ok bool) {
	c = d.content(d.active())
	row, ok = d.list(d.active()).Selected(c.Rows)
	return c, row, ok
}

func (d *Debugger) openSelected() {
	if d.active() == mainPanel && d.scene().pane == Output {
		d.handOver()
	} else if c, row, ok := d.selection(); ok && c.open != nil {
		c.open(row)
	}
}

func (d *Debugger) copySelected() {
	if c, row, ok := d.selection(); ok {
		copied := c.Row(row).Text()
		if c.copy != nil {
			copied = c.copy(row)
		}
		d.cmds = append(d.cmds, tea.SetClipboard(copied))
		d.say(ui.Good, "Copied.")
	}
}

func (d *Debugger) askForFilter() {
	if d.active() == mainPanel {
		// The pane must not change under its filter.
		d.view.Pane = d.scene().pane
	}
	list := d.list(d.active())
	list.Filter("")
	d.prompt = &prompt{
		label:  "/",
		help:   "Rows with all of the words stay. Enter keeps the filter, and escape clears it.",
		change: list.Filter,
		accept: func(string) error {
			d.pickMatch()
			return nil
		},
	}
}

// pickMatch makes the row that a filter has selected the user's choice, so that it
// outlasts the filter. In the log that would be a move, which takes another enter.
func (d *Debugger) pickMatch() {
	if p := d.active(); p != logPanel && d.list(p).Query() != "" {
		d.moveSelection(p, 0)
	}
}

// panelAt gives the panel under the pointer, if it can take the mouse.
func (d *Debugger) panelAt(m tea.Mouse) (panel, bool) {
	panels := []panel{objectsPanel, mainPanel, logPanel}
	if len(d.sheets) > 0 {
		panels = []panel{sheetPanel}
	}
	for _, p := range panels {
		if d.area(p).holds(m.X, m.Y) {
			return p, d.prompt == nil && !d.typing
		}
	}
	return 0, false
}

func (d *Debugger) wheel(m tea.Mouse) {
	const rows = 3
	if p, ok := d.panelAt(m); ok && m.Button == tea.MouseWheelUp {
		d.moveSelection(p, -rows)
	} else if ok && m.Button == tea.MouseWheelDown {
		d.moveSelection(p, rows)
	}
}

// click focuses a panel and selects a tab or a row. On the selected row it is enter.
func (d *Debugger) click(m tea.Mouse) {
	if m.Button != tea.MouseLeft || d.prompt != nil {
		return
	}
	d.notice, d.typing = nil, false
	p, ok := d.panelAt(m)
	if !ok {
		d.sheets = nil
		return
	}
	wasActive, inside := d.active() == p, d.inside(p)
	if p != sheetPanel {
		d.focus = p
	}
	if p == mainPanel && m.Y < inside.y {
		d.clickTab(m.X - inside.x - 1)
		return
	}
	list, c := d.list(p), d.content(p)
	selected, ok := list.Selected(c.Rows)
	if !ok {
		return
	}
	switch row, ok := list.At(c.Rows, m.Y-inside.y-len(c.aboveLines(selected, inside.height))); {
	case ok && row == selected && wasActive:
		d.openSelected()
	case ok:
		list.Select(c.Rows, row)
		d.selectionMoved(p)
	}
}

func (d *Debugger) clickTab(x int) {
	for i, tab := range d.tabs(d.scene()) {
		if x -= tab.Width(); x < 0 {
			d.showPane(Pane(i + 1))
			return
		}
	}
}
