package handout

import (
	"cmp"
	"fmt"
	"html"
	"image/color"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	uv "github.com/charmbracelet/ultraviolet"
)

// palette gives each look of a cell a class, and keeps their CSS.
type palette struct{ looks []string }

// render gives what a terminal would show of some styled lines.
func (p *palette) render(styled string) markup {
	width, height := lipgloss.Size(styled)
	cells := uv.NewScreenBuffer(width, height)
	uv.NewStyledString(styled).Draw(cells, cells.Bounds())
	var out strings.Builder
	for y := range height {
		open := ""
		for x := range width {
			cell := cells.CellAt(x, y)
			if cell.Width == 0 { // the rest of a wide character
				continue
			}
			if look := css(cell.Style); look != open {
				out.WriteString(p.change(open, look))
				open = look
			}
			out.WriteString(glyph(cell))
		}
		out.WriteString(p.change(open, "") + "\n")
	}
	return markup(strings.TrimRight(out.String(), " \n"))
}

func (p *palette) change(from, to string) (tags string) {
	if from != "" {
		tags = "</span>"
	}
	if to == "" {
		return tags
	}
	if !slices.Contains(p.looks, to) {
		p.looks = append(p.looks, to)
	}
	return fmt.Sprintf(`%s<span class="s%d">`, tags, slices.Index(p.looks, to))
}

func (p *palette) rules() markup {
	var out strings.Builder
	for i, look := range p.looks {
		fmt.Fprintf(&out, ".s%d { %s}\n", i, look)
	}
	return markup(out.String())
}

// glyph pins the width of a character that a browser may take from another font.
func glyph(cell *uv.Cell) string {
	if len(cell.Content) == 1 {
		return html.EscapeString(cell.Content)
	}
	if cell.Width > 1 {
		return "<u>" + html.EscapeString(cell.Content) + "</u>"
	}
	return "<i>" + html.EscapeString(cell.Content) + "</i>"
}

func css(s uv.Style) (look string) {
	ink, paper := s.Fg, s.Bg
	if s.Attrs&uv.AttrReverse != 0 {
		ink, paper = cmp.Or[color.Color](paper, color.White), cmp.Or[color.Color](ink, color.Black)
	}
	for i, c := range []color.Color{ink, paper} {
		if c != nil {
			r, g, b, _ := c.RGBA()
			look += fmt.Sprintf("%s: #%02x%02x%02x; ", [...]string{"color", "background"}[i], r>>8, g>>8, b>>8)
		}
	}
	if s.Attrs&uv.AttrBold != 0 {
		look += "font-weight: bold; "
	}
	return look
}
