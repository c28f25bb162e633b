package views

import (
	"github.com/charmbracelet/x/ansi"

	"ldtui/trace"
	"ldtui/views/console"
	"ldtui/views/ui"
)

// terminalSize leaves the program the main panel, less the list's margins.
func (d *Debugger) terminalSize() (width, height int) {
	inside := d.inside(mainPanel)
	return inside.width - 2, inside.height
}

// fitConsole resizes the program's terminal, but only while it is on screen or
// before the program has run: a resize is a signal that it would not otherwise get.
func (d *Debugger) fitConsole() {
	if c := d.tl.Console(); c != nil && (d.tl.Head() == d.opened || d.scene().pane == Output) {
		c.Resize(d.terminalSize())
	}
}

func (d *Debugger) picture() console.Picture {
	if c := d.tl.Console(); c != nil && d.tl.Cursor() == d.tl.Head() {
		if picture, ok := c.FullScreen(); ok {
			return picture
		}
	}
	width, height := d.terminalSize()
	return d.painter.Paint(d.tl.Output(), width, height)
}

func (d *Debugger) outputPane(inside area) *content {
	lines, output := d.picture().Lines, d.tl.Output()
	if n := len(lines); n > 1 && lines[n-1] == "" {
		lines = lines[:n-1]
	}
	var newest *console.Chunk
	if len(output) > 0 {
		newest = &output[len(output)-1]
	}
	c := &content{
		Rows: ui.Rows{
			Columns: []ui.Column{{Min: 1, Fill: true}},
			Len:     len(lines), Home: len(lines) - 1, Moment: len(output), Edition: [...]any{newest, inside},
			Row: func(i int) ui.Row { return ui.Row{Cells: []ui.Line{ui.Plain.Of(lines[i])}} },
		},
		empty: d.noOutput(),
	}
	if d.typing {
		c.note = (ui.Good | ui.Bold).Of("typing; " + releaseKey + " leaves")
	} else if d.tl.Alive() && d.tl.Console() != nil && !d.alone {
		c.note = ui.Muted.Of("press a to type to the program")
	}
	return c
}

func (d *Debugger) noOutput() []string {
	switch t := d.tl.Trace(); {
	case t.Header.Attached:
		return []string{"The program writes to its own terminal.", "ldtui attached to it, and leaves its input and output alone."}
	case d.tl.Recorded() && t.OfKind(trace.KindOutput).Len() == 0:
		return []string{"This trace holds no output.", "Output can hold secrets, so it is left out unless you record with --keep-output."}
	}
	return []string{"The program has written nothing so far."}
}

// terminalLines gives the program's screen with its cursor, for while it has the keyboard.
func (d *Debugger) terminalLines() []ui.Line {
	picture := d.picture()
	_, height := d.terminalSize()
	lines := []ui.Line{ui.Inverse.Of(" ")}
	if len(picture.Lines) > 0 {
		lines = nil
	}
	for y := max(len(picture.Lines)-height, 0); y < len(picture.Lines); y++ {
		line := ui.Plain.Of(picture.Lines[y])
		if y == picture.CursorY {
			x, padded := picture.CursorX, line.Fit(max(line.Width(), picture.CursorX+1)).String()
			rest := ansi.TruncateLeftWc(padded, x, "")
			under := ansi.TruncateWc(ansi.Strip(rest), 1, "")
			line = ui.Concat(
				ui.Plain.Of(ansi.TruncateWc(padded, x, "")),
				ui.Inverse.Of(under), ui.Plain.Of(ansi.TruncateLeftWc(rest, ansi.StringWidthWc(under), "")))
		}
		lines = append(lines, line)
	}
	return ui.Indent(lines...)
}

// handOver gives the program the keyboard, and lets it run.
func (d *Debugger) handOver() {
	d.showPane(Output)
	if !d.tl.Alive() || d.tl.Console() == nil {
		d.say(ui.Warn, "Only a running program that ldtui started can take the keyboard.")
		return
	}
	d.typing = true
	if d.move != nil && d.move.again != nil && d.tl.Running() {
		return
	}
	// A step would take the keyboard back at the program's next event.
	d.whenStopped(true, func() {
		d.tl.Seek(d.tl.Head())
		d.resume(forwards)
		d.typing = true
	})
}
