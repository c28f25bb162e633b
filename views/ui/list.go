package ui

import (
	"slices"
	"sort"
)

// Rows is the content of a list. Only the rows on screen are ever built.
type Rows struct {
	Columns []Column
	Len     int
	Row     func(i int) Row
	// Text, when set, gives what a filter searches, more cheaply than Row.
	Text func(i int) string

	// Home is the row that is selected until the user picks another.
	Home int
	// Moment names the point in time that Home belongs to. The user's pick
	// holds at that moment, and again on returning to it.
	Moment int
	// Edition must change when the text at any index does. Rows may come and go
	// at the end without that. It must be comparable.
	Edition any
	// Folded says that a row may stand for several things, so that a count of rows would mislead.
	Folded bool
}

func (r Rows) headings() int {
	if slices.ContainsFunc(r.Columns, func(c Column) bool { return c.Title != "" }) {
		return 1
	}
	return 0
}

// List is the selection, scroll position and filter of some [Rows]. Until the
// user moves, what it shows depends on the rows alone.
type List struct {
	filter filter
	picked bool
	moment int
	row    int // the index that was picked
	top    int // the position at the top when it was
	height int // of the rows, as last drawn
	head   int // lines above them
}

// Query gives the filter's text.
func (l *List) Query() string { return l.filter.query }

// Filter keeps the rows that hold every word of the query, in any case.
func (l *List) Filter(query string) { l.filter.set(query) }

// Question clears the filter, and asks for a new one.
func (l *List) Question(help string, scroll func(rows int)) Question {
	l.Filter("")
	return Question{Label: "/", Help: help, Change: l.Filter, Scroll: scroll}
}

// ApplyFilter works on the filter for a few milliseconds, and reports whether there is
// more to do.
func (l *List) ApplyFilter(rows Rows) (more bool) { return l.filter.apply(rows) }

// Release goes back to following the home row.
func (l *List) Release() { l.picked = false }

// Selected gives the index of the selected row, if there is one.
func (l *List) Selected(rows Rows) (int, bool) {
	if l.filter.count(rows) == 0 {
		return 0, false
	}
	return l.filter.index(l.position(rows)), true
}

// Select picks the row with an index.
func (l *List) Select(rows Rows, index int) {
	l.top = l.scroll(rows)
	l.picked, l.moment, l.row = true, rows.Moment, index
	l.top = l.scroll(rows)
}

// Move moves the selection, no further than either end.
func (l *List) Move(rows Rows, by int) {
	if n := l.filter.count(rows); n > 0 {
		l.Select(rows, l.filter.index(min(max(l.position(rows)+by, 0), n-1)))
	}
}

// Height gives the number of lines that would show every row.
func (l *List) Height(rows Rows) int { return rows.headings() + l.filter.count(rows) }

// Page gives the number of rows that were last on screen.
func (l *List) Page() int { return max(l.height, 1) }

// At gives the index of the row on line y of the last drawing.
func (l *List) At(rows Rows, y int) (int, bool) {
	y -= l.head
	position := l.scroll(rows) + y
	if y < 0 || y >= l.height || position >= l.filter.count(rows) {
		return 0, false
	}
	return l.filter.index(position), true
}

func (l *List) held(rows Rows) bool { return l.picked && l.moment == rows.Moment }

// position places the selection among the rows that pass the filter.
func (l *List) position(rows Rows) int {
	index, n := rows.Home, l.filter.count(rows)
	if l.held(rows) {
		index = l.row
	}
	return min(sort.Search(n, func(i int) bool { return l.filter.index(i) >= index }), max(n-1, 0))
}

func (l *List) scroll(rows Rows) int {
	position := l.position(rows)
	top := position - l.height*2/3 + 1
	if l.held(rows) {
		top = l.top
	}
	top = min(max(top, position-l.height+1), position)
	return max(min(top, l.filter.count(rows)-l.height), 0)
}

// Draw gives the visible rows, under a heading if the columns have titles.
func (l *List) Draw(rows Rows, width, height int, focused bool) []string {
	n := l.filter.count(rows)
	if n == 0 && l.Query() != "" && l.filter.done(rows) {
		return Notice(width, height, "Nothing here matches the filter.")
	}
	l.head = 0
	if height > 2 {
		l.head = rows.headings()
	}
	l.height = max(height-l.head, 0)
	top, position := l.scroll(rows), l.position(rows)
	visible := make([]Row, min(l.height, n-top))
	for y := range visible {
		visible[y] = rows.Row(l.filter.index(top + y))
	}
	t := layOut(rows.Columns, visible, width)
	var lines []string
	if l.head > 0 {
		lines = append(lines, t.heading())
	}
	for y, row := range visible {
		line := t.line(row, top+y == position)
		if focused && top+y == position {
			line = Selected.Under(Fit(line, width))
		}
		lines = append(lines, line)
	}
	return append(lines, make([]string, max(height-len(lines), 0))...)
}

// Caption puts the filter and the position in the bottom edge of a box.
func (l *List) Caption(rows Rows, box *Box) {
	n := l.filter.count(rows)
	if l.Query() != "" {
		box.Note = Accent.Of("/"+l.Query()) + Muted.Format("  %d of %d", n, rows.Len)
		if !l.filter.done(rows) {
			box.Note += Warn.Format("  searching %d%%", 100*l.filter.reached()/rows.Len)
		}
	}
	if n > l.height && !rows.Folded {
		box.Count = Muted.Format("%d/%d", l.position(rows)+1, n)
	}
}
