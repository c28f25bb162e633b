package views

import (
	"ldtui/views/pane"
	"ldtui/views/ui"
)

const helpTitle = "Help"

func toggleHelp(ps *panels, groups keyGroups) {
	if ps.topSheet().Title == helpTitle {
		ps.closeSheet()
		return
	}
	const margins = 4
	var entries []pane.Entry
	for _, line := range groups.all().Summary(ps.sceneIn(sheetRegion).Width - margins) {
		entries = append(entries, pane.Entry{Value: line})
	}
	for _, group := range groups {
		entries = append(entries, pane.Entry{}, pane.Entry{Value: ui.Bold.Of(group.title)})
		entries = append(entries, pane.KeyEntries(group.keys)...)
	}
	entries = append(entries, pane.Entry{}, pane.Entry{Value: ui.Bold.Of("Words and marks")})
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
		entries = append(entries, pane.Entry{Label: ui.Bold.Of(word[0]), Value: word[1]})
	}
	ps.openSheet(&pane.Sheet{Title: helpTitle, Entries: entries})
}
