package lesson

import (
	"strings"

	"ldtui/views/ui"
)

func (s *screen) drawPicker(width, height int) string {
	rows := ui.Rows{
		Columns: []ui.Column{{Right: true}, {}, {Min: 1, Fill: true}, {Right: true}}, Len: len(s.lessons), Home: s.chosen,
		Row: func(i int) ui.Row {
			l := s.lessons[i]
			place := ui.When(s.places[l] > 0, ui.Muted.Format("at %d/%d", s.places[l]+1, len(l.points)))
			return ui.Row{Cells: []string{ui.Muted.Format("%d", i+1), (ui.Accent | ui.Bold).Of(l.ID), ui.Bold.Of(l.Title), place}}
		},
	}
	room := max(height-captionHeight, 0)
	list := new(ui.List).Draw(rows, width-frame, room-frame, true)
	box := ui.Box{Title: ui.Bold.Of("Lessons on dynamic linking"), Focused: true}
	return ui.Stack(box.Draw(list, width, room), ui.Block(prose(s.lessons[s.chosen].summary(), width), width, captionHeight))
}

// summary gives the lesson's as a sentence.
func (l *Lesson) summary() string {
	return l.Summary + ui.When(strings.TrimRight(l.Summary, ".?!") == l.Summary, ".")
}
