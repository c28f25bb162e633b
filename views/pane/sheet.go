package pane

import (
	"github.com/charmbracelet/x/ansi"

	"ldtui/views/ui"
)

// Sheet is a pane that opens over the others: help, a detail, a choice.
type Sheet struct {
	Title   string
	Verb    string // what enter does
	Entries []Entry
	Home    int // the entry that is selected at first

	content *Content
	width   int // that content is for
}

// Entry is an item of a sheet. Its value wraps beside its label, or across the
// sheet when it has none.
type Entry struct {
	Label, Value string
	Open         func()
}

// followVerb is for a sheet whose marked entries lead somewhere.
const followVerb = "follow →"

// Content implements [Pane].
func (sh *Sheet) Content(s Scene) *Content {
	if sh.content == nil || sh.width != s.Width {
		sh.content, sh.width = sh.layOut(s.Width), s.Width
	}
	return sh.content
}

func (sh *Sheet) layOut(width int) *Content {
	const margins, gap = 4, 2
	labelWidth := 0
	for _, e := range sh.Entries {
		labelWidth = min(max(labelWidth, ui.Width(e.Label)), width/3)
	}
	var rows []ui.Row
	var owners []Entry
	home := 0
	for i, e := range sh.Entries {
		if i == sh.Home {
			home = len(rows)
		}
		label, mark := ui.When(e.Label != "", ui.Fit(e.Label, labelWidth)+ui.Space(gap)), " "
		if e.Open != nil {
			mark = ui.Accent.Of("→")
		}
		for _, line := range ui.Wrap(e.Value, width-margins-ui.Width(label)) {
			rows, owners = append(rows, ui.Row{Mark: mark, Cells: []string{label + line}}), append(owners, e)
			label, mark = ui.Space(ui.Width(label)), " "
		}
	}
	return &Content{
		Rows: ui.Rows{
			Columns: []ui.Column{{Min: 1, Fill: true}}, Len: len(rows), Home: home, Edition: width,
			Row:  func(i int) ui.Row { return rows[i] },
			Text: func(i int) string { return ansi.Strip(owners[i].Label + " " + owners[i].Value) },
		},
		Open: func(i int) {
			if owners[i].Open != nil {
				owners[i].Open()
			}
		},
		Copy: func(i int) string { return ansi.Strip(owners[i].Value) },
	}
}

// KeyEntries lists keys, for a sheet of help.
func KeyEntries(keys ui.KeyMap) (entries []Entry) {
	for _, b := range keys {
		if b.Enabled() && b.Detail != "" {
			entries = append(entries, Entry{Label: (ui.Accent | ui.Bold).Of(b.KeyNames()), Value: b.Detail})
		}
	}
	return entries
}

// KeyLines lists keys for a screen that has no sheets.
func KeyLines(keys ui.KeyMap) (lines []string) {
	entries, labelWidth := KeyEntries(keys), 0
	for _, e := range entries {
		labelWidth = max(labelWidth, ui.Width(e.Label))
	}
	for _, e := range entries {
		lines = append(lines, " "+ui.Fit(e.Label, labelWidth)+"  "+e.Value)
	}
	return lines
}
