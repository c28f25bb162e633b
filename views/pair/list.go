package pair

import (
	"strings"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// listing is a list that opens over both runs.
type listing struct {
	title string
	empty string
	rows  ui.Rows
	below func(selected, width int) []ui.Line
	open  func(selected int)
	ui.List
}

func (s *screen) pressInList(key string) {
	l := s.list
	if by := ui.RowsFor(key, l.Page()); by != 0 {
		l.Move(l.rows, by)
		return
	}
	s.list = nil
	if selected, ok := l.Selected(l.rows); ok && key == "enter" && l.open != nil {
		l.open(selected)
	}
}

func (l *listing) draw(width, height int) []ui.Line {
	box := ui.Box{Title: ui.Bold.Of(l.title), Focused: true}
	selected, ok := l.Selected(l.rows)
	if !ok {
		return box.Draw(ui.Notice(width-2, height-2, l.empty), width, height)
	}
	var below []ui.Line
	if l.below != nil {
		below = append([]ui.Line{ui.Rule(nil, width-2)}, ui.Clip(l.below(selected, width-2), width-2, height/2)...)
	}
	lines := l.Draw(l.rows, width-2, max(height-2-len(below), 0), true)
	l.Caption(l.rows, &box)
	return box.Draw(append(lines, below...), width, height)
}

func (l *listing) hints() []ui.Hint {
	hints := []ui.Hint{{Key: "↑↓", Label: "move"}}
	if l.open != nil {
		hints = append(hints, ui.Hint{Key: "enter", Label: "go there"})
	}
	return append(hints, ui.Hint{Key: "esc", Label: "close"}, ui.Hint{Key: "q", Label: "quit"})
}

func helpList() *listing {
	keys := keyMap()
	shown := strings.NewReplacer(" s S space backspace", " space", " 2 3 4 5 6 7 ", "-", " shift+tab", "", "left right enter", "← →")
	return &listing{title: "Help", rows: ui.Rows{
		Columns: []ui.Column{{}, {Min: 1, Fill: true}}, Len: len(keys),
		Row: func(i int) ui.Row {
			return ui.Row{Cells: []ui.Line{(ui.Accent | ui.Bold).Of(shown.Replace(keys[i].keys)), ui.Plain.Of(keys[i].help)}}
		},
	}}
}

func (s *screen) differenceList() *listing {
	home := 0
	if here, _ := s.differencesHere(); len(here) > 0 {
		home = here[0]
	}
	return &listing{
		title: "Differences, the likeliest to matter first", empty: s.noDifferences(), open: s.showDifference,
		rows: ui.Rows{
			Columns: []ui.Column{{Min: 1, Fill: true}}, Len: len(s.differences), Home: home,
			Row: func(i int) ui.Row {
				return ui.Row{Mark: differs(), Cells: []ui.Line{ui.Plain.Of(text.Safe(s.differences[i].Summary))}}
			},
		},
		below: func(i, width int) []ui.Line {
			d := text.SafeDifference(s.differences[i])
			lines := ui.Bold.Of(d.Summary).Wrap(width - 2)
			for _, row := range [][2]string{{"A", d.A.Value}, {"B", d.B.Value}, {"symbols", strings.Join(d.Symbols[:min(len(d.Symbols), 50)], ", ")}} {
				if row[1] != "" {
					lines = append(lines, ui.Concat(ui.Muted.Of(row[0]+"  "), ui.Plain.Of(row[1])).Wrap(width-2)...)
				}
			}
			return ui.Indent(lines...)
		},
	}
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
	return &listing{
		title: "Slots that no call has needed: " + text.Number(len(all)), empty: "No slot is waiting for its first call.",
		rows: ui.Rows{
			Columns: []ui.Column{{Title: "run", Min: 8}, {Title: "object", Min: 16}, {Title: "symbol", Min: 16, Fill: true}}, Len: len(all),
			Row: func(i int) ui.Row {
				names := text.Printer{Trace: all[i].side.Timeline().Trace()}
				return ui.Row{Mark: ui.Muted.Of("○"), Cells: []ui.Line{
					ui.Muted.Of(text.Safe(all[i].side.name)), ui.Plain.Of(names.Object(all[i].object)), ui.Bold.Of(names.Symbol(all[i].slot.Symbol)),
				}}
			},
		},
	}
}
