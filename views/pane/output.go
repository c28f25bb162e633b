package pane

import (
	"charm.land/lipgloss/v2"

	"ldtui/views/console"
	"ldtui/views/ui"
)

// Output shows the program's terminal.
const Output ID = "Output"

// ReleaseKey is the one key that a program with the keyboard never gets.
const ReleaseKey = "ctrl+]"

type outputPane struct{ painter console.Painter }

// TerminalSize leaves the program the panel, less the list's margins.
func TerminalSize(s Scene) (width, height int) { return s.Width - 2, s.Height }

func (*outputPane) TabStyle(s Scene) ui.Style {
	if len(s.Timeline.Output()) > 0 {
		return ui.Plain
	}
	return ui.Muted
}

func (p *outputPane) Content(s Scene) *Content {
	picture, output := p.picture(s), s.Timeline.Output()
	if s.Typing {
		return &Content{Picture: withCursor(picture, s.Height), Note: (ui.Good | ui.Bold).Of("typing; " + ReleaseKey + " leaves")}
	}
	lines := picture.Lines
	if n := len(lines); n > 1 && lines[n-1] == "" {
		lines = lines[:n-1]
	}
	var newest *console.Chunk
	if len(output) > 0 {
		newest = &output[len(output)-1]
	}
	c := &Content{
		Rows: ui.Rows{
			Columns: []ui.Column{{Min: 1, Fill: true}},
			Len:     len(lines), Home: len(lines) - 1, Moment: len(output), Edition: [...]any{newest, s.Width, s.Height},
			Row: func(i int) ui.Row { return ui.Row{Cells: []string{lines[i]}} },
		},
		Empty: noOutput(s),
	}
	if s.Timeline.Alive() && s.Timeline.Console() != nil && !s.Alone {
		c.Note, c.Hints = ui.Muted.Of("press a to type to the program"), []string{"a"}
	}
	return c
}

func (p *outputPane) picture(s Scene) console.Picture {
	if c := s.Timeline.Console(); c != nil && s.Seq() == s.Timeline.Head() {
		if picture, ok := c.FullScreen(); ok {
			return picture
		}
	}
	width, height := TerminalSize(s)
	return p.painter.Paint(s.Timeline.Output(), width, height)
}

func noOutput(s Scene) []string {
	switch {
	case s.Trace().Header.Attached:
		return []string{"The program writes to its own terminal.", "ldtui attached to it, and leaves its input and output alone."}
	case s.Timeline.OutputUnknown():
		return []string{"This trace holds no output.", "Output can hold secrets, so it is left out unless you record with --keep-output."}
	}
	return []string{"The program has written nothing so far."}
}

// withCursor gives the last lines of the program's screen, with its cursor.
func withCursor(picture console.Picture, height int) []string {
	lines := make([]string, max(len(picture.Lines), 1))
	copy(lines, picture.Lines)
	x, line := picture.CursorX, lines[picture.CursorY]
	line += ui.Space(x + 1 - ui.Width(line))
	lines[picture.CursorY] = lipgloss.StyleRanges(line, lipgloss.NewRange(x, x+1, ui.Inverse.Gloss()))
	return ui.Indent(lines[max(len(lines)-height, 0):]...)
}
