package views

import (
	"ldtui/views/ui"
)

// panel is a part of the screen that can have the focus.
type panel int

const (
	objectsPanel panel = iota
	mainPanel
	logPanel
	sheetPanel
)

// content is what a panel shows: a list, with a picture above it and a closer
// look at the selected row below.
type content struct {
	ui.Rows
	empty []string // paragraphs that stand in for a list without rows
	note  ui.Line  // for the bottom edge

	above func(selected int) []ui.Line
	below func(selected, height int) []ui.Line
	// reserve is how many lines a long list leaves for below.
	reserve int

	moved   func(selected int)            // the user moved the selection
	open    func(selected int)            // enter
	breakAt func(selected int) Breakpoint // what b suggests
	slotAt  func(selected int) (addr uint64, symbol string)
	copy    func(selected int) string // when the row itself is not what to copy
}

// listKey names a list. Each pane keeps its own selection and filter.
type listKey struct {
	panel panel
	pane  Pane
}

// active gives the panel that takes the keys.
func (d *Debugger) active() panel {
	switch {
	case len(d.sheets) > 0:
		return sheetPanel
	case d.focus == logPanel && d.area(logPanel).height == 0:
		return mainPanel
	}
	return d.focus
}

func (d *Debugger) list(p panel) *ui.List {
	if p == sheetPanel {
		return &d.topSheet().list
	}
	key := listKey{panel: p}
	if p == mainPanel {
		key.pane = d.scene().pane
	}
	if d.lists[key] == nil {
		d.lists[key] = &ui.List{}
	}
	return d.lists[key]
}

// contentCache holds the panels' contents for as long as nothing changes.
type contentCache struct {
	key    contentKey
	panels [sheetPanel]*content
}

type contentKey struct {
	scene    scene
	view     View
	head     int
	order    timeOrder
	area     area
	findings int
}

func (d *Debugger) content(p panel) *content {
	if p == sheetPanel {
		return d.topSheet().content(d.sheetWidth())
	}
	s, inside := d.scene(), d.inside(p)
	// These two cost nothing to make, and depend on more than the key holds.
	switch {
	case p == logPanel:
		return d.logContent(s)
	case p == mainPanel && s.pane == Output:
		return d.outputPane(inside)
	}
	key := contentKey{s, d.view, d.tl.Head(), d.order, d.inside(mainPanel), d.findings.length}
	if d.contents.key != key {
		d.contents = contentCache{key: key}
	}
	if d.contents.panels[p] == nil {
		build := [...]func(scene, area) *content{
			0: d.objectTree, Maps: d.mapsPane, GOT: d.gotPane, Symbols: d.symbolsPane, Search: d.searchPane,
			Calls: d.callsPane, Time: d.timePane, Findings: d.findingsPane,
		}
		if p == objectsPanel {
			s.pane = 0
		}
		c := build[s.pane](s, inside)
		if c.Len == 0 && p == mainPanel {
			c.empty = append(c.empty, s.blindSpots()...)
		}
		d.contents.panels[p] = c
	}
	return d.contents.panels[p]
}

// minListHeight is the least that a list keeps before what is around it gives way.
const minListHeight = 3

// aboveLines gives the picture over a list, if there is room for it.
func (c *content) aboveLines(selected, height int) []ui.Line {
	if c.above == nil {
		return nil
	}
	if lines := c.above(selected); height-len(lines) >= minListHeight {
		return lines
	}
	return nil
}

// draw gives the inside of a panel.
func (c *content) draw(list *ui.List, width, height int, focused bool) []ui.Line {
	if c.Len == 0 {
		return ui.Notice(width, height, c.empty...)
	}
	selected, ok := list.Selected(c.Rows)
	if !ok {
		return list.Draw(c.Rows, width, height, focused)
	}
	lines := c.aboveLines(selected, height)
	height -= len(lines)
	// A short list leaves a blank line, and the rest of its room.
	listHeight := max(min(list.Height(c.Rows)+1, height-c.reserve), minListHeight)
	if c.below == nil || height-listHeight < 2 {
		return append(lines, list.Draw(c.Rows, width, height, focused)...)
	}
	lines = append(lines, list.Draw(c.Rows, width, listHeight, focused)...)
	return append(lines, ui.Clip(c.below(selected, height-listHeight), width, height-listHeight)...)
}

func (d *Debugger) drawPanel(p panel, box ui.Box, width, height int) []ui.Line {
	if width == 0 || height == 0 {
		return nil
	}
	c, list := d.content(p), d.list(p)
	box.Focused, box.Note = d.active() == p || d.alone, c.note
	if d.typing && p == mainPanel {
		return box.Draw(d.terminalLines(), width, height)
	}
	lines := c.draw(list, width-2, height-2, box.Focused)
	list.Caption(c.Rows, &box)
	if p == logPanel && list.Query() == "" {
		box.Count = nil // its rows are not the events' numbers
	}
	return box.Draw(lines, width, height)
}
