package lesson

import (
	"ldtui/views/pane"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// sheet is a list that takes the lesson's place on the screen: its files, its points or its keys.
type sheet struct {
	title string
	lines func(width int) []string
	at    int            // the first line on screen or, with pick, the selected one
	pick  func(line int) // nil if there is nothing to choose
	typed int            // the number so far
}

func (sh *sheet) draw(width, height int) string {
	lines, box := sh.lines(width-frame), ui.Box{Title: ui.Bold.Of(sh.title), Focused: true}
	if sh.pick == nil {
		sh.at = max(min(sh.at, len(lines)-(height-frame)), 0)
		box.Count = ui.Muted.Format("line %d/%d", sh.at+1, len(lines))
		return box.Draw(lines[min(sh.at, len(lines)):], width, height)
	}
	rows := ui.Rows{
		Columns: []ui.Column{{Min: 1, Fill: true}}, Len: len(lines), Home: sh.at,
		Row: func(i int) ui.Row { return ui.Row{Cells: []string{lines[i]}} },
	}
	return box.Draw(new(ui.List).Draw(rows, width-frame, height-frame, true), width, height)
}

func (sh *sheet) keys(page func() int, closeSheet func()) ui.KeyMap {
	if sh.pick == nil {
		return append(ui.ListKeys(page, func(by int) { sh.at += by }), ui.Hint("↑↓", "scroll"),
			ui.Bind("esc v ? space backspace", "return to the lesson", "", closeSheet))
	}
	n := len(sh.lines(0))
	choose := func(by int) { sh.at, sh.typed = min(max(sh.at+by, 0), n-1), 0 }
	return append(ui.ListKeys(page, choose), ui.Hint("↑↓", "choose"),
		ui.BindEach("0 1 2 3 4 5 6 7 8 9", "type its number", "", func(key string) {
			number := int(key[0] - '0')
			if longer := 10*sh.typed + number; longer <= n {
				number = longer
			}
			sh.at, sh.typed = min(max(number, 1), n)-1, number
		}).As("0-9"),
		ui.Bind("enter space", "go there", "", func() {
			closeSheet()
			sh.pick(sh.at)
		}),
		ui.Bind("esc backspace", "stay", "", closeSheet))
}

// filesSheet shows all of a lesson's sources, and how they are built and run.
func filesSheet(l *Lesson) *sheet {
	return &sheet{title: l.Title, lines: func(width int) (lines []string) {
		for _, file := range l.shownSources() {
			lines = append(append(append(lines, ui.Rule(ui.Bold.Of(text.Safe(file.name)), width)), listing(file, 0)...), "")
		}
		lines = append(append(lines, ui.Rule(ui.Bold.Of("build and run"), width)), l.buildCommands(width)...)
		for _, r := range l.runs {
			lines = append(lines, commandLines(r.written, width)...)
		}
		return lines
	}}
}

func pointsSheet(l *Lesson, current int, pick func(int)) *sheet {
	return &sheet{title: "Go to a point", at: current, pick: pick, lines: func(int) (lines []string) {
		for i, pt := range l.points {
			lines = append(lines, ui.Muted.Format("%2d  ", i+1)+pt.heading.text+ui.When(pt.question != nil, ui.Warn.Of("  ?")))
		}
		return lines
	}}
}

func keysSheet(keys ui.KeyMap) *sheet {
	return &sheet{title: "The keys of a lesson", lines: func(width int) []string {
		const others = "Any other key of the debugger also leaves the script to explore. There, ? gives the debugger's keys."
		return append(append(pane.KeyLines(keys), ""), ui.Paragraph(ui.Muted.Of(others), width)...)
	}}
}
