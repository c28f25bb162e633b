package lesson

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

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

// draw gives the current point: a heading, what to look at, and what to see in it.
func (s *session) draw(width, height int) string {
	lines := []string{s.header(width)}
	if s.player == nil {
		return ui.Stack(lines[0], ui.Box{Title: ui.Bold.Of("Building")}.Draw(s.lesson.buildCommands(width-frame), width, height-1))
	}
	if s.notLive != nil && s.wanted == s.noticed {
		why, _, _ := strings.Cut(s.notLive.Error(), "\n")
		notice := ui.Warn.Of("This is a recording, because " + text.Safe(why) + ".")
		lines = append(lines, ui.Clip(ui.Paragraph(notice, width), width-1, 3)...)
	}
	said := s.wordLines(width)
	room := max(height-len(lines)-max(len(said), captionHeight), 0)
	shown := ui.Block(ui.Lines(s.player.draw(width, room)), width, room)
	return ui.Stack(ui.Block(lines, width, len(lines)), shown, strings.Join(said, "\n"))
}

// wordLines gives the point's words: the answer to the last question, the caption, and the next question.
func (s *session) wordLines(width int) []string {
	w := s.player.words
	caption := prose(w.caption, width)
	if !s.asking {
		return caption
	}
	guess, guessed := s.guesses[s.wanted-1]
	return slices.Concat(w.answered.drawAnswer(guess, guessed, width), caption, w.asked.drawQuestion(width))
}

func (s *session) header(width int) string {
	mode := ui.Good.Of("● live")
	switch {
	case s.player == nil:
		mode = ui.Muted.Of("… building")
	case s.notLive != nil:
		mode = ui.Warn.Of("◇ recording")
	}
	place := (ui.Accent|ui.Bold).Format(" %d/%d ", s.wanted+1, len(s.lesson.points)) +
		" " + ui.Bold.Of(s.lesson.points[s.wanted].heading.text)
	mode += " "
	return ui.Spread(place, ui.FirstFit(width-ui.Width(place)-2, ui.Muted.Of(s.lesson.ID+"  ")+mode, mode), width)
}

// prose wraps a caption, and highlights what stands between backquotes.
func prose(caption string, width int) []string {
	parts := strings.Split(caption, "`")
	for i, part := range parts {
		parts[i] = [...]ui.Style{ui.Bold, ui.Fresh | ui.Bold}[i%2].Of(part)
	}
	return ui.Indent(ui.Wrap(strings.Join(parts, ""), min(width-2, maxCaptionWidth))...)
}

// draw lays the point out. On a wide screen the source has a column of its own.
func (p *player) draw(width, height int) string {
	pt := p.point()
	if pt.source.name == "" {
		return p.drawPanesAndTerminal(width, height)
	}
	source := listing(pt.source, pt.line)
	left := minSourceWidth
	for _, file := range p.lesson.shownSources() { // all of them, so that the column stays put
		for _, line := range listing(file, 0) {
			left = max(left, ui.Width(line)+frame+1)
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
	return ui.Stack(excerpt(pt, source, width, top), p.drawPanesAndTerminal(width, height-top))
}

// drawColumns puts the source beside the panes and the terminal, and the build wherever there is room.
func (p *player) drawColumns(source []string, left, right, height int) string {
	pt := p.point()
	build := func(width, height int) string {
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
	return ui.Beside(ui.Stack(excerpt(pt, source, left, top), build(left, height-top)), p.drawPanesAndTerminal(right, height))
}

// drawPanesAndTerminal gives the debuggers' panes over the terminal, with the stressed
// phrases highlighted.
func (p *player) drawPanesAndTerminal(width, height int) string {
	terminal := p.terminal(width)
	var lines []string
	if len(p.point().panes) > 0 {
		lines = ui.Lines(p.drawPanes(width, height-boxed(terminal)))
	}
	box, room := ui.Box{Title: ui.Bold.Of("terminal")}, height-len(lines)
	lines = append(lines, ui.Lines(box.Draw(ui.Clip(terminal, width-frame, room-frame), width, room))...)
	for i := range lines {
		for _, phrase := range p.words.stress {
			lines[i] = highlight(lines[i], phrase)
		}
	}
	return strings.Join(lines, "\n")
}

// drawPanes puts panes side by side, unless they are better off one above the other.
func (p *player) drawPanes(width, height int) string {
	panes := p.point().panes
	stacked := width < len(panes)*leastPaneWidth && height >= len(panes)*leastPaneHeight
	var blocks []string
	for i, shown := range panes {
		share := func(whole int) int { return whole*(i+1)/len(panes) - whole*i/len(panes) }
		t, _ := p.show(shown) // seek tells of a failure
		title := (ui.Accent | ui.Bold).Of(string(shown.kind)) + " of " + ui.Bold.Of(p.lesson.run(shown.run).written)
		if shown.kind == lookupPane {
			title = (ui.Accent | ui.Bold).Of("Look-up") + ", inferred, of " + ui.Bold.Of(text.Safe(shown.symbol))
		}
		if stacked {
			blocks = append(blocks, t.DrawPane(title, width, share(height)))
		} else {
			blocks = append(blocks, t.DrawPane(title, share(width), height))
		}
	}
	if stacked {
		return ui.Stack(blocks...)
	}
	return ui.Beside(blocks...)
}

// highlight marks a phrase wherever it stands in a line, even across spans.
func highlight(line string, phrase string) string {
	if phrase == "" {
		return line
	}
	var found []lipgloss.Range
	parts, x := strings.Split(ansi.Strip(line), phrase), 0
	for _, before := range parts[:max(len(parts)-1, 0)] {
		x += ui.Width(before + phrase)
		found = append(found, lipgloss.NewRange(x-ui.Width(phrase), x, (ui.Bold|ui.Inverse).Gloss()))
	}
	return lipgloss.StyleRanges(line, found...)
}
