package pair

import (
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/pane"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// listing is a list that opens over both runs.
type listing struct {
	title   string
	content *pane.Content
	list    ui.List
	prompt  ui.Prompt
}

func (l *listing) keys(closeList func()) ui.KeyMap {
	scroll := func(by int) { l.list.Move(l.content.Rows, by) }
	return append(ui.ListKeys(l.list.Page, scroll),
		ui.Hint("↑↓", "move"),
		ui.Bind("enter", ui.When(l.content.Open != nil, "go there"), "", func() {
			closeList()
			if row, ok := l.list.Selected(l.content.Rows); ok && l.content.Open != nil {
				l.content.Open(row)
			}
		}),
		ui.Bind("/", "filter", "", func() { l.prompt.Ask(l.list.Question("", scroll)) }),
		ui.Bind("esc", "close", "", func() {
			if l.list.Query() == "" {
				closeList()
			}
			l.list.Filter("")
		}),
		ui.Hint("q", "quit"))
}

func (l *listing) draw(width, height int) string {
	return l.content.Frame(&l.list, ui.Box{Title: ui.Bold.Of(l.title), Focused: true}, width, height)
}

func (s *screen) helpList() *listing {
	help := (&pane.Sheet{Entries: pane.KeyEntries(s.keys())}).Content(pane.Scene{Width: s.width - 2})
	return &listing{title: "Help", content: &pane.Content{Rows: help.Rows}}
}

func (s *screen) differenceList() *listing {
	home := 0
	if here, _ := s.differencesHere(); len(here) > 0 {
		home = here[0]
	}
	return &listing{title: "Differences, the likeliest to matter first", content: &pane.Content{
		Empty: []string{s.noDifferences()}, Open: s.showDifference, Reserve: 8,
		Rows: ui.Rows{
			Columns: []ui.Column{{Min: 1, Fill: true}}, Len: len(s.differences), Home: home,
			Row: func(i int) ui.Row {
				return ui.Row{Mark: differs(), Cells: []string{summaryOf(s.differences[i])}}
			},
		},
		Below: func(i, _ int) []string {
			d := s.differences[i]
			some := func(names []string) string { return strings.Join(names[:min(len(names), 50)], ", ") }
			lines := append([]string{ui.Rule("", s.width-2)}, ui.Paragraph(ui.Bold.Of(summaryOf(d)), s.width-2)...)
			rows := [][2]string{{"A", d.A.Value}, {"B", d.B.Value}, {"symbols", some(d.Symbols)}, {"objects", some(d.Objects)}}
			for _, row := range rows {
				if row[1] != "" {
					lines = append(lines, ui.Paragraph(ui.Muted.Of(row[0]+"  ")+text.Safe(row[1]), s.width-2)...)
				}
			}
			return lines
		},
	}}
}

func (s *screen) unusedList() *listing {
	type unused struct {
		side   *side
		object trace.ObjectID
		slot   *trace.Slot
	}
	var all []unused
	for _, side := range s.sides {
		state := side.Timeline().State()
		// A program is relocated after its libraries, and is of more interest.
		for relocations, i := state.OfKind(trace.KindRelocate), 0; i < relocations.Len(); i++ {
			r := relocations.At(relocations.Len() - 1 - i).Data.(*trace.Relocate)
			for _, g := range state.Slots(r.Object) {
				if !g.Bound() && g.Lazy != nil {
					all = append(all, unused{side, r.Object, g.Lazy})
				}
			}
		}
	}
	return &listing{title: "Slots that no call has needed: " + words.Number(len(all)), content: &pane.Content{
		Empty: []string{"No slot is waiting for its first call."},
		Rows: ui.Rows{
			Columns: []ui.Column{{Title: "run", Min: 8}, {Title: "object", Min: 16}, {Title: "symbol", Min: 16, Fill: true}}, Len: len(all),
			Row: func(i int) ui.Row {
				names := text.Printer{Trace: all[i].side.Timeline().Trace()}
				return ui.Row{Mark: ui.Muted.Of("○"), Cells: []string{
					ui.Muted.Of(text.Safe(all[i].side.name)), names.Object(all[i].object), ui.Bold.Of(names.Symbol(all[i].slot.Symbol)),
				}}
			},
		},
	}}
}
