package pane

import (
	"cmp"
	"slices"

	"ldtui/trace"
)

// lookBack is how many events are searched for one that suggests a pane or an object.
const lookBack = 64

// Follow sets the pane and the object on show: those of the view, or else those
// that the latest events suggest.
func (s *Scene) Follow() {
	s.Pane = s.View.Pane
	if s.IsLoaded(s.View.Object) {
		s.Subject = s.View.Object
	}
	if s.Typing || s.Pane == "" && atPrompt(*s) {
		s.Pane = Output
	}
	events := s.Events()
	for i := events.Len() - 1; i >= max(events.Len()-lookBack, 0) && (s.Pane == "" || s.Subject == 0); i-- {
		data := events.At(i).Data
		if s.Pane == "" {
			s.Pane = paneFor(*s, data)
		}
		if id := objectFor(*s, data); s.Subject == 0 && s.IsLoaded(id) {
			s.Subject = id
		}
	}
	s.Pane, s.Subject = cmp.Or(s.Pane, Maps), cmp.Or(s.Subject, s.Program())
}

// atPrompt reports whether the program has moved on from the current event, and
// so its output is the news. Most likely it is waiting for input.
func atPrompt(s Scene) bool {
	tl := s.Timeline
	paused := tl.Alive() && tl.Result().Paused && s.Seq() == tl.Head()
	return (tl.Running() || paused) && s.Phase() == trace.PhaseRun && len(tl.Output()) > 0
}

func paneFor(s Scene, data trace.Data) ID {
	switch exit, ended := data.(*trace.Exit); {
	case ended && exit.Status != 0 && s.Failures().Len() > 0:
		return Findings
	case ended && len(s.Timeline.Output()) > 0:
		return Output
	}
	for _, tab := range tabs {
		if slices.Contains(tab.follows, data.Kind()) {
			return tab.id
		}
	}
	if trace.IsFailure(data) {
		return Findings
	}
	return ""
}

func objectFor(s Scene, data trace.Data) trace.ObjectID {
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
