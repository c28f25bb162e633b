package ui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Style is what a span means. A [Theme] decides how that looks. Colour only
// ever repeats what a glyph or a word already says.
type Style uint16

// The colours. A style has one, and any of the attributes.
const (
	Plain  Style = iota
	Muted        // labels and things of second rank
	Border       // frames and rules
	Accent       // focus and keys
	Good
	Warn
	Bad
	Fresh // what the current event changed
	firstHue
)

// The attributes.
const (
	Bold Style = 1 << (8 + iota)
	Selected
	Inverse

	colourMask = Bold - 1
)

const hues = 10

// Hue gives the nth of the colours that tell objects apart.
func Hue(n int) Style { return firstHue + Style(n%hues) }

// Theme is a palette for one kind of terminal.
type Theme uint8

// The themes.
const (
	Neutral Theme = iota // for a terminal that does not tell its background
	Dark
	Light
	Mono
)

// palette holds indexes into the 256 colours that nearly every terminal has.
type palette struct {
	colours   [firstHue + hues]ansi.IndexedColor
	selection ansi.IndexedColor
}

var palettes = [...]palette{
	Neutral: {selection: 235, colours: [...]ansi.IndexedColor{
		Plain: 255, Muted: 244, Border: 243, Accent: 33, Good: 35, Warn: 172, Bad: 196, Fresh: 200,
		32, 135, 71, 166, 37, 168, 136, 99, 36, 137,
	}},
	Dark: {selection: 237, colours: [...]ansi.IndexedColor{
		Plain: 255, Muted: 246, Border: 240, Accent: 75, Good: 114, Warn: 215, Bad: 203, Fresh: 227,
		117, 183, 151, 216, 80, 211, 186, 147, 79, 180,
	}},
	Light: {selection: 254, colours: [...]ansi.IndexedColor{
		Plain: 232, Muted: 242, Border: 248, Accent: 26, Good: 28, Warn: 130, Bad: 160, Fresh: 162,
		25, 91, 22, 130, 30, 125, 58, 56, 29, 94,
	}},
}

// Render turns lines into text for a terminal.
func (t Theme) Render(lines []Line) string {
	var out strings.Builder
	sequences := map[Style]string{Plain: ""}
	for i, line := range lines {
		if i > 0 {
			out.WriteByte('\n')
		}
		for _, span := range line {
			sequence, ok := sequences[span.Style]
			if !ok {
				sequence = t.sequence(span.Style)
				sequences[span.Style] = sequence
			}
			out.WriteString(sequence)
			out.WriteString(span.Text)
			if sequence != "" {
				out.WriteString(ansi.ResetStyle)
			}
		}
	}
	return out.String()
}

func (t Theme) sequence(s Style) string {
	var look ansi.Style
	if s&Bold != 0 {
		look = look.Bold()
	}
	if s&Inverse != 0 || t == Mono && s&Selected != 0 {
		look = look.Reverse(true)
	}
	if t != Mono {
		// Plain text keeps the terminal's own colour, except on our background.
		if s&(colourMask|Selected) != 0 {
			look = look.ForegroundColor(palettes[t].colours[s&colourMask])
		}
		if s&Selected != 0 {
			look = look.BackgroundColor(palettes[t].selection)
		}
	}
	if len(look) == 0 {
		return ""
	}
	return look.String()
}
