// Package ui draws styled lines, boxes and lists. It knows nothing about
// loaders, and prints the text that it is given: callers sanitize names.
package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Span is text in one style.
type Span struct {
	Text  string
	Style Style
}

// Line is one row of the screen, or a part of one. Its methods never modify it.
type Line []Span

// Of gives text in this style.
func (s Style) Of(text string) Line { return Line{{text, s}} }

// Format gives formatted text in this style.
func (s Style) Format(format string, args ...any) Line { return s.Of(fmt.Sprintf(format, args...)) }

// Repeat gives n glyphs in this style, or none if n is negative.
func (s Style) Repeat(glyph string, n int) Line { return s.Of(strings.Repeat(glyph, max(n, 0))) }

// Space gives n blank cells.
func Space(n int) Line { return Plain.Repeat(" ", n) }

// Concat puts lines end to end.
func Concat(parts ...Line) Line { return slices.Concat(parts...) }

// Join puts a separator between the parts that are not empty.
func Join(separator Line, parts ...Line) Line {
	var line Line
	for _, part := range parts {
		if part.Width() == 0 {
			continue
		}
		if line != nil {
			line = append(line, separator...)
		}
		line = append(line, part...)
	}
	return line
}

// Spread gives a line of the width with a part at each end. The left gives way.
func Spread(left, right Line, width int) Line {
	if right.Width() == 0 {
		return left.Fit(width)
	}
	return Concat(left.Fit(width-right.Width()-1), Space(1), right).Fit(width)
}

// FirstFit gives the first of the choices that fits the width, or else the last.
func FirstFit(width int, choices ...Line) Line {
	for _, choice := range choices {
		if choice.Width() <= width {
			return choice
		}
	}
	return choices[len(choices)-1].Cut(width)
}

// Wrap breaks the line into lines no wider than width. It breaks at spaces, and
// never at a hyphen, which here is part of a file's or an option's name.
func (l Line) Wrap(width int) []Line {
	var lines []Line
	text := l.String()
	for start := 0; start < len(text) || lines == nil; {
		end := start + breakAt(text[start:], width)
		lines = append(lines, l.between(start, end))
		start = len(text) - len(strings.TrimLeft(text[end:], " "))
	}
	return lines
}

// breakAt gives the length of the first line of text, which has at least one character.
func breakAt(text string, width int) int {
	space := 0
	for i, r := range text {
		if r == ' ' {
			space = i
		}
		if width -= cells(string(r)); width < 0 && i > 0 {
			return cmp.Or(space, i)
		}
	}
	return len(text)
}

// between gives the part of the line between two byte offsets of its text.
func (l Line) between(from, to int) Line {
	var part Line
	for _, span := range l {
		if start, end := max(from, 0), min(to, len(span.Text)); start < end {
			part = append(part, Span{span.Text[start:end], span.Style})
		}
		from, to = from-len(span.Text), to-len(span.Text)
	}
	return part
}

// Width counts the line's cells.
func (l Line) Width() int {
	width := 0
	for _, span := range l {
		width += cells(span.Text)
	}
	return width
}

// cells measures text. A frame does this thousands of times, mostly on ASCII.
func cells(text string) int {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return ansi.StringWidthWc(text)
		}
	}
	return len(text)
}

// String gives the text without its styles.
func (l Line) String() string {
	if len(l) == 1 {
		return l[0].Text
	}
	var text strings.Builder
	for _, span := range l {
		text.WriteString(span.Text)
	}
	return text.String()
}

// Cut shortens a line that is wider than width, and ends it with an ellipsis.
func (l Line) Cut(width int) Line {
	if width <= 0 {
		return nil
	}
	if l.Width() <= width {
		return l
	}
	room := width - 1
	for i, span := range l {
		n := cells(span.Text)
		if n > room {
			return append(l[:i:i], Span{ansi.TruncateWc(span.Text, room, "") + "…", span.Style})
		}
		room -= n
	}
	return l
}

// Tail shortens text that is wider than width from the left, as suits a path.
func Tail(text string, width int) string {
	if over := cells(text) - width; over > 0 {
		return ansi.TruncateLeftWc(text, over+1, "…")
	}
	return text
}

// Fit cuts or pads the line to exactly width.
func (l Line) Fit(width int) Line {
	gap := width - l.Width()
	if gap < 0 {
		l = l.Cut(width)
		gap = width - l.Width()
	}
	if gap > 0 {
		return Concat(l, Space(gap))
	}
	return l
}

// With adds attributes to every span.
func (l Line) With(attributes Style) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].Style |= attributes
	}
	return l
}

// In gives the line's text in one style.
func (l Line) In(s Style) Line { return s.Of(l.String()) }
