package ui

import "github.com/charmbracelet/x/ansi"

// Block cuts or pads lines to exactly width by height.
func Block(lines []Line, width, height int) []Line {
	block := make([]Line, max(height, 0))
	for y := range block {
		var line Line
		if y < len(lines) {
			line = lines[y]
		}
		block[y] = line.Fit(width)
	}
	return block
}

// Beside joins blocks of one height from left to right.
func Beside(blocks ...[]Line) []Line {
	var lines []Line
	for _, block := range blocks {
		for y, line := range block {
			if y == len(lines) {
				lines = append(lines, nil)
			}
			lines[y] = append(lines[y], line...)
		}
	}
	return lines
}

// Overlay puts a block over another at a position, and fades the one behind.
func Overlay(back, front []Line, x, y int) []Line {
	lines := make([]Line, len(back))
	for i, line := range back {
		text, width := ansi.Strip(line.String()), line.Width()
		lines[i] = Border.Of(text)
		if i >= y && i-y < len(front) {
			end := x + front[i-y].Width()
			// A wide character under either edge is left out.
			right := Border.Of(ansi.TruncateLeftWc(text, end, ""))
			if right.Width() > width-end {
				right = Border.Of(ansi.TruncateLeftWc(text, end+1, " "))
			}
			lines[i] = Concat(Border.Of(ansi.TruncateWc(text, x, "")).Fit(x), front[i-y], right).Fit(width)
		}
	}
	return lines
}

// Clip keeps at most height lines, and marks the last if there were more.
func Clip(lines []Line, width, height int) []Line {
	if height <= 0 {
		return nil
	}
	if len(lines) <= height {
		return lines
	}
	last := Concat(lines[height-1], Muted.Of(" …")).Cut(width)
	return append(lines[:height-1:height-1], last)
}

// Rule gives a dividing line with a caption.
func Rule(caption Line, width int) Line {
	caption = padded(caption, width-2)
	return Concat(Border.Of("─"), caption, Border.Repeat("─", width-1-caption.Width()))
}

// Indent moves lines one cell to the right.
func Indent(lines ...Line) []Line {
	moved := make([]Line, len(lines))
	for i, line := range lines {
		moved[i] = Concat(Space(1), line)
	}
	return moved
}

// Box is a frame with captions in its edges.
type Box struct {
	Title, Corner Line // top left and top right
	Note, Count   Line // bottom left and bottom right
	Focused       bool // drawn heavy, so that focus shows without colour
}

// Draw frames lines in a block of width by height.
func (b Box) Draw(lines []Line, width, height int) []Line {
	if width < 2 || height < 2 {
		return Block(nil, width, height)
	}
	style, glyphs := Border, [...]string{"╭", "╮", "╰", "╯", "─", "│"}
	if b.Focused {
		style, glyphs = Accent, [...]string{"┏", "┓", "┗", "┛", "━", "┃"}
	}
	inner := width - 2
	edge := func(start string, left, right Line, end string) Line {
		left = padded(left, inner)
		if right.Width()+2 > inner-left.Width() {
			right = nil
		}
		right = padded(right, inner)
		fill := style.Repeat(glyphs[4], inner-left.Width()-right.Width())
		return Concat(style.Of(start), left, fill, right, style.Of(end))
	}
	side := style.Of(glyphs[5])
	block := append(make([]Line, 0, height), edge(glyphs[0], b.Title, b.Corner, glyphs[1]))
	for _, line := range Block(lines, inner, height-2) {
		block = append(block, Concat(side, line, side))
	}
	return append(block, edge(glyphs[2], b.Note, b.Count, glyphs[3]))
}

func padded(caption Line, room int) Line {
	if caption = caption.Cut(room - 2); caption.Width() == 0 {
		return nil
	}
	return Concat(Space(1), caption, Space(1))
}

// Meter draws part of a whole as a bar of the width. Any part shows as at least
// one cell, and only the whole fills it.
func Meter(part, whole, width int, style Style) Line {
	filled := 0
	if part > 0 && whole > 0 {
		filled = max(min(part, whole)*width/whole, 1)
	}
	return Concat(style.Repeat("■", filled), Border.Repeat("·", width-filled))
}

// Notice centres a few wrapped paragraphs in an empty area.
func Notice(width, height int, paragraphs ...string) []Line {
	var lines []Line
	for i, paragraph := range paragraphs {
		style := Plain
		if i > 0 {
			style = Muted
			lines = append(lines, nil)
		}
		for _, line := range style.Of(paragraph).Wrap(min(width-2, 64)) {
			lines = append(lines, Concat(Space((width-line.Width())/2), line))
		}
	}
	return Block(append(make([]Line, max((height-len(lines))/2, 0)), lines...), width, height)
}
