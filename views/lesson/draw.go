package lesson

import (
	"slices"
	"strings"

	"ldtui/views/text"
	"ldtui/views/ui"
)

const (
	captionHeight   = 4 // kept whatever the caption's length, so that nothing jumps
	maxCaptionWidth = 112
	frame           = 2 // the cells that a box takes, in either direction

	// A pane needs this much before the source gets more than its least.
	paneWidth, paneHeight           = 70, 13
	leastPaneWidth, leastPaneHeight = 64, 9
	leastSourceHeight               = frame + 3
	minSourceWidth                  = 58
)

func (s *session) hints() []ui.Hint {
	next := "next"
	if s.wanted == len(s.lesson.points)-1 {
		next = "finish"
	}
	return []ui.Hint{
		{Key: "space", Label: next}, {Key: "backspace", Label: "back"}, {Key: "enter", Label: "explore"},
		{Key: "v", Label: "files"}, {Key: "esc", Label: "lessons"},
	}
}

// draw gives the current point: a heading, what to look at, and what to see in it.
func (s *session) draw(width, height int) []ui.Line {
	lines := []ui.Line{s.header(width)}
	if s.player == nil {
		return append(lines, ui.Box{Title: ui.Bold.Of("Building")}.Draw(s.lesson.buildCommands(width-frame), width, height-1)...)
	}
	if s.notLive != nil && s.wanted == s.noticed {
		why, _, _ := strings.Cut(s.notLive.Error(), "\n")
		notice := ui.Warn.Of("This is a recording, because " + text.Safe(why) + ".")
		lines = append(lines, ui.Indent(ui.Clip(notice.Wrap(width-2), width-2, 3)...)...)
	}
	caption := prose(s.player.caption, width)
	room := max(height-len(lines)-max(len(caption), captionHeight), 0)
	return append(append(lines, ui.Block(s.player.draw(width, room), width, room)...), caption...)
}

func (s *session) header(width int) ui.Line {
	mode := ui.Good.Of("● live")
	switch {
	case s.player == nil:
		mode = ui.Muted.Of("… building")
	case s.notLive != nil:
		mode = ui.Warn.Of("◇ recording")
	}
	place := ui.Concat((ui.Accent|ui.Bold).Format(" %d/%d ", s.wanted+1, len(s.lesson.points)),
		ui.Space(1), ui.Bold.Of(s.lesson.points[s.wanted].heading))
	mode = ui.Concat(mode, ui.Space(1))
	return ui.Spread(place, ui.FirstFit(width-place.Width()-2, ui.Concat(ui.Muted.Of(s.lesson.ID+"  "), mode), mode), width)
}

// prose wraps a caption, and highlights what stands between backquotes.
func prose(caption string, width int) []ui.Line {
	var line ui.Line
	for i, part := range strings.Split(caption, "`") {
		line = append(line, [...]ui.Style{ui.Bold, ui.Fresh | ui.Bold}[i%2].Of(part)...)
	}
	return ui.Indent(line.Wrap(min(width-2, maxCaptionWidth))...)
}

// draw lays the point out. On a wide screen the source has a column of its own.
func (p *player) draw(width, height int) []ui.Line {
	pt := p.point()
	if pt.source.name == "" {
		return p.drawExhibits(width, height)
	}
	source := listing(pt.source, pt.line)
	left := minSourceWidth
	for _, file := range p.lesson.sources { // all of them, so that the column stays put
		for _, line := range listing(file, 0) {
			left = max(left, line.Width()+frame+1)
		}
	}
	if len(pt.panes) < 2 && width >= left+paneWidth {
		return p.drawColumns(source, left, width-left, height)
	}
	needed := boxed(p.terminal(width))
	if len(pt.panes) > 0 {
		needed += max(paneHeight, height*3/5)
	}
	top := min(max(height-needed, leastSourceHeight), height)
	if needed > 0 {
		top = min(top, len(source)+frame)
	}
	return append(excerpt(pt, source, width, top), p.drawExhibits(width, height-top)...)
}

// drawColumns puts the source beside the exhibits, and the build wherever there is room.
func (p *player) drawColumns(source []ui.Line, left, right, height int) []ui.Line {
	pt := p.point()
	build := func(width, height int) []ui.Line {
		lines := ui.Clip(p.lesson.buildCommands(width-frame), width-frame, height-frame)
		return ui.Box{Title: ui.Muted.Of("how it was built")}.Draw(lines, width, height)
	}
	if len(pt.panes)+len(pt.terminal) == 0 {
		return ui.Beside(excerpt(pt, source, left, height), build(right, height))
	}
	top := len(source) + frame
	if len(pt.panes) == 0 || height-top <= frame {
		top = height
	}
	return ui.Beside(append(excerpt(pt, source, left, top), build(left, height-top)...), p.drawExhibits(right, height))
}

// drawExhibits gives the debuggers' panes over the terminal, with the stressed
// phrases highlighted.
func (p *player) drawExhibits(width, height int) []ui.Line {
	terminal := p.terminal(width)
	var lines []ui.Line
	if len(p.point().panes) > 0 {
		lines = p.drawPanes(width, height-boxed(terminal))
	}
	lines = append(lines, terminalBox(terminal, width, height-len(lines))...)
	for i := range lines {
		for _, phrase := range p.stress {
			lines[i] = highlight(lines[i], phrase)
		}
	}
	return lines
}

// drawPanes puts panes side by side, unless they are better off one above the other.
func (p *player) drawPanes(width, height int) []ui.Line {
	panes := p.point().panes
	stacked := width < len(panes)*leastPaneWidth && height >= len(panes)*leastPaneHeight
	var blocks [][]ui.Line
	for i, shown := range panes {
		share := func(whole int) int { return whole*(i+1)/len(panes) - whole*i/len(panes) }
		t, _ := p.show(shown) // seek has seen it succeed
		title := ui.Concat((ui.Accent | ui.Bold).Of(shown.kind.String()), ui.Plain.Of(" of "), ui.Bold.Of(p.lesson.run(shown.run).String()))
		if stacked {
			blocks = append(blocks, t.DrawPane(title, width, share(height)))
		} else {
			blocks = append(blocks, t.DrawPane(title, share(width), height))
		}
	}
	if stacked {
		return slices.Concat(blocks...)
	}
	return ui.Beside(blocks...)
}

// highlight marks a phrase wherever it stands in a line, even across spans.
func highlight(line ui.Line, phrase string) ui.Line {
	const mark = "\x00" // never on a screen
	mask := strings.ReplaceAll(line.String(), phrase, strings.Repeat(mark, len(phrase)))
	var marked ui.Line
	for _, span := range line {
		for rest := span.Text; rest != ""; {
			style, n := ui.Bold|ui.Inverse, len(mask)-len(strings.TrimLeft(mask, mark))
			if n == 0 {
				style, n = span.Style, strings.Index(mask+mark, mark)
			}
			n = min(n, len(rest))
			marked, rest, mask = append(marked, style.Of(rest[:n])...), rest[n:], mask[n:]
		}
	}
	return marked
}
