package trace

import "iter"

// stream yields at least the events that can pass a filter. See [File.Select].
func (f *File) stream(filter Filter) iter.Seq2[*Trace, Event] {
	return func(yield func(*Trace, Event) bool) {
		if f.short() {
			(&stretch{Trace: f.Whole()}).each(yield)
			return
		}
		chosen := func(p *lifetime) bool { return filter.allowsPID(p.PID) && (!filter.Distinct || p.distinct()) }
		w := f.newWindow(f.survey.withAncestors(chosen), f.Window/8)
		selected := func(p *lifetime, c class) bool {
			return w.selects(p, c) && (c != classEager || filter.allowsKind(KindBind) && filter.allowsPID(p.PID))
		}
		s := newStretch(w)
		for e, p := range f.entries(selected) {
			s.add(e)
			if classOf(e.Data) != classEager {
				w.add(e, p)
			}
			if !s.full() {
				continue
			}
			if !s.each(yield) {
				return
			}
			s = newStretch(w)
		}
		s.each(yield)
	}
}

// stretch is some consecutive events, indexed after what their processes did before.
type stretch struct {
	*Trace
	first      int // the seq at which they begin
	cost, room int
	mapping    map[ObjectID]bool // objects whose Load, which names them, is still to come
}

func newStretch(w *window) *stretch {
	t := w.file.excerptOf(lineage(w.histories()), excerpt{paths: w.paths})
	return &stretch{Trace: t, first: t.Len(), room: max(w.file.Window/4, w.cost), mapping: map[ObjectID]bool{}}
}

func (s *stretch) add(e entry) {
	s.appendNumbered(e.Event)
	s.cost += e.cost
	switch d := e.Data.(type) {
	case *Mmap:
		if d.Object != 0 && s.LoadSeq(d.Object) == None {
			s.mapping[d.Object] = true
		}
	case *Load:
		delete(s.mapping, d.Object)
	}
}

// full waits a while for the objects that are being mapped. One that fails gets no Load.
func (s *stretch) full() bool { return s.cost > s.room && (len(s.mapping) == 0 || s.cost > 2*s.room) }

func (s *stretch) each(yield func(*Trace, Event) bool) bool {
	for _, e := range s.events[s.first:] {
		if !yield(s.Trace, e) {
			return false
		}
	}
	return true
}
