package views

import (
	tea "charm.land/bubbletea/v2"

	"ldtui/views/pane"
	"ldtui/views/ui"
)

// mouse turns clicks and the wheel into what keys do.
type mouse struct {
	dialog    *dialog
	runner    *runner
	panels    *panels
	selection *selection
}

const rowsPerNotch = 3

func (m mouse) update(msg tea.MouseMsg) {
	at := msg.Mouse()
	r, inside := m.regionAt(at)
	switch _, clicked := msg.(tea.MouseClickMsg); {
	case clicked && at.Button == tea.MouseLeft:
		m.dialog.clear()
		m.runner.typing = false
		if tab, ok := m.tabAt(at); ok {
			m.panels.pick(tab)
		} else if inside {
			m.click(r, at)
		} else {
			m.panels.closeSheets()
		}
	case !inside, m.runner.typing:
	case at.Button == tea.MouseWheelUp:
		m.selection.move(m.panels.panel(r), -rowsPerNotch)
	case at.Button == tea.MouseWheelDown:
		m.selection.move(m.panels.panel(r), rowsPerNotch)
	}
}

// regionAt gives the region under the pointer, if it can take the mouse.
func (m mouse) regionAt(at tea.Mouse) (region, bool) {
	regions := []region{objectsRegion, mainRegion, logRegion}
	if m.panels.sheet() != nil {
		regions = []region{sheetRegion}
	}
	for _, r := range regions {
		if m.panels.area(r).holds(at.X, at.Y) {
			return r, true
		}
	}
	return 0, false
}

// click focuses a region and selects a row. On the selected row it is enter.
func (m mouse) click(r region, at tea.Mouse) {
	wasActive, inside := m.panels.active() == r, m.panels.area(r).inside()
	if r != sheetRegion {
		m.panels.focus = r
	}
	p := m.panels.panel(r)
	selected, _ := p.selected()
	switch row, ok := p.content.RowAt(&p.list, at.Y-inside.y, inside.height); {
	case ok && row == selected && wasActive:
		m.selection.open()
	case ok:
		p.list.Select(p.content.Rows, row)
		m.selection.move(p, 0)
	}
}

func (m mouse) tabAt(at tea.Mouse) (pane.ID, bool) {
	tabs, a := frames{m.panels}.tabs()
	for i, tab := range tabs {
		a.width = ui.Width(tab)
		if a.holds(at.X, at.Y) {
			return pane.IDs()[i], m.panels.sheet() == nil
		}
		a.x += a.width
	}
	return "", false
}
