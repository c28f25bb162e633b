package views

import (
	"path"
	"slices"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

// breakpointAt gives a function that finds the breakpoint that an event hits. It
// has its own copy of them, so another goroutine may call it.
func (d *Debugger) breakpointAt() func(trace.Event) (Breakpoint, bool) {
	all, load := slices.Clone(d.options.Breakpoints), d.tl.Load
	return func(e trace.Event) (Breakpoint, bool) {
		for _, b := range all {
			if b.Matches(e, load) {
				return b, true
			}
		}
		return Breakpoint{}, false
	}
}

func (d *Debugger) anyBreakpoint() timeline.Match {
	breakpointAt := d.breakpointAt()
	return func(e trace.Event) bool {
		_, hit := breakpointAt(e)
		return hit
	}
}

func (d *Debugger) askForBreakpoint() {
	suggestion := Breakpoint{kind: "fail"}
	if c, row, ok := d.selection(); ok && c.breakAt != nil {
		if b := c.breakAt(row); b.kind != "" {
			suggestion = b
		}
	}
	d.prompt = &prompt{
		label: "break at: ", help: BreakpointSyntax + ".", suggestion: suggestion.String(),
		accept: func(spec string) error {
			b, err := ParseBreakpoint(spec)
			if err == nil {
				d.toggleBreakpoint(b)
			}
			return err
		},
	}
}

func (d *Debugger) toggleBreakpoint(b Breakpoint) {
	all := &d.options.Breakpoints
	if i := slices.Index(*all, b); i >= 0 {
		*all = slices.Delete(*all, i, i+1)
		d.say(ui.Accent, "Removed the breakpoint "+b.String()+".")
	} else {
		*all = append(*all, b)
		d.say(ui.Accent, "c and C now stop at "+b.String()+".")
	}
	d.breakpointsChanged()
}

// breakpointsChanged makes a program that is running to a breakpoint honour the new set.
func (d *Debugger) breakpointsChanged() {
	if d.move != nil && d.move.again != nil && d.tl.Running() {
		again, notice := d.move.again, d.notice
		d.tl.Pause()
		d.queued = append(d.queued, func() {
			if d.tl.Result().Paused {
				again()
				d.notice = notice
			}
		})
	}
}

func (d *Debugger) listBreakpoints() {
	var entries []entry
	for _, b := range d.options.Breakpoints {
		entries = append(entries, entry{value: ui.Plain.Of(text.Safe(b.String())), open: func() {
			d.toggleBreakpoint(b)
			d.closeSheet()
			d.listBreakpoints()
		}})
	}
	if entries == nil {
		entries = []entry{{value: ui.Muted.Of("There are none. Press b to add one.")}}
	}
	d.openSheet(&sheet{title: "Breakpoints", verb: "remove", entries: entries})
}

// breakpointFor suggests a breakpoint that would stop at an event, or at its like.
func (s scene) breakpointFor(e trace.Event) Breakpoint {
	object := path.Base(s.Trace().Path(trace.Subject(e.Data)))
	switch d := e.Data.(type) {
	case *trace.Bind:
		return literalBreakpoint("bind", d.Symbol)
	case *trace.Request:
		return literalBreakpoint("load", path.Base(d.Name))
	case *trace.Load, *trace.Unload, *trace.Init, *trace.Fini:
		return literalBreakpoint(d.Kind().String(), object)
	case *trace.Dlsym:
		return literalBreakpoint("dlsym", d.Symbol)
	case *trace.Enter, *trace.Dlopen, *trace.Dlclose, *trace.Dlerror:
		return Breakpoint{kind: "dl"}
	}
	return Breakpoint{}
}
