package lesson

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ldtui/views/text"
	"ldtui/views/ui"
)

// terminal gives the point's commands and what they have printed, for a box of a width.
func (p *player) terminal(width int) []string {
	var lines []string
	for _, e := range p.point().terminal {
		command, printed := e.command.text, p.setup.printed[e.command.text]
		if e.run != "" {
			command, printed = p.lesson.run(e.run).written, outputOf(p.runs[e.run].Timeline())
		}
		lines = append(lines, commandLines(command, width-frame)...)
		for line := range strings.Lines(printed) {
			shown := text.Safe(expandTabs(strings.TrimRight(line, "\r\n ")))
			lines = append(lines, ui.Paragraph(shown, width-frame)...)
		}
	}
	return lines
}

// boxed gives the height of a box around lines. There is none around none.
func boxed(lines []string) int {
	if len(lines) == 0 {
		return 0
	}
	return len(lines) + frame
}

func (l *Lesson) buildCommands(width int) []string {
	var lines []string
	for _, t := range l.targets {
		lines = append(lines, commandLines(t.command.text, width)...)
	}
	return lines
}

// commandLines shows a command after a prompt, broken as a shell allows.
func commandLines(command string, width int) []string {
	const prompt, more = " $ ", " \\"
	lines := ui.Wrap(ui.Bold.Of(text.Safe(command)), width-len(prompt)-len(more))
	for i := range lines {
		lead := ui.Space(len(prompt))
		if i == 0 {
			lead = (ui.Good | ui.Bold).Of(prompt)
		}
		lines[i] = lead + lines[i] + ui.When(i < len(lines)-1, ui.Muted.Of(more))
	}
	return lines
}

func expandTabs(line string) string {
	const tabStop = 8
	parts := strings.Split(line, "\t")
	for i, part := range parts[:len(parts)-1] {
		parts[i] += strings.Repeat(" ", tabStop-ansi.StringWidth(part)%tabStop)
	}
	return strings.Join(parts, "")
}
