package views

import (
	tea "charm.land/bubbletea/v2"

	"ldtui/trace"
	"ldtui/views/pane"
	"ldtui/views/ui"
)

// selection moves through, filters and acts on the rows of the panels.
type selection struct {
	tasks  *Tasks
	dialog *dialog
	panels *panels
}

func (s *selection) active() *panel { return s.panels.panel(s.panels.active()) }

func (s *selection) Selected() (int, bool) { return s.active().selected() }

func (s *selection) move(p *panel, by int) {
	p.list.Move(p.content.Rows, by)
	if row, ok := p.selected(); ok && p.content.Moved != nil {
		p.list.Release()
		p.content.Moved(row)
	}
}

func (s *selection) scroll(by int) { s.move(s.active(), by) }

// showWalk takes the binding from the main pane, unless the focused list has events of its own.
func (s *selection) showWalk() {
	p := s.active()
	if p.content.EventAt == nil {
		p = s.panels.panel(mainRegion)
	}
	pane.ShowWalk(p.scene, ofSelected(p, p.content.EventAt, trace.None))
}

// examine asks what to show in the Memory pane.
func (s *selection) examine() {
	p := s.panels.panel(mainRegion)
	pane.Examine(s.panels.byID[pane.Memory].pane, p.scene, ofSelected(p, p.content.AddressAt, 0))
}

func (s *selection) open() {
	if row, ok := s.Selected(); ok && s.active().content.Open != nil {
		s.active().content.Open(row)
	}
}

func (s *selection) copy() {
	row, ok := s.Selected()
	if !ok {
		return
	}
	c := s.active().content
	copied := c.Row(row).Text()
	if c.Copy != nil {
		copied = c.Copy(row)
	}
	s.tasks.Add(tea.SetClipboard(copied))
	s.dialog.Say(ui.Good, "Copied.")
}

func (s *selection) askForFilter() {
	p := s.active()
	if s.panels.active() == mainRegion {
		s.panels.pick(p.scene.Pane) // it must not change under its filter
	}
	q := p.list.Question("Rows with all of the words stay. Enter keeps the filter, and escape clears it.", s.scroll)
	q.Accept = func(query string) error {
		// The row becomes the user's choice, and outlasts the filter. In the log that
		// would be a move, which takes another enter.
		if query != "" && s.panels.active() != logRegion {
			s.scroll(0)
		}
		return nil
	}
	s.dialog.Ask(q)
}

// applyFilters gives one unfinished filter a slice of time, the focused one first.
func (s *selection) applyFilters() {
	for _, r := range []region{s.panels.active(), mainRegion, logRegion, objectsRegion} {
		if p := s.panels.panel(r); p.list.ApplyFilter(p.content.Rows) {
			s.tasks.Wake()
			return
		}
	}
}

// narrow serves [Debugger.Narrow].
func (s *selection) narrow(only, row string) bool {
	p := s.panels.panel(mainRegion)
	rows := p.content.Rows
	rows.Home = 0
	filter := func(words string) (selected int, found bool) {
		p.list.Filter(words)
		for more := true; more; {
			more = p.list.ApplyFilter(rows)
		}
		return p.list.Selected(rows)
	}
	selected, found := filter(only + " " + row)
	filter(only)
	if found && row != "" {
		p.list.Select(rows, selected)
	}
	return found
}
