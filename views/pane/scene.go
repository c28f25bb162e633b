package pane

import (
	"strings"

	"ldtui/trace"
	"ldtui/trace/memory"
	"ldtui/views/text"
	"ldtui/views/timeline"
	"ldtui/views/ui"
)

// View is what the user has chosen to look at. A zero field follows the current event.
type View struct {
	Pane    ID
	Object  trace.ObjectID
	Symbol  string // the slot to select in the GOT pane, as the file spells it
	Examine string // what the Memory pane shows, as it is typed after x
	Zoom    bool   // only the focused panel shows

	// These are for a host that draws one pane.
	Reading *memory.Reading // for the Memory pane to show, in place of the process
	Walk    int             // the seq of a binding whose kept look-up takes the main panel
}

// Scene is all that a pane is drawn from. Unless the user has chosen otherwise,
// it depends on the cursor alone, so it is the same from either direction.
type Scene struct {
	trace.State
	Timeline *timeline.Timeline
	Names    text.Printer
	Host     Host

	View    View
	Pane    ID             // the one on show
	Subject trace.ObjectID // the object on show

	Width, Height int  // inside the panel's frame
	Filtered      bool // its list has a filter
	Typing        bool // the program has the keyboard
	Alone         bool // it is drawn inside another screen, whose keys differ
}

// roomy is the least width at which a pane spells things out in full.
const roomy = 80

// changedObject gives the object that the current event did something to.
func (s Scene) changedObject() trace.ObjectID {
	switch data := s.Event().Data.(type) {
	case *trace.Load, *trace.Relocate, *trace.Bind, *trace.Init, *trace.Return, *trace.Fini, *trace.Dlopen, *trace.Dlclose:
		return trace.Subject(data)
	}
	return 0
}

// IsLoaded reports whether an object is in memory.
func (s Scene) IsLoaded(id trace.ObjectID) bool {
	o, ok := s.Object(id)
	return id != 0 && ok && o.Unloaded == trace.None
}

func (s Scene) event(seq int) trace.Event { return s.Trace().Events()[seq] }

// program identifies the process's current program, and how its names are spelled.
func (s Scene) program() any {
	return [...]any{s.Names, s.Process().Started, s.OfKind(trace.KindExec).Last()}
}

// moment identifies everything that a list of the scene can depend on.
func (s Scene) moment() any { return [...]any{s.program(), s.Seq(), s.Subject} }

// BlindSpots says why an empty pane may not be the whole truth.
func (s Scene) BlindSpots() []string {
	var reasons []string
	if exec := s.Process().Exec; exec != nil && exec.Found {
		reasons = append(reasons, "What happened before ldtui attached was not seen.")
	}
	for e := range s.OfKind(trace.KindGap).All() {
		reasons = append(reasons, s.Names.Sentence(e))
	}
	return reasons
}

// IsStatic reports whether a program has no loader.
func IsStatic(s trace.State) bool { return s.Loader() != nil && s.Loader().Flavor == trace.Static }

// unlessStatic gives what an empty pane says, unless there is no loader to fill it.
func (s Scene) unlessStatic(paragraphs ...string) []string {
	if IsStatic(s.State) {
		return []string{"This program is static: it has no loader to watch."}
	}
	return paragraphs
}

func hue(id trace.ObjectID) ui.Style {
	if id == 0 {
		return ui.Muted
	}
	return ui.Hue(int(id - 1))
}

// name gives an object's name in its colour.
func (s Scene) name(id trace.ObjectID) string { return hue(id).Of(s.Names.Object(id)) }

// location gives an address's name, with its object in colour.
func (s Scene) location(at trace.Location) string {
	full := s.Names.Location(at)
	if at.Object == 0 {
		return full
	}
	return s.name(at.Object) + strings.TrimPrefix(full, s.Names.Object(at.Object))
}

// sentence explains an event, in lines that fit inside a panel.
func (s Scene) sentence(seq int) []string {
	return ui.Paragraph(ui.CutFolders(s.Names.Sentence(s.event(seq)), 2*s.Width), s.Width)
}
