package pane

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ldtui/trace"
	"ldtui/trace/words"
	"ldtui/views/text"
	"ldtui/views/ui"
)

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

// ProcessTree lists the processes of a file, for a list of some width.
func ProcessTree(nodes []trace.Node[trace.Summary], width int) ui.Rows {
	return ui.Rows{
		Columns: []ui.Column{
			{Title: "process"}, {Title: "program", Min: 16, Path: true, Fill: true}, {Title: "ending"},
			{Title: "from", Right: true, Drop: 1}, {Title: "events", Right: true, Drop: 2},
		},
		Len: len(nodes),
		Row: func(i int) ui.Row {
			p := nodes[i].Item
			return ui.Row{Mark: cmp.Or(ui.When(p.Failed(), markFailed.String()), " "), Cells: []string{
				branches(nodes, i, width) + ui.Accent.Format("%d", p.PID), commandOf(p.Process), endingOf(p.Process),
				ui.Muted.Format("#%d", p.Started), ui.Muted.Of(words.Number(p.Events)),
			}}
		},
		Text: func(i int) string {
			p := nodes[i].Item
			ending := ui.When(p.Failed(), "failed "+ansi.Strip(endingOf(p.Process)))
			return strings.Join([]string{strconv.Itoa(p.PID), commandOf(p.Process), ending, p.Complaint}, " ")
		},
	}
}

// ProcessFacts describes a process of a file in a line.
func ProcessFacts(p trace.Summary) string {
	switch {
	case p.Complaint != "":
		return ui.Bad.Of(text.Safe(p.Complaint))
	case p.Exec == nil:
		return "No program started in this process."
	}
	dir := ui.When(p.Exec.Dir != "", "in "+text.Safe(p.Exec.Dir))
	return facts(commandOf(p.Process), ui.Muted.Of(dir), ui.Muted.Of(text.Safe(strings.Join(p.Exec.Env, " "))))
}

// commandOf gives a process's last program, with its script or any arguments that were kept.
func commandOf(p trace.Process) string {
	switch {
	case p.Exec == nil:
		return "no program"
	case len(p.Exec.Args) > 1:
		return text.Safe(p.Exec.Path + " " + strings.Join(p.Exec.Args[1:], " "))
	}
	return text.Safe(strings.TrimSpace(p.Exec.Path + " " + p.Exec.Script))
}

func endingOf(p trace.Process) string {
	switch {
	case p.Exit != nil && p.Exit.Status != 0:
		return ui.Bad.Of(text.Ending(p.Exit))
	case p.Exit != nil:
		return ui.Muted.Of(text.Ending(p.Exit))
	case p.Ended != trace.None:
		return ui.Muted.Of("let go")
	}
	return ui.Muted.Of("running")
}
