package pane

import (
	"ldtui/views/text"
	"ldtui/views/ui"
)

// Processes offers every process of the run, also those after the cursor. The
// choice goes to choose, with its first event; all of them are pid 0.
func Processes(s Scene, choose func(pid, first int)) *Sheet {
	last := s.Trace().At(s.Timeline.Head())
	nodes := last.Processes()
	choice := &Sheet{Title: "Processes", Verb: "choose", Entries: []Entry{{
		Value: "All of them: show whichever the current event is in",
		Open:  func() { choose(0, 0) },
	}}}
	for i, node := range nodes {
		p := node.Item
		name, ending := "no program", ui.Muted.Of("running")
		if p.Exec != nil {
			name = text.Safe(p.Exec.Path)
		}
		switch {
		case p.Exit != nil && p.Exit.Status != 0:
			ending = ui.Bad.Of(text.Ending(p.Exit))
		case p.Exit != nil:
			ending = ui.Muted.Of(text.Ending(p.Exit))
		case p.Ended >= 0:
			ending = ui.Muted.Of("let go")
		}
		if p.PID == s.Timeline.Chosen() {
			choice.Home = len(choice.Entries)
		}
		first := last.For(p.PID).Events().Seq(0)
		choice.Entries = append(choice.Entries, Entry{
			Label: branches(nodes, i, s.Width) + ui.Accent.Format("%d", p.PID),
			Value: facts(name, ending),
			Open:  func() { choose(p.PID, max(first, p.Started)) },
		})
	}
	return choice
}
