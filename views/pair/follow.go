package pair

import (
	"cmp"
	"slices"

	"ldtui/trace"
	"ldtui/views"
	"ldtui/views/pane"
)

func (s *screen) show(id pane.ID, object string) {
	s.pane, s.object = id, object
	s.follow()
}

// follow sets both panes to the same object and slot: those that the leader has come to.
func (s *screen) follow() {
	data := s.event(s.leader()).Data
	object := s.objectShown()
	var ids [2]trace.ObjectID
	var slots []trace.GOTSlot
	for i, side := range s.sides {
		ids[i] = objectNamed(side.Timeline().State(), object)
		slots = append(slots, side.Timeline().State().Slots(ids[i])...)
	}
	view := pane.View{Pane: s.pane}
	if b, ok := data.(*trace.Bind); ok && b.From == ids[s.leader()] {
		view.Symbol = b.Symbol
	} else if waiting := slices.IndexFunc(slots, func(g trace.GOTSlot) bool { return !g.Bound() }); waiting >= 0 {
		view.Symbol = slots[waiting].Slot().Symbol
	}
	if s.pane == pane.GOT && len(slots) == 0 && s.object == "" {
		view.Pane = pane.Maps // there is no GOT to show yet
	}
	for i, side := range s.sides {
		// The other panes would list only that object's rows.
		if s.pane == pane.GOT || s.object != "" {
			view.Object = ids[i]
		}
		side.Show(view)
	}
}

func (s *screen) objectShown() string {
	lead := s.sides[s.leader()].Timeline().State()
	return cmp.Or(s.object, objectName(lead.Trace(), cmp.Or(trace.Subject(s.event(s.leader()).Data), lead.Program())))
}

// objectNamed gives the loaded object with an [objectName], or zero. Of several,
// it prefers the one that the current event is about.
func objectNamed(s trace.State, name string) (id trace.ObjectID) {
	for _, o := range s.Objects() {
		if objectName(s.Trace(), o.ID) == name && (id == 0 || o.ID == trace.Subject(s.Event().Data)) {
			id = o.ID
		}
	}
	return id
}

// nextObject pins the object after the one on show, and after the last follows again.
func (s *screen) nextObject(key string) {
	names := []string{""}
	for _, side := range s.sides {
		for _, o := range side.Timeline().State().Objects() {
			name := objectName(side.Timeline().Trace(), o.ID)
			if o.Role != trace.RoleVDSO && o.Role != trace.RoleLoader && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	s.show(s.pane, names[(slices.Index(names, s.objectShown())+views.DirectionOf(key)+len(names))%len(names)])
}
