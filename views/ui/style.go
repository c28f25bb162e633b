package ui

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Style is what some text means. The [Theme] in use decides how that looks.
// Colour only ever repeats what a glyph or a word already says.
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
type Theme int32

// The themes.
const (
	Neutral Theme = iota // for a terminal that does not tell its background
	Dark
	Light
	Mono
)

// palettes hold indexes into the 256 colours that nearly every terminal has.
var palettes = [...]struct {
	colours   [firstHue + hues]lipgloss.ANSIColor
	selection lipgloss.ANSIColor
}{
	Neutral: {selection: 235, colours: [...]lipgloss.ANSIColor{
		Plain: 255, Muted: 244, Border: 243, Accent: 33, Good: 35, Warn: 172, Bad: 196, Fresh: 200,
		32, 135, 71, 166, 37, 168, 136, 99, 36, 137,
	}},
	Dark: {selection: 237, colours: [...]lipgloss.ANSIColor{
		Plain: 255, Muted: 246, Border: 240, Accent: 75, Good: 114, Warn: 215, Bad: 203, Fresh: 227,
		117, 183, 151, 216, 80, 211, 186, 147, 79, 180,
	}},
	Light: {selection: 254, colours: [...]lipgloss.ANSIColor{
		Plain: 232, Muted: 242, Border: 248, Accent: 26, Good: 28, Warn: 130, Bad: 160, Fresh: 162,
		25, 91, 22, 130, 30, 125, 58, 56, 29, 94,
	}},
}

// inUse is shared, because a process has one terminal.
var inUse atomic.Int32

// Use makes this the theme of whatever is drawn from now on.
func (t Theme) Use() { inUse.Store(int32(t)) }

// Gloss gives the style's look in the theme in use.
func (s Style) Gloss() lipgloss.Style {
	theme := Theme(inUse.Load())
	look := lipgloss.NewStyle()
	if s&Bold != 0 {
		look = look.Bold(true)
	}
	if s&Inverse != 0 || theme == Mono && s&Selected != 0 {
		look = look.Reverse(true)
	}
	// Plain text keeps the terminal's own colour, except on our background.
	if theme != Mono && s&(colourMask|Selected) != 0 {
		look = look.Foreground(palettes[theme].colours[s&colourMask])
	}
	if theme != Mono && s&Selected != 0 {
		look = look.Background(palettes[theme].selection)
	}
	return look
}

// rendered holds a space in each style, by theme and style.
var rendered sync.Map

// escapes gives what Lip Gloss puts around text. Rendering each text would measure it too, at a sixth of a frame's time.
func (s Style) escapes() (start, end string) {
	key := [2]int32{inUse.Load(), int32(s)}
	space, known := rendered.Load(key)
	if !known {
		space = s.Gloss().Render(" ")
		rendered.Store(key, space)
	}
	start, end, _ = strings.Cut(space.(string), " ")
	return start, end
}

// Of gives plain text in this style. No text stays empty.
func (s Style) Of(text string) string {
	if s == Plain || text == "" {
		return text
	}
	start, end := s.escapes()
	return start + strings.ReplaceAll(text, "\n", end+"\n"+start) + end
}

// Format gives formatted text in this style.
func (s Style) Format(format string, args ...any) string { return s.Of(fmt.Sprintf(format, args...)) }

// Repeat gives n glyphs in this style, or none if n is negative.
func (s Style) Repeat(glyph string, n int) string { return s.Of(strings.Repeat(glyph, max(n, 0))) }

// Under lays this style under a styled line, whose own colours show through.
func (s Style) Under(line string) string {
	start, _ := s.escapes()
	return s.Of(strings.ReplaceAll(line, ansi.ResetStyle, ansi.ResetStyle+start))
}

// Over gives a styled line in this style alone.
func (s Style) Over(line string) string { return s.Of(ansi.Strip(line)) }
