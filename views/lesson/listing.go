package lesson

import (
	"strings"

	"ldtui/views/text"
	"ldtui/views/ui"
)

// listing numbers a source's lines, and marks the current one.
func listing(file source, current int) []string {
	var lines []string
	for i, line := range file.lines() {
		line = text.Safe(expandTabs(line))
		if i+1 == current {
			lines = append(lines, (ui.Fresh|ui.Bold|ui.Selected).Format("▶%3d  %s ", i+1, line))
			continue
		}
		code, comment, _ := strings.Cut(line, "//")
		lines = append(lines, ui.Muted.Format(" %3d  ", i+1)+code+ui.When(comment != "", ui.Good.Of("//"+comment)))
	}
	return lines
}

// excerpt frames the part of a listing around its current line, or else its end.
func excerpt(pt point, lines []string, width, height int) string {
	room := max(height-frame, 0)
	top := len(lines) - room
	if pt.line > 0 {
		top = min(top, pt.line-1-room/2)
	}
	return ui.Box{Title: ui.Bold.Of(text.Safe(pt.source.name))}.Draw(lines[max(top, 0):], width, height)
}
