package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func drawLine(t *rapid.T) string {
	return strings.Join(rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
		style := rapid.SampledFrom([]Style{Plain, Muted, Bad | Bold, Hue(3)}).Draw(t, "style")
		return style.Of(rapid.StringOfN(rapid.SampledFrom([]rune("ab -漢é…")), 0, 20, -1).Draw(t, "text"))
	}), 0, 4).Draw(t, "line"), "")
}

func TestBlocksHaveTheirExactSize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(1, 40).Draw(t, "width"), rapid.IntRange(1, 6).Draw(t, "height")
		lines := []string{drawLine(t), drawLine(t), drawLine(t)}
		box := Box{Title: drawLine(t), Corner: drawLine(t), Note: drawLine(t), Count: drawLine(t)}.Draw(lines, width, height)
		x := rapid.IntRange(0, width).Draw(t, "x")
		for name, block := range map[string]string{
			"box":     box,
			"page":    Page(box, lines[0], width, height),
			"overlay": Overlay(box, Block(lines, (width-x)/2, 2), x, 1),
		} {
			for _, line := range Lines(block) {
				if got := ansi.StringWidthWc(line); got != width || len(Lines(block)) != height {
					t.Fatalf("%s has a line of width %d in\n%s", name, got, block)
				}
			}
		}
	})
}

func TestWrapLosesOnlySpaces(t *testing.T) {
	letters := func(line string) string { return strings.ReplaceAll(ansi.Strip(line), " ", "") }
	rapid.Check(t, func(t *rapid.T) {
		line, width := drawLine(t), rapid.IntRange(2, 30).Draw(t, "width")
		wrapped := Wrap(line, width)
		if letters(strings.Join(wrapped, "")) != letters(line) {
			t.Fatalf("got %q", wrapped)
		}
		for _, part := range wrapped {
			if ansi.StringWidth(part) > width {
				t.Fatalf("%q is too wide", part)
			}
		}
	})
}

func TestWrapKeepsAHyphenatedNameWhole(t *testing.T) {
	if got := Wrap("run ld-linux.so", 12); !slices.Equal(got, []string{"run", "ld-linux.so"}) {
		t.Errorf("got %q", got)
	}
}

func TestMonoUsesNoColour(t *testing.T) {
	Mono.Use()
	defer Neutral.Use()
	if got, want := Bad.Of("a")+(Good|Selected).Of("b"), "a\x1b[7mb\x1b[m"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func numbers(n int) Rows {
	return Rows{Columns: []Column{{}}, Len: n, Row: func(i int) Row { return Row{Cells: []string{Plain.Format("Row %d", i)}} }}
}

func TestFilterAgreesWithAPlainSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var list List
		var query string
		for range 8 {
			if typed := rapid.SampledFrom([]string{"1", "2", " ", "r", "\b"}).Draw(t, "key"); typed != "\b" {
				query += typed
			} else if query != "" {
				query = query[:len(query)-1]
			}
			list.Filter(query)
			if rapid.Bool().Draw(t, "typed faster than the search") {
				continue
			}
			rows := numbers(rapid.IntRange(0, 300).Draw(t, "rows"))
			for list.ApplyFilter(rows) {
			}
			var got, want []int
			for i := range rows.Len {
				lacks := func(word string) bool { return !strings.Contains(fmt.Sprint("row ", i), word) }
				if !slices.ContainsFunc(strings.Fields(query), lacks) {
					want = append(want, i)
				}
			}
			for position := range list.filter.count(rows) {
				got = append(got, list.filter.index(position))
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%q keeps %v, want %v", query, got, want)
			}
		}
	})
}

func TestListBuildsOnlyVisibleRows(t *testing.T) {
	rows, built := numbers(1_000_000), 0
	row := rows.Row
	rows.Home, rows.Row = 500_000, func(i int) Row {
		built++
		return row(i)
	}
	screen := strings.Join(new(List).Draw(rows, 20, 10, false), "\n")
	if built != 10 || !strings.Contains(screen, "Row 500000") {
		t.Errorf("built %d rows for\n%s", built, screen)
	}
}

func TestAPickHoldsOnlyAtItsMoment(t *testing.T) {
	var list List
	rows := numbers(10)
	list.Move(rows, 3)
	for _, c := range []struct{ moment, home, want int }{{0, 0, 3}, {1, 7, 7}, {0, 0, 3}} {
		rows.Moment, rows.Home = c.moment, c.home
		if got, _ := list.Selected(rows); got != c.want {
			t.Errorf("at moment %d row %d is selected, want %d", c.moment, got, c.want)
		}
	}
}

func TestColumnsAreDroppedInOrder(t *testing.T) {
	columns := []Column{{Drop: 1}, {Min: 4}, {Drop: 2}}
	rows := []Row{{Cells: []string{Plain.Of("one"), Plain.Of("essential"), Plain.Of("two")}}}
	for width, want := range map[int]string{30: "one essential two", 16: "one ess… two", 15: "one essenti…", 8: "essen…"} {
		if got := strings.Join(strings.Fields(Table(columns, rows, width, 1)[0]), " "); got != want {
			t.Errorf("at width %d got %q, want %q", width, got, want)
		}
	}
}

func TestAPathLosesItsFoldersFirst(t *testing.T) {
	rows := []Row{{Cells: []string{Muted.Of("/usr/lib/_ssl.cpython.so")}}}
	for width, want := range map[int]string{
		30: "/usr/lib/_ssl.cpython.so", 22: "…/_ssl.cpython.so", 23: "…/lib/_ssl.cpython.so", 12: "…/_ssl.cp…",
	} {
		if got := strings.TrimSpace(ansi.Strip(Table([]Column{{Min: 1, Path: true}}, rows, width, 1)[0])); got != want {
			t.Errorf("at width %d got %q, want %q", width, got, want)
		}
	}
}
