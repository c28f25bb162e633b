package ui

import (
	"slices"
	"strings"
	"time"
)

// sliceOfWork is how long a filter may keep the screen waiting.
const sliceOfWork = 6 * time.Millisecond

// filter finds the rows that match a query, a slice of time at a go.
type filter struct {
	query   string
	words   []string
	edition any

	matches []int32
	// recheck holds matches of a shorter query, which all lie between the last
	// match and next. No other row below next can match.
	recheck []int32
	next    int
}

func (f *filter) set(query string) {
	if query == f.query {
		return
	}
	if f.words != nil && strings.HasPrefix(query, f.query) {
		f.matches, f.recheck = nil, append(f.matches, f.recheck...)
	} else {
		*f = filter{}
	}
	f.query, f.words = query, slices.Collect(strings.FieldsSeq(strings.ToLower(query)))
}

func (f *filter) apply(rows Rows) (more bool) {
	if f.words == nil {
		return false
	}
	if f.edition != rows.Edition {
		*f = filter{query: f.query, words: f.words, edition: rows.Edition}
	}
	text := rows.Text
	if text == nil {
		text = func(i int) string { return rows.Row(i).Text() }
	}
	start := time.Now()
	for n := 1; !f.done(rows); n++ {
		i := f.next
		if len(f.recheck) > 0 {
			i, f.recheck = int(f.recheck[0]), f.recheck[1:]
		} else {
			f.next++
		}
		if f.accepts(text(i)) {
			f.matches = append(f.matches, int32(i))
		}
		if n%8 == 0 && time.Since(start) > sliceOfWork {
			break
		}
	}
	return !f.done(rows)
}

func (f *filter) accepts(text string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(f.words, func(word string) bool { return !strings.Contains(text, word) })
}

// reached gives the index of the first row whose fate is open.
func (f *filter) reached() int {
	if len(f.recheck) > 0 {
		return int(f.recheck[0])
	}
	return f.next
}

func (f *filter) done(rows Rows) bool { return f.words == nil || f.reached() >= rows.Len }

// count gives the number of rows known to pass.
func (f *filter) count(rows Rows) int {
	if f.words == nil {
		return rows.Len
	}
	if f.edition != rows.Edition {
		return 0
	}
	n, _ := slices.BinarySearch(f.matches, int32(rows.Len))
	return n
}

// index gives the row at a position among those that pass.
func (f *filter) index(position int) int {
	if f.words == nil {
		return position
	}
	return int(f.matches[position])
}
