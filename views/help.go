package views

import (
	"cmp"
	"slices"
	"strings"

	"ldtui/views/ui"
)

const helpTitle = "Help"

func (d *Debugger) toggleHelp() {
	if len(d.sheets) > 0 && d.topSheet().title == helpTitle {
		d.closeSheet()
		return
	}
	arrows := strings.NewReplacer("pgup", "pgup", "pgdown", "pgdown", "up", "↑", "down", "↓", "left", "←", "right", "→")
	entries := keySummary(d.sheetWidth())
	for _, group := range keyMap() {
		entries = append(entries, heading(group.title))
		for _, b := range group.bindings {
			keys := cmp.Or(b.shown, arrows.Replace(strings.Join(b.keys, " ")))
			entries = append(entries, entry{label: (ui.Accent | ui.Bold).Of(keys), value: ui.Plain.Of(b.help)})
		}
		entries = append(entries, entry{})
	}
	entries = append(entries, heading("Words and marks"))
	for _, word := range [][2]string{
		{"loader", "the program that runs before yours, to find its libraries, map them and connect them"},
		{"object", "a program or library in memory"},
		{"GOT", "an object's table of addresses, with a slot for each function or variable that it gets from elsewhere"},
		{"PLT", "an object's stubs: a call goes to a stub, which jumps to whatever the function's slot holds"},
		{"binding", "looking a symbol up and filling its slot: at load (now), or at the first call (lazy)"},
		{"resolver", "the part of the loader that does a lazy binding"},
		{"scope", "the objects in which a symbol is looked up, in order; the first definition wins"},
		{"RELRO", "slots and other addresses that are made read-only once they are filled"},
		{"◆ ● ○ ✗", "just changed, bound or found, not yet, failed"},
	} {
		entries = append(entries, entry{label: ui.Bold.Of(word[0]), value: ui.Plain.Of(word[1])})
	}
	d.openSheet(&sheet{title: helpTitle, entries: entries})
}

// keySummary sets every labelled key in columns, so that all fit on the first page.
func keySummary(width int) []entry {
	const columnWidth, margins = 18, 4
	var cells []ui.Line
	for _, group := range keyMap() {
		for _, b := range group.bindings {
			if b.label != "" {
				cells = append(cells, ui.Hints(columnWidth, hintsFor(b.keys[0])...).Fit(columnWidth))
			}
		}
	}
	var entries []entry
	for row := range slices.Chunk(cells, max((width-margins)/columnWidth, 1)) {
		entries = append(entries, entry{value: ui.Concat(row...)})
	}
	return append(entries, entry{})
}
