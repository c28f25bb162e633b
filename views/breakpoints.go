package views

import (
	"cmp"

	"ldtui/trace"
	"ldtui/views/breakpoint"
	"ldtui/views/pane"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// breakpointEditor lets the user add, remove and list breakpoints.
type breakpointEditor struct {
	tasks  *Tasks
	dialog *dialog
	runner *runner
	panels *panels
}

func (e breakpointEditor) ask() {
	p := e.panels.panel(e.panels.active())
	suggestion := ofSelected(p, p.content.BreakAt, breakpoint.Breakpoint{})
	names := new(breakpoint.Names) // empty until the trace has been read
	e.dialog.Ask(ui.Question{
		Label: "break at: ", Help: breakpoint.Syntax + ".", Default: cmp.Or(text.Safe(suggestion.String()), "fail"),
		Complete: names.Complete,
		Accept: func(spec string) error {
			b, err := breakpoint.Parse(spec)
			if spec == text.Safe(suggestion.String()) {
				b, err = suggestion, nil // the prompt showed its name escaped
			}
			if err == nil {
				e.toggle(b)
			}
			return err
		},
	})
	tl := e.runner.tl
	e.tasks.Background(func() func() {
		var all breakpoint.Names
		tl.Read(func(t *trace.Trace) { all = breakpoint.NamesIn(t) })
		return func() { *names = all }
	})
}

func (e breakpointEditor) toggle(b breakpoint.Breakpoint) {
	if e.runner.breakpoints.Toggle(b) {
		e.dialog.Say(ui.Accent, "c and C now stop at "+b.String()+".")
	} else {
		e.dialog.Say(ui.Accent, "Removed the breakpoint "+b.String()+".")
	}
	e.runner.breakpointsChanged()
}

func (e breakpointEditor) list() {
	var entries []pane.Entry
	for _, b := range e.runner.breakpoints {
		entries = append(entries, pane.Entry{Value: text.Safe(b.String()), Open: func() {
			e.toggle(b)
			e.panels.closeSheet()
			e.list()
		}})
	}
	if entries == nil {
		entries = []pane.Entry{{Value: ui.Muted.Of("There are none. Press b to add one.")}}
	}
	e.panels.openSheet(&pane.Sheet{Title: "Breakpoints", Verb: "remove", Entries: entries})
}
