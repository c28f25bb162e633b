package views

import (
	"github.com/charmbracelet/x/ansi"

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
	onScreen, others := pane.Glossary(currentSentence(ps.scene()), ansi.Strip(frames{ps}.draw()))
	section := func(title string, items []pane.Entry) {
		entries = append(append(entries, pane.Entry{}, pane.Entry{Value: ui.Bold.Of(title)}), items...)
	}
	section("Words and marks on this screen", onScreen)
	for _, group := range groups {
		section(group.title, pane.KeyEntries(group.keys))
	}
	section("Other words and marks", others)
	ps.openSheet(&pane.Sheet{Title: helpTitle, Entries: entries})
}
