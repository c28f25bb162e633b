package views

import (
	"ldtui/views/text"
	"ldtui/views/ui"
)

// listProcesses offers every process of the run, also those after the cursor.
func (d *Debugger) listProcesses() {
	last := d.tl.Trace().At(d.tl.Head())
	nodes := last.Processes()
	choice := &sheet{title: "Processes", verb: "choose", entries: []entry{{
		value: ui.Plain.Of("All of them: show whichever the current event is in"),
		open:  func() { d.choose(0, 0) },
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
		if p.PID == d.tl.Chosen() {
			choice.home = len(choice.entries)
		}
		first := last.For(p.PID).Events().Seq(0)
		choice.entries = append(choice.entries, entry{
			label: ui.Concat(branches(nodes, i, d.sheetWidth()), ui.Accent.Format("%d", p.PID)),
			value: facts(ui.Plain.Of(name), ending),
			open:  func() { d.choose(p.PID, max(first, p.Started)) },
		})
	}
	d.openSheet(choice)
}

// choose keeps the screen to one process, and moves on to its first event if
// that is still to come.
func (d *Debugger) choose(pid, first int) {
	d.sheets = nil
	d.whenStopped(true, func() {
		d.tl.Choose(pid)
		if own := d.tl.State().Events().Last(); own >= 0 {
			first = own
		}
		d.tl.Seek(first)
	})
}
