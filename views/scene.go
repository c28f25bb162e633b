package views

import (
	"fmt"

	"ldtui/trace"
	"ldtui/views/text"
	"ldtui/views/ui"
)

// Pane is one of the main panel's tabs. Its value is its key.
type Pane int

// The panes.
const (
	Maps Pane = iota + 1
	GOT
	Symbols
	Search
	Calls
	Time
	Findings
	Output
)

func (p Pane) String() string {
	return [...]string{"", "Maps", "GOT", "Symbols", "Search", "Calls", "Time", "Findings", "Output"}[p]
}

// scene is the moment on screen. Unless the user has chosen otherwise, it
// depends on the cursor alone, so it is the same from either direction.
type scene struct {
	trace.State
	names  text.Printer
	pane   Pane
	object trace.ObjectID
}

// lookBack is how many events are searched for one that suggests a pane or an object.
const lookBack = 64

func (d *Debugger) scene() scene {
	s := scene{State: d.tl.State(), names: text.Printer{Trace: d.tl.Trace(), Mangled: d.mangled}, pane: d.view.Pane}
	if s.isLoaded(d.view.Object) {
		s.object = d.view.Object
	}
	if d.typing || s.pane == 0 && d.atPrompt(s) {
		s.pane = Output
	}
	events := s.Events()
	for i := events.Len() - 1; i >= max(events.Len()-lookBack, 0) && (s.pane == 0 || s.object == 0); i-- {
		data := events.At(i).Data
		if s.pane == 0 {
			s.pane = d.paneFor(s, data)
		}
		if id := s.objectFor(data); s.object == 0 && s.isLoaded(id) {
			s.object = id
		}
	}
	if s.object == 0 {
		s.object = s.Program()
	}
	s.pane = max(s.pane, Maps)
	return s
}

// atPrompt reports whether the program has moved on from the current event, and
// so its output is the news. Most likely it is waiting for input.
func (d *Debugger) atPrompt(s scene) bool {
	paused := d.tl.Alive() && d.tl.Result().Paused && s.Seq() == d.tl.Head()
	return (d.tl.Running() || paused) && s.Phase() == trace.PhaseRun && len(d.tl.Output()) > 0
}

func (d *Debugger) paneFor(s scene, data trace.Data) Pane {
	switch data := data.(type) {
	case *trace.Exec, *trace.Mmap, *trace.Mprotect, *trace.Munmap, *trace.Load, *trace.Unload:
		return Maps
	case *trace.Relocate, *trace.Bind, *trace.Step, *trace.Main:
		return GOT
	case *trace.Request, *trace.Search, *trace.Reuse:
		return Search
	case *trace.Enter, *trace.Dlopen, *trace.Dlsym, *trace.Dlclose, *trace.Dlerror:
		return Calls
	case *trace.Init, *trace.Fini, *trace.Routine, *trace.Return:
		return Time
	case *trace.Output:
		return Output
	case *trace.Exit:
		switch {
		case data.Status != 0 && s.Failures().Len() > 0:
			return Findings
		case len(d.tl.Output()) > 0:
			return Output
		}
		return Time
	}
	if trace.IsFailure(data) {
		return Findings
	}
	return 0
}

func (s scene) objectFor(data trace.Data) trace.ObjectID {
	switch data := data.(type) {
	case *trace.Exit, *trace.Loader:
		return s.Program()
	case *trace.Step:
		if m, ok := s.MappingAt(data.Slot); ok {
			return m.Object
		}
	}
	return trace.Subject(data)
}

// changedObject gives the object that the current event did something to.
func (s scene) changedObject() trace.ObjectID {
	switch data := s.Event().Data.(type) {
	case *trace.Load, *trace.Relocate, *trace.Bind, *trace.Init, *trace.Return, *trace.Fini, *trace.Dlopen, *trace.Dlclose:
		return trace.Subject(data)
	}
	return 0
}

func (s scene) isLoaded(id trace.ObjectID) bool {
	if id == 0 {
		return false
	}
	o, ok := s.Object(id)
	return ok && o.Unloaded == trace.None
}

func (s scene) event(seq int) trace.Event { return s.Trace().Events()[seq] }

// image identifies the process's current program, and how its names are spelled.
func (s scene) image() any {
	return [...]any{s.names, s.Process().Started, s.OfKind(trace.KindExec).Last()}
}

// moment identifies everything that a list of the scene can depend on.
func (s scene) moment() any { return [...]any{s.image(), s.Seq(), s.object} }

// blindSpots says why an empty pane may not be the whole truth.
func (s scene) blindSpots() []string {
	var reasons []string
	if exec := s.Process().Exec; exec != nil && exec.Found {
		reasons = append(reasons, "What happened before ldtui attached was not seen.")
	}
	for e := range s.OfKind(trace.KindGap).All() {
		reasons = append(reasons, s.names.Sentence(e))
	}
	return reasons
}

func isStatic(s trace.State) bool { return s.Loader() != nil && s.Loader().Flavor == trace.Static }

func hue(id trace.ObjectID) ui.Style {
	if id == 0 {
		return ui.Muted
	}
	return ui.Hue(int(id - 1))
}

// name gives an object's name in its colour.
func (s scene) name(id trace.ObjectID) ui.Line { return hue(id).Of(s.names.Object(id)) }

// location gives an address's name, with its object in colour.
func (s scene) location(at trace.Location) ui.Line {
	full := s.names.Location(at)
	if at.Object == 0 {
		return ui.Plain.Of(full)
	}
	object := s.name(at.Object)
	return ui.Concat(object, ui.Plain.Of(full[len(object.String()):]))
}

// sentence explains an event, in lines that fit inside a panel.
func (s scene) sentence(seq, width int) []ui.Line {
	return paragraph(ui.Plain.Of(s.names.Sentence(s.event(seq))), width)
}

func paragraph(line ui.Line, width int) []ui.Line { return ui.Indent(line.Wrap(width - 2)...) }

// shortAddress keeps the digits that tell the addresses in one object apart.
func shortAddress(addr uint64) string { return fmt.Sprintf("…%05x", addr&0xfffff) }

func number(seq int) ui.Line { return ui.Muted.Format("#%d", seq) }

// facts joins short phrases into one line.
func facts(parts ...ui.Line) ui.Line { return ui.Join(ui.Border.Of(" · "), parts...) }

// flow sets short phrases side by side, on as many lines as they need.
func flow(width int, parts ...ui.Line) []ui.Line {
	var lines []ui.Line
	var line ui.Line
	for _, part := range parts {
		if line != nil && facts(line, part).Width() > width-2 {
			lines, line = append(lines, paragraph(line, width)...), nil
		}
		line = facts(line, part)
	}
	if line == nil {
		return lines
	}
	return append(lines, paragraph(line, width)...)
}

// fact gives a labelled value, or nothing when the value is empty.
func fact(label, value string) ui.Line {
	if value == "" {
		return nil
	}
	return ui.Concat(ui.Muted.Of(label+" "), ui.Plain.Of(text.Safe(value)))
}

func when(condition bool, line ui.Line) ui.Line {
	if condition {
		return line
	}
	return nil
}
