package lesson

import (
	"strings"

	"ldtui/views/text"
	"ldtui/views/ui"
)

// terminal gives the point's commands and what they have printed, for a box of a width.
func (p *player) terminal(width int) []ui.Line {
	var lines []ui.Line
	for _, e := range p.point().terminal {
		command, printed := e.command, p.stage.printed[e.command]
		if e.run != "" {
			command = p.lesson.run(e.run).String()
			for _, chunk := range p.takes[e.run].Timeline().Output() {
				printed += chunk.Text
			}
		}
		lines = append(lines, commandLines(command, width-frame)...)
		for line := range strings.Lines(printed) {
			shown := text.Safe(expandTabs(strings.TrimRight(line, "\r\n ")))
			lines = append(lines, ui.Indent(ui.Plain.Of(shown).Wrap(width-frame-2)...)...)
		}
	}
	return lines
}

// boxed gives the height of a box around lines. There is none around none.
func boxed(lines []ui.Line) int {
	if len(lines) == 0 {
		return 0
	}
	return len(lines) + frame
}

func terminalBox(lines []ui.Line, width, height int) []ui.Line {
	return ui.Box{Title: ui.Bold.Of("terminal")}.Draw(ui.Clip(lines, width-frame, height-frame), width, height)
}

func (l *Lesson) buildCommands(width int) []ui.Line {
	var lines []ui.Line
	for _, t := range l.targets {
		lines = append(lines, commandLines(t.command, width)...)
	}
	return lines
}

// commandLines shows a command after a prompt, broken as a shell allows.
func commandLines(command string, width int) []ui.Line {
	const prompt, more = " $ ", " \\"
	lines := ui.Bold.Of(command).Wrap(width - len(prompt) - len(more))
	for i := range lines {
		lead := ui.Space(len(prompt))
		if i == 0 {
			lead = (ui.Good | ui.Bold).Of(prompt)
		}
		if lines[i] = ui.Concat(lead, lines[i]); i < len(lines)-1 {
			lines[i] = ui.Concat(lines[i], ui.Muted.Of(more))
		}
	}
	return lines
}

func expandTabs(line string) string {
	const tabStop = 8
	parts := strings.Split(line, "\t")
	for i, part := range parts[:len(parts)-1] {
		parts[i] += strings.Repeat(" ", tabStop-len(part)%tabStop)
	}
	return strings.Join(parts, "")
}
