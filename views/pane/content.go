package pane

import (
	"ldtui/views/breakpoint"
	"ldtui/views/ui"
)

// Content is a list, with a picture above it and a closer look at the selected row
// below. Its functions take that row, and any of them may be nil.
type Content struct {
	ui.Rows
	Empty   []string // paragraphs that stand in for a list without rows
	Picture []string // if set, is drawn in place of everything else
	Note    string   // for the bottom edge
	Hints   []string // the screen's keys that are of use here

	Above   func(row int) []string
	Below   func(row, height int) []string
	Reserve int // how many lines a long list leaves for Below

	Open      func(row int)                       // enter
	Moved     func(row int)                       // for a pane that keeps its selection elsewhere, and gives it as Home
	Back      func() bool                         // escape; reports whether it undid something
	BreakAt   func(row int) breakpoint.Breakpoint // what b suggests
	EventAt   func(row int) (seq int)             // the event that a row stands for, or trace.None
	SlotAt    func(row int) (addr uint64, symbol string)
	AddressAt func(row int) uint64 // what x suggests
	Copy      func(row int) string // when the row itself is not what to copy
}

// minListHeight is the least that a list keeps before what is around it gives way.
const minListHeight = 3

// above gives the picture over a list, if there is room for it.
func (c *Content) above(row, height int) []string {
	if c.Above == nil {
		return nil
	}
	if lines := c.Above(row); height-len(lines) >= minListHeight {
		return lines
	}
	return nil
}

// Frame draws the content in a box, with the note, the filter and the position in its bottom edge.
func (c *Content) Frame(list *ui.List, box ui.Box, width, height int) string {
	lines := c.draw(list, width-2, height-2, box.Focused)
	box.Note = c.Note
	list.Caption(c.Rows, &box)
	return box.Draw(lines, width, height)
}

func (c *Content) draw(list *ui.List, width, height int, focused bool) []string {
	switch {
	case c.Picture != nil:
		return c.Picture
	case c.Len == 0:
		return ui.Notice(width, height, c.Empty...)
	}
	selected, ok := list.Selected(c.Rows)
	if !ok {
		return list.Draw(c.Rows, width, height, focused)
	}
	lines := c.above(selected, height)
	height -= len(lines)
	// A short list leaves a blank line, and the rest of its room.
	listHeight := max(min(list.Height(c.Rows)+1, height-c.Reserve), minListHeight)
	if c.Below == nil || height-listHeight < 2 {
		return append(lines, list.Draw(c.Rows, width, height, focused)...)
	}
	lines = append(lines, list.Draw(c.Rows, width, listHeight, focused)...)
	return append(lines, ui.Clip(c.Below(selected, height-listHeight), width, height-listHeight)...)
}

// RowAt gives the row on line y of the last drawing, which had a height.
func (c *Content) RowAt(list *ui.List, y, height int) (int, bool) {
	selected, ok := list.Selected(c.Rows)
	if !ok {
		return 0, false
	}
	return list.At(c.Rows, y-len(c.above(selected, height)))
}
