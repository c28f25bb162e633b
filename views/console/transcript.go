// Package console gives a traced program a terminal of its own, and draws what
// the program had written by any event.
package console

import (
	"io"
	"sort"
	"strings"
	"unicode"

	"ldtui/views/guard"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
)

const (
	// replayLimit is how many bytes of the latest output are drawn.
	replayLimit = 16 << 10
	scrollback  = 1000
)

// Chunk is output that was written before the event with the number Seq.
type Chunk struct {
	Seq  int
	Text string
}

// Before gives the chunks that were written before an event.
func Before(chunks []Chunk, seq int) []Chunk {
	return chunks[:sort.Search(len(chunks), func(i int) bool { return chunks[i].Seq > seq })]
}

// Picture is a terminal's screen. Its lines hold colours, but no other escape
// sequence or control character.
type Picture struct {
	Lines            []string // the scrollback, and then the screen down to its last used line
	CursorX, CursorY int
}

// Painter draws output, and remembers its last picture.
type Painter struct {
	last          *Chunk
	width, height int
	picture       Picture
}

// Paint gives the screen that the chunks leave on a terminal of the size.
func (p *Painter) Paint(chunks []Chunk, width, height int) Picture {
	if len(chunks) == 0 || width < 2 || height < 1 {
		return Picture{}
	}
	last := &chunks[len(chunks)-1]
	if last == p.last && width == p.width && height == p.height {
		return p.picture
	}
	screen := vt.NewEmulator(width, height)
	defer screen.Close()
	// A query blocks the emulator until its answer is read.
	guard.Go(func() { _, _ = io.Copy(io.Discard, screen) }) // it ends when the screen closes
	screen.SetScrollbackSize(scrollback)
	// Output that went to a pipe or a file has no carriage returns.
	_, _ = screen.WriteString(strings.ReplaceAll(tail(chunks), "\n", "\r\n"))
	*p = Painter{last, width, height, pictureOf(screen)}
	return p.picture
}

// tail gives the end of the output, from the start of a line where possible.
func tail(chunks []Chunk) string {
	first, size := len(chunks), 0
	for first > 0 && size <= replayLimit {
		first--
		size += len(chunks[first].Text)
	}
	var all strings.Builder
	for _, c := range chunks[first:] {
		all.WriteString(c.Text)
	}
	text := all.String()
	if len(text) > replayLimit {
		text = text[len(text)-replayLimit:]
		text = text[strings.IndexByte(text[:replayLimit/2], '\n')+1:]
	}
	for i, lines := len(text), 0; i > 0; lines++ {
		if lines > scrollback {
			return text[i+1:]
		}
		i = strings.LastIndexByte(text[:i], '\n')
	}
	return text
}

func pictureOf(screen *vt.Emulator) Picture {
	var p Picture
	if !screen.IsAltScreen() {
		for _, line := range screen.Scrollback().Lines() {
			p.Lines = append(p.Lines, render(line))
		}
	}
	cursor := screen.CursorPosition()
	p.CursorX, p.CursorY = cursor.X, len(p.Lines)+cursor.Y
	line := uv.NewLine(screen.Width())
	for y := range screen.Height() {
		for x := range line {
			line[x] = *screen.CellAt(x, y)
		}
		p.Lines = append(p.Lines, render(line))
	}
	for len(p.Lines) > p.CursorY+1 && p.Lines[len(p.Lines)-1] == "" {
		p.Lines = p.Lines[:len(p.Lines)-1]
	}
	return p
}

// render draws cells without their links, and without the control characters
// that the emulator lets through when they are spelled in UTF-8.
func render(line uv.Line) string {
	for i := range line {
		line[i].Link = uv.Link{}
		line[i].Content = strings.Map(func(r rune) rune {
			if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
				return -1
			}
			return r
		}, line[i].Content)
	}
	return strings.TrimRight(line.Render(), " ")
}
