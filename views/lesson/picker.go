package lesson

import (
	"ldtui/views/ui"
)

func (s *screen) drawPicker(width, height int) string {
	rows := ui.Rows{
		Columns: []ui.Column{{Right: true}, {}, {Min: 1, Fill: true}}, Len: len(s.lessons), Home: s.chosen,
		Row: func(i int) ui.Row {
			l := s.lessons[i]
			return ui.Row{Cells: []string{ui.Muted.Format("%d", i+1), (ui.Accent | ui.Bold).Of(l.ID), ui.Bold.Of(l.Title)}}
		},
	}
	room := max(height-captionHeight, 0)
	list := append([]string{""}, new(ui.List).Draw(rows, width-2, room-3, true)...)
	box := ui.Box{Title: ui.Bold.Of("Lessons on dynamic linking"), Focused: true}
	return ui.Stack(box.Draw(list, width, room), ui.Block(prose(s.lessons[s.chosen].Summary+".", width), width, captionHeight))
}

// drawFiles shows all of a lesson's sources, and how they are built and run.
func (s *screen) drawFiles(width, height int) string {
	l := s.session.lesson
	var lines []string
	for _, file := range l.sources {
		lines = append(append(append(lines, ui.Rule(ui.Bold.Of(file.name), width-2)), listing(file, 0)...), "")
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
