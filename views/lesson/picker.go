package lesson

import (
	tea "charm.land/bubbletea/v2"

	"ldtui/views/ui"
)

func (s *screen) pick(key string) tea.Cmd {
	if key == "space" || key == "enter" {
		return s.openChosen()
	}
	s.chosen = min(max(s.chosen+ui.RowsFor(key, 1), 0), len(s.lessons)-1)
	return nil
}

func (s *screen) drawPicker(width, height int) []ui.Line {
	rows := ui.Rows{
		Columns: []ui.Column{{Right: true}, {}, {Min: 1, Fill: true}}, Len: len(s.lessons), Home: s.chosen,
		Row: func(i int) ui.Row {
			l := s.lessons[i]
			return ui.Row{Cells: []ui.Line{ui.Muted.Format("%d", i+1), (ui.Accent | ui.Bold).Of(l.ID), ui.Bold.Of(l.Title)}}
		},
	}
	room := max(height-captionHeight, 0)
	list := append([]ui.Line{nil}, new(ui.List).Draw(rows, width-2, room-3, true)...)
	box := ui.Box{Title: ui.Bold.Of("Lessons on dynamic linking"), Focused: true}
	return append(box.Draw(list, width, room), prose(s.lessons[s.chosen].Summary+".", width)...)
}

func (s *screen) read(key string) {
	switch key {
	case "esc", "v", "space", "backspace":
		s.reading = false
	default:
		s.top += ui.RowsFor(key, max(s.height-4, 1))
	}
}

// drawFiles shows all of a lesson's sources, and how they are built and run.
func (s *screen) drawFiles(width, height int) []ui.Line {
	l := s.session.lesson
	var lines []ui.Line
	for _, file := range l.sources {
		lines = append(append(append(lines, ui.Rule(ui.Bold.Of(file.name), width-2)), listing(file, 0)...), nil)
	}
	lines = append(lines, ui.Rule(ui.Bold.Of("build and run"), width-2))
	lines = append(lines, l.buildCommands(width-2)...)
	for _, r := range l.runs {
		lines = append(lines, commandLines(r.String(), width-2)...)
	}
	s.top = max(min(s.top, len(lines)-(height-2)), 0)
	box := ui.Box{Title: ui.Bold.Of(l.Title), Count: ui.Muted.Format("line %d/%d", s.top+1, len(lines)), Focused: true}
	return box.Draw(lines[min(s.top, len(lines)):], width, height)
}
