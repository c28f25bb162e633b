// Package ui draws lists, tables and captioned frames with Lip Gloss. A line is a
// styled string, and a block is lines of one width with newlines between them.
//
// It knows nothing about loaders, and prints the text that it is given: callers
// sanitize names.
package ui

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Space gives n blank cells.
func Space(n int) string { return Plain.Repeat(" ", n) }

// When gives a line if the condition holds.
func When(condition bool, line string) string {
	if condition {
		return line
	}
	return ""
}

func present(parts []string) []string {
	return slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
}

// Join puts a separator between the parts that are not empty.
func Join(separator string, parts ...string) string { return strings.Join(present(parts), separator) }

// shorten takes the middle out of any text that is far too long for some cells. A name may be
// of any length, and measuring or wrapping a line takes time for every byte.
func shorten(line string, cells int) string {
	head, tail := utf8.UTFMax*max(cells, 16), max(cells, 16)
	if len(line) <= 2*head {
		return line
	}
	texts := strings.Split(line, "\x1b") // each begins with a style
	for i, text := range texts {
		if len(text) > 2*head {
			texts[i] = strings.ToValidUTF8(text[:head]+"…"+text[len(text)-tail:], "")
		}
	}
	return strings.Join(texts, "\x1b")
}

// Width counts a line's cells, exactly only as far as a screen could go.
func Width(line string) int { return lipgloss.Width(shorten(line, 1000)) }

// Cut shortens a line that is wider than width, and ends it with an ellipsis.
func Cut(line string, width int) string {
	return When(width > 0, ansi.Truncate(shorten(line, width), width, "…"))
}

// Tail shortens a line that is wider than width from the left, as suits a path.
func Tail(line string, width int) string {
	line = shorten(line, 4*width)
	if over := Width(line) - width; over > 0 {
		return ansi.TruncateLeft(line, over+1, "…")
	}
	return line
}

// folders matches those of a path, and the first character of its file name.
var folders = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`/(?:[^/\s\x1b]+/)+[^/\s\x1b…]`)
})

// CutFolders shortens a line towards a width, by taking the first folders off its paths.
func CutFolders(line string, width int) string {
	line = shorten(line, paragraphCells)
	over := Width(line) - width
	if over <= 0 {
		return line
	}
	return folders().ReplaceAllStringFunc(line, func(path string) string {
		if over <= 0 {
			return path
		}
		start := min(over+1, strings.LastIndexByte(path, '/'))
		start += strings.IndexByte(path[start:], '/')
		over -= Width(path[:start]) - 1
		return "…" + path[start:]
	})
}

// Fit cuts or pads a line to exactly width.
func Fit(line string, width int) string {
	line = shorten(line, width)
	gap := width - Width(line)
	if gap < 0 {
		line = Cut(line, width)
		gap = width - Width(line)
	}
	return line + Space(gap)
}

// Spread gives a line of the width with a part at each end. The left gives way.
func Spread(left, right string, width int) string {
	if right == "" {
		return Fit(left, width)
	}
	return Fit(Fit(left, width-Width(right)-1)+" "+right, width)
}

// FirstFit gives the first of the choices that fits the width, or else the last.
func FirstFit(width int, choices ...string) string {
	for _, choice := range choices {
		if Width(choice) <= width {
			return choice
		}
	}
	return Cut(choices[len(choices)-1], width)
}

// Wrap breaks a line at spaces into lines no wider than width.
func Wrap(line string, width int) []string {
	// Lip Gloss also breaks at a hyphen, which here is part of a file's or an option's name.
	const standIn = "\ue000"
	wrapped := lipgloss.Wrap(strings.ReplaceAll(shorten(line, 4*paragraphCells), "-", standIn), max(width, 1), "")
	return strings.Split(strings.ReplaceAll(wrapped, standIn, "-"), "\n")
}

// Indent moves lines one cell to the right.
func Indent(lines ...string) []string {
	moved := make([]string, len(lines))
	for i, line := range lines {
		moved[i] = " " + line
	}
	return moved
}

// paragraphCells is more than any paragraph needs, but for its names.
const paragraphCells = 400

// Paragraph wraps a line inside margins of one cell.
func Paragraph(line string, width int) []string {
	return Indent(Wrap(shorten(line, paragraphCells), width-2)...)
}

// Clip keeps at most height lines, and marks the last if there were more.
func Clip(lines []string, width, height int) []string {
	if height <= 0 {
		return nil
	}
	if len(lines) <= height {
		return lines
	}
	return append(lines[:height-1:height-1], Cut(lines[height-1]+Muted.Of(" …"), width))
}

// Rule gives a dividing line with a caption.
func Rule(caption string, width int) string {
	caption = padded(caption, width-2)
	return Border.Of("─") + caption + Border.Repeat("─", width-1-Width(caption))
}

func padded(caption string, room int) string {
	caption = Cut(caption, room-2)
	return When(caption != "", " "+caption+" ")
}

// Meter draws part of a whole as a bar of the width. Any part shows as at least
// one cell, and only the whole fills it.
func Meter(part, whole, width int, style Style) string {
	filled := 0
	if part > 0 && whole > 0 {
		filled = max(min(part, whole)*width/whole, 1)
	}
	return style.Repeat("■", filled) + Border.Repeat("·", width-filled)
}

// Notice centres a few wrapped paragraphs in an empty area.
func Notice(width, height int, paragraphs ...string) []string {
	var lines []string
	for i, paragraph := range paragraphs {
		if i > 0 {
			paragraph, lines = Muted.Of(paragraph), append(lines, "")
		}
		lines = append(lines, Wrap(paragraph, min(width-2, 64))...)
	}
	return Lines(lipgloss.Place(width, height, lipgloss.Center, lipgloss.Center, strings.Join(lines, "\n")))
}
