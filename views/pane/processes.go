package pane

import "ldtui/views/ui"

// Processes offers every process of the run, also those after the cursor. The
// choice goes to choose, with its first event; all of them are pid 0.
func Processes(s Scene, choose func(pid, first int)) *Sheet {
	last := s.Timeline.Newest()
	nodes := last.Processes()
	choice := &Sheet{Title: "Processes", Verb: "choose", Entries: []Entry{{
		Value: "All of them: show whichever the current event is in",
		Open:  func() { choose(0, 0) },
	}}}
	for i, node := range nodes {
		p := node.Item
		if p.PID == s.Timeline.Chosen() {
			choice.Home = len(choice.Entries)
		}
		first := last.For(p.PID).Events().Seq(0)
		choice.Entries = append(choice.Entries, Entry{
			Label: branches(nodes, i, s.Width) + ui.Accent.Format("%d", p.PID),
			Value: facts(commandOf(p), endingOf(p)),
			Open:  func() { choose(p.PID, max(first, p.Started)) },
		})
	}
	return choice
}
