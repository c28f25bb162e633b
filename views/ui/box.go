package ui

import (
	"strings"

	"charm.land/lipgloss/v2"
)

// Block cuts or pads lines to exactly width by height. One with no cells is empty.
func Block(lines []string, width, height int) string {
	if width <= 0 || height <= 0 {
		return ""
	}
	block := make([]string, height)
	copy(block, lines)
	for y, line := range block {
		block[y] = Fit(line, width)
	}
	return strings.Join(block, "\n")
}

// Lines takes a block apart.
func Lines(block string) []string {
	if block == "" {
		return nil
	}
	return strings.Split(block, "\n")
}

// Beside joins the blocks that are not empty from left to right.
func Beside(blocks ...string) string {
	return lipgloss.JoinHorizontal(lipgloss.Top, present(blocks)...)
}

// Stack joins the blocks that are not empty from top to bottom.
func Stack(blocks ...string) string { return lipgloss.JoinVertical(lipgloss.Left, present(blocks)...) }

// Page gives a block of width by height: a body, and one line at the bottom.
func Page(body, last string, width, height int) string {
	return Block(append(Lines(Block(Lines(body), width, height-1)), last), width, height)
}

// Overlay puts a block over another at a position, and fades the one behind.
func Overlay(back, front string, x, y int) string {
	layers := lipgloss.NewCompositor(lipgloss.NewLayer(Border.Over(back)), lipgloss.NewLayer(front).X(x).Y(y).Z(1))
	width, height := lipgloss.Size(back)
	return Block(Lines(layers.Render()), width, height)
}

// Box is a frame with captions in its edges.
type Box struct {
	Title, Corner string // top left and top right
	Note, Count   string // bottom left and bottom right
	Focused       bool   // drawn heavy, so that focus shows without colour
}

// Draw frames lines in a block of width by height.
func (b Box) Draw(lines []string, width, height int) string {
	if width <= 2 || height < 2 {
		return Block(nil, width, height)
	}
	style, border := Border, lipgloss.RoundedBorder()
	if b.Focused {
		style, border = Accent, lipgloss.ThickBorder()
	}
	inner := width - 2
	// Lip Gloss has no captions, so it draws only the sides.
	edge := func(start, left, right, end string) string {
		left = padded(left, inner)
		room := inner - lipgloss.Width(left)
		right = When(lipgloss.Width(right)+2 <= room, padded(right, inner))
		return style.Of(start) + left + style.Repeat(border.Top, room-lipgloss.Width(right)) + right + style.Of(end)
	}
	sides := lipgloss.NewStyle().Border(border, false, true).BorderForeground(style.Gloss().GetForeground())
	return Join("\n",
		edge(border.TopLeft, b.Title, b.Corner, border.TopRight),
		When(height > 2, sides.Render(Block(lines, inner, height-2))),
		edge(border.BottomLeft, b.Note, b.Count, border.BottomRight))
}
