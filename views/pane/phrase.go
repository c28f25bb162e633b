package pane

import (
	"fmt"

	"ldtui/views/text"
	"ldtui/views/ui"
)

// shortAddress keeps the digits that tell the addresses in one object apart.
func shortAddress(addr uint64) string { return fmt.Sprintf("…%05x", addr&0xfffff) }

func (s Scene) number(seq int) string { return ui.Muted.Format("#%d", s.Trace().Number(seq)) }

// facts joins short phrases into one line.
func facts(parts ...string) string { return ui.Join(ui.Border.Of(" · "), parts...) }

// flow sets short phrases side by side, on as many lines as they need.
func flow(width int, parts ...string) []string {
	var lines []string
	var line string
	for _, part := range parts {
		if line != "" && ui.Width(facts(line, part)) > width-2 {
			lines, line = append(lines, ui.Paragraph(line, width)...), ""
		}
		line = facts(line, part)
	}
	if line == "" {
		return lines
	}
	return append(lines, ui.Paragraph(line, width)...)
}

// fact gives a labelled value, or nothing when the value is empty.
func fact(label, value string) string {
	return ui.When(value != "", ui.Muted.Of(label+" ")+text.Safe(value))
}
