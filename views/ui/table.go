package ui

import (
	"slices"

	"github.com/charmbracelet/x/ansi"
)

// Column describes one column of a list.
type Column struct {
	Title string
	Min   int  // how far it is cut before any column is dropped; 0 keeps it whole
	Right bool // aligned to the right
	Path  bool // paths in it lose their folders before anything else is cut
	Fill  bool // takes the width that is left over
	Drop  int  // when room is short, the column with the highest goes first; 0 stays
}

// Row is one entry of a list.
type Row struct {
	Mark    string // one cell before the first column
	Cells   []string
	Wide    string // runs across the columns, in a row without cells
	Changed bool   // by the current event
}

// Text gives the row's cells in full, for the clipboard.
func (r Row) Text() string { return ansi.Strip(Join(Space(gap), r.Cells...)) }

const (
	gap = 2
	// Columns that can be cut grow in steps, so that they seldom move as rows scroll by.
	widthStep = 4
)

// table is the layout of the rows on screen.
type table struct {
	columns []Column
	widths  []int // 0 for a column that is left out
	marked  bool
}

func layOut(columns []Column, rows []Row, width int) table {
	t := table{columns: columns, widths: make([]int, len(columns))}
	for _, row := range rows {
		t.marked = t.marked || row.Mark != ""
		for i, cell := range row.Cells {
			row.Cells[i] = shorten(cell, width)
			t.widths[i] = max(t.widths[i], Width(row.Cells[i]))
		}
	}
	least := make([]int, len(columns))
	for i, c := range columns {
		// Under a title, which columns show must not depend on the rows that happen to.
		if c.Title != "" {
			t.widths[i] = max(t.widths[i], len(c.Title), c.Min)
		}
		t.widths[i] = min(t.widths[i], max(width, 1))
		least[i] = t.widths[i]
		if c.Min > 0 {
			least[i] = min(least[i], c.Min)
		}
	}
	room := width - t.gutter() - 1
	for total(least) > room {
		drop := -1
		for i, c := range columns {
			if least[i] > 0 && c.Drop > 0 && (drop < 0 || c.Drop > columns[drop].Drop) {
				drop = i
			}
		}
		if drop < 0 {
			break
		}
		least[drop], t.widths[drop] = 0, 0
	}
	if total(least) > room {
		for i, c := range columns {
			if c.Min > 0 {
				least[i] = min(least[i], 1)
			}
		}
	}
	t.resize(least, room)
	return t
}

// resize takes cells from the widest columns, or hands out those left over.
func (t table) resize(least []int, room int) {
	for over := total(t.widths) - room; over > 0; over-- {
		widest := -1
		for i, w := range t.widths {
			if w > least[i] && (widest < 0 || w > t.widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return
		}
		t.widths[widest]--
	}
	for i, c := range t.columns {
		if c.Min > 0 && t.widths[i] > c.Min {
			t.widths[i] += min((widthStep-t.widths[i]%widthStep)%widthStep, room-total(t.widths))
		}
	}
	if i := slices.IndexFunc(t.columns, func(c Column) bool { return c.Fill }); i >= 0 && t.widths[i] > 0 {
		t.widths[i] += room - total(t.widths)
	}
}

func total(widths []int) int {
	sum := -gap
	for _, w := range widths {
		if w > 0 {
			sum += w + gap
		}
	}
	return sum
}

func (t table) gutter() int {
	if t.marked {
		return 3
	}
	return 1
}

func (t table) heading() string {
	titles := make([]string, len(t.columns))
	for i, c := range t.columns {
		titles[i] = Muted.Of(c.Title)
	}
	return t.line(Row{Cells: titles}, false)
}

func (t table) line(row Row, selected bool) string {
	pointer := " "
	if selected {
		pointer = (Accent | Bold).Of("▸")
	}
	if row.Changed {
		row.Mark = "◆"
	}
	var cells []string
	for i, cell := range row.Cells {
		if t.widths[i] == 0 {
			continue
		}
		if t.columns[i].Path {
			cell = CutFolders(cell, t.widths[i])
		}
		if t.columns[i].Right {
			cell = Space(t.widths[i]-Width(cell)) + cell
		}
		cells = append(cells, Fit(cell, t.widths[i]))
	}
	line := pointer + Fit(row.Mark, t.gutter()-1) + Join(Space(gap), cells...) + row.Wide
	if row.Changed {
		return (Fresh | Bold).Under(line)
	}
	return line
}

// Table draws the last rows that fit, with no selection.
func Table(columns []Column, rows []Row, width, height int) []string {
	rows = rows[len(rows)-min(max(height, 0), len(rows)):]
	t := layOut(columns, rows, width)
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = t.line(row, false)
	}
	return lines
}
